// Turns an operation and its operands into a transform. Each sequence becomes an input, and each
// number a constant in the transform's operator.
#include "lua/algorithm/arithmetic.h"

#include "base/types.h"
#include "compile/expression.h"
#include "lua/algorithm/map.h"
#include "lua/algorithm/request.h"
#include "lua/base/values.h"
#include "lua/operator/node.h"
#include "lua/operator/operator.h"
#include "lua/vector/elements.h"
#include "lua/vector/sequence.h"

enum { MOST_OPERANDS = 3 };

// A source has room for two inputs, so a third is zipped with the second.
static void add_third_input(lua_State *L, gp_source *source, const char *argument) {
  enum { SECOND = 2, THIRD };
  if (!gp_check_length(argument, gpl_measure(L, THIRD, argument), gpl_measure(L, SECOND, argument)))
    gpl_raise_last(L);
  gpl_push_view(L, (gp_view){.kind = GP_VIEW_ZIP, .source_count = 2}, SECOND, 0);
  source->input[1].sequence = gpl_to_sequence(L, -1);
}

// Gives the expression for the operand at `index`, which may be kept in `leaf`.
static const gp_expr *read_operand(lua_State *L, int index, const char *argument, gp_source *source,
                                   gp_expr *leaf) {
  gp_literal literal;
  if (gpl_to_literal(L, index, &literal)) {
    *leaf = gp_literal_expr(literal);
    return gpl_is_large_unsigned(L, index, literal) ? gpl_check_operand(L, index, argument) : leaf;
  }
  if (!gpl_to_sequence(L, index)) {
    const gp_expr *constant = gpl_to_operator(L, index); // such as gp.op.f32(1)
    if (!constant || constant->arity > 0 || constant->result_count > 1)
      gpl_raise_expected(L, index, argument, "a vector or a number");
    return constant;
  }
  gpl_check_one_part(L, index, argument);
  if (source->input_count < 2) {
    gpl_add_input(L, source, index, argument);
  } else {
    add_third_input(L, source, argument);
  }
  *leaf = gp_placeholder_expr(gp_argument_count(source));
  return leaf;
}

// The operands are the first arguments, and the options follow them.
static int compute(lua_State *L, const gp_expr *named, const char *const *names) {
  gp_expr leaf[MOST_OPERANDS], operation;
  const gp_expr *operand[MOST_OPERANDS];
  gpl_call call = gpl_read_algorithm_options(L, named->arity + 1, GPL_ALLOW(GPL_OUT));
  gp_transform_request request;
  request.source = (gp_source){.transform = &operation, .transform_name = "operands"};
  request.destination.out = gpl_check_out(L, &call);
  for (int k = 0; k < MOST_OPERANDS && k < named->arity; k++)
    operand[k] = read_operand(L, k + 1, names[k], &request.source, &leaf[k]);
  if (request.source.input_count == 0) gpl_raise_expected(L, 1, names[0], "a vector");
  GPL_TRY(L, gp_compose_call(&operation, named, operand, named->arity));
  return gpl_run_transform(L, &call, &request);
}

// The metamethods for a + b, -a and so on. The mode is the operation.
static int arithmetic(lua_State *L) {
  static const char *const sides[MOST_OPERANDS] = {"left operand", "right operand"};
  gp_expr named = gp_named_expr((gp_op)gpl_mode(L));
  named.is_checked = true;
  lua_settop(L, named.arity); // Lua gives a unary metamethod its operand twice
  return compute(L, &named, sides);
}

static const char *const ordinals[MOST_OPERANDS] = {"first operand", "second operand",
                                                    "third operand"};

// Its own upvalue is the named operator.
static int method(lua_State *L) { return compute(L, lua_touserdata(L, GPL_OWN_UPVALUE), ordinals); }

// The __index of the table of methods. Making each operation's method at its first use keeps
// `require` fast. Where an algorithm has the same name, as `min` has, that is found first.
static int make_method(lua_State *L) {
  const gp_expr *named = gpl_push_named_operator(L, 2);
  if (!named) return 0;
  const char *name = named->text               ? named->text
                     : named->op == GP_OP_CAST ? gp_type_name(named->cast_to)
                                               : gp_operations[named->op].name;
  gpl_push_closure(L, &(gpl_function){name, method, 0});
  lua_pushvalue(L, 2);
  lua_pushvalue(L, -2);
  lua_rawset(L, 1);
  return 1;
}

// Beside a placeholder, a sequence is a mistake, which composing reports.
static bool computes_at_once(lua_State *L) {
  bool has_sequence = false;
  for (int index = lua_gettop(L); index > 1; index--) {
    if (lua_type(L, index) != LUA_TUSERDATA) continue;
    const gp_expr *operand = gpl_to_operator(L, index);
    if (operand && operand->arity > 0) return false;
    has_sequence |= !operand && gpl_to_sequence(L, index);
  }
  return has_sequence;
}

int gpl_compute_or_compose(lua_State *L) {
  const gp_expr *callee = computes_at_once(L) ? gpl_to_operator(L, 1) : NULL;
  if (!callee) return gpl_call_operator(L);
  if (callee->kind != GP_EXPR_NAMED || callee->syntax == GP_AS_TEXT)
    gpl_raise(L, "a vector is not one value; v:transform(f) applies f to each element, and "
                 "gp.op.at(v, i) reads one");
  gp_expr named = *callee;
  lua_remove(L, 1);
  return compute(L, &named, ordinals);
}

static int refuse_comparison(lua_State *L) {
  gpl_raise(L, "vectors have no order; to compare elements, write v:lt(x), v:le(x), v:gt(x) or "
               "v:ge(x)");
}

void gpl_open_arithmetic(lua_State *L) {
  static const gpl_function metamethods[] = {GPL_ARITHMETIC(arithmetic),
                                             {"__lt", refuse_comparison, 0},
                                             {"__le", refuse_comparison, 0},
                                             {0}};
  gpl_set_functions(L, metamethods, 0);
  gpl_push_registry_table(L, GPL_METHODS);
  lua_createtable(L, 0, 1);
  gpl_set_functions(L, (const gpl_function[]){{"__index", make_method, 0}, {0}}, 0);
  lua_setmetatable(L, -2);
  lua_pop(L, 1);
}
