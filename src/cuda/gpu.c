#include "cuda/gpu.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/error.h"

enum { OLDEST_ARCHITECTURE = 75 };

bool gp_enter_gpu(const gp_gpu *gpu) {
  return gp_check_process() && GP_CU(cuCtxPushCurrent, gpu->context);
}

bool gp_leave_gpu(bool result) {
  CUcontext left;
  (void)gp_cu.cuCtxPopCurrent(&left);
  return result;
}

bool gp_count_gpus(int *count) {
  *count = 0;
  return gp_load_driver() && GP_CU(cuDeviceGetCount, count) &&
         (*count > 0 || gp_fail("there is no GPU"));
}

static bool inspect(int ordinal, CUdevice *device, gp_gpu *gpu) {
  int count, major, minor, has_pools;
  if (!gp_count_gpus(&count)) return false;
  if (ordinal >= count)
    return gp_fail("there %s only %d GPU%s", count == 1 ? "is" : "are", count,
                   count == 1 ? "" : "s");
#define READ(attribute, to)                                                                        \
  GP_CU(cuDeviceGetAttribute, to, CU_DEVICE_ATTRIBUTE_##attribute, *device)
  if (!GP_CU(cuDeviceGet, device, ordinal) || !GP_CU(cuDeviceTotalMem, &gpu->memory, *device) ||
      !READ(COMPUTE_CAPABILITY_MAJOR, &major) || !READ(COMPUTE_CAPABILITY_MINOR, &minor) ||
      !READ(MULTIPROCESSOR_COUNT, &gpu->multiprocessors) ||
      !READ(MEMORY_POOLS_SUPPORTED, &has_pools) ||
      !READ(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &gpu->shared_bytes))
    return false;
  gpu->architecture = 10 * major + minor;
  if (gpu->architecture < OLDEST_ARCHITECTURE)
    return gp_fail("the GPU is sm_%d, and gpuprim needs sm_%d or later", gpu->architecture,
                   OLDEST_ARCHITECTURE);
  return has_pools || gp_fail("the GPU's driver has no memory pools");
}

bool gp_describe_gpu(int ordinal, char description[GP_DESCRIPTION_SIZE]) {
  CUdevice device;
  gp_gpu gpu;
  char name[128];
  int version;
  if (!inspect(ordinal, &device, &gpu) || !GP_CU(cuDeviceGetName, name, sizeof name, device) ||
      !GP_CU(cuDriverGetVersion, &version))
    return false;
  (void)snprintf(
      description, GP_DESCRIPTION_SIZE,
      "%s, sm_%d, %d multiprocessors, %zu MiB, driver for CUDA %d.%d, built with CUDA %d.%d", name,
      gpu.architecture, gpu.multiprocessors, gpu.memory >> 20, version / 1000, version % 1000 / 10,
      CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10);
  return true;
}

// A pool of our own leaves the host's settings alone. By default it would give its memory back at
// every wait.
static bool create_pool(gp_gpu *gpu, CUdevice device) {
  CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                               .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device}};
  cuuint64_t keep = UINT64_MAX;
  return GP_CU(cuMemPoolCreate, &gpu->pool, &properties) &&
         GP_CU(cuMemPoolSetAttribute, gpu->pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep);
}

static bool start(int ordinal, gp_gpu *gpu) {
  CUdevice device;
  if (!inspect(ordinal, &device, gpu) || !GP_CU(cuDevicePrimaryCtxRetain, &gpu->context, device))
    return false;
  if (GP_ON_GPU(gpu, create_pool(gpu, device))) return true;
  (void)gp_cu.cuDevicePrimaryCtxRelease(device);
  return false;
}

static gp_gpu *new_gpu(int ordinal) {
  gp_gpu *gpu = calloc(1, sizeof *gpu);
  if (gpu ? start(ordinal, gpu) : gp_fail_host_memory()) return gpu;
  free(gpu);
  return NULL;
}

bool gp_open_gpu(int ordinal, gp_gpu **gpu) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static gp_gpu *opened[GP_MAX_GPUS];
  if (!gp_load_driver()) return false;
  pthread_mutex_lock(&lock);
  if (!opened[ordinal]) opened[ordinal] = new_gpu(ordinal);
  *gpu = opened[ordinal];
  pthread_mutex_unlock(&lock);
  return *gpu != NULL;
}
