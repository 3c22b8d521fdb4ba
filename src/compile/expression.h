// Makes the nodes of an operator, and checks what can be checked before types
// are known.
#ifndef GPUPRIM_COMPILE_EXPRESSION_H
#define GPUPRIM_COMPILE_EXPRESSION_H

#include "compile/nodes.h"

static inline gp_expr gp_literal_expr(gp_literal literal) {
  return (gp_expr){.kind = GP_EXPR_LITERAL, .result_count = 1, .literal = literal};
}

static inline gp_expr gp_placeholder_expr(int number) {
  return (gp_expr){.kind = GP_EXPR_PLACEHOLDER, .arity = number, .result_count = 1};
}

static inline gp_expr gp_named_expr(gp_op op) {
  return (gp_expr){
      .kind = GP_EXPR_NAMED, .op = op, .arity = gp_operations[op].arity, .result_count = 1};
}

static inline gp_expr gp_cast_expr(gp_type type) {
  return (gp_expr){
      .kind = GP_EXPR_NAMED, .op = GP_OP_CAST, .arity = 1, .result_count = 1, .cast_to = type};
}

// The name of a named operator or an operation.
const char *gp_expr_name(const gp_expr *expr);

// The new node points to the `operand` array, which must outlive it.
bool gp_compose_call(gp_expr *expr, const gp_expr *callee, const gp_expr *const *operand,
                     int count);
bool gp_compose_tuple(gp_expr *expr, const gp_expr *const *operand, int count);
bool gp_compose_at(gp_expr *expr, const gp_sequence *table, const gp_expr *const *index);

// Fails unless `expr` can be given this many arguments.
bool gp_check_arity(const gp_expr *expr, int argument_count);

#endif
