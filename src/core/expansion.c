#include "core/expansion.h"

#include <string.h>

#include "core/error.h"
#include "core/typing.h"

// The walk keeps its own stacks, since a graph may be deeper than a host's C stack allows.
typedef struct {
  gp_builder *builder;
  uint64_t first_serial; // memos with an older scope belong to earlier walks, and are free
  int frames, terms, nodes, operations, max_operations, numbers;
} walk;

static gp_memo *find_memo(const walk *w, const gp_expr *expr, uint64_t scope) {
  uint64_t hash = ((uintptr_t)expr + scope - w->first_serial) * 0x9E3779B97F4A7C15U >> 32;
  for (;; hash++) {
    gp_memo *memo = &w->builder->memo[hash % GP_MEMO_SLOTS];
    if (memo->scope < w->first_serial || (memo->expr == expr && memo->scope == scope)) return memo;
  }
}

static bool count_number(walk *w, gp_literal literal) {
  gp_literal *seen = w->builder->number;
  if (literal.type == GP_BOOL) return true;
  for (int k = 0; k < w->numbers; k++) {
    if (seen[k].type == literal.type && seen[k].value.u64 == literal.value.u64) return true;
  }
  if (w->numbers == GP_MAX_NUMBERS)
    return gp_fail("the operator has more than %d distinct numbers", GP_MAX_NUMBERS);
  seen[w->numbers++] = literal;
  return true;
}

static bool too_many_operations(const walk *w) {
  return gp_fail("the operator has more than %d operations", w->max_operations);
}

// Pushes the node's value if that is at hand, and otherwise a frame that will compute it.
static bool visit(walk *w, const gp_expr *expr, gp_scope scope) {
  gp_term *term = w->builder->term;
  if (w->terms >= GP_MAX_NODES) return too_many_operations(w);
  if (expr->kind == GP_EXPR_LITERAL) {
    term[w->terms++] = (gp_term){.literal = expr->literal};
    return count_number(w, expr->literal);
  }
  if (expr->kind == GP_EXPR_PLACEHOLDER) {
    term[w->terms++] = term[scope.first + expr->arity - 1];
    return true;
  }
  const gp_memo *memo = find_memo(w, expr, scope.serial);
  if (memo->scope >= w->first_serial) {
    term[w->terms++] = memo->term;
    return true;
  }
  bool is_operation = expr->kind == GP_EXPR_NAMED || expr->kind == GP_EXPR_OPERATION;
  w->operations += is_operation;
  if (w->operations > w->max_operations || ++w->nodes > GP_MAX_NODES) return too_many_operations(w);
  w->builder->frame[w->frames++] = (gp_frame){expr, scope, 0, w->terms};
  return true;
}

// Replaces the terms that a frame's operands left with its results.
static bool complete(walk *w, const gp_frame *frame) {
  const gp_expr *expr = frame->expr;
  gp_term *term = w->builder->term, *result = &term[frame->first_term];
  if (expr->kind == GP_EXPR_CALL) {
    memmove(result, &term[w->terms - expr->result_count],
            (size_t)expr->result_count * sizeof *term);
  } else if (expr->kind != GP_EXPR_TUPLE) {
    const gp_term *operand = expr->kind == GP_EXPR_NAMED ? &term[frame->scope.first] : result;
    if (!gp_apply_operation(w->builder, expr, operand, result)) return false;
  }
  w->terms = frame->first_term + expr->result_count;
  if (expr->result_count == 1)
    *find_memo(w, expr, frame->scope.serial) = (gp_memo){expr, frame->scope.serial, *result};
  return true;
}

static bool step(walk *w) {
  gp_frame *frame = &w->builder->frame[w->frames - 1];
  const gp_expr *expr = frame->expr;
  int next = frame->next_operand++;
  if (next < expr->operand_count) return visit(w, expr->operand[next], frame->scope);
  if (next == expr->operand_count && expr->kind == GP_EXPR_CALL) {
    return visit(w, expr->callee, (gp_scope){++w->builder->last_serial, frame->first_term});
  }
  w->frames--;
  return complete(w, frame);
}

bool gp_expand(gp_builder *builder, const gp_expr *expr, const gp_term *argument,
               int argument_count, int max_operations, gp_term *result) {
  if (!gp_check_arity(expr, argument_count)) return false;
  walk w = {.builder = builder,
            .first_serial = ++builder->last_serial,
            .terms = argument_count,
            .max_operations = max_operations};
  for (int k = 0; k < argument_count; k++) builder->term[k] = argument[k];
  if (!visit(&w, expr, (gp_scope){w.first_serial, 0})) return false;
  while (w.frames > 0) {
    if (!step(&w)) return false;
  }
  memcpy(result, &builder->term[argument_count], (size_t)expr->result_count * sizeof *result);
  return gp_check_size(builder);
}
