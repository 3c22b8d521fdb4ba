#include "algorithm/evaluation.h"

#include "algorithm/launch.h"
#include "base/error.h"
#include "compile/expansion.h"
#include "compile/load.h"
#include "runtime/recording.h"
#include "runtime/transfer.h"

static bool run_into(gp_builder *builder, const gp_term *term, int count, gp_vector *cell,
                     gp_literal *result) {
  gp_stream *stream = builder->device->main_stream;
  for (int k = 0; k < count; k++) {
    gp_type type = gp_term_type(builder, term[k]);
    if (!gp_new_vector(&cell[k], stream, type, 1)) return false;
    builder->output[k] = gp_whole(&cell[k]);
    gp_add_result(builder, GP_LOAD, term[k], type);
  }
  if (!gp_launch(builder, stream, 1, "a direct call, or of a view's element")) return false;
  for (int k = 0; k < count; k++) {
    if (!gp_read_element(&cell[k], 0, &result[k])) return false;
  }
  return true;
}

static bool run_in_cells(gp_context *context, gp_builder *builder, const gp_term *term, int count,
                         gp_literal *result) {
  size_t limit = context->memory_limit;
  context->memory_limit = SIZE_MAX; // that is for the user's vectors
  gp_vector cell[GP_MAX_RESULTS] = {{0}};
  bool evaluated = run_into(builder, term, count, cell, result);
  for (int k = 0; k < count; k++) gp_free_vector(&cell[k]);
  context->memory_limit = limit;
  return evaluated;
}

// Arithmetic on Lua numbers is no pass over data, would never be a kernel, and is not recorded.
static bool run_unseen(gp_context *context, gp_builder *builder, const gp_term *term, int count,
                       gp_literal *result) {
  if (!gp_open_device(context, "cpu", &builder->device)) return false;
  gp_stats stats = context->stats;
  gp_watchers watchers = context->watchers;
  context->watchers = (gp_watchers){0};
  bool evaluated = run_in_cells(context, builder, term, count, result);
  context->watchers = watchers;
  context->stats = stats;
  return evaluated;
}

static bool run(gp_context *context, gp_builder *builder, const gp_term *term, int count,
                gp_literal *result) {
  if (!builder->device) return run_unseen(context, builder, term, count, result);
  return gp_refuse_reading(context) && run_in_cells(context, builder, term, count, result);
}

bool gp_evaluate(gp_context *context, const gp_expr *expr, gp_literal *result) {
  gp_builder *builder = gp_begin_program(context, NULL, GP_KERNEL_MAP);
  gp_term term[GP_MAX_RESULTS];
  return gp_expand(builder, expr, NULL, 0, GP_MAX_OPERATIONS, term) &&
         run(context, builder, term, expr->result_count, result);
}

static bool compute_element(gp_context *context, const gp_sequence *sequence, int64_t index,
                            gp_literal *part) {
  gp_builder *builder = gp_begin_program(context, gp_device_of_sequence(sequence), GP_KERNEL_MAP);
  gp_term term[GP_MAX_ARGUMENTS] = {{0}};
  if (gp_part_count(sequence) > GP_MAX_RESULTS)
    return gp_fail("a call has at most %d results", GP_MAX_RESULTS);
  return gp_read(builder, sequence, (gp_progression){index, 1, 1}, false, term) &&
         run(context, builder, term, gp_part_count(sequence), part);
}

// Stored elements come through their vectors' read caches, without a launch.
bool gp_evaluate_element(gp_context *context, const gp_sequence *sequence, int64_t index,
                         gp_literal *part) {
  const gp_view *view = sequence->view;
  if (!view) return gp_read_element(sequence->vector, sequence->offset + index, part);
  if (view->kind == GP_VIEW_WINDOW || view->kind == GP_VIEW_STRIDED) {
    return gp_evaluate_element(context, view->source[0],
                               gp_within_source(view, (gp_progression){index, 1, 1}).offset, part);
  }
  if (view->kind != GP_VIEW_ZIP) return compute_element(context, sequence, index, part);
  for (int k = 0; k < view->source_count; part += gp_part_count(view->source[k++])) {
    if (!gp_evaluate_element(context, view->source[k], index, part)) return false;
  }
  return true;
}
