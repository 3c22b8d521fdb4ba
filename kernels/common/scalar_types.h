// The element types, under the names that generated code uses. They are spelled out because NVRTC
// has no <stdint.h>. The C compiler, nvcc and NVRTC all read this file.
#ifndef GPUPRIM_KERNELS_COMMON_SCALAR_TYPES_H
#define GPUPRIM_KERNELS_COMMON_SCALAR_TYPES_H

typedef unsigned char gp_boolean; // always 0 or 1
typedef signed char gp_i8;
typedef unsigned char gp_u8;
typedef short gp_i16;
typedef unsigned short gp_u16;
typedef int gp_i32;
typedef unsigned gp_u32;
typedef long long gp_i64;
typedef unsigned long long gp_u64;
typedef float gp_f32;
typedef double gp_f64;

// Declares a small function that a header defines for both the CPU and the GPU.
#ifdef __CUDACC__
#define GP_INLINE static __device__ __forceinline__
#else
#define GP_INLINE static inline __attribute__((always_inline, unused))
#endif

#endif
