// The prefixes P in pairwise order are the loop's just if each P(k) is op(P(k - 1), x[k]), and that
// can be tested in parallel. But a wrong prefix need not make a result wrong. So a kernel of one
// element then runs the loop itself from the first wrong prefix, and compares the results.
//
// A reduction is taken in pieces, each of which starts from the loop's accumulator. That bounds the
// memory, and a wrong prefix slows only its own piece.
#include "algorithm/fold/plain_loop.h"

#include <math.h>
#include <stdlib.h>

#include "algorithm/fold/lines.h"
#include "algorithm/fold/loop_step.h"
#include "algorithm/fold/routines.h"
#include "base/error.h"
#include "compile/control.h"
#include "compile/expansion.h"
#include "compile/expression.h"
#include "compile/loop.h"

// Long enough to keep a device busy, and short enough to stay in its cache.
enum { CPU_PIECE = 1 << 18, GPU_PIECE = 1 << 22 };

// The iterations of the operator's own loops add up over the elements. Each may have this many on
// average, which is more than Euclid's algorithm takes.
enum { ITERATIONS_PER_ELEMENT = 256 };

static gp_span span_of(gp_vector *vector, int64_t length) {
  return (gp_span){vector, 0, length, 0};
}

static bool launch(const gp_loop_check *c, int64_t length) {
  return gp_launch(c->request->call, (gp_launch_parameters){.length = length});
}

// Completes a scan or reduction of one loaded value by one operation, and launches it.
static bool fold_one(gp_loop_check *c, gp_op op, gp_term value, gp_span out,
                     const gp_sequence *keys) {
  gp_expr named = gp_named_expr(op);
  gp_combiner combiner = {.op = &named, .type_count = 1, .type = {out.vector->type}};
  gp_fold fold = {.values = {gp_forwards(c->piece), 1, {value}, true, {out}}};
  return gp_begin_fold(&fold, c->builder, &combiner, keys != NULL) &&
         gp_build_fold(&fold, (gp_fold_variant){.keys = keys}) && launch(c, c->piece);
}

// Finds whether a value or the init is NaN, which is much quicker than the whole check.
static bool find_nan(gp_loop_check *c, gp_vector *found) {
  gp_builder *builder = gp_begin_program_for(c->request->call, GP_KERNEL_REDUCE);
  gp_term init[GP_MAX_RESULTS], *value = c->fold.values.term, is_nan = gp_bool_term(builder, false);
  bool has_init = c->combiner.init_count > 0;
  if (!gp_load_values(builder, c->request->source, (gp_argument){0}, false, &c->fold.values) ||
      (has_init && !gp_expand_init(&c->fold, init)))
    return false;
  for (int k = 0; k < c->count; k++) {
    if (!gp_is_float(c->fold.type[k])) continue;
    is_nan = gp_either(builder, is_nan,
                       gp_nan_test(builder, gp_cast(builder, value[k], c->fold.type[k])));
    if (has_init) is_nan = gp_either(builder, is_nan, gp_nan_test(builder, init[k]));
  }
  return fold_one(c, GP_OP_BOR, is_nan, gp_whole(found), NULL);
}

static bool find_key_change(gp_builder *builder, const gp_sequence *keys, gp_progression elements,
                            gp_term *changes) {
  gp_term key[GP_MAX_ARGUMENTS], previous[GP_MAX_ARGUMENTS];
  if (!gp_read(builder, keys, elements, false, key) ||
      !gp_read(builder, keys, elements, true, previous))
    return false;
  *changes = gp_bool_term(builder, false);
  for (int k = 0; k < gp_part_count(keys); k++)
    *changes = gp_either(builder, *changes, gp_binary(builder, GP_OP_NE, key[k], previous[k]));
  return true;
}

static bool number_rows(gp_loop_check *c) {
  gp_builder *builder = gp_begin_program_for(c->request->call, GP_KERNEL_MAP);
  gp_term offset = gp_binary(builder, GP_OP_SUB, gp_index(builder), gp_i64_term(builder, 1));
  gp_add_map_output(
      builder, gp_whole(&c->segment),
      gp_binary(builder, GP_OP_IDIV, offset, gp_i64_term(builder, c->request->lines->length)));
  return launch(c, c->length);
}

static bool number_segments(gp_loop_check *c) {
  const gp_loop_request *request = c->request;
  if (request->lines) return number_rows(c);
  gp_builder *builder = gp_begin_program_for(request->call, GP_KERNEL_SCAN);
  gp_progression elements = request->fold->values.elements;
  gp_term starts[GP_MAX_ARGUMENTS]; // only the first counts
  gp_number_elements(builder, elements.offset, elements.step);
  return (request->marked ? gp_read(builder, request->marked, elements, false, starts)
                          : find_key_change(builder, request->keys, elements, starts)) &&
         fold_one(c, GP_OP_ADD, gp_cast(builder, starts[0], GP_BOOL), gp_whole(&c->segment), NULL);
}

// Folds what c->fold has loaded into each part's total or prefixes.
static bool fold_all(gp_loop_check *c, bool is_total) {
  gp_sequence segment = {.vector = &c->segment};
  gp_fold_variant variant = {.has_init = c->combiner.init_count > 0,
                             .keys = gp_is_segmented(c) && !c->request->lines ? &segment : NULL};
  c->fold.values.has_out = true;
  for (int k = 0; k < c->count; k++) {
    gp_checked_part *p = &c->part[k];
    c->fold.values.out[k] = is_total ? gp_whole(&p->total) : span_of(&p->prefix, c->piece);
  }
  if (!gp_begin_fold(&c->fold, c->builder, &c->combiner, variant.keys != NULL) ||
      !gp_build_fold(&c->fold, variant))
    return false;
  // A prefix that faults may not be a result. If it is one, the fold itself reports that.
  if (!is_total) c->builder->program.routine[GP_STORE].fault = 0;
  return c->request->lines ? gp_launch_lines(c->request->call, NULL, &c->fold.values)
                           : launch(c, c->fold.values.elements.length);
}

static bool find_total(gp_loop_check *c) {
  gp_builder *builder = gp_begin_program_for(c->request->call, GP_KERNEL_REDUCE);
  return gp_load_values(builder, c->request->source, (gp_argument){0}, false, &c->fold.values) &&
         fold_all(c, true);
}

static bool is_read_in_place(const gp_loop_check *c) {
  const gp_source *source = c->request->source;
  return !source->transform && !source->input[0].sequence->view &&
         c->request->fold->values.elements.step == 1;
}

// The later kernels read the values at computed offsets and in the loop's order, so views,
// transforms and reversed inputs are stored first.
static bool store_values(gp_loop_check *c) {
  const gp_sequence *input = c->request->source->input[0].sequence;
  if (is_read_in_place(c)) {
    c->part[0].values = gp_slice_of(input->vector, input->offset + c->offset, c->piece);
    return true;
  }
  gp_builder *builder = gp_begin_program_for(c->request->call, GP_KERNEL_MAP);
  gp_progression elements = c->request->fold->values.elements;
  elements.offset += c->offset;
  elements.length = c->piece;
  if (!gp_load_piece(builder, c->request->source, elements, &c->fold.values)) return false;
  if (c->request->lines) gp_hide_elements(builder);
  for (int k = 0; k < c->count; k++) {
    gp_checked_part *p = &c->part[k];
    p->values = gp_slice_of(&p->copy, 0, c->piece);
    gp_add_map_output(builder, span_of(&p->copy, c->piece), c->fold.values.term[k]);
  }
  return launch(c, c->piece);
}

static bool find_prefixes(gp_loop_check *c) {
  const gp_loop_request *request = c->request;
  gp_hide_elements(request->lines
                       ? gp_begin_lines(request->call, GP_KERNEL_SCAN_LINES, request->lines)
                       : gp_begin_program_for(request->call, GP_KERNEL_SCAN));
  c->fold.values.elements = gp_forwards(c->piece);
  for (int k = 0; k < c->count; k++) {
    if (!gp_read_piece(c, c->part[k].values, (gp_piece_element){.is_own = true}, 0,
                       &c->fold.values.term[k]))
      return false;
  }
  return fold_all(c, false);
}

// |term| if that is finite, and otherwise 0.
static gp_term magnitude(const gp_loop_check *c, gp_term term) {
  gp_builder *builder = c->builder;
  gp_type type = gp_term_type(builder, term);
  gp_term size = gp_absolute(builder, term);
  return gp_choice(builder,
                   gp_binary(builder, GP_OP_LT, size, gp_float_term(builder, type, INFINITY)), size,
                   gp_float_term(builder, type, 0));
}

static bool find_peaks(gp_loop_check *c, int k) {
  gp_checked_part *p = &c->part[k];
  const gp_call *call = c->request->call;
  if (c->offset > 0 && !gp_launch_copy(c->builder, call->stream, gp_whole(&p->carried_peak),
                                       (gp_span){&p->peak, p->peak.length - 1, 1, 0}))
    return false;
  gp_builder *builder = gp_begin_program_for(call, GP_KERNEL_SCAN);
  gp_sequence segment = {.vector = &c->segment};
  gp_term peak, init[GP_MAX_RESULTS], carried;
  if (!gp_read_kept(c, &p->prefix, (gp_piece_element){.is_own = true}, 0, &peak)) return false;
  peak = magnitude(c, peak);
  if (c->combiner.init_count > 0) {
    if (!gp_expand_init(&c->fold, init)) return false;
    peak = gp_binary(builder, GP_OP_MAX, peak, magnitude(c, init[k]));
  }
  if (c->offset > 0) {
    if (!gp_read_kept(c, &p->carried_peak, (gp_piece_element){gp_i64_term(builder, 0), false}, 0,
                      &carried))
      return false;
    peak = gp_binary(builder, GP_OP_MAX, peak, carried);
  }
  return fold_one(c, GP_OP_MAX, peak, span_of(&p->peak, c->piece),
                  gp_is_segmented(c) ? &segment : NULL);
}

static gp_piece_element own_element(const gp_loop_check *c) {
  gp_builder *builder = c->builder;
  return (gp_piece_element){
      gp_binary(builder, GP_OP_SUB, gp_index(builder), gp_i64_term(builder, 1)), true};
}

static bool read_prefix_before(gp_loop_check *c, gp_piece_element e, gp_term *acc) {
  for (int k = 0; k < c->count; k++) {
    if (!gp_read_kept(c, &c->part[k].prefix, e, -1, &acc[k])) return false;
  }
  return true;
}

static bool find_first_wrong(gp_loop_check *c) {
  gp_builder *builder = gp_begin_program_for(c->request->call, GP_KERNEL_REDUCE);
  gp_hide_elements(builder);
  gp_piece_element e = own_element(c);
  gp_term acc[GP_MAX_RESULTS], is_good, right;
  gp_id fault;
  if (!gp_read_prefix(c, e) || !read_prefix_before(c, e, acc) ||
      !gp_take_step(c, e, acc, &fault, &is_good))
    return false;
  if (fault) {
    gp_term has_faulted = gp_cast(builder, (gp_term){.id = fault}, GP_BOOL);
    is_good = gp_both(builder, is_good, gp_negation(builder, has_faulted));
  }
  if (c->request->has_totals) {
    if (!gp_is_result_right(c, e, acc, &right)) return false;
    is_good = gp_both(builder, is_good, right);
  }
  return fold_one(c, GP_OP_MIN,
                  gp_choice(builder, is_good, gp_i64_term(builder, c->piece - 1), e.offset),
                  gp_whole(&c->first_wrong), NULL);
}

// The variables are the parts of the accumulator, and then the offset.
static bool build_loop_body(gp_loop_check *c, gp_loop *loop) {
  gp_builder *builder = c->builder;
  gp_loop_variable *offset = &loop->variable[c->count];
  gp_piece_element e = {offset->current, false};
  gp_term acc[GP_MAX_RESULTS], is_prefix, right, checked;
  gp_id fault;
  for (int k = 0; k < c->count; k++) acc[k] = loop->variable[k].current;
  builder->guard = loop->active;
  if (!gp_read_prefix(c, e) || !gp_take_step(c, e, acc, &fault, &is_prefix) ||
      !gp_is_result_right(c, e, acc, &right) ||
      !gp_apply_control(
          builder, GP_OP_CHECK,
          (gp_term[]){right, gp_literal_term(gp_integer_literal(GP_FAULT_NOT_ASSOCIATIVE))},
          &checked))
    return false;
  builder->guard = 0;
  for (int k = 0; k < c->count; k++) loop->variable[k].next = acc[k];
  offset->next = gp_binary(builder, GP_OP_ADD, e.offset, gp_i64_term(builder, 1));
  loop->continues = gp_binary(builder, GP_OP_LT, offset->next, gp_i64_term(builder, c->piece));
  loop->continues.fault = checked.fault;
  if (fault) { // the operator's own fault is the cause of any difference
    gp_term has_faulted = gp_cast(builder, (gp_term){.id = fault}, GP_BOOL);
    loop->continues.fault = gp_choose_fault(builder, has_faulted.id, fault, checked.fault);
  }
  return true;
}

// Leaves the loop's last accumulator in the carry.
static bool run_loop(gp_loop_check *c) {
  gp_call call = *c->request->call;
  gp_builder *builder = gp_begin_program_for(&call, GP_KERNEL_MAP);
  gp_hide_elements(builder);
  gp_loop_variable variable[GP_MAX_RESULTS + 1] = {0};
  gp_loop loop = {builder, c->count + 1, variable, .enters = gp_bool_term(builder, true)};
  gp_term acc[GP_MAX_RESULTS], *first = &variable[c->count].given;
  if (!gp_add_input(builder, gp_whole(&c->first_wrong), false, first) ||
      !read_prefix_before(c, (gp_piece_element){*first, false}, acc))
    return false;
  for (int k = 0; k < c->count; k++) variable[k].given = acc[k];
  gp_prepare_loop(&loop);
  gp_open_loop(&loop);
  if (!build_loop_body(c, &loop) || !gp_close_loop(&loop)) return false;
  for (int k = 0; k < c->count; k++)
    gp_add_map_output(builder, gp_whole(&c->part[k].carry), variable[k].current);
  gp_add_fault(builder, GP_LOAD, loop.fault);
  call.max_iterations = gp_max_iterations_of(&call);
  if (call.max_iterations < ITERATIONS_PER_ELEMENT * c->piece)
    call.max_iterations = ITERATIONS_PER_ELEMENT * c->piece;
  return gp_launch(&call, (gp_launch_parameters){.length = 1});
}

static bool check_piece(gp_loop_check *c) {
  if (!store_values(c) || !find_prefixes(c)) return false;
  for (int k = 0; k < c->count; k++) {
    if (gp_part_rounds(c, k) && !find_peaks(c, k)) return false;
  }
  return find_first_wrong(c) && run_loop(c);
}

static bool start_from_carry(gp_loop_check *c) {
  static const gp_expr one = {.kind = GP_EXPR_LITERAL, .result_count = 1, .literal = {GP_I64, {1}}};
  static const gp_expr *const index = &one;
  c->combiner.init_count = c->count;
  for (int k = 0; k < c->count; k++) {
    gp_checked_part *p = &c->part[k];
    p->whole_carry.vector = &p->carry;
    c->combiner.init[k] = &p->read_carry;
    if (!gp_compose_at(&p->read_carry, &p->whole_carry, &index)) return false;
  }
  return true;
}

static bool allocate_part(gp_loop_check *c, int k) {
  gp_checked_part *p = &c->part[k];
  gp_stream *stream = c->request->call->stream;
  gp_type type = c->fold.type[k];
  return gp_new_vector(&p->prefix, stream, type, c->piece) &&
         gp_new_vector(&p->carry, stream, type, 1) &&
         (is_read_in_place(c) || gp_new_vector(&p->copy, stream, type, c->piece)) &&
         (c->request->results != GP_TOTAL || gp_new_vector(&p->total, stream, type, 1)) &&
         (!gp_part_rounds(c, k) || (gp_new_vector(&p->peak, stream, type, c->piece) &&
                                    gp_new_vector(&p->carried_peak, stream, type, 1)));
}

static bool prepare(gp_loop_check *c) {
  const gp_loop_request *request = c->request;
  gp_stream *stream = request->call->stream;
  for (int k = 0; k < c->count; k++) {
    c->combiner.type[k] = c->fold.type[k];
    if (!allocate_part(c, k)) return false;
  }
  return gp_new_vector(&c->first_wrong, stream, GP_I64, 1) &&
         (!gp_is_segmented(c) ||
          (gp_new_vector(&c->segment, stream, GP_U32, c->length) && number_segments(c))) &&
         (request->results != GP_TOTAL || find_total(c));
}

static bool check_pieces(gp_loop_check *c) {
  int64_t longest = gp_is_cpu(c->request->call->stream->device) ? CPU_PIECE : GPU_PIECE;
  if (c->request->results == GP_TOTAL && c->length > longest) c->piece = longest;
  if (!prepare(c)) return false;
  for (; c->offset < c->length; c->offset += c->piece) {
    if (c->piece > c->length - c->offset) c->piece = c->length - c->offset;
    if (!check_piece(c) || !start_from_carry(c)) return false;
  }
  return true;
}

static bool is_needed(gp_loop_check *c, bool *needed) {
  const gp_loop_request *request = c->request;
  *needed = true;
  if (request->fold->doubt != GP_DOUBT_ON_NAN || request->has_totals) return true;
  bool can_read = gp_can_read_results(request->call, request->may_wait);
  if (!can_read && !c->builder->context->observers.precompiler) return true;
  gp_vector found = {0};
  gp_literal has_nan = {GP_BOOL, {true}};
  bool done = gp_new_vector(&found, request->call->stream, GP_BOOL, 1) && find_nan(c, &found) &&
              (!can_read || gp_read_element(&found, 0, &has_nan));
  gp_free_vector(&found);
  *needed = has_nan.value.u8;
  return done;
}

static void free_check(gp_loop_check *c) {
  for (gp_checked_part *p = c->part; p < c->part + c->count; p++) {
    gp_vector *vector[] = {&p->copy, &p->prefix, &p->peak, &p->total, &p->carry, &p->carried_peak};
    for (size_t k = 0; k < sizeof vector / sizeof vector[0]; k++) gp_free_vector(vector[k]);
  }
  gp_free_vector(&c->segment);
  gp_free_vector(&c->first_wrong);
  free(c);
}

// The check wants each line's elements side by side, so it gets a transposed view of the input.
static bool check_columns(gp_loop_request request) {
  gp_lines lines = *request.lines, rows = {lines.outer * lines.inner, lines.length, 1};
  gp_source source = *request.source;
  gp_view view = {GP_VIEW_TRANSPOSED, 1, &request.source->input[0].sequence, .swapped = {1, 2},
                  .shape = {3, .extent = {lines.outer, lines.inner, lines.length}}};
  gp_sequence transposed = {.view = &view};
  source.input[0].sequence = &transposed;
  request.source = &source;
  request.lines = &rows;
  return gp_complete_view(&view) && gp_check_against_loop(&request);
}

bool gp_check_against_loop(const gp_loop_request *request) {
  const gp_fold *fold = request->fold;
  if (fold->values.elements.length == 0) return true;
  if (request->lines && request->lines->inner > 1) return check_columns(*request);
  gp_loop_check *c = calloc(1, sizeof *c);
  if (!c) return gp_fail_host_memory();
  c->request = request;
  c->builder = fold->builder;
  c->count = fold->values.count;
  c->piece = c->length = fold->values.elements.length;
  c->combiner = *fold->combiner;
  c->combiner.assume_associative = true;
  c->combiner.type_count = c->count;
  c->fold = *fold;
  c->fold.combiner = &c->combiner;
  bool needed, checked = is_needed(c, &needed) && (!needed || check_pieces(c));
  free_check(c);
  return checked;
}
