// The launches around a for_each that adds floats by gp.atomic.add. kernels/common/float_sum.h says
// how those sums are free of the elements' order.
#ifndef GPUPRIM_ALGORITHM_FLOAT_SUMS_H
#define GPUPRIM_ALGORITHM_FLOAT_SUMS_H

#include "algorithm/launch.h"

// All zeros is none.
typedef struct {
  int count, digit_bits;
  bool has_run_whole; // the first pass has done all that the program does, so it needs no second
  struct {
    gp_span target;
    gp_vector sums; // limbs and scales; for exact sums, the target's new elements
  } table[GP_MAX_TABLES];
  gp_vector saved[GP_MAX_TABLES]; // what a table held before the first pass stored to it
} gp_float_sums;

// Takes the builder's finished program, and runs its first pass if it has float sums. The program
// is then ready to be launched as the second, if that is needed.
bool gp_begin_float_sums(const gp_call *call, int64_t length, gp_float_sums *sums);

// Adds the sums to their vectors. It begins new programs.
bool gp_end_float_sums(const gp_call *call, gp_float_sums *sums);

void gp_free_float_sums(gp_float_sums *sums);

#endif
