#include "runtime/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/suggest.h"
#include "compile/builder.h"
#include "runtime/deferred_release.h"
#include "runtime/interop/export.h"

#define EACH_OPEN_DEVICE(context, at)                                                              \
  for (gp_device *at = (context)->device; at <= (context)->device + GP_MAX_GPUS; at++)             \
    if (at->main_stream)

bool gp_open_context(gp_context **context) {
  gp_builder *builder = calloc(1, sizeof *builder);
  *context = builder ? malloc(sizeof **context) : NULL;
  if (!*context) {
    free(builder);
    return gp_fail_host_memory();
  }
  **context =
      (gp_context){.memory_limit = SIZE_MAX, .host_memory_limit = SIZE_MAX, .builder = builder};
  return true;
}

void gp_close_context(gp_context *context) {
  gp_poll_releases(context);
  EACH_OPEN_DEVICE (context, device) {
    if (device->has_host_stream) (void)device->backend->redirect(device->main_stream, NULL);
    (void)gp_finish_device(device); // running kernels may still write to device->faults
  }
  gp_finish_partings(context);
  free(context->builder);
  free(context->cache.folder);
  free(context->cache.shipped);
  gp_leave_to_borrowers(context);
}

void gp_destroy_context(gp_context *context) {
  EACH_OPEN_DEVICE (context, device) {
    gp_release_stream(device->main_stream);
    gp_finish_partings(context);
    device->backend->close_device(device);
  }
  free(context);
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
                        void *const *host_stream, gp_device **opened) {
  if (ordinal >= GP_MAX_GPUS) return gp_fail("only the first %d GPUs can be used", GP_MAX_GPUS);
  gp_device *device = &context->device[backend->is_host ? 0 : 1 + ordinal];
  if (!device->main_stream) {
    *device = (gp_device){.context = context, .backend = backend, .ordinal = ordinal};
    gp_device_name(backend, ordinal, device->name);
    if (!backend->open_device(device, host_stream)) return false;
    if (!gp_new_stream(device, &device->main_stream)) {
      backend->close_device(device);
      return false;
    }
  }
  if (!gp_check_usable(device)) return false;
  *opened = device;
  return true;
}

static bool open_named(gp_context *context, const char *name, void *const *host_stream,
                       gp_device **device) {
  int ordinal = 0;
  bool is_cpu = strcmp(name, "cpu") == 0;
  if (!is_cpu && !parse_gpu_name(name, &ordinal)) {
    gp_suggestion suggestion = {.word = name};
    gp_consider_name(&suggestion, "cpu");
    gp_consider_name(&suggestion, "cuda");
    return gp_fail("unknown device '%.40s' (expected cpu, cuda or cuda:N)%s", name,
                   gp_did_you_mean(&suggestion));
  }
  if (is_cpu && host_stream) return gp_fail("the CPU takes no stream");
  if (open_device(context, is_cpu ? &gp_cpu_backend : &gp_cuda_backend, ordinal, host_stream,
                  device))
    return true;
  gp_set_error(gp_last_error()->out_of_memory, "device '%s' is not available: %s", name,
               gp_last_error()->message);
  return false;
}

bool gp_open_device(gp_context *context, const char *name, gp_device **device) {
  return open_named(context, name, NULL, device);
}

bool gp_use_host_stream(gp_context *context, const char *name, void *stream) {
  gp_device *device;
  if (!open_named(context, name, &stream, &device) ||
      !device->backend->redirect(device->main_stream, &stream))
    return false;
  device->has_host_stream = true;
  return true;
}

static bool choose_default_device(gp_context *context) {
  const char *wanted = getenv("GPUPRIM_DEVICE");
  gp_device **device = &context->default_device;
  if (wanted && *wanted) {
    return gp_open_device(context, wanted, device) ||
           gp_fail("GPUPRIM_DEVICE: %s", gp_last_error()->message);
  }
  gp_device *gpu;
  if (gp_open_device(context, "cuda", &gpu) &&
      (gpu->backend->has_stored_kernels(gpu) || gpu->backend->check_compiler(gpu))) {
    *device = gpu;
    return true;
  }
  return gp_open_device(context, "cpu", device);
}

bool gp_default_device(gp_context *context, gp_device **device) {
  if (!context->default_device && !choose_default_device(context)) return false;
  *device = context->default_device;
  return true;
}

// A program that has moved on from a lost device is not held back by it.
static bool is_given_up(const gp_device *device) {
  return device != device->context->default_device && !gp_check_usable(device);
}

static bool finish_all(gp_context *context) {
  gp_poll_releases(context);
  EACH_OPEN_DEVICE (context, device) {
    if (!is_given_up(device) && !gp_finish_device(device)) return false;
  }
  gp_finish_partings(context);
  return true;
}

bool gp_synchronize(gp_context *context) {
  if (!finish_all(context)) return false;
  EACH_OPEN_DEVICE (context, device) {
    if (!is_given_up(device) && !gp_check_faults(device, device->serial)) return false;
  }
  return true;
}

void gp_release_leftovers(gp_context *context) {
  if (context->returned_loans) gp_take_back_loans(context);
  if (context->first_parting) gp_poll_partings(context);
}

size_t gp_pooled_bytes(gp_context *context) {
  size_t bytes = 0;
  EACH_OPEN_DEVICE (context, device) {
    bytes += device->backend->pooled_bytes(device);
  }
  return bytes;
}

bool gp_trim(gp_context *context) {
  if (!finish_all(context)) return false; // memory is pooled once its release has run
  EACH_OPEN_DEVICE (context, device) {
    device->backend->trim(device);
  }
  return true;
}
