// Programmatic dependent launch. From sm_90 on, the host lets each kernel start before the previous
// one in its stream has ended, and the kernel does the waiting. On an H100 that saves 0.6 us a
// launch, and 0.3 us a node of a graph.
//
// No kernel signals its successor early (griddepcontrol.launch_dependents). Doing so at a kernel's
// start gained nothing, and made long reductions 15% slower. Giving all of a graph's kernels the
// same split between shared memory and L1 cache gained nothing either.
#ifndef GPUPRIM_KERNELS_COMMON_DEPENDENT_LAUNCH_CUH
#define GPUPRIM_KERNELS_COMMON_DEPENDENT_LAUNCH_CUH

#include "common/utility.cuh"

// Each thread must call this before it touches global memory.
DEVICE void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

#endif
