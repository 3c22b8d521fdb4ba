// Helpers for code that moves elements without regard to their type, and is compiled once for each
// size of element.
#ifndef GPUPRIM_BACKEND_CPU_SIZES_H
#define GPUPRIM_BACKEND_CPU_SIZES_H

#include <stdint.h>
#include <string.h>

// Such a function is inlined into each caller, where its size is a constant.
#define GP_FOR_EACH_SIZE static inline __attribute__((always_inline))

// Calls a GP_FOR_EACH_SIZE function, with `size` as a constant for its last parameter.
#define GP_WITH_SIZE(size, function, ...)                                                          \
  ((size) == 1   ? function(__VA_ARGS__, 1)                                                        \
   : (size) == 2 ? function(__VA_ARGS__, 2)                                                        \
   : (size) == 4 ? function(__VA_ARGS__, 4)                                                        \
                 : function(__VA_ARGS__, 8))

GP_FOR_EACH_SIZE uint64_t gp_bits_at(const void *elements, int64_t index, size_t size) {
  uint64_t bits = 0;
  memcpy(&bits, (const char *)elements + index * (int64_t)size, size);
  return bits;
}

GP_FOR_EACH_SIZE void gp_set_bits_at(void *elements, int64_t index, uint64_t bits, size_t size) {
  memcpy((char *)elements + index * (int64_t)size, &bits, size);
}

#endif
