#include "backend/cuda/codegen/dump.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/codegen/source.h"
#include "base/error.h"
#include "base/hash.h"
#include "ir/kernel_table.h"

static const char *dump_folder(void) {
  const char *folder = getenv("GPUPRIM_DUMP_DIR");
  return folder && *folder ? folder : NULL;
}

static bool write_text(const char *path, const char *text) {
  FILE *file = fopen(path, "we");
  bool written = file && fputs(text, file) >= 0;
  if (file && fclose(file) != 0) written = false;
  return written || gp_fail("GPUPRIM_DUMP_DIR: cannot write %.500s: %s", path, strerror(errno));
}

// The part of the name before the hash is the same for kernels that differ only in their operators.
static bool write_source(const char *folder, const gp_program *program, unsigned variant) {
  enum { H100_SHARED_BYTES = 227 << 10 };
  gp_layout layout = gp_choose_layout(program, variant, H100_SHARED_BYTES);
  char path[PATH_MAX], *source = gp_kernel_source(program, &layout);
  if (!source) return false;
  (void)snprintf(path, sizeof path,
                 "%s/%s%s_acc%d_items%d_in%d%s_out%d%s_init%d_loops%d-%016" PRIx64 ".cu", folder,
                 gp_kernel_name(program),
                 program->kind == GP_KERNEL_SELECT ? "_select"
                 : layout.is_short                 ? "_short"
                                                   : "",
                 layout.accumulator_size, layout.items * layout.grain, layout.in_width,
                 layout.shifts_in ? "s" : "", layout.out_width, layout.shifts_out ? "s" : "",
                 (program->routine[GP_START].count > 0) + program->exclusive, program->has_loops,
                 gp_hash(source, strlen(source)));
  bool written = write_text(path, source);
  free(source);
  return written;
}

static bool dump(const char *folder, const gp_program *program, unsigned variant) {
  static gp_kernel_table dumped;
  return gp_find_kernel(&dumped, program, variant) ||
         (write_source(folder, program, variant) &&
          gp_add_kernel(&dumped, program, variant, &dumped));
}

static bool observe(gp_context *context, const gp_job *job) {
  (void)context;
  const char *folder = dump_folder();
  unsigned variant = gp_variant_of(job);
  return !folder || (dump(folder, job->program, variant) &&
                     dump(folder, job->program, gp_twin_of(job->program, variant)));
}

void gp_dump_kernels_of(gp_context *context) {
  if (dump_folder()) context->observers.dump_job = observe;
}
