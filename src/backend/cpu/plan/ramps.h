// In a stencil, the indices and the tests for borders follow from the element's index alone. Along
// a stretch of elements, such as the inside of a row, each of those integers is a ramp, which rises
// by one step from element to element, and each test has one outcome. So they are worked out once
// for the stretch, and a read becomes a pointer into its table, as if the user had passed a slice.
#ifndef GPUPRIM_BACKEND_CPU_PLAN_RAMPS_H
#define GPUPRIM_BACKEND_CPU_PLAN_RAMPS_H

#include "ir/program.h"

// A value of a stretch: `first` for its first element, and `step` more for each next one.
typedef struct {
  gp_wide_integer first;
  int64_t step;
} gp_ramp;

// Whether the instruction gives a ramp if its operands are ramps.
bool gp_keeps_ramps(const gp_program *program, const gp_instruction *instruction);

// Takes instructions that compute ramps, whose operands are positions in their own list. Sets
// ramp[k] for each, for a stretch from element `first` on, and gives its length: from 1 to `most`.
size_t gp_follow_ramps(const gp_instruction *code, int count, const gp_value *constant,
                       int64_t first, size_t most, gp_ramp *ramp);

#endif
