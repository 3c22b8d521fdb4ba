// Takes the place of gpu.c in a build without the CUDA toolkit.
#include "base/error.h"
#include "gpu.h"

bool watch_gpu(void) { return gp_fail("this build has no CUDA"); }

bool drop_kept_on_gpu(void) { return true; }

bool find_host_stream(struct CUstream_st **stream) {
  *stream = NULL;
  return watch_gpu();
}
