// Short copies and fills as a kernel. In a graph, a kernel can start before the previous one has
// ended (see dependent_launch.cuh), which the driver's own copy and fill nodes cannot.
#include "common/dependent_launch.cuh"
#include "device/small_moves.h"

namespace {

__global__ void __launch_bounds__(GP_SMALL_MOVE_THREADS) small_move(gp_small_move move) {
  constexpr int N = GP_SMALL_MOVE_TILE / GP_SMALL_MOVE_THREADS;
  uint32_t first = blockIdx.x * GP_SMALL_MOVE_TILE + threadIdx.x;
  char held[N];
  wait_for_previous_kernel();
  for (uint32_t k = 0, at = first; k < N; k++, at += GP_SMALL_MOVE_THREADS)
    held[k] = move.from && at < move.bytes ? move.from[at] : (char)(move.pattern >> at % 8 * 8);
  for (uint32_t k = 0, at = first; k < N; k++, at += GP_SMALL_MOVE_THREADS) {
    if (at < move.bytes) move.to[at] = held[k];
  }
}

} // namespace

const char *gp_find_small_move(cudaFunction_t *kernel) {
  cudaError_t result = cudaGetFuncBySymbol(kernel, (const void *)small_move);
  if (result == cudaSuccess) return nullptr;
  cudaGetLastError(); // clears the error, which the next sort would otherwise report
  return cudaGetErrorString(result);
}
