// Which of two files defines gp_queue_radix_sort. sort.cu is the faster, and serves the versions of
// CUB whose internal interfaces it knows. portable_sort.cu serves all later ones. To build that one
// with CUDA 13.0 too, set NVCC_APPEND_FLAGS=-DGP_USES_CUB_INTERNALS=0.
#ifndef GPUPRIM_KERNELS_DEVICE_SORT_CHOICE_H
#define GPUPRIM_KERNELS_DEVICE_SORT_CHOICE_H

#if defined(__CUDACC__) && !defined(GP_USES_CUB_INTERNALS)
#include <cub/version.cuh>
#define GP_USES_CUB_INTERNALS (CUB_VERSION < 300300)
#endif

#endif
