// Keeps the optimised forms of a Lua state's recent programs, and chooses the one for a call.
#ifndef GPUPRIM_OPTIMISE_CACHE_H
#define GPUPRIM_OPTIMISE_CACHE_H

#include "ir/kernel_table.h"
#include "optimise/pipeline.h"

// All zeros is an empty cache, with every pass on.
typedef struct {
  gp_kernel_table table;
  unsigned omitted_passes;
} gp_optimiser_cache;

// A program has at most two forms. The general one assumes nothing of a call's numbers.
typedef enum { GP_FITTING_FORM, GP_ASSUMING_FORM, GP_GENERAL_FORM } gp_form;

// Replaces the job's program and constants with those of an optimised form, which last until the
// next of these calls. Only the fitting form is sure to give the job's results.
bool gp_optimise_job(gp_optimiser_cache *cache, gp_job *job, gp_form form);

void gp_clear_optimiser_cache(gp_optimiser_cache *cache);

#endif
