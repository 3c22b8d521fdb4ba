// Decides whether a scan or reduction needs an init, builds its program, and launches it. If the
// operator is doubtful, a check against the plain loop comes first.
#include "algorithm/fold/fold.h"

#include "algorithm/fold/lines.h"
#include "algorithm/fold/plain_loop.h"
#include "algorithm/fold/routines.h"
#include "algorithm/fold/starts.h"
#include "base/error.h"
#include "compile/typing.h"
#include "ir/interpreter.h"

static bool build_scan(const gp_scan_request *request, gp_fold *fold) {
  gp_builder *builder = request->lines
                            ? gp_begin_lines(&request->call, GP_KERNEL_SCAN_LINES, request->lines)
                            : gp_begin_program_for(&request->call, GP_KERNEL_SCAN);
  if (!gp_load_values(builder, &request->source, request->destination.out, request->reverse,
                      &fold->values) ||
      !gp_begin_fold(fold, builder, &request->combiner, request->keys != NULL))
    return false;
  if (request->exclusive && !gp_can_supply_init(&request->combiner))
    return gp_fail("option 'init' is required, because the operator has no known identity");
  bool has_init = request->exclusive || request->combiner.init_count > 0;
  return gp_build_fold(fold, (gp_fold_variant){has_init, request->exclusive, request->keys,
                                               request->starts != NULL});
}

static gp_loop_request loop_of(const gp_scan_request *request, const gp_fold *fold) {
  return (gp_loop_request){&request->call,
                           &request->source,
                           fold,
                           request->exclusive ? GP_ALL_BUT_TOTALS : GP_EACH_PREFIX,
                           .keys = request->starts ? NULL : request->keys,
                           .marked = request->starts ? request->keys : NULL,
                           .lines = request->lines};
}

// With `starts`, the keys are their marks.
static bool scan(const gp_scan_request *request) {
  gp_fold fold;
  if (!build_scan(request, &fold)) return false;
  if (fold.doubt) {
    gp_loop_request loop = loop_of(request, &fold);
    if (!gp_check_against_loop(&loop) || !build_scan(request, &fold)) return false;
  }
  return (request->lines ? gp_launch_lines : gp_launch_into)(&request->call, &request->destination,
                                                             &fold.values);
}

// In reverse, a segment starts just before the next one's mark.
static bool scan_from_starts(gp_scan_request request) {
  const gp_argument *input = &request.source.input[0];
  gp_vector marks = {0};
  gp_sequence keys = {&marks, .is_slice = true, .offset = request.reverse};
  request.keys = &keys;
  bool done =
      gp_measure_on(request.call.stream->device, input->sequence, input->name, &keys.length) &&
      gp_mark_starts(&request.call, request.starts, keys.length, &marks) && scan(&request);
  gp_free_vector(&marks);
  return done;
}

bool gp_scan(const gp_scan_request *request) {
  return request->starts ? scan_from_starts(*request) : scan(request);
}

bool gp_is_scan_doubtful(const gp_scan_request *request, bool *is_doubtful) {
  gp_fold fold;
  if (!build_scan(request, &fold)) return false;
  *is_doubtful = fold.doubt != GP_NO_DOUBT;
  return true;
}

bool gp_check_totals(const gp_scan_request *request) {
  gp_fold fold;
  if (!build_scan(request, &fold)) return false;
  gp_loop_request loop = loop_of(request, &fold);
  loop.results = GP_SEGMENT_TOTALS;
  loop.has_totals = true;
  return !fold.doubt || gp_check_against_loop(&loop);
}

static bool apply_role(const gp_reduce_request *request, gp_builder *builder, gp_values *values) {
  if (request->role == GP_ANY_VALUES) return true;
  const gp_source *source = &request->source;
  const char *name = source->transform ? source->transform_name : source->input[0].name;
  gp_type type = gp_term_type(builder, values->term[0]);
  if (values->count != 1)
    return gp_fail("argument '%s': a predicate gives one bool, not %d results", name,
                   values->count);
  if (type != GP_BOOL) {
    return gp_fail("argument '%s': a predicate must give a bool, not %s; compare, as in _1:ne(0)",
                   name, gp_type_name(type));
  }
  return request->role == GP_PREDICATE ||
         gp_apply_operation(builder, GP_OP_LNOT, values->term, values->term);
}

// The identity serves only for an empty input: adding 0 to a sum of -0.0 would change its sign.
static bool has_init(const gp_fold *fold) {
  return fold->values.elements.length == 0 ? gp_can_supply_init(fold->combiner)
                                           : fold->combiner->init_count > 0;
}

// Builds the rest of a reduction, once its values are loaded.
static bool complete_reduction(const gp_reduce_request *request, gp_fold *fold) {
  gp_builder *builder = request->call.builder;
  return apply_role(request, builder, &fold->values) &&
         gp_begin_fold(fold, builder, &request->combiner, false) &&
         gp_build_fold(fold, (gp_fold_variant){.has_init = has_init(fold)});
}

static bool build_reduction(const gp_reduce_request *request, gp_fold *fold) {
  gp_builder *builder = request->lines
                            ? gp_begin_lines(&request->call, GP_KERNEL_REDUCE_LINES, request->lines)
                            : gp_begin_program_for(&request->call, GP_KERNEL_REDUCE);
  return gp_load_values(builder, &request->source, request->destination.out, false,
                        &fold->values) &&
         complete_reduction(request, fold);
}

// A search reads its input in pieces, and looks at each one's result before it goes on. On a GPU
// that means waiting, so the first piece takes far longer than a wait. Each piece is twice as long
// as all before it, and also reads the end of the one before, in case it compares neighbours.
enum { FIRST_CPU_PIECE = 1 << 20, FIRST_GPU_PIECE = 1 << 28, PIECE_OVERLAP = 1 << 12 };

static int64_t first_piece(const gp_reduce_request *request) {
  return gp_is_cpu(request->call.stream->device) ? FIRST_CPU_PIECE : FIRST_GPU_PIECE;
}

// A fault anywhere in the input is an error, so a program that may fault has to read it all.
static bool can_stop_early(const gp_reduce_request *request, const gp_fold *fold, bool *can_stop) {
  const gp_builder *builder = fold->builder;
  bool may_fault;
  *can_stop = false;
  if (fold->values.elements.length <= 2 * first_piece(request) ||
      !gp_can_read_results(&request->call, request->may_wait))
    return true;
  if (!gp_may_fault(&builder->program, builder->constant, &may_fault)) return false;
  *can_stop = !may_fault;
  return true;
}

// Leaves in `result` that of the first piece which decides the search, or else that of the last.
static bool search_pieces(const gp_reduce_request *request, int64_t length, gp_vector *result) {
  gp_fold fold = {.values = {.has_out = true, .out = {gp_whole(result)}}};
  for (int64_t start = 0, end = first_piece(request);; start = end - PIECE_OVERLAP, end *= 3) {
    gp_builder *builder = gp_begin_program_for(&request->call, GP_KERNEL_REDUCE);
    gp_progression piece = {start, 1, (end < length ? end : length) - start};
    gp_literal found;
    if (!gp_load_piece(builder, &request->source, piece, &fold.values) ||
        !complete_reduction(request, &fold) ||
        !gp_launch(&request->call, (gp_launch_parameters){.length = piece.length}))
      return false;
    if (end >= length) return true;
    if (!gp_read_element(result, 0, &found)) return false;
    if ((found.value.u64 != 0) == (request->search == GP_SEARCH_TRUE)) return true;
  }
}

// `out` may be part of the input, so it is written only at the end.
static bool search(const gp_reduce_request *request, const gp_fold *fold) {
  const gp_call *call = &request->call;
  gp_span out = fold->values.has_out ? fold->values.out[0] : (gp_span){0};
  gp_vector temporary = {0};
  gp_vector *result = fold->values.has_out ? &temporary : request->destination.created[0];
  bool done = gp_new_vector(result, call->stream, fold->type[0], 1) &&
              search_pieces(request, fold->values.elements.length, result) &&
              (!out.vector || gp_launch_copy(call->builder, call->stream, out, gp_whole(result)));
  gp_free_vector(&temporary);
  return gp_free_unless(done, result);
}

static bool reduce_lines(const gp_reduce_request *request) {
  const gp_lines *lines = request->lines;
  gp_fold fold;
  if (!build_reduction(request, &fold)) return false;
  if (lines->length == 0 && lines->outer * lines->inner > 0 && !has_init(&fold))
    return gp_fail("option 'init' is required, because the axis is empty and the operator has no "
                   "known identity");
  gp_loop_request loop = {&request->call, &request->source, &fold, GP_SEGMENT_TOTALS,
                          .lines = lines};
  return (!fold.doubt || (gp_check_against_loop(&loop) && build_reduction(request, &fold))) &&
         gp_launch_lines(&request->call, &request->destination, &fold.values);
}

bool gp_reduce(const gp_reduce_request *request) {
  if (request->lines) return reduce_lines(request);
  gp_fold fold;
  bool can_stop = false;
  if (!build_reduction(request, &fold) ||
      (request->search != GP_NO_SEARCH && !can_stop_early(request, &fold, &can_stop)))
    return false;
  if (can_stop) return search(request, &fold);
  if (fold.doubt) {
    gp_loop_request loop = {&request->call, &request->source, &fold, .results = GP_TOTAL,
                            .may_wait = request->may_wait};
    if (!gp_check_against_loop(&loop) || !build_reduction(request, &fold)) return false;
  }
  if (fold.values.elements.length > 0 || has_init(&fold))
    return gp_launch_into(&request->call, &request->destination, &fold.values);
  return !fold.values.has_out || gp_fail("option 'init' is required to fill 'out', because the "
                                         "input is empty and the operator has no known identity");
}
