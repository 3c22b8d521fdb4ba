// Takes the place of the other files here in a build without the CUDA toolkit.
#include "base/error.h"
#include "runtime/context.h"

static bool refuse(void) { return gp_fail("gpuprim was built without the CUDA toolkit"); }

static bool count_devices(int *count) {
  *count = 0;
  return refuse();
}

static bool open_device(gp_device *device, void *const *host_stream) {
  (void)device, (void)host_stream;
  return refuse();
}

static bool begin_precompiling(gp_context *context, const int *architectures, int count) {
  (void)context, (void)architectures, (void)count;
  return refuse();
}

const gp_backend gp_cuda_backend = {.name = "cuda",
                                    .count_devices = count_devices,
                                    .open_device = open_device,
                                    .begin_precompiling = begin_precompiling};
