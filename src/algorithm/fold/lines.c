// Decides whether there are enough lines to keep the device busy, and otherwise cuts them into
// pieces. kernels/common/pass.h describes the passes. No result depends on the choice.
#include "algorithm/fold/lines.h"

#include "base/error.h"
#include "base/threads.h"

gp_lines gp_lines_along(const gp_shape *shape, int axis) {
  gp_lines lines = {1, shape->extent[axis], gp_stride_of(shape, axis)};
  for (int k = 0; k < axis; k++) lines.outer *= shape->extent[k];
  return lines;
}

gp_builder *gp_begin_lines(const gp_call *call, gp_kernel_kind kind, const gp_lines *lines) {
  gp_builder *builder = gp_begin_program_for(call, kind);
  builder->lines = *lines;
  return builder;
}

// The least power of two, from `least` on, that cuts a line into at most so many pieces.
static int64_t piece_for(const gp_lines *lines, int64_t least, int64_t pieces) {
  while (least < 1 << GP_PIECE_BITS && lines->length / least > pieces) least *= 2;
  return least;
}

// Pieces cost two more launches, and a scan then reads its input twice. So a scan makes do with
// fewer lines than a reduction. The numbers are for an H200.
static int64_t choose_gpu_piece(const gp_lines *lines, bool scans) {
  enum { LONGEST_ROW = 16384, LONGEST_COLUMN = 1024, TEAMS = 8192, TOTALS = 1024 };
  int64_t count = lines->outer * lines->inner;
  if (lines->inner == 1) {
    bool are_enough = count >= (scans ? 256 : 1024) || lines->length <= LONGEST_ROW;
    return are_enough ? 0 : piece_for(lines, LONGEST_ROW / 2, TEAMS / count);
  }
  if (count >= (scans ? 3072 : 65536) || lines->length <= LONGEST_COLUMN) return 0;
  // A team walks along a piece, and then one along the totals, so neither should be much the
  // longer.
  int64_t piece =
      gp_are_interleaved(lines->length, lines->inner) ? LONGEST_COLUMN / 2 : GP_THREAD_COLUMN;
  while (lines->length / piece > TOTALS && lines->length / piece > piece) piece *= 2;
  return piece;
}

// A thread takes up to WIDTH adjacent lines together.
static int64_t choose_cpu_piece(const gp_lines *lines) {
  enum { WIDTH = 1024, SHORTEST_PIECE = 16, LEAST_TASK = 1 << 15, TASKS_OF_WORKER = 8 };
  int64_t tasks = lines->outer * ((lines->inner + WIDTH - 1) / WIDTH), least = SHORTEST_PIECE;
  int64_t workers = gp_workers_for(lines->outer * lines->length * lines->inner / LEAST_TASK / 2);
  if (workers == 1 || tasks % workers == 0 || tasks >= TASKS_OF_WORKER / 2 * workers) return 0;
  while (least * lines->inner < LEAST_TASK) least *= 2;
  return piece_for(lines, least, TASKS_OF_WORKER * workers / tasks);
}

// Gives the number of passes, whose workspace is not set yet.
static int plan_passes(const gp_builder *builder, gp_kernel_pass pass[3]) {
  const gp_lines *lines = &builder->lines;
  bool scans = builder->program.kind == GP_KERNEL_SCAN_LINES;
  // The pieces choose a GPU's kernels, so a CPU that compiles or dumps those must cut as a GPU
  // would.
  const gp_observers *observers = &builder->context->observers;
  bool is_for_cpu =
      gp_is_cpu(builder->device) && !observers->precompile_job && !observers->dump_job;
  int64_t piece = is_for_cpu ? choose_cpu_piece(lines) : choose_gpu_piece(lines, scans);
  if (piece == 0) piece = 1 << GP_PIECE_BITS;
  pass[0] = (gp_kernel_pass){*lines, .kind = GP_FOLD_LINES, .pieces = 1};
  if (lines->length <= piece) return 1;
  int whole = (int)(lines->length / piece);
  for (int k = 0; k < 3; k++)
    pass[k] = (gp_kernel_pass){*lines, piece, NULL, GP_TOTAL_PIECES + k, whole, .pieces = 1};
  pass[0].pieces = whole;
  if (scans)
    pass[2].pieces = whole + (lines->length % piece > 0);
  else
    pass[2].first_piece = whole;
  return scans || lines->length % piece > 0 ? 3 : 2;
}

bool gp_launch_lines(const gp_call *call, const gp_destination *destination,
                     const gp_values *values) {
  const gp_builder *builder = call->builder;
  const gp_lines *lines = &builder->lines;
  int64_t count = lines->outer * lines->inner;
  // Empty lines have results too, so a reduction's job is at least as long as those.
  gp_launch_parameters parameters = {.length = values->elements.length};
  if (lines->length == 0 && builder->program.kind == GP_KERNEL_REDUCE_LINES)
    parameters.length = count;
  if (parameters.length == 0) return gp_launch_into_with(call, destination, values, parameters);
  _Static_assert(GP_MAX_LINE_LENGTH == INT64_C(1) << 2 * GP_PIECE_BITS, "the totals fit a pass");
  if (lines->length > GP_MAX_LINE_LENGTH)
    return gp_fail("argument 'axis': a line has at most 2^%d elements", 2 * GP_PIECE_BITS);
  gp_kernel_pass pass[3];
  gp_vector totals = {0};
  parameters.pass = pass;
  parameters.pass_count = plan_passes(builder, pass);
  // Two words for each two parts hold an accumulator, however a back end aligns it.
  int words = (builder->program.routine[GP_LOAD].count + 1) / 2 * 2;
  bool done = parameters.pass_count == 1 ||
              (gp_new_vector(&totals, call->stream, GP_U64, count * pass->whole_pieces * words) &&
               gp_acquire_for_writing(&totals, call->stream));
  for (int k = 0; k < parameters.pass_count; k++) pass[k].workspace = totals.data;
  done = done && gp_launch_into_with(call, destination, values, parameters);
  gp_free_vector(&totals);
  return done;
}
