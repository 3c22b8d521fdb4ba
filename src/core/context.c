#include "core/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/builder.h"
#include "core/error.h"
#include "core/stream.h"

#define EACH_OPEN_DEVICE(context, at)                                                              \
  for (gp_device *at = (context)->device; at <= (context)->device + GP_MAX_GPUS; at++)             \
    if (at->main_stream)

bool gp_open_context(gp_context *context) {
  *context = (gp_context){.memory_limit = SIZE_MAX, .builder = calloc(1, sizeof(gp_builder))};
  return context->builder || gp_fail_host_memory();
}

void gp_close_context(gp_context *context) {
  EACH_OPEN_DEVICE (context, device) {
    (void)gp_finish_device(device); // running kernels may still write to device->faults
    if (device->idle_stream) gp_release_stream(device->idle_stream);
    gp_release_stream(device->main_stream);
    device->backend->close_device(device);
    device->main_stream = NULL;
  }
  free(context->builder);
  context->builder = NULL;
}

void gp_device_name(const gp_backend *backend, int ordinal, char name[GP_DEVICE_NAME_SIZE]) {
  if (backend->is_host) {
    (void)snprintf(name, GP_DEVICE_NAME_SIZE, "%s", backend->name);
  } else {
    (void)snprintf(name, GP_DEVICE_NAME_SIZE, "%s:%d", backend->name, ordinal);
  }
}

static bool parse_gpu_name(const char *name, int *ordinal) {
  *ordinal = 0;
  if (strcmp(name, "cuda") == 0) return true;
  if (strncmp(name, "cuda:", 5) != 0) return false;
  size_t digits = strspn(name + 5, "0123456789");
  if (digits == 0 || digits > 6 || name[5 + digits]) return false;
  *ordinal = (int)strtol(name + 5, NULL, 10);
  return true;
}

static bool open_device(gp_context *context, const gp_backend *backend, int ordinal,
                        gp_device **opened) {
  if (ordinal >= GP_MAX_GPUS) return gp_fail("only the first %d GPUs can be used", GP_MAX_GPUS);
  gp_device *device = &context->device[backend->is_host ? 0 : 1 + ordinal];
  if (!device->main_stream) {
    *device = (gp_device){.context = context, .backend = backend, .ordinal = ordinal};
    gp_device_name(backend, ordinal, device->name);
    if (!backend->open_device(device)) return false;
    if (!gp_new_stream(device, &device->main_stream)) {
      backend->close_device(device);
      return false;
    }
  }
  *opened = device;
  return true;
}

bool gp_open_device(gp_context *context, const char *name, gp_device **device) {
  int ordinal = 0;
  bool is_cpu = strcmp(name, "cpu") == 0;
  if (!is_cpu && !parse_gpu_name(name, &ordinal)) {
    return gp_fail("unknown device '%.40s' (expected cpu, cuda or cuda:N)", name);
  }
  return open_device(context, is_cpu ? &gp_cpu_backend : &gp_cuda_backend, ordinal, device) ||
         gp_fail("device '%s' is not available: %s", name, gp_last_error()->message);
}

static bool choose_default_device(gp_context *context) {
  const char *wanted = getenv("GPUPRIM_DEVICE");
  gp_device **device = &context->default_device;
  if (wanted && *wanted) {
    return gp_open_device(context, wanted, device) ||
           gp_fail("GPUPRIM_DEVICE: %s", gp_last_error()->message);
  }
  return (gp_open_device(context, "cuda", device) && gp_cuda_backend.check_compiler(*device)) ||
         gp_open_device(context, "cpu", device);
}

bool gp_default_device(gp_context *context, gp_device **device) {
  if (!context->default_device && !choose_default_device(context)) return false;
  *device = context->default_device;
  return true;
}

bool gp_synchronize(gp_context *context) {
  EACH_OPEN_DEVICE (context, device) {
    if (!gp_finish_device(device) || !gp_check_faults(device, device->serial)) return false;
  }
  return true;
}

size_t gp_pooled_bytes(gp_context *context) {
  size_t bytes = 0;
  EACH_OPEN_DEVICE (context, device) {
    bytes += device->backend->pooled_bytes(device);
  }
  return bytes;
}

bool gp_trim(gp_context *context) {
  EACH_OPEN_DEVICE (context, device) {
    if (!gp_finish_device(device)) return false; // memory is pooled once its release has run
    device->backend->trim(device);
  }
  return true;
}
