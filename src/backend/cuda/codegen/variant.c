// Tests a job for each flag of a variant that its kind of kernel cares about.
#include "backend/cuda/codegen/variant.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/codegen/kinds.h"
#include "backend/cuda/codegen/layout.h"

enum { LONG_REDUCTION_LENGTH = 1 << 27 };

static bool scans_are_long;

static void read_setting(void) {
  const char *setting = getenv("GPUPRIM_LONG_SCANS");
  scans_are_long = setting && strcmp(setting, "1") == 0;
}

static bool is_short_scan(const gp_job *job) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_setting);
  return !scans_are_long && job->length <= gp_longest_short_scan(job->program);
}

// Larger tiles leave fewer totals, which saves scratch memory. A shorter input needs its many
// blocks to fill the GPU. Totals of a single field are small anyway, but for the tiles of a loop.
static bool is_long_reduction(const gp_job *job) {
  return job->length >= LONG_REDUCTION_LENGTH &&
         (job->program->routine[GP_LOAD].count > 1 || job->program->has_loops);
}

// The passes of a fold share one kernel, except that short pieces of columns are left to one
// thread.
static unsigned line_flags(const gp_kernel_pass *pass) {
  enum { LONGEST_SHORT_LINE = 8, SHORTEST_LONG_ROW = 4096 };
  const gp_lines *lines = &pass->lines;
  unsigned flags = lines->length <= LONGEST_SHORT_LINE ? GP_SHORT_LINES : 0;
  if (lines->inner == 1) return flags | (lines->length >= SHORTEST_LONG_ROW ? GP_LONG_LINES : 0);
  if (gp_are_interleaved(lines->length, lines->inner)) return GP_INTERLEAVED;
  bool is_long =
      pass->piece > GP_THREAD_COLUMN || gp_piece_of(pass, 0, 0).length > GP_THREAD_COLUMN;
  return flags | GP_COLUMNS | (is_long ? GP_LONG_LINES : 0);
}

static bool any_unaligned(void *const *address, const int64_t *step, int count) {
  uintptr_t bits = 0;
  for (int k = 0; k < count; k++) bits |= (uintptr_t)address[k] | (step[k] != 1);
  return bits % GP_ACCESS_BYTES != 0;
}

unsigned gp_variant_of(const gp_job *job) {
  const gp_program *program = job->program;
  unsigned flags = gp_variant_flags_of(program), variant = 0;
  if (flags & GP_UNALIGNED_INPUTS &&
      any_unaligned(job->input, job->input_step, program->input_count))
    variant |= GP_UNALIGNED_INPUTS;
  if (flags & GP_UNALIGNED_OUTPUTS &&
      any_unaligned(job->output, job->output_step, gp_output_routine(program)->count))
    variant |= GP_UNALIGNED_OUTPUTS;
  if (flags & GP_LONG_REDUCTION && is_long_reduction(job)) variant |= GP_LONG_REDUCTION;
  if (flags & GP_SHORT_SCAN && is_short_scan(job)) variant |= GP_SHORT_SCAN;
  if (flags & GP_LINE_FLAGS) variant |= line_flags(&job->pass);
  return variant;
}

unsigned gp_variant_for_other_lengths(const gp_program *program, unsigned variant) {
  if (program->has_loops && gp_variant_flags_of(program) & GP_LONG_REDUCTION)
    return variant ^ GP_LONG_REDUCTION;
  bool has_two = gp_variant_flags_of(program) & GP_SHORT_SCAN && gp_longest_short_scan(program) > 0;
  return has_two ? variant ^ GP_SHORT_SCAN : variant;
}
