// Macros and small functions that all kernels use.
#ifndef GPUPRIM_KERNELS_COMMON_UTILITY_CUH
#define GPUPRIM_KERNELS_COMMON_UTILITY_CUH

#define DEVICE __device__ __forceinline__

// An array stays in registers only if every loop that indexes it is unrolled. But NVRTC's time
// grows with a kernel's length, and most with its branches, so long loops that run only at the ends
// of a vector are kept rolled.
#define FOR_UNROLLED _Pragma("unroll") for
#define FOR_ROLLED _Pragma("unroll 1") for

__host__ __device__ constexpr int smaller(int a, int b) { return a < b ? a : b; }
__host__ __device__ constexpr long long divide_up(long long a, long long b) {
  return (a + b - 1) / b;
}
__host__ __device__ constexpr int log2_of(int n) { return n > 1 ? 1 + log2_of(n / 2) : 0; }

DEVICE int lane_index() { return threadIdx.x % 32; }

// The whole warp must call this. The shuffle shows the compiler that all lanes get the same value,
// which saves registers and tests.
DEVICE int warp_index() { return __shfl_sync(~0u, threadIdx.x / 32, 0); }

#endif
