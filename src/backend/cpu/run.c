// Hands each job to the code for its kind of kernel, with an evaluator for each worker thread.
#include "backend/cpu/run.h"

#include <stdlib.h>

#include "backend/cpu/fold/lines.h"
#include "backend/cpu/fold/reduce.h"
#include "backend/cpu/fold/scan.h"
#include "backend/cpu/for_each.h"
#include "backend/cpu/histogram.h"
#include "backend/cpu/map.h"
#include "backend/cpu/merge_sort.h"
#include "backend/cpu/scatter.h"
#include "backend/cpu/work.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "runtime/faults.h"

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
    [GP_KERNEL_REDUCE_LINES] = {gp_cpu_fold_lines, gp_line_columns, true},
    [GP_KERNEL_SCAN_LINES] = {gp_cpu_fold_lines, gp_line_columns, true},
    [GP_KERNEL_MERGE_SORT] = {gp_cpu_merge_runs, gp_merge_sort_columns, true},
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

bool gp_cpu_prepare(gp_device *device, const gp_job *job) {
  const gp_plan *plan;
  return gp_find_plan(device->context, job->program, &plan);
}

bool gp_cpu_run(gp_stream *stream, const gp_job *job) {
  const gp_plan *plan;
  if (!gp_find_plan(stream->device->context, job->program, &plan)) return false;
  gp_float_mode host_mode = gp_reset_float_mode();
  bool ran = run_plan(plan, job, gp_interrupt_of(stream));
  gp_restore_float_mode(&host_mode);
  return ran;
}
