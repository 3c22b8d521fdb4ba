// Composes operators, and refuses wrong numbers of arguments and stray Lua booleans.
#include "compile/expression.h"

#include "base/error.h"
#include "compile/view.h"

const char *gp_expr_name(const gp_expr *expr) {
  if (expr->op == GP_OP_CAST) return gp_type_name(expr->cast_to);
  return expr->op == GP_OP_AT ? "at" : gp_operations[expr->op].name;
}

static const char *plural(int count) { return count == 1 ? "" : "s"; }

bool gp_check_arity(const gp_expr *expr, int argument_count) {
  if (expr->kind == GP_EXPR_NAMED && expr->arity != argument_count) {
    return gp_fail("'%s' takes %d argument%s, but gets %d", gp_expr_name(expr), expr->arity,
                   plural(expr->arity), argument_count);
  }
  return expr->arity <= argument_count ||
         gp_fail("the operator reads _%d, but gets %d argument%s", expr->arity, argument_count,
                 plural(argument_count));
}

// Gives the node its operands. Returns how many results they have together.
static int attach(gp_expr *expr, gp_expr_kind kind, const gp_expr *const *operand, int count) {
  int results = 0;
  expr->kind = kind;
  expr->operand = operand;
  expr->operand_count = count;
  expr->arity = 0;
  for (int k = 0; k < count; k++) {
    results += operand[k]->result_count;
    if (!expr->device) expr->device = operand[k]->device;
    if (operand[k]->arity > expr->arity) expr->arity = operand[k]->arity;
  }
  return results;
}

// Anywhere else a Lua boolean is most likely what `_1 == 13` left behind.
static bool accepts_boolean(const gp_expr *expr, int position) {
  if (expr->kind != GP_EXPR_OPERATION) return false;
  if (expr->op == GP_OP_CAST) return expr->cast_to == GP_BOOL;
  return expr->op == GP_OP_EQ || expr->op == GP_OP_NE || (expr->op == GP_OP_WHERE && position > 0);
}

static bool check_booleans(const gp_expr *expr) {
  for (int k = 0; k < expr->operand_count; k++) {
    const gp_expr *operand = expr->operand[k];
    if (operand->kind == GP_EXPR_LITERAL && operand->literal.type == GP_BOOL &&
        !accepts_boolean(expr, k)) {
      return gp_fail("operand %d is a Lua boolean; == and ~= cannot be composed, so write a:eq(b) "
                     "or a:ne(b), and gp.op.bool(true) for a constant",
                     k + 1);
    }
  }
  return true;
}

bool gp_compose_call(gp_expr *expr, const gp_expr *callee, const gp_expr *const *operand,
                     int count) {
  bool is_named = callee->kind == GP_EXPR_NAMED;
  *expr = is_named ? *callee
                   : (gp_expr){.result_count = callee->result_count,
                               .device = callee->device,
                               .callee = callee};
  int arguments = attach(expr, is_named ? GP_EXPR_OPERATION : GP_EXPR_CALL, operand, count);
  if (arguments > GP_MAX_ARGUMENTS)
    return gp_fail("an operator takes at most %d arguments", GP_MAX_ARGUMENTS);
  return gp_check_arity(callee, arguments) && check_booleans(expr);
}

bool gp_compose_tuple(gp_expr *expr, const gp_expr *const *operand, int count) {
  *expr = (gp_expr){0};
  expr->result_count = attach(expr, GP_EXPR_TUPLE, operand, count);
  if (expr->result_count < 1 || expr->result_count > GP_MAX_RESULTS)
    return gp_fail("a tuple has from 1 to %d results, not %d", GP_MAX_RESULTS, expr->result_count);
  return check_booleans(expr);
}

bool gp_compose_at(gp_expr *expr, const gp_sequence *table, const gp_expr *const *index) {
  *expr = (gp_expr){
      .op = GP_OP_AT, .result_count = 1, .device = gp_device_of_sequence(table), .table = table};
  if (attach(expr, GP_EXPR_OPERATION, index, 1) != 1)
    return gp_fail("an index is one value, not a tuple");
  return check_booleans(expr);
}
