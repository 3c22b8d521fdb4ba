// The loops of the CPU's quicksort. It sorts signed integers of 4 or 8 bytes, here called words, in
// place. It is not stable, which does not matter, since equal words are alike.
#ifndef GPUPRIM_BACKEND_CPU_SIMD_SORT_LOOPS_H
#define GPUPRIM_BACKEND_CPU_SIMD_SORT_LOOPS_H

#include <stdbool.h>
#include <stdint.h>

// How keys become words, one to one. A negative key is XORed with `magnitude`. Then every key is
// XORed with `flip`, and `offset` is subtracted.
typedef struct {
  int64_t magnitude, flip, offset;
} gp_word_code;

typedef struct {
  bool is_vectorised;
  // `seed` chooses the pivots. If it cannot be foreseen, no input is slow.
  void (*sort)(void *words, int64_t count, uint64_t seed);
  // Moves the words below the pivot to the front, and returns how many they are.
  int64_t (*partition)(void *words, int64_t count, int64_t pivot);
  // For floats, returns whether any key is -0 or a NaN. `words` may be `keys`. The count is below
  // 2^31.
  bool (*encode)(void *words, const void *keys, int64_t count, const gp_word_code *code);
  void (*decode)(void *words, int64_t count, const gp_word_code *code);
} gp_sort_loops;

// For words of 4 bytes, and of 8.
extern const gp_sort_loops gp_sort_loops_baseline[2], gp_sort_loops_avx2[2],
    gp_sort_loops_avx512[2];

#endif
