// The form that all the vectorised loops of operations share, and macros for writing them.
#ifndef GPUPRIM_BACKEND_CPU_SIMD_SIMD_LOOP_H
#define GPUPRIM_BACKEND_CPU_SIMD_SIMD_LOOP_H

#include <stddef.h>

// out[i] = operation(a[i], b[i], c[i]), where the operation may ignore b and c. `out` either is one
// of the operands or does not overlap them.
typedef void gp_simd_loop(void *out, const void *a, const void *b, const void *c, size_t count);

#define GP_EACH_ELEMENT _Pragma("omp simd") for (size_t i = 0; i < count; i++)
#define GP_ITEM(T, array) ((const gp_##T *)(array))[i]

#endif
