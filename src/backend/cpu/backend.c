// Fills the CPU back end's table of functions, and hands each job to the code
// for its kind of kernel.
#include "backend/cpu/backend.h"

#include <stdio.h>
#include <stdlib.h>

#include "backend/cpu/fold/reduce.h"
#include "backend/cpu/fold/scan.h"
#include "backend/cpu/for_each.h"
#include "backend/cpu/histogram.h"
#include "backend/cpu/map.h"
#include "backend/cpu/memory.h"
#include "backend/cpu/merge.h"
#include "backend/cpu/scatter.h"
#include "backend/cpu/simd/choice.h"
#include "backend/cpu/sort.h"
#include "backend/cpu/work.h"
#include "base/error.h"
#include "base/float_mode.h"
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

// How the CPU runs one kind of kernel.
typedef struct {
  // Runs the job, given an evaluator for each worker thread. It fails only for lack of memory.
  bool (*run)(gp_evaluator *evaluators, int workers);
  // How many spare columns each evaluator needs for that. NULL means none.
  size_t (*spare_columns)(const gp_job *job, int workers);
  bool shares_blocks; // it can share out less than a chunk
} cpu_kernel;

static const cpu_kernel kernels[GP_KERNEL_KIND_COUNT] = {
    [GP_KERNEL_MAP] = {gp_cpu_map, .shares_blocks = true},
    [GP_KERNEL_REDUCE] = {gp_cpu_reduce, gp_reduction_columns, false},
    [GP_KERNEL_SCAN] = {gp_cpu_scan, gp_scan_columns, false},
    [GP_KERNEL_SELECT] = {gp_cpu_scan, gp_scan_columns, false},
    [GP_KERNEL_SCATTER] = {gp_cpu_scatter, NULL, false},
    [GP_KERNEL_HISTOGRAM] = {gp_cpu_histogram, NULL, false},
    [GP_KERNEL_FOR_EACH] = {gp_cpu_for_each, .shares_blocks = true},
};

static bool report_faults(gp_evaluator *evaluators, int count) {
  for (int k = 0; k < count; k++) {
    if (evaluators[k].lacks_memory) return gp_fail_host_memory() || gp_fail_without_retry();
    gp_note_fault(evaluators, evaluators[k].fault);
  }
  return !evaluators->fault.site ||
         gp_fail_with_fault(evaluators->job->faults.sites, &evaluators->fault);
}

// A kernel that shares out whole chunks, and has few elements and much work on
// each, has the threads run its load routine beforehand.
static bool run_plan(const gp_plan *plan, const gp_job *job, gp_interrupt *interrupt) {
  const cpu_kernel *kernel = &kernels[job->program->kind];
  int loaders = gp_workers_for_load(plan, job);
  int workers =
      kernel->shares_blocks && !job->in_order ? loaders : gp_workers_for(job->length / GP_CHUNK);
  bool preloads = loaders > workers && !kernel->shares_blocks;
  if (job->in_order) workers = 1;
  int count = preloads ? loaders : workers;
  size_t spare_columns = kernel->spare_columns ? kernel->spare_columns(job, workers) : 0;
  gp_evaluator *evaluators = gp_new_evaluators(plan, job, count, spare_columns, interrupt);
  if (!evaluators) return gp_fail_host_memory();
  gp_columns loaded;
  loaded.part[0] = NULL;
  // After an interrupt the values are garbage, so their faults mean nothing.
  bool ran = (!preloads || gp_preload(evaluators, loaders, &loaded)) &&
             kernel->run(evaluators, workers) && gp_check_uninterrupted(interrupt) &&
             report_faults(evaluators, count);
  free(loaded.part[0]);
  free(evaluators->allocation);
  return ran;
}

static bool prepare(gp_device *device, const gp_job *job) {
  const gp_plan *plan;
  return gp_find_plan(device->context, job->program, &plan);
}

static bool run(gp_stream *stream, const gp_job *job) {
  const gp_plan *plan;
  if (!gp_find_plan(stream->device->context, job->program, &plan)) return false;
  gp_float_mode host_mode = gp_reset_float_mode();
  bool ran = run_plan(plan, job, gp_interrupt_of(stream));
  gp_restore_float_mode(&host_mode);
  return ran;
}

const gp_backend gp_cpu_backend = {
    .name = "cpu",
    .count_devices = count_devices,
    .describe = describe,
    .open_device = open_device,
    .close_device = close_device,
    .pooled_bytes = pooled_bytes,
    .trim = trim,
    .prepare = prepare,
    .allocate = gp_cpu_allocate,
    .release = gp_cpu_release,
    .clear = gp_cpu_clear,
    .write_value = gp_cpu_write_value,
    .copy = gp_cpu_copy,
    .upload = gp_cpu_copy,
    .download = gp_cpu_copy,
    .run = run,
    .sort = gp_cpu_sort,
    .merge = gp_cpu_merge,
};
