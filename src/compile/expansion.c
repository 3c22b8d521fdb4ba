// The one recursive descent over the user's graph. Views, loops and operators can each contain the
// others, so all three are followed here; load.c, loop.c and typing.c emit their instructions.
#include "compile/expansion.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "compile/axes.h"
#include "compile/bit_library.h"
#include "compile/control.h"
#include "compile/effects/lists.h"
#include "compile/effects/store.h"
#include "compile/expression.h"
#include "compile/fast_math.h"
#include "compile/load.h"
#include "compile/loop.h"
#include "compile/overflow.h"
#include "compile/typing.h"
#include "compile/whole_numbers.h"

// A loop's body is walked again whenever a type widens, so nested loops multiply the visits.
enum { MAX_VISITS = 1 << 20 };

static bool read(gp_builder *builder, const gp_sequence *sequence, gp_position at, gp_term *part);
static bool walk_node(gp_builder *builder, const gp_expr *expr, gp_scope scope);

// Views

// At indices that the program computes. `part` may be those.
static bool read_at(gp_builder *builder, const gp_indexing *indexing, gp_term *part) {
  const gp_sequence *sequence = indexing->sequence;
  gp_checked_index checked;
  if (!gp_check_indices(builder, indexing, &checked)) return false;
  gp_id outer_guard = builder->guard;
  if (sequence->view || builder->program.kind == GP_KERNEL_FOR_EACH)
    gp_guard_unless(builder, checked.is_outside);
  bool done = read(builder, checked.sequence, checked.at, part);
  builder->guard = outer_guard;
  for (int k = 0; done && k < gp_part_count(sequence); k++)
    part[k] = gp_apply_border(builder, indexing, &checked, part[k]);
  return done;
}

// An element is computed whole, so a fault in one part of its source is a fault in all its parts.
static bool read_map(gp_builder *builder, const gp_view *map, gp_position at, gp_term *part) {
  gp_term term[GP_MAX_ARGUMENTS];
  int count = gp_part_count(map->source[0]);
  if (!read(builder, map->source[0], at, term)) return false;
  gp_id fault = gp_take_faults(builder, term, count);
  if (!gp_expand(builder, map->op, term, count, GP_MAX_OPERATIONS, part)) return false;
  for (int k = 0; k < map->part_count; k++) {
    part[k] = gp_cast(builder, part[k], gp_term_type(builder, part[k]));
    part[k].fault = gp_merge_faults(builder, fault, part[k].fault);
  }
  return true;
}

static bool read_previous(gp_builder *builder, const gp_sequence *source, gp_position at,
                          gp_term *part) {
  if (at.computed.id || at.previous || at.elements.step != 1)
    return gp_fail("a view of previous elements can only be read in step");
  at.previous = true;
  return read(builder, source, at, part);
}

static bool read_view(gp_builder *builder, const gp_view *view, gp_position at, gp_term *part) {
  gp_term index = {0};
  switch (view->kind) {
  case GP_VIEW_DISCARD: return gp_fail("gp.discard can only be written to");
  case GP_VIEW_RANGE: *part = gp_load_range(builder, view, at); return true;
  case GP_VIEW_MAP: return read_map(builder, view, at, part);
  case GP_VIEW_PREVIOUS: return read_previous(builder, view->source[0], at, part);
  case GP_VIEW_GATHER:
    if (gp_part_count(view->source[1]) != 1) return gp_fail("an index is one value, not a tuple");
    return read(builder, view->source[1], at, &index) &&
           read_at(builder, &(gp_indexing){view->source[0], &index, 1, .ignores_border = true},
                   part);
  case GP_VIEW_NUMBERS: return gp_load_number(builder, view, at, part);
  case GP_VIEW_INDICES: gp_load_indices(builder, view, at, part); return true;
  case GP_VIEW_TRANSPOSED:
    return read(builder, view->source[0], gp_transpose_position(builder, view, at), part);
  case GP_VIEW_ZIP:
    for (int k = 0; k < view->source_count; part += gp_part_count(view->source[k++])) {
      if (!read(builder, view->source[k], at, part)) return false;
    }
    return true;
  default:
    at.elements = gp_within_source(view, at.elements);
    return read(builder, view->source[0], at, part);
  }
}

static bool read(gp_builder *builder, const gp_sequence *sequence, gp_position at, gp_term *part) {
  if (!sequence->view) return gp_load_stored(builder, sequence, at, part);
  if (!gp_descend(builder)) return false;
  bool done = read_view(builder, sequence->view, at, part);
  gp_ascend(builder);
  return done && gp_check_size(builder);
}

bool gp_read(gp_builder *builder, const gp_sequence *sequence, gp_progression elements,
             bool previous, gp_term *part) {
  if (!sequence->view)
    return gp_add_input(builder, gp_span_within(sequence, elements), previous, part);
  return read(builder, sequence, (gp_position){.elements = elements, .previous = previous}, part);
}

bool gp_find_types(gp_builder *builder, const gp_sequence *sequence, gp_type *type) {
  gp_begin_program(builder, gp_device_of_sequence(sequence), GP_KERNEL_MAP);
  gp_term part[GP_MAX_ARGUMENTS] = {{0}};
  int64_t length;
  if (!gp_measure(sequence, &length) ||
      !gp_read(builder, sequence, gp_forwards(length), false, part))
    return false;
  for (int k = 0; k < gp_part_count(sequence); k++) type[k] = gp_term_type(builder, part[k]);
  return true;
}

// Loops

static const gp_expr *variable_operand(const gp_expr *loop, int k, int role) {
  return loop->operand[GP_LOOP_VARIABLES + k * GP_VARIABLE_OPERANDS + role];
}

static bool evaluate(gp_builder *builder, const gp_expr *expr, gp_scope scope, gp_term *result) {
  gp_walk *walk = &builder->walk;
  if (!walk_node(builder, expr, scope)) return false;
  walk->count.terms -= expr->result_count;
  *result = walk->term[walk->count.terms];
  return true;
}

static bool expand_loop_header(gp_loop *loop, const gp_expr *expr, gp_scope scope) {
  const gp_expr *limit = expr->operand[GP_LOOP_LIMIT];
  loop->is_counted =
      loop->count > 0 && (limit->kind != GP_EXPR_LITERAL || limit->literal.type != GP_BOOL);
  if (!evaluate(loop->builder, expr->operand[GP_LOOP_ENTERS], scope, &loop->enters) ||
      !evaluate(loop->builder, limit, scope, &loop->limit))
    return false;
  for (int k = 0; k < loop->count; k++) {
    gp_loop_variable *v = &loop->variable[k];
    const gp_expr *init = variable_operand(expr, k, GP_VARIABLE_INIT);
    v->is_live_out = init == variable_operand(expr, k, GP_VARIABLE_SELF);
    if (!v->is_live_out && !evaluate(loop->builder, init, scope, &v->given)) return false;
  }
  gp_prepare_loop(loop);
  return true;
}

// Makes the nodes of the loop's variables stand for their current values.
static bool bind_variables(const gp_loop *loop, const gp_expr *expr, gp_scope scope,
                           bool with_live_out) {
  for (int k = 0; k < loop->count; k++) {
    const gp_loop_variable *v = &loop->variable[k];
    if ((with_live_out || !v->is_live_out) &&
        !gp_memoize(&loop->builder->walk, variable_operand(expr, k, GP_VARIABLE_SELF), scope,
                    &v->current))
      return false;
  }
  return true;
}

// Whether a loop's condition, or a guard, is true in every call. A captured value, or one that
// follows from numbers, is a constant of the job, which the optimiser cannot see.
static bool always_holds(const gp_expr *condition) {
  if (condition->kind == GP_EXPR_OPERATION &&
      (condition->op == GP_OP_WITH_FAULT || condition->op == GP_OP_AFTER_EFFECT))
    condition = condition->operand[1];
  return condition->kind == GP_EXPR_LITERAL && condition->literal.type == GP_BOOL &&
         condition->literal.value.u8;
}

static bool expand_loop_body(gp_loop *loop, const gp_expr *expr, gp_scope scope) {
  gp_builder *builder = loop->builder;
  gp_id outer_guard = builder->guard;
  int64_t outer_repeats = builder->accesses.repeats;
  builder->guard = loop->active;
  builder->accesses.repeats = gp_bounded_product(outer_repeats, gp_most_iterations(loop));
  bool built = bind_variables(loop, expr, scope, false) &&
               evaluate(builder, expr->operand[GP_LOOP_CONTINUES], scope, &loop->continues);
  if (built && always_holds(expr->operand[GP_LOOP_CONTINUES]))
    loop->continues.id = gp_emit_immediate(builder, GP_BOOL, true);
  for (int k = 0; built && k < loop->count; k++)
    built = evaluate(builder, variable_operand(expr, k, GP_VARIABLE_NEXT), scope,
                     &loop->variable[k].next);
  builder->guard = outer_guard;
  builder->accesses.repeats = outer_repeats;
  return built && gp_check_size(builder);
}

// Builds the body again and again, until the variables' types no longer widen.
static bool expand_to_fixed_point(gp_loop *loop, const gp_expr *expr, gp_scope scope) {
  gp_builder *builder = loop->builder;
  gp_walk_counts before = builder->walk.count;
  for (;;) {
    gp_checkpoint mark = gp_checkpoint_of(builder);
    int64_t terms = builder->accesses.terms;
    bool has_wider;
    gp_open_loop(loop);
    if (!expand_loop_body(loop, expr, scope) || !gp_find_wider_types(loop, &has_wider))
      return false;
    gp_forget_memos(&builder->walk, before.memos); // the body's values do not exist outside it
    if (!has_wider) return true;
    builder->walk.count = before;
    builder->accesses.terms = terms;
    gp_rewind(builder, mark);
    gp_widen_variables(loop);
  }
}

// Pushes one term, which carries the loop's fault, and binds the variables to their final values.
static bool expand_loop(gp_loop *loop, const gp_expr *expr, gp_scope scope) {
  if (!expand_loop_header(loop, expr, scope) || !expand_to_fixed_point(loop, expr, scope) ||
      !gp_close_loop(loop) || !bind_variables(loop, expr, scope, true))
    return false;
  gp_term result = {.fault = loop->fault, .literal_type = GP_BOOL};
  gp_push_term(&loop->builder->walk, result);
  return gp_memoize(&loop->builder->walk, expr, scope, &result);
}

static bool walk_loop(gp_builder *builder, const gp_expr *expr, gp_scope scope) {
  gp_loop loop = {.builder = builder,
                  .count = (expr->operand_count - GP_LOOP_VARIABLES) / GP_VARIABLE_OPERANDS,
                  .place = expr->place,
                  .tests_first = expr->tests_first};
  if (!gp_descend(builder)) return false;
  loop.variable = calloc((size_t)loop.count + 1, sizeof *loop.variable);
  bool expanded = loop.variable ? expand_loop(&loop, expr, scope) : gp_fail_host_memory();
  free(loop.variable);
  gp_ascend(builder);
  return expanded || gp_blame_line(expr->line);
}

// Operators

static bool is_control(gp_op op) {
  return op < GP_OPERATION_COUNT && gp_operations[op].rule == GP_RULE_CONTROL;
}

// Applies a named operator or an operation that reads no table.
// `result` may be one of the operands.
static bool apply(gp_builder *builder, const gp_expr *expr, const gp_term *operand,
                  gp_term *result) {
  if (is_control(expr->op)) return gp_apply_control(builder, expr->op, operand, result);
  if (expr->is_from_luajit) {
    if (gp_is_bit_function(expr->op)) {
      *result = gp_apply_bit_function(builder, expr->op, operand, expr->operand_count);
      return true;
    }
    if (expr->is_checked && gp_widen_to_float(expr->op, operand, result)) return true;
  }
  if (builder->options.check && expr->is_checked)
    return gp_apply_checked(builder, expr->op, operand, expr->is_from_luajit && !expr->is_cdata,
                            result);
  if (expr->op != GP_OP_CAST) return gp_apply_operation(builder, expr->op, operand, result);
  *result = gp_cast(builder, operand[0], expr->cast_to);
  return true;
}

static inline bool apply_and_relax(gp_builder *builder, const gp_expr *expr, const gp_term *operand,
                                   bool is_relaxed, gp_term *result) {
  gp_id first = builder->program.length;
  if (!apply(builder, expr, operand, result)) return false;
  if (is_relaxed) *result = gp_relax(builder, first, *result);
  return true;
}

// Whether a node counts towards the limit on operations.
static bool is_operation(const gp_expr *expr) {
  return (expr->kind == GP_EXPR_NAMED || expr->kind == GP_EXPR_OPERATION) &&
         (!is_control(expr->op) || expr->op == GP_OP_WRITE);
}

static bool visit_inner(gp_builder *builder, const gp_expr *expr, const gp_scope *scope) {
  gp_walk *walk = &builder->walk;
  if (gp_push_memoized(walk, expr, *scope)) return true;
  if (expr->kind == GP_EXPR_VARIABLE) return gp_fail("a loop's variable is used outside its loop");
  if (expr->kind == GP_EXPR_LOOP) return walk_loop(builder, expr, *scope);
  walk->count.operations += is_operation(expr);
  if (walk->count.operations > walk->max_operations) return gp_fail_too_many_operations(walk);
  // A generator, which prints as a text, gives the same numbers under `fast`.
  int frames = walk->count.frames++;
  bool is_relaxed = walk->is_relaxed && expr->syntax != GP_AS_TEXT &&
                    (frames == 0 || walk->frame[frames - 1].is_relaxed);
  walk->frame[frames] = (gp_frame){expr, *scope, 0, walk->count.terms, is_relaxed};
  return true;
}

// Pushes the node's results if they are at hand, and otherwise a frame that will compute them.
static inline bool visit(gp_builder *builder, const gp_expr *expr, const gp_scope *scope) {
  gp_walk *walk = &builder->walk;
  if (walk->count.terms >= GP_MAX_NODES || walk->count.frames == GP_MAX_NODES)
    return gp_fail_too_many_operations(walk);
  if (++walk->visits > MAX_VISITS) return gp_fail("the operator's loops are nested too deeply");
  bool is_capture = expr->kind == GP_EXPR_CAPTURE;
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a capture is always inside a closure
  if (is_capture) expr = scope->captured[expr->capture];
  if (expr->kind == GP_EXPR_LITERAL) {
    gp_term number = gp_number_term(builder, expr->literal, &walk->term[scope->first], expr->arity);
    // Only a function's nodes have a place. A composition's numbers may differ in the next call.
    bool is_in_function = walk->count.frames > 0 && walk->frame[walk->count.frames - 1].expr->place;
    if (is_in_function && !number.id) number.origin = gp_origin_of(builder, expr, is_capture);
    gp_push_term(walk, number);
    return gp_count_number(walk, expr->literal);
  }
  if (expr->kind != GP_EXPR_PLACEHOLDER) return visit_inner(builder, expr, scope);
  gp_push_term(walk, walk->term[scope->first + expr->arity - 1]);
  return true;
}

// The upvalue that holds this node's table, callee or text.
static const gp_expr *captured_by(const gp_frame *frame) {
  return frame->scope.captured[frame->expr->capture];
}

// The first operand of a write, an ordered read or an operation on a list: the condition of its
// path through the function, with the faults so far.
static gp_term path_of(gp_builder *builder, const gp_expr *expr, const gp_term *operand) {
  gp_term path = operand[0];
  if (always_holds(expr->operand[0])) path.id = gp_emit_immediate(builder, GP_BOOL, true);
  return path;
}

// The operands of a read or a write of a sequence are its path, if it has one, and then indices.
static gp_indexing indexing_of(const gp_frame *frame, const gp_term *operand) {
  const gp_expr *expr = frame->expr;
  bool has_path = expr->is_ordered || expr->op == GP_OP_WRITE;
  return (gp_indexing){expr->capture ? captured_by(frame)->table : expr->table,
                       operand + has_path,
                       expr->operand_count - has_path,
                       expr->text,
                       expr->is_optional,
                       false};
}

static bool read_table(gp_builder *builder, const gp_frame *frame, gp_term *result) {
  gp_indexing indexing = indexing_of(frame, result);
  if (gp_part_count(indexing.sequence) != frame->expr->result_count)
    return gp_fail("gp.op.at cannot index a zip; index its parts");
  gp_id outer_guard = builder->guard;
  if (frame->expr->is_ordered) {
    gp_term path = path_of(builder, frame->expr, result);
    path.fault = 0; // an operand of gp.op.where may fault, and yet not count
    builder->guard = gp_guard_with(builder, path);
  }
  bool done = read_at(builder, &indexing, result);
  builder->guard = outer_guard;
  return done;
}

// The length along the axis after those that the operand, if there is one, counts.
static bool measure_table(const gp_frame *frame, gp_term *result) {
  const gp_sequence *table = indexing_of(frame, result).sequence;
  int64_t axis = frame->expr->operand_count ? result->literal_value.i64 : 0;
  *result = gp_literal_term(gp_integer_literal(table->shape.extent[axis]));
  int64_t length;
  if (!gp_measure(table, &length)) return false;
  if (!gp_is_shaped(table)) result->literal_value.i64 = length;
  return true;
}

static bool write_table(gp_builder *builder, const gp_frame *frame, gp_term *result) {
  gp_indexing indexing = indexing_of(frame, result);
  indexing.count -= gp_part_count(indexing.sequence); // the values follow the indices
  return gp_store(builder, indexing, frame->expr->combiner, path_of(builder, frame->expr, result),
                  result);
}

// Applies a frame's operation, some of which need more of the node than its operands' values.
static bool apply_frame(gp_builder *builder, const gp_frame *frame, gp_term *result) {
  const gp_expr *expr = frame->expr;
  switch (expr->op) {
  case GP_OP_AT: return read_table(builder, frame, result);
  case GP_OP_LENGTH: return measure_table(frame, result);
  case GP_OP_WRITE: return write_table(builder, frame, result);
  case GP_OP_IS_INSIDE: {
    gp_indexing indexing = indexing_of(frame, result);
    return gp_is_inside(builder, &indexing, result);
  }
  case GP_OP_NEW_LIST:
  case GP_OP_LIST_GET:
  case GP_OP_LIST_SET:
    result[0] = path_of(builder, expr, result);
    return gp_apply_to_list(builder, expr, result);
  case GP_OP_CHECK_INDEX: *result = gp_check_list_index(builder, result, expr->text); return true;
  case GP_OP_ASSERT:
    *result = gp_assert(builder, *result, (expr->capture ? captured_by(frame) : expr)->text);
    return true;
  case GP_OP_RELOCATE:
    *result = gp_relocate(builder, *result, expr->operand[0]->place);
    return true;
  default:
    return apply_and_relax(builder, expr,
                           expr->kind == GP_EXPR_NAMED ? &builder->walk.term[frame->scope.first]
                                                       : result,
                           frame->is_relaxed, result);
  }
}

// Replaces the terms that a frame's operands left with its results.
static bool complete(gp_builder *builder, const gp_frame *frame) {
  gp_walk *walk = &builder->walk;
  const gp_expr *expr = frame->expr;
  gp_term *result = &walk->term[frame->first_term];
  if (expr->kind == GP_EXPR_CALL || expr->kind == GP_EXPR_CLOSURE) {
    memmove(result, &walk->term[walk->count.terms - expr->result_count],
            (size_t)expr->result_count * sizeof *result);
  } else if (expr->kind != GP_EXPR_TUPLE && !apply_frame(builder, frame, result)) {
    return gp_blame_line(expr->line);
  }
  walk->count.terms = frame->first_term + expr->result_count;
  return gp_memoize(walk, expr, frame->scope, result);
}

// Works on the top frame until it is complete, or needs a new frame for an operand or callee.
static bool step(gp_builder *builder) {
  gp_walk *walk = &builder->walk;
  int frames = walk->count.frames;
  gp_frame *frame = &walk->frame[frames - 1];
  const gp_expr *expr = frame->expr;
  int next;
  while ((next = frame->next_operand++) < expr->operand_count) {
    // The side that a test of types rules out might not even have the types for its operations.
    if (expr->op == GP_OP_STATIC_WHERE && next > 0 &&
        (next == 1) != walk->term[frame->first_term].literal_value.u8) {
      gp_push_term(walk, (gp_term){0});
      continue;
    }
    if (!visit(builder, expr->operand[next], &frame->scope)) return false;
    if (walk->count.frames > frames) return true;
  }
  if (next == expr->operand_count && expr->kind == GP_EXPR_CALL) {
    const gp_expr *callee = expr->capture ? captured_by(frame) : expr->callee;
    gp_scope inner = gp_new_scope(walk, frame->first_term, frame->scope.captured);
    return gp_check_arity(callee, walk->count.terms - frame->first_term) &&
           visit(builder, callee, &inner);
  }
  if (next == 0 && expr->kind == GP_EXPR_CLOSURE) {
    gp_scope inner = gp_new_scope(walk, frame->scope.first, expr->operand);
    return visit(builder, expr->callee, &inner);
  }
  if (!complete(builder, frame)) return false;
  walk->count.frames--;
  return true;
}

// Pushes the node's results on the stack of terms.
static bool walk_node(gp_builder *builder, const gp_expr *expr, gp_scope scope) {
  int outer_frames = builder->walk.count.frames;
  if (!visit(builder, expr, &scope)) return false;
  while (builder->walk.count.frames > outer_frames) {
    if (!step(builder)) return false;
  }
  return true;
}

// As for a loop's variables, the whole is built again until no list's type widens.
static bool walk_to_fixed_point(gp_builder *builder, const gp_expr *expr, int first_argument) {
  gp_walk *walk = &builder->walk;
  gp_walk_counts before = walk->count;
  gp_checkpoint mark = gp_checkpoint_of(builder);
  int first_list = builder->lists.count;
  for (int64_t terms = builder->accesses.terms;; builder->accesses.terms = terms) {
    if (!walk_node(builder, expr, gp_new_scope(walk, first_argument, NULL))) return false;
    if (builder->lists.count == first_list || !gp_widen_lists(builder, first_list)) return true;
    gp_forget_memos(walk, before.memos);
    walk->count = before;
    gp_rewind(builder, mark);
  }
}

// This is entered again when an operator indexes a view that has an operator. The walk then goes
// on, so that both count towards one limit.
bool gp_expand(gp_builder *builder, const gp_expr *expr, const gp_term *argument,
               int argument_count, int max_operations, gp_term *result) {
  gp_walk *walk = &builder->walk;
  if (!gp_check_arity(expr, argument_count)) return false;
  bool is_nested = walk->is_active;
  // A fold's own operator stays exact, since its tests of associativity count each rounding.
  if (!is_nested) walk->is_relaxed = builder->options.fast && max_operations == GP_MAX_OPERATIONS;
  if (!is_nested && expr->kind == GP_EXPR_NAMED) // one operation needs no walk
    return apply_and_relax(builder, expr, argument, walk->is_relaxed, result) &&
           gp_check_size(builder);
  if (!is_nested) gp_start_walk(walk, max_operations);
  int first = walk->count.terms;
  if (first >= GP_MAX_NODES) return gp_fail_too_many_operations(walk);
  for (int k = 0; k < argument_count; k++) gp_push_term(walk, argument[k]);
  walk->is_active = true;
  bool expanded = walk_to_fixed_point(builder, expr, first);
  walk->is_active = is_nested;
  if (!expanded) return false;
  for (int k = 0; k < expr->result_count; k++) result[k] = walk->term[first + argument_count + k];
  walk->count.terms = first;
  return gp_check_size(builder);
}
