// The class of operators. Arithmetic on operators, and a call of one, compute nothing: they build a
// new expression node that points to its operands.
#include "lua/operator/operator.h"

#include <stdio.h>

#include "algorithm/evaluation.h"
#include "base/suggest.h"
#include "base/types.h"
#include "compile/expression_printer.h"
#include "ir/operations.h"
#include "lua/base/suggestions.h"
#include "lua/base/values.h"
#include "lua/operator/function.h"
#include "lua/operator/node.h"
#include "lua/vector/sequence.h"

#define OPERATOR "gpuprim.operator"
#define NAMES "gpuprim.names" // the registry's table of operators by name

const gp_expr *gpl_push_named_operator(lua_State *L, int index) {
  lua_getfield(L, LUA_REGISTRYINDEX, NAMES);
  lua_pushvalue(L, index);
  gpl_raw_get(L, -2);
  lua_remove(L, -2);
  return lua_touserdata(L, -1);
}

void gpl_consider_operator_names(lua_State *L, gp_suggestion *suggestion) {
  lua_getfield(L, LUA_REGISTRYINDEX, NAMES);
  gpl_consider_keys(L, suggestion, -1);
  lua_pop(L, 1);
}

static _Noreturn void raise_unknown_name(lua_State *L, int index, const char *argument) {
  gp_suggestion suggestion = {.word = lua_tostring(L, index)};
  gpl_consider_operator_names(L, &suggestion);
  gpl_raise_argument(L, argument, "unknown operator '%.40s'%s", suggestion.word,
                     gp_did_you_mean(&suggestion));
}

const gp_expr *gpl_check_operator(lua_State *L, int index, const char *argument,
                                  int argument_count) {
  const gp_expr *found = gpl_to_operator(L, index);
  if (found) return found;
  switch (lua_type(L, index)) {
  case LUA_TSTRING:
    if (!gpl_push_named_operator(L, index)) raise_unknown_name(L, index, argument);
    lua_replace(L, index);
    break;
  case LUA_TBOOLEAN:
    gpl_raise_argument(L, argument,
                       "a Lua boolean is no operator; == and ~= cannot be composed, so write "
                       "_1:eq(13) or _1:ne(13)");
  case LUA_TFUNCTION:
    gpl_compile_function(L, index, argument, argument_count, false);
    return lua_touserdata(L, index);
  default:
    if (!gpl_is_number(L, index)) gpl_raise_expected(L, index, argument, "an operator");
  }
  return gpl_check_operand(L, index, argument);
}

// Whether nothing need keep the operator alive: the registry keeps the placeholders, and a call of
// a named operator copies it. The text of a labelled copy is a Lua string, however.
static bool needs_no_keeping(const gp_expr *op, gp_expr_kind kind) {
  return op->kind == kind && op->syntax != GP_AS_TEXT;
}

// Pushes a node whose operands are the arguments from `first` on. If it `keeps_subject`, the node
// also keeps argument 1 alive, which is the callee or the vector. To save the collector's time, the
// leaves for numbers and booleans are in the node's own object, which may then need no user values.
static gpl_node *push_node(lua_State *L, int first, bool keeps_subject, const char *argument) {
  int count = lua_gettop(L) - first + 1;
  if (count > GP_MAX_ARGUMENTS)
    gpl_raise(L, "an operator takes at most %d arguments", GP_MAX_ARGUMENTS);
  const gp_expr *operand[GP_MAX_ARGUMENTS];
  gp_literal literal[GP_MAX_ARGUMENTS];
  size_t extra = (size_t)count * sizeof(const gp_expr *);
  bool keeps = keeps_subject;
  for (int k = 0; k < count; k++) {
    int type = lua_type(L, first + k);
    if ((type == LUA_TNUMBER || type == LUA_TBOOLEAN) &&
        gpl_to_literal(L, first + k, &literal[k])) {
      operand[k] = NULL;
      extra += sizeof(gp_expr);
    } else {
      operand[k] = gpl_check_operand(L, first + k, argument);
      keeps |= !needs_no_keeping(operand[k], GP_EXPR_PLACEHOLDER);
    }
  }
  gpl_node *made = gpl_new_node(L, extra, keeps ? count + keeps_subject : 0);
  gp_expr *leaf = (gp_expr *)(made->operand + count);
  for (int k = 0; k < count; k++) {
    if (!operand[k]) *leaf = gp_literal_expr(literal[k]);
    made->operand[k] = operand[k] ? operand[k] : leaf++;
  }
  if (keeps) gpl_set_user_values(L, first, count, keeps_subject ? 1 : 0);
  return made;
}

static int arithmetic(lua_State *L) {
  gp_expr named = gp_named_expr((gp_op)gpl_mode(L));
  named.syntax = GP_AS_SYMBOL;
  named.is_checked = !gpl_state_of(L)->outer.name; // the library's own Lua wraps on purpose
  lua_settop(L, named.arity);                      // Lua gives a unary metamethod its operand twice
  gpl_node *made = push_node(L, 1, false, "operand");
  GPL_TRY(L, gp_compose_call(&made->expr, &named, made->operand, named.arity));
  return 1;
}

static int push_results(lua_State *L, const gp_expr *expr) {
  gp_literal result[GP_MAX_RESULTS];
  luaL_checkstack(L, GP_MAX_RESULTS, NULL);
  GPL_TRY(L, gp_evaluate(gpl_builder(L), expr, result));
  for (int k = 0; k < expr->result_count; k++) gpl_push_literal(L, result[k]);
  return expr->result_count;
}

int gpl_call_operator(lua_State *L) {
  const gp_expr *callee = gpl_check_operand(L, 1, "self");
  int count = lua_gettop(L) - 1;
  bool gives_values = callee->kind != GP_EXPR_NAMED || callee->op != GP_OP_CAST;
  for (int k = 0; k < count; k++) gives_values &= !lua_isuserdata(L, 2 + k);
  gpl_node *made = push_node(L, 2, !needs_no_keeping(callee, GP_EXPR_NAMED), "operand");
  GPL_TRY(L, gp_compose_call(&made->expr, callee, made->operand, count));
  return gives_values ? push_results(L, &made->expr) : 1;
}

static int refuse_comparison(lua_State *L) {
  gpl_raise(L, "<, <=, > and >= cannot be composed; write a:lt(b), a:le(b), a:gt(b) or a:ge(b)");
}

static int to_string(lua_State *L) {
  char text[GP_EXPR_TEXT_SIZE];
  gp_format_expr(gpl_check_operand(L, 1, "self"), GPL_LUAJIT, text);
  lua_pushstring(L, text);
  return 1;
}

// internal.labelled(op, text) returns a copy of the operator that prints as the text.
static int labelled(lua_State *L) {
  const gp_expr *original = gpl_check_operand(L, 1, "op");
  const char *text = gpl_check_name(L, 2, "text");
  gpl_node *made = gpl_new_node(L, 0, 2);
  made->expr = *original;
  made->expr.syntax = GP_AS_TEXT;
  made->expr.text = text;
  gpl_set_user_values(L, 1, 2, 0);
  return 1;
}

static int tuple(lua_State *L) {
  int count = lua_gettop(L);
  gpl_node *made = push_node(L, 1, false, "result");
  GPL_TRY(L, gp_compose_tuple(&made->expr, made->operand, count));
  return 1;
}

static int at(lua_State *L) {
  (void)gpl_measure(L, 1, "v");
  gpl_check_one_part(L, 1, "v");
  gpl_check_argument_count(L, 2);
  lua_settop(L, 2);
  gpl_node *made = push_node(L, 2, true, "i");
  GPL_TRY(L, gp_compose_at(&made->expr, gpl_to_sequence(L, 1), made->operand));
  return 1;
}

static gp_expr *add_named(lua_State *L, int table, const char *name, gp_expr expr) {
  gpl_node *leaf = gpl_new_object(L, gpl_find_state(L), GPL_CLASS_OPERATOR, sizeof *leaf, 0);
  leaf->expr = expr;
  lua_setfield(L, table, name);
  return &leaf->expr;
}

// Stores an operator for each operation, each of Thrust's names for one, and each cast. `syntax`
// says how their compositions print: as _1:sqrt() or as a call of the name.
static void add_names(lua_State *L, int table, int internal, gp_syntax syntax) {
  static const struct {
    const char *name;
    gp_op op;
  } thrust[] = {{"plus", GP_OP_ADD},    {"minus", GP_OP_SUB},  {"multiplies", GP_OP_MUL},
                {"divides", GP_OP_DIV}, {"negate", GP_OP_NEG}, {"minimum", GP_OP_MIN},
                {"maximum", GP_OP_MAX}};
  for (gp_op op = 0; op < GP_OPERATION_COUNT; op++) {
    add_named(L, op >= GP_FIRST_INTERNAL ? internal : table, gp_operations[op].name,
              gp_named_expr(op))
        ->syntax = syntax;
  }
  for (size_t k = 0; k < sizeof thrust / sizeof *thrust; k++) {
    gp_expr *alias = add_named(L, table, thrust[k].name, gp_named_expr(thrust[k].op));
    alias->syntax = syntax;
    alias->text = thrust[k].name;
  }
  for (gp_type type = 0; type < GP_TYPE_COUNT; type++)
    add_named(L, table, gp_type_name(type), gp_cast_expr(type))->syntax = syntax;
}

// They are never released, since nodes do not keep them alive. So a state has only one of each,
// however often it opens the module.
static void add_placeholders(lua_State *L, int module) {
  gpl_push_registry_table(L, "gpuprim.placeholders");
  int kept = lua_gettop(L);
  for (int number = 1; number <= GP_MAX_ARGUMENTS; number++) {
    char name[16];
    (void)snprintf(name, sizeof name, "_%d", number);
    if (gpl_get_field(L, kept, name) == LUA_TNIL)
      add_named(L, kept, name, gp_placeholder_expr(number));
    lua_getfield(L, kept, name);
    lua_setfield(L, module, name);
    lua_settop(L, kept);
  }
  lua_pop(L, 1);
}

void gpl_open_operators(lua_State *L, int module, int internal, lua_CFunction call) {
  static const gpl_function metamethods[] = {GPL_ARITHMETIC(arithmetic),
                                             {"__lt", refuse_comparison, 0},
                                             {"__le", refuse_comparison, 0},
                                             {"__tostring", to_string, 0},
                                             {0}};
  gpl_new_class(L, GPL_CLASS_OPERATOR, OPERATOR, metamethods);
  gpl_push_function(L, &(gpl_function){"op", call, 0}, 0); // its errors say "gpuprim.op"
  lua_setfield(L, -2, "__call");
  gpl_push_registry_table(L, NAMES);
  add_names(L, lua_gettop(L), internal, GP_AS_METHOD);
  gpl_suggest_methods(L);
  lua_setfield(L, -2, "__index"); // _1:sqrt() calls the named operator
  lua_pop(L, 1);

  // gp.op is a second table, so that a script which changes it cannot change what "add" means.
  lua_newtable(L);
  add_names(L, lua_gettop(L), internal, GP_AS_CALL);
  gpl_set_functions(L, (const gpl_function[]){{"at", at, 0}, {0}}, 0);
  lua_setfield(L, module, "op");

  gpl_push_function(L, &(gpl_function){"labelled", labelled, 0}, 0);
  lua_setfield(L, internal, "labelled");
  gpl_push_function(L, &(gpl_function){"tuple", tuple, 0}, 0);
  lua_setfield(L, module, "tuple");
  add_placeholders(L, module);
}
