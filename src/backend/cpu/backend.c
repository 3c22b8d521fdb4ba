// Fills the CPU back end's table of functions.
#include "backend/cpu/backend.h"

#include <stdio.h>
#include <stdlib.h>

#include "backend/cpu/memory.h"
#include "backend/cpu/precompiled.h"
#include "backend/cpu/run.h"
#include "backend/cpu/simd/choice.h"
#include "base/error.h"
#include "base/threads.h"
#include "runtime/faults.h"

static bool count_devices(int *count) {
  *count = 1;
  return true;
}

static bool describe(int ordinal, char description[GP_DESCRIPTION_SIZE]) {
  (void)ordinal;
  int threads;
  gp_simd simd;
  if (!gp_thread_count(&threads) || !gp_choose_simd(&simd)) return false;
  (void)snprintf(description, GP_DESCRIPTION_SIZE, "%d thread%s, %s instructions", threads,
                 threads == 1 ? "" : "s", simd.name);
  return true;
}

static bool open_device(gp_device *device, void *const *host_stream) {
  (void)host_stream;
  int threads;
  if (!gp_thread_count(&threads)) return false;
  device->faults = calloc(1, sizeof *device->faults);
  return device->faults || gp_fail_host_memory();
}

static void close_device(gp_device *device) {
  gp_clear_kernel_table(&device->kernels, free);

  gp_close_fault_log(device);
  free(device->faults);
}

// The back end keeps no freed memory: the C library's allocator is its pool.
static size_t pooled_bytes(gp_device *device) {
  (void)device;
  return 0;
}

static void trim(gp_device *device) { (void)device; }

static bool run_precompiled(gp_stream *stream, const gp_command *command, gp_workspace *workspace) {
  switch (command->kind) {
#define CASE(KIND, name)                                                                           \
  case GP_##KIND: return gp_cpu_##name(stream, command->name, workspace);
    GP_PRECOMPILED_JOBS(CASE)
#undef CASE
  default: __builtin_unreachable();
  }
}

const gp_backend gp_cpu_backend = {
    .name = "cpu",
    .count_devices = count_devices,
    .describe = describe,
    .open_device = open_device,
    .close_device = close_device,
    .pooled_bytes = pooled_bytes,
    .trim = trim,
    .prepare = gp_cpu_prepare,
    .allocate = gp_cpu_allocate,
    .release = gp_cpu_release,
    .clear = gp_cpu_clear,
    .write_value = gp_cpu_write_value,
    .copy = gp_cpu_copy,
    .upload = gp_cpu_copy,
    .download = gp_cpu_copy,
    .run = gp_cpu_run,
    .run_precompiled = run_precompiled,
};
