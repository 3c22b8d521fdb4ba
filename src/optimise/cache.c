// Looks a program up by its bytes and the set of passes, and optimises it if it is new.
#include "optimise/cache.h"

#include <stdlib.h>

static gp_optimised *find(gp_kernel_table *table, const gp_program *program, unsigned passes) {
  const gp_kernel_entry *entry = gp_find_kernel(table, program, passes);
  if (entry) return entry->kernel;
  size_t bytes;
  gp_optimised *optimised =
      gp_make_room_for_kernel(table, free) ? gp_optimise(program, passes, &bytes) : NULL;
  if (optimised && gp_add_kernel(table, program, passes, optimised, bytes)) return optimised;
  free(optimised);
  return NULL;
}

bool gp_optimise_job(gp_optimiser_cache *cache, gp_job *job, gp_form form) {
  unsigned passes = GP_ALL_PASSES & ~cache->omitted_passes;
  if (passes == 0) return true;
  gp_optimised *optimised = find(&cache->table, job->program, passes);
  if (!optimised) return false;
  bool fits = gp_accept_call(optimised, job->constant, job->length);
  if (form == GP_GENERAL_FORM ? gp_has_assumptions(optimised) : form == GP_FITTING_FORM && !fits) {
    optimised = find(&cache->table, job->program, passes & ~(1U << GP_PASS_RANGES));
    if (!optimised) return false;
    (void)gp_accept_call(optimised, job->constant, job->length);
  }
  job->program = gp_program_of(optimised);
  job->constant = gp_constants_of(optimised);
  return true;
}

void gp_clear_optimiser_cache(gp_optimiser_cache *cache) {
  gp_clear_kernel_table(&cache->table, free);
}
