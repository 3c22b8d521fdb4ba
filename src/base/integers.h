// Small calculations on integers, which C lacks.
#ifndef GPUPRIM_BASE_INTEGERS_H
#define GPUPRIM_BASE_INTEGERS_H

#include <stdint.h>

static inline int64_t gp_lesser(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t gp_greater(int64_t a, int64_t b) { return a > b ? a : b; }

// How many bits it takes to write the number.
static inline int gp_bit_length(uint64_t x) { return x ? 64 - __builtin_clzll(x) : 0; }

#endif
