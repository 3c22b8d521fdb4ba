// The loops have no branches, and shift only logically, since AVX2 has no other 64-bit shift.
#include "backend/cpu/simd/fixed_point_loops.h"

#include <limits.h>

#include "backend/cpu/simd/level.h"
#include "backend/cpu/sizes.h"
#include "common/float_sum.h"

GP_FOR_EACH_SIZE uint64_t float_at(const void *floats, size_t i, size_t size) {
  return size == 4 ? ((const uint32_t *)floats)[i] : ((const uint64_t *)floats)[i];
}

GP_FOR_EACH_SIZE gp_exponent_range convert(uint64_t *low, uint64_t *high, const void *floats,
                                           size_t count, gp_exponent_range taken, size_t size) {
  const int fraction_bits = gp_format_of_size((int)size).precision - 1, top = 8 * (int)size - 1;
  const uint64_t width = (uint64_t)(taken.greatest - taken.least);
  // `least` is of each magnitude less 1, which makes a zero the greatest number.
  int64_t least = INT64_MAX, greatest = 0;
#pragma omp simd reduction(min : least) reduction(max : greatest)
  for (size_t i = 0; i < count; i++) {
    uint64_t bits = float_at(floats, i, size);
    int64_t magnitude = (int64_t)(bits & ~(UINT64_C(1) << top)),
            below = (magnitude - 1) & INT64_MAX;
    least = below < least ? below : least;
    greatest = magnitude > greatest ? magnitude : greatest;
    uint64_t exponent = (uint64_t)magnitude >> fraction_bits;
    exponent += exponent == 0;
    uint64_t shift = exponent - (uint64_t)(int64_t)taken.least;
    uint64_t significand = (uint64_t)magnitude - ((exponent - 1) << fraction_bits);
    significand &= -(uint64_t)(shift <= width);
    shift &= 63;
    uint64_t negative = -(bits >> top), value = (significand ^ negative) - negative;
    uint64_t sign = -(value >> 63);
    low[i] = value << shift;
    high[i] = ((value ^ sign) >> 1 >> (63 - shift)) ^ sign;
  }
  if (greatest == 0) return (gp_exponent_range){INT_MAX, 0};
  int first = (int)((least + 1) >> fraction_bits), last = (int)(greatest >> fraction_bits);
  return (gp_exponent_range){first + (first == 0), last + (last == 0)};
}

static gp_exponent_range of_f32(uint64_t *low, uint64_t *high, const void *floats, size_t count,
                                gp_exponent_range taken) {
  return convert(low, high, floats, count, taken, sizeof(float));
}

static gp_exponent_range of_f64(uint64_t *low, uint64_t *high, const void *floats, size_t count,
                                gp_exponent_range taken) {
  return convert(low, high, floats, count, taken, sizeof(double));
}

const gp_fixed_point_loops GP_AT_LEVEL(gp_fixed_point_loops) = {of_f32, of_f64};
