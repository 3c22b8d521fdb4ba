// Runs the passes on a program's load routine. The result is a program too, which serves every
// device, and every call whose numbers meet its assumptions.
#ifndef GPUPRIM_OPTIMISE_PIPELINE_H
#define GPUPRIM_OPTIMISE_PIPELINE_H

#include "ir/program.h"

// The passes that can be turned off: an identifier, and the name that users see.
#define GP_PASSES(X)                                                                               \
  X(INVARIANTS, "invariants")                                                                      \
  X(BOUNDS_CHECKS, "bounds_checks")                                                                \
  X(RANGES, "ranges")                                                                              \
  X(DIVISION, "division")                                                                          \
  X(UNIFORMS, "uniforms")                                                                          \
  X(BRANCHES, "branches")                                                                          \
  X(SELECTION, "selection")                                                                        \
  X(UNROLLING, "unrolling")                                                                        \
  X(WIDE_LOADS, "wide_loads")

#define GP_PASS_ID(id, name) GP_PASS_##id,
typedef enum { GP_PASSES(GP_PASS_ID) GP_PASS_COUNT } gp_pass;

// A set of passes has the bit 1 << pass for each.
enum { GP_ALL_PASSES = (1 << GP_PASS_COUNT) - 1 };

typedef struct gp_optimised gp_optimised;

// Gives NULL, with an error, if there is no memory. The caller frees the result, whose size is
// `bytes`. A program that would grow too large comes back as it is.
gp_optimised *gp_optimise(const gp_program *program, unsigned passes, size_t *bytes);

const gp_program *gp_program_of(const gp_optimised *optimised);

// Whether the optimiser has assumed anything of a call's numbers.
bool gp_has_assumptions(const gp_optimised *optimised);

// Takes a call's constants and length, and tells whether they meet the assumptions. Either way,
// gp_constants_of then gives all the constants that the optimised program reads.
bool gp_accept_call(gp_optimised *optimised, const gp_value *constant, int64_t length);
const gp_value *gp_constants_of(const gp_optimised *optimised);

#endif
