// The quicksort's words, which are signed integers. `size` is a word's, and is 4 or 8.
#ifndef GPUPRIM_BACKEND_CPU_SIMD_SORT_WORDS_H
#define GPUPRIM_BACKEND_CPU_SIMD_SORT_WORDS_H

#include "backend/cpu/sizes.h"

GP_FOR_EACH_SIZE int64_t gp_greatest_word(size_t size) { return size == 4 ? INT32_MAX : INT64_MAX; }

GP_FOR_EACH_SIZE int64_t gp_word_at(const void *words, int64_t index, size_t size) {
  return size == 4 ? ((const int32_t *)words)[index] : ((const int64_t *)words)[index];
}

#endif
