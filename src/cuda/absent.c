// Takes the place of the other files here in a build without the CUDA toolkit.
#include "core/context.h"
#include "core/error.h"

static bool count_devices(int *count) {
  *count = 0;
  return gp_fail("gpuprim was built without the CUDA toolkit");
}

static bool open_device(gp_device *device) {
  (void)device;
  int count;
  return count_devices(&count);
}

const gp_backend gp_cuda_backend = {
    .name = "cuda", .count_devices = count_devices, .open_device = open_device};
