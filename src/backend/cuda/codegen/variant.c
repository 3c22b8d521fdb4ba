#include "backend/cuda/codegen/variant.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { LONG_INPUT = 1 << 27, MAX_SHORT_PARTS = 4, MAX_SHORT_INPUTS = 8 };

static bool scans_are_long;

static void read_setting(void) {
  const char *setting = getenv("GPUPRIM_LONG_SCANS");
  scans_are_long = setting && strcmp(setting, "1") == 0;
}

// A wider accumulator leaves room for fewer blocks at once, and the widest fit no registers.
int gp_longest_short_scan(const gp_program *program) {
  const gp_routine *load = &program->routine[GP_LOAD];
  if (program->kind != GP_KERNEL_SCAN || load->count > MAX_SHORT_PARTS ||
      program->input_count > MAX_SHORT_INPUTS)
    return 0;
  bool is_wide = load->count > 1 || gp_type_size(gp_result_type(program, load, 0)) > 4;
  return GP_LONGEST_SHORT_SCAN >> is_wide;
}

static bool is_short_scan(const gp_job *job) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_setting);
  return !scans_are_long && job->length <= gp_longest_short_scan(job->program);
}

static bool any_unaligned(void *const *address, const int64_t *step, int count) {
  uintptr_t bits = 0;
  for (int k = 0; k < count; k++) bits |= (uintptr_t)address[k] | (step[k] != 1);
  return bits % GP_ACCESS_BYTES != 0;
}

unsigned gp_variant_of(const gp_job *job) {
  const gp_program *program = job->program;
  gp_kernel_kind kind = program->kind;
  unsigned variant = 0;
  if (kind != GP_KERNEL_SCATTER && any_unaligned(job->input, job->input_step, program->input_count))
    variant |= GP_UNALIGNED_INPUTS;
  if ((kind == GP_KERNEL_MAP || kind == GP_KERNEL_SCAN) &&
      any_unaligned(job->output, job->output_step, gp_output_routine(program)->count))
    variant |= GP_UNALIGNED_OUTPUTS;
  // Fewer totals save memory. A shorter input needs its many blocks, and single values are small.
  if (kind == GP_KERNEL_REDUCE && job->length >= LONG_INPUT && program->routine[GP_LOAD].count > 1)
    variant |= GP_LONG_SPANS;
  if (kind == GP_KERNEL_SCAN && is_short_scan(job)) variant |= GP_SHORT_SCAN;
  return variant;
}
