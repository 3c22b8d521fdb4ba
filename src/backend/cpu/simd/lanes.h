// A vector register of the widest kind that the including file is compiled for, and the shuffles
// that separate its even elements from its odd ones. A register is treated as words of 4 bytes.
// Where a function takes the size of an element, that is a constant 4 or 8.
#ifndef GPUPRIM_BACKEND_CPU_SIMD_LANES_H
#define GPUPRIM_BACKEND_CPU_SIMD_LANES_H

#include "backend/cpu/sizes.h"

#define GP_FOUR(f, k) f(k), f((k) + 1), f((k) + 2), f((k) + 3)
#if defined(__AVX512F__)
#define GP_WORDS 16
#define GP_EACH_WORD(f) GP_FOUR(f, 0), GP_FOUR(f, 4), GP_FOUR(f, 8), GP_FOUR(f, 12)
#elif defined(__AVX2__)
#define GP_WORDS 8
#define GP_EACH_WORD(f) GP_FOUR(f, 0), GP_FOUR(f, 4)
#else
#define GP_WORDS 4
#define GP_EACH_WORD(f) GP_FOUR(f, 0)
#endif

#define GP_LANES_OF(T) T __attribute__((vector_size(4 * GP_WORDS)))
typedef GP_LANES_OF(float) gp_lanes; // floats have the fastest shuffles

// Word k of the result is word number source(k) of a followed by b.
#ifdef __clang__
#define GP_SHUFFLE(a, b, source) __builtin_shufflevector(a, b, GP_EACH_WORD(source))
#else
#define GP_SHUFFLE(a, b, source) __builtin_shuffle(a, b, (GP_LANES_OF(int)){GP_EACH_WORD(source)})
#endif

// `index` counts whole registers. The address need not be aligned.
GP_FOR_EACH_SIZE gp_lanes gp_lanes_at(const void *elements, size_t index) {
  gp_lanes lanes;
  memcpy(&lanes, (const char *)elements + index * sizeof lanes, sizeof lanes);
  return lanes;
}

GP_FOR_EACH_SIZE void gp_set_lanes_at(void *elements, size_t index, gp_lanes lanes) {
  memcpy((char *)elements + index * sizeof lanes, &lanes, sizeof lanes);
}

// A shuffle is cheap if no word leaves its 16 bytes of the register. So the even (or odd) elements
// of two registers a and b are picked in mixed order: 8 bytes from a, 8 from b, and so on. Unmixing
// puts them in their natural order, and mixing is its inverse.
// A suffix _4 or _8 is the element's size.
#define GP_EVEN_4(k) ((k) / 4 * 4 + (k) % 2 * 2 + (k) / 2 % 2 * GP_WORDS)
#define GP_ODD_4(k) (GP_EVEN_4(k) + 1)
#define GP_EVEN_8(k) ((k) / 4 * 4 + (k) % 2 + (k) / 2 % 2 * GP_WORDS)
#define GP_ODD_8(k) (GP_EVEN_8(k) + 2)
#define GP_FIRST_4(k) ((k) / 4 * 4 + (k) / 2 % 2 + (k) % 2 * GP_WORDS)
#define GP_SECOND_4(k) (GP_FIRST_4(k) + 2)
#define GP_UNMIXED(k) ((k) / 2 * 4 % GP_WORDS + (k) / (GP_WORDS / 2) * 2 + (k) % 2)
#define GP_MIXED(k) ((k) / 4 * 2 + (k) / 2 % 2 * (GP_WORDS / 2) + (k) % 2)
#define GP_UNMIXED_TWICE(k) ((k)*4 % GP_WORDS + (k) / (GP_WORDS / 4))
#define GP_MIXED_TWICE(k) ((k) / 4 + (k) % 4 * (GP_WORDS / 4))

GP_FOR_EACH_SIZE gp_lanes gp_mixed_evens(gp_lanes a, gp_lanes b, size_t size) {
  return size == 4 ? GP_SHUFFLE(a, b, GP_EVEN_4) : GP_SHUFFLE(a, b, GP_EVEN_8);
}

GP_FOR_EACH_SIZE gp_lanes gp_mixed_odds(gp_lanes a, gp_lanes b, size_t size) {
  return size == 4 ? GP_SHUFFLE(a, b, GP_ODD_4) : GP_SHUFFLE(a, b, GP_ODD_8);
}

// These two rebuild a and b from their evens and odds in mixed order.
GP_FOR_EACH_SIZE gp_lanes gp_first_of(gp_lanes evens, gp_lanes odds, size_t size) {
  return size == 4 ? GP_SHUFFLE(evens, odds, GP_FIRST_4) : GP_SHUFFLE(evens, odds, GP_EVEN_8);
}

GP_FOR_EACH_SIZE gp_lanes gp_second_of(gp_lanes evens, gp_lanes odds, size_t size) {
  return size == 4 ? GP_SHUFFLE(evens, odds, GP_SECOND_4) : GP_SHUFFLE(evens, odds, GP_ODD_8);
}

GP_FOR_EACH_SIZE gp_lanes gp_mix(gp_lanes a) { return GP_SHUFFLE(a, a, GP_MIXED); }
GP_FOR_EACH_SIZE gp_lanes gp_unmix(gp_lanes a) { return GP_SHUFFLE(a, a, GP_UNMIXED); }

// For words that are picked from four registers in two rounds, without unmixing in between.
GP_FOR_EACH_SIZE gp_lanes gp_mix_twice(gp_lanes a) { return GP_SHUFFLE(a, a, GP_MIXED_TWICE); }
GP_FOR_EACH_SIZE gp_lanes gp_unmix_twice(gp_lanes a) { return GP_SHUFFLE(a, a, GP_UNMIXED_TWICE); }

#endif
