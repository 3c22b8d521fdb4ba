// Sums of floats that no order of their terms can change, for gp.atomic.add. The C compiler and
// NVRTC both read this file. Each place of a vector has a sum of its own, which takes three passes:
//
// 1. The place's scale becomes the greatest exponent of its terms.
// 2. Each term is written in fixed point, in a window of bits that begins at that exponent. The
//    window is cut into digits, and each digit is added to a limb, a 64-bit integer with room for
//    all the carries. Integers add in any order. Most terms have only one digit that is not zero.
// 3. The limbs and the vector's element are added exactly, and the total is rounded once.
//
// Only the bits of a term that lie below the window are lost. How wide the digits are changes
// nothing.
//
// So if all the terms of a call fit one window, each place gets its exact sum, rounded once. The
// CPU first tries to find those sums in a single pass (backend/cpu/effects/exact_sums.c).
#ifndef GPUPRIM_KERNELS_COMMON_FLOAT_SUM_H
#define GPUPRIM_KERNELS_COMMON_FLOAT_SUM_H

#include "common/scalar_types.h"

#ifdef __CUDACC__
#define GP_LEADING_ZEROS(x) __clzll((long long)(x))
#else
#define GP_LEADING_ZEROS(x) __builtin_clzll(x)
#endif

// The sums of all places: each limb of all of them, highest first, and then their 32-bit scales. It
// starts as zeros, and a place that gets no term keeps the scale 0.
typedef struct {
  gp_i64 *limbs;
  gp_u64 places;
  int digit_bits;
} gp_sums;

// A program with these digit_bits makes that attempt. Its tables of sums are then vectors of
// floats, to which it adds. Each has one more element after its end, which becomes nonzero if it
// fails.
enum { GP_EXACT_SUMS = 128 };

// A float type, and the window of its sums.
typedef struct {
  int bits, precision, window_bits;
} gp_float_format;

GP_INLINE gp_float_format gp_format_of_size(int bytes) {
  gp_float_format narrow = {32, 24, 108}, wide = {64, 53, 144};
  return bytes == 4 ? narrow : wide;
}

// The exponent of infinities and NaNs.
GP_INLINE gp_u32 gp_special_exponent(gp_float_format f) {
  return (1U << (f.bits - f.precision)) - 1;
}

GP_INLINE int gp_limb_count(gp_float_format f, int digit_bits) {
  return (f.window_bits + digit_bits - 1) / digit_bits;
}

GP_INLINE gp_i64 *gp_limb_at(gp_sums sums, int limb, gp_u64 place) {
  return sums.limbs + (gp_u64)limb * sums.places + place;
}

GP_INLINE gp_u32 *gp_scale_at(gp_sums sums, gp_float_format f, gp_u64 place) {
  return (gp_u32 *)gp_limb_at(sums, gp_limb_count(f, sums.digit_bits), 0) + place;
}

// The exponent is biased. It is 1 for a subnormal number or +0, and 0 for -0, which changes no sum.
typedef struct {
  gp_u64 significand;
  gp_u32 exponent;
  int is_negative;
} gp_float_parts;

GP_INLINE gp_float_parts gp_split_float(gp_float_format f, gp_u64 bits) {
  gp_u64 hidden_bit = 1ULL << (f.precision - 1);
  gp_u32 exponent = (gp_u32)(bits >> (f.precision - 1)) & gp_special_exponent(f);
  gp_float_parts parts = {(bits & (hidden_bit - 1)) | (exponent ? hidden_bit : 0),
                          exponent ? exponent : bits != 1ULL << (f.bits - 1),
                          (int)(bits >> (f.bits - 1))};
  return parts;
}

// The position in the window of the term's lowest bit. It is negative if that lies below the
// window.
GP_INLINE int gp_position_in_window(gp_float_format f, gp_float_parts term, gp_u32 scale) {
  return f.window_bits - f.precision - (int)(scale - term.exponent);
}

// Whether terms with these two exponents lose no bits in the window of the greater.
GP_INLINE int gp_fit_one_window(gp_float_format f, gp_u32 a, gp_u32 b) {
  return (int)(a > b ? a - b : b - a) <= f.window_bits - f.precision;
}

// The position of a digit's lowest bit. The last digit may be narrower than the others.
GP_INLINE int gp_start_of_digit(gp_float_format f, int digit_bits, int limb) {
  int start = f.window_bits - (limb + 1) * digit_bits;
  return start > 0 ? start : 0;
}

// What a term adds to a limb. At a place with an infinity or a NaN, limb 0 counts +inf instead,
// limb 1 counts -inf, and a NaN is both.
GP_INLINE gp_i64 gp_digit_of(gp_float_format f, int digit_bits, gp_float_parts term, gp_u32 scale,
                             int limb) {
  if (scale == gp_special_exponent(f)) {
    int is_nan = term.significand != 1ULL << (f.precision - 1);
    return term.exponent == scale && limb < 2 && (is_nan || limb == term.is_negative);
  }
  int start = gp_start_of_digit(f, digit_bits, limb);
  int width = f.window_bits - limb * digit_bits - start;
  int shift = gp_position_in_window(f, term, scale) - start;
  if (shift >= width || shift <= -f.precision) return 0;
  gp_u64 digit =
      (shift >= 0 ? term.significand << shift : term.significand >> -shift) & ((1ULL << width) - 1);
  return term.is_negative ? -(gp_i64)digit : (gp_i64)digit;
}

// Whether no later limb gets anything of the term.
GP_INLINE int gp_is_last_digit(gp_float_format f, int digit_bits, gp_float_parts term, gp_u32 scale,
                               int limb) {
  return scale != gp_special_exponent(f) &&
         gp_position_in_window(f, term, scale) >= gp_start_of_digit(f, digit_bits, limb);
}

// An integer of 192 bits, in two's complement. That holds a window and the carries of 2^45 terms.
typedef struct {
  gp_u64 low, middle, high;
} gp_i192;

GP_INLINE gp_i192 gp_i192_of(gp_i64 value) {
  gp_u64 sign = value < 0 ? ~0ULL : 0;
  gp_i192 wide = {(gp_u64)value, sign, sign};
  return wide;
}

GP_INLINE gp_i192 gp_i192_add(gp_i192 a, gp_i192 b) {
  gp_i192 sum = {a.low + b.low, a.middle + b.middle, a.high + b.high};
  gp_u64 carry = sum.low < a.low;
  sum.high += (sum.middle < a.middle) | (sum.middle + carry < carry);
  sum.middle += carry;
  return sum;
}

GP_INLINE gp_i192 gp_i192_negate_if(gp_i192 a, int is_wanted) {
  gp_i192 inverted = {~a.low, ~a.middle, ~a.high};
  return is_wanted ? gp_i192_add(inverted, gp_i192_of(1)) : a;
}

// To the left, or for a negative count to the right. Zeros come in on either side.
GP_INLINE gp_i192 gp_i192_shift(gp_i192 a, int count) {
  if (count <= -192) return gp_i192_of(0);
  for (; count >= 64; count -= 64) {
    gp_i192 moved = {0, a.low, a.middle};
    a = moved;
  }
  for (; count <= -64; count += 64) {
    gp_i192 moved = {a.middle, a.high, 0};
    a = moved;
  }
  if (count == 0) return a;
  int up = count > 0 ? count : 64 + count, down = 64 - up;
  gp_u64 lower = a.middle << up | a.low >> down, upper = a.high << up | a.middle >> down;
  gp_i192 left = {a.low << up, lower, upper}, right = {lower, upper, a.high >> down};
  return count > 0 ? left : right;
}

GP_INLINE int gp_i192_bit_length(gp_i192 a) {
  return a.high     ? 192 - GP_LEADING_ZEROS(a.high)
         : a.middle ? 128 - GP_LEADING_ZEROS(a.middle)
         : a.low    ? 64 - GP_LEADING_ZEROS(a.low)
                    : 0;
}

// The bits of the float nearest to a magnitude in the window, with ties to even.
GP_INLINE gp_u64 gp_round_window(gp_float_format f, gp_i192 magnitude, gp_u32 scale) {
  int length = gp_i192_bit_length(magnitude), exponent = (int)scale + length - f.window_bits;
  if (length == 0) return 0;
  gp_u64 infinity = (gp_u64)gp_special_exponent(f) << (f.precision - 1);
  if (exponent >= (int)gp_special_exponent(f)) return infinity;
  int subnormal_bits = exponent < 1 ? 1 - exponent : 0;
  // No term has a bit below the least subnormal number, so this shift drops none.
  gp_i192 top = gp_i192_shift(magnitude, 192 - length - subnormal_bits);
  gp_u64 significand = top.high >> (64 - f.precision), half = 1ULL << 63;
  gp_u64 rest = top.high << f.precision | ((top.middle | top.low) != 0);
  significand += rest > half || (rest == half && significand & 1);
  // The hidden bit adds 1 to the exponent, and so may a carry.
  return ((gp_u64)(exponent + subnormal_bits - 1) << (f.precision - 1)) + significand;
}

GP_INLINE gp_u64 gp_total_of_specials(gp_float_format f, int is_positive, int is_negative) {
  gp_u64 infinity = (gp_u64)gp_special_exponent(f) << (f.precision - 1);
  if (is_positive && is_negative) return infinity | 1ULL << (f.precision - 2);
  return is_negative ? infinity | 1ULL << (f.bits - 1) : infinity;
}

// The bits of the float nearest to a sum in the window and one more term, which is finite.
GP_INLINE gp_u64 gp_round_sum(gp_float_format f, gp_i192 sum, gp_u32 scale, gp_u64 bits) {
  gp_float_parts last = gp_split_float(f, bits);
  if (last.exponent > scale) {
    int is_negative = (gp_i64)sum.high < 0;
    sum = gp_i192_shift(gp_i192_negate_if(sum, is_negative), -(int)(last.exponent - scale));
    sum = gp_i192_negate_if(sum, is_negative);
    scale = last.exponent;
  }
  gp_i192 own =
      gp_i192_shift(gp_i192_of((gp_i64)last.significand), gp_position_in_window(f, last, scale));
  sum = gp_i192_add(sum, gp_i192_negate_if(own, last.is_negative));
  int is_negative = (gp_i64)sum.high < 0;
  return gp_round_window(f, gp_i192_negate_if(sum, is_negative), scale) | (gp_u64)is_negative
                                                                              << (f.bits - 1);
}

// The bits of a place's sum, with one more term.
GP_INLINE gp_u64 gp_total_of_sum(gp_sums sums, gp_float_format f, gp_u64 place, gp_u64 bits) {
  gp_u32 scale = *gp_scale_at(sums, f, place), special = gp_special_exponent(f);
  gp_float_parts last = gp_split_float(f, bits);
  if (scale == special) {
    return gp_total_of_specials(
        f, *gp_limb_at(sums, 0, place) || gp_digit_of(f, sums.digit_bits, last, scale, 0),
        *gp_limb_at(sums, 1, place) || gp_digit_of(f, sums.digit_bits, last, scale, 1));
  }
  if (scale == 0 || last.exponent == special) return bits;
  gp_i192 sum = gp_i192_of(0);
  for (int limb = 0; limb < gp_limb_count(f, sums.digit_bits); limb++) {
    gp_i192 own = gp_i192_of(*gp_limb_at(sums, limb, place));
    sum = gp_i192_add(sum, gp_i192_shift(own, gp_start_of_digit(f, sums.digit_bits, limb)));
  }
  return gp_round_sum(f, sum, scale, bits);
}

#endif
