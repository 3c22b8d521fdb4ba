#include "compile/expansion.h"

#include <string.h>

#include "base/error.h"
#include "compile/load.h"
#include "compile/typing.h"

enum { MAX_VISITS = 1 << 20 }; // a loop's body is walked again until its types settle

static gp_memo *find_memo(gp_walk *walk, const gp_expr *expr, int result, gp_scope scope) {
  const void *key = (const char *)expr + result;
  uint64_t hash = ((uintptr_t)key + scope.serial - walk->first_serial) * 0x9E3779B97F4A7C15U >> 32;
  for (;; hash++) {
    gp_memo *memo = &walk->memo[hash % GP_MEMO_SLOTS];
    if (memo->scope < walk->first_serial || (memo->key == key && memo->scope == scope.serial))
      return memo;
  }
}

static bool too_many_operations(const gp_walk *walk) {
  return gp_fail("the operator has more than %d operations", walk->max_operations);
}

inline bool gp_remember(gp_walk *walk, const gp_expr *expr, gp_scope scope, const gp_term *result) {
  for (int k = 0; k < expr->result_count; k++) {
    if (walk->count.memos == GP_MAX_NODES) return too_many_operations(walk);
    gp_memo *memo = walk->memo_log[walk->count.memos++] = find_memo(walk, expr, k, scope);
    *memo = (gp_memo){(const char *)expr + k, scope.serial, result[k]};
  }
  return true;
}

void gp_forget(gp_walk *walk, int count) {
  while (walk->count.memos > count) walk->memo_log[--walk->count.memos]->scope = 0;
}

static bool count_number(gp_walk *walk, gp_literal literal) {
  if (literal.type == GP_BOOL) return true;
  for (int k = 0; k < walk->count.numbers; k++) {
    if (walk->number[k].type == literal.type && walk->number[k].value.u64 == literal.value.u64)
      return true;
  }
  if (walk->count.numbers == GP_MAX_NUMBERS)
    return gp_fail("the operator has more than %d distinct numbers", GP_MAX_NUMBERS);
  walk->number[walk->count.numbers++] = literal;
  return true;
}

static bool push(gp_walk *walk, gp_term term) {
  walk->term[walk->count.terms++] = term;
  return true;
}

static bool is_counted(const gp_expr *expr) {
  if (expr->kind != GP_EXPR_NAMED && expr->kind != GP_EXPR_OPERATION) return false;
  return expr->op >= GP_OPERATION_COUNT || gp_operations[expr->op].rule != GP_RULE_CONTROL;
}

static bool visit_inner(gp_builder *builder, const gp_expr *expr, const gp_scope *scope) {
  gp_walk *walk = &builder->walk;
  if (find_memo(walk, expr, 0, *scope)->scope >= walk->first_serial) {
    for (int k = 0; k < expr->result_count; k++) push(walk, find_memo(walk, expr, k, *scope)->term);
    return true;
  }
  if (expr->kind == GP_EXPR_VARIABLE) return gp_fail("a loop's variable is used outside its loop");
  if (expr->kind == GP_EXPR_LOOP) return gp_walk_loop(builder, expr, *scope);
  walk->count.operations += is_counted(expr);
  if (walk->count.operations > walk->max_operations) return too_many_operations(walk);
  walk->frame[walk->count.frames++] = (gp_frame){expr, *scope, 0, walk->count.terms};
  return true;
}

// Pushes the node's results if they are at hand, and otherwise a frame that will compute them.
static inline bool visit(gp_builder *builder, const gp_expr *expr, const gp_scope *scope) {
  gp_walk *walk = &builder->walk;
  if (walk->count.terms >= GP_MAX_NODES || walk->count.frames == GP_MAX_NODES)
    return too_many_operations(walk);
  if (++walk->visits > MAX_VISITS) return gp_fail("the operator's loops are nested too deeply");
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a capture is always inside a closure
  if (expr->kind == GP_EXPR_CAPTURE) expr = scope->captured[expr->capture];
  if (expr->kind == GP_EXPR_LITERAL)
    return push(walk, gp_literal_term(expr->literal)) && count_number(walk, expr->literal);
  if (expr->kind == GP_EXPR_PLACEHOLDER)
    return push(walk, walk->term[scope->first + expr->arity - 1]);
  return visit_inner(builder, expr, scope);
}

// The node that holds this one's table or callee.
static const gp_expr *captured_by(const gp_frame *frame) {
  return frame->scope.captured[frame->expr->capture];
}

static bool read_table(gp_builder *builder, const gp_frame *frame, gp_term *result) {
  const gp_sequence *table = frame->expr->capture ? captured_by(frame)->table : frame->expr->table;
  if (frame->expr->op == GP_OP_LENGTH) {
    *result = gp_literal_term(gp_integer_literal(0));
    return gp_measure(table, &result->literal_value.i64);
  }
  if (gp_part_count(table) != 1) return gp_fail("an operator cannot index a zip; index its parts");
  return gp_read_at(builder, table, *result, result);
}

// Replaces the terms that a frame's operands left with its results.
static bool complete(gp_builder *builder, const gp_frame *frame) {
  gp_walk *walk = &builder->walk;
  const gp_expr *expr = frame->expr;
  gp_term *result = &walk->term[frame->first_term];
  if (expr->kind == GP_EXPR_CALL || expr->kind == GP_EXPR_CLOSURE) {
    memmove(result, &walk->term[walk->count.terms - expr->result_count],
            (size_t)expr->result_count * sizeof *result);
  } else if (expr->kind != GP_EXPR_TUPLE) {
    const gp_term *operand = expr->kind == GP_EXPR_NAMED ? &walk->term[frame->scope.first] : result;
    bool reads_table = expr->op == GP_OP_AT || expr->op == GP_OP_LENGTH;
    if (!(reads_table ? read_table(builder, frame, result)
                      : gp_apply_operation(builder, expr, operand, result))) {
      return gp_blame_line(expr->line);
    }
  }
  walk->count.terms = frame->first_term + expr->result_count;
  return gp_remember(walk, expr, frame->scope, result);
}

// Goes on with the top frame, until that has ended or lies under another.
static bool step(gp_builder *builder) {
  gp_walk *walk = &builder->walk;
  int frames = walk->count.frames;
  gp_frame *frame = &walk->frame[frames - 1];
  const gp_expr *expr = frame->expr;
  int next;
  while ((next = frame->next_operand++) < expr->operand_count) {
    if (!visit(builder, expr->operand[next], &frame->scope)) return false;
    if (walk->count.frames > frames) return true;
  }
  if (next == expr->operand_count && expr->kind == GP_EXPR_CALL) {
    const gp_expr *callee = expr->capture ? captured_by(frame) : expr->callee;
    return gp_check_arity(callee, walk->count.terms - frame->first_term) &&
           visit(builder, callee,
                 &(gp_scope){++walk->last_serial, frame->first_term, frame->scope.captured});
  }
  if (next == 0 && expr->kind == GP_EXPR_CLOSURE) {
    return visit(builder, expr->callee,
                 &(gp_scope){++walk->last_serial, frame->scope.first, expr->operand});
  }
  if (!complete(builder, frame)) return false;
  walk->count.frames--;
  return true;
}

bool gp_walk_node(gp_builder *builder, const gp_expr *expr, gp_scope scope) {
  int outer_frames = builder->walk.count.frames;
  if (!visit(builder, expr, &scope)) return false;
  while (builder->walk.count.frames > outer_frames) {
    if (!step(builder)) return false;
  }
  return true;
}

// An operator may index a view, whose own operator then counts as part of it.
bool gp_expand(gp_builder *builder, const gp_expr *expr, const gp_term *argument,
               int argument_count, int max_operations, gp_term *result) {
  gp_walk *walk = &builder->walk;
  if (!gp_check_arity(expr, argument_count)) return false;
  bool is_nested = walk->is_active;
  if (!is_nested && expr->kind == GP_EXPR_NAMED) // one operation needs no walk
    return gp_apply_operation(builder, expr, argument, result) && gp_check_size(builder);
  if (!is_nested) {
    walk->first_serial = walk->last_serial + 1;
    walk->max_operations = max_operations;
    walk->count = (gp_walk_counts){0};
  }
  int first = walk->count.terms;
  if (first >= GP_MAX_NODES) return too_many_operations(walk);
  for (int k = 0; k < argument_count; k++) push(walk, argument[k]);
  walk->is_active = true;
  bool expanded = gp_walk_node(builder, expr, (gp_scope){++walk->last_serial, first, NULL});
  walk->is_active = is_nested;
  if (!expanded) return false;
  for (int k = 0; k < expr->result_count; k++) result[k] = walk->term[first + argument_count + k];
  walk->count.terms = first;
  return gp_check_size(builder);
}
