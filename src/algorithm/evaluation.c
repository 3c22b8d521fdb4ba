// Runs a map over one element, into temporary vectors, and reads them back.
#include "algorithm/evaluation.h"

#include "algorithm/launch.h"
#include "base/error.h"
#include "compile/expansion.h"
#include "runtime/devices.h"
#include "runtime/element.h"
#include "runtime/recording.h"

static bool run_into(gp_builder *builder, const gp_term *term, int count, gp_vector *temporary,
                     gp_literal *result) {
  gp_stream *stream = builder->device->main_stream;
  for (int k = 0; k < count; k++) {
    gp_type type = gp_term_type(builder, term[k]);
    if (!gp_new_vector(&temporary[k], stream, type, 1)) return false;
    gp_add_map_output(builder, gp_whole(&temporary[k]), term[k]);
  }
  gp_call call = gp_plain_call(builder, stream, "a direct call, or of a view's element");
  if (!gp_launch(&call, (gp_launch_parameters){.length = 1})) return false;
  for (int k = 0; k < count; k++) {
    if (!gp_read_element(&temporary[k], 0, &result[k])) return false;
  }
  return true;
}

static bool run_in_temporaries(gp_builder *builder, const gp_term *term, int count,
                               gp_literal *result) {
  gp_context *context = builder->context;
  size_t limit = context->memory_limit;
  context->memory_limit = SIZE_MAX; // the limit is on the user's vectors
  gp_vector temporary[GP_MAX_RESULTS] = {0};
  bool evaluated = run_into(builder, term, count, temporary, result);
  for (int k = 0; k < count; k++) gp_free_vector(&temporary[k]);
  context->memory_limit = limit;
  return evaluated;
}

// Arithmetic on Lua numbers is not work on a device, so it is not counted, dumped,
// precompiled or recorded.
static bool run_unobserved(gp_builder *builder, const gp_term *term, int count,
                           gp_literal *result) {
  gp_context *context = builder->context;
  if (!gp_open_device(context, context->cpu_backend->name, &builder->device)) return false;
  gp_stats stats = context->stats;
  gp_observers observers = context->observers;
  gp_recorder *recorder = context->recorder;
  context->observers = (gp_observers){0};
  context->recorder = NULL;
  bool evaluated = run_in_temporaries(builder, term, count, result);
  context->recorder = recorder;
  context->observers = observers;
  context->stats = stats;
  return evaluated;
}

static bool run(gp_builder *builder, const gp_term *term, int count, gp_literal *result) {
  if (!builder->device) return run_unobserved(builder, term, count, result);
  return gp_refuse_reading(builder->context) && run_in_temporaries(builder, term, count, result);
}

bool gp_evaluate(gp_builder *builder, const gp_expr *expr, gp_literal *result) {
  gp_begin_program(builder, NULL, GP_KERNEL_MAP);
  gp_hide_elements(builder);
  gp_term term[GP_MAX_RESULTS];
  return gp_expand(builder, expr, NULL, 0, GP_MAX_OPERATIONS, term) &&
         run(builder, term, expr->result_count, result);
}

static bool compute_element(gp_builder *builder, const gp_sequence *sequence, int64_t index,
                            int64_t number, gp_literal *part) {
  gp_begin_program(builder, gp_device_of_sequence(sequence), GP_KERNEL_MAP);
  gp_number_elements(builder, number - 1, 1);
  gp_term term[GP_MAX_ARGUMENTS] = {{0}};
  if (gp_part_count(sequence) > GP_MAX_RESULTS)
    return gp_fail("a call has at most %d results", GP_MAX_RESULTS);
  return gp_read(builder, sequence, (gp_progression){index, 1, 1}, false, term) &&
         run(builder, term, gp_part_count(sequence), part);
}

// Stored elements come through their vectors' read caches, without a launch. `number` is the
// element's in the sequence that the user has indexed.
static bool find_element(gp_builder *builder, const gp_sequence *sequence, int64_t index,
                         int64_t number, gp_literal *part) {
  const gp_view *view = sequence->view;
  if (!view) return gp_read_element(sequence->vector, sequence->offset + index, part);
  gp_progression element = {index, 1, 1};
  if (gp_is_progression_of_source(view, element))
    return find_element(builder, view->source[0], gp_within_source(view, element).offset, number,
                        part);
  if (view->kind != GP_VIEW_ZIP) return compute_element(builder, sequence, index, number, part);
  for (int k = 0; k < view->source_count; part += gp_part_count(view->source[k++])) {
    if (!find_element(builder, view->source[k], index, number, part)) return false;
  }
  return true;
}

bool gp_evaluate_element(gp_builder *builder, const gp_sequence *sequence, int64_t index,
                         gp_literal *part) {
  return find_element(builder, sequence, index, index + 1, part);
}
