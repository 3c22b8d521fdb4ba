#include "lua/algorithm/fold.h"

#include "algorithm/fold.h"
#include "lua/algorithm/request.h"
#include "lua/base/values.h"
#include "lua/operator/node.h"
#include "lua/operator/operator.h"
#include "lua/vector/elements.h"

// The details of a fold's name, and of a quantifier's.
enum { REDUCES = 1, EXCLUSIVE = 2, TRANSFORMS = 4, IS_INTERNAL = 8 };
enum { OP_MASK = 0xff, NEGATES = 0x100 };

// An option that holds one value, or a list of them for a tuple. Leaves them on top of the stack.
static int push_parts(lua_State *L, int option, const char *argument) {
  if (!option) return 0;
  if (!lua_istable(L, option)) {
    lua_pushvalue(L, option);
    return 1;
  }
  lua_Unsigned count = lua_rawlen(L, option);
  if (count < 1 || count > GP_MAX_RESULTS)
    gpl_raise_argument(L, argument, "a list has from 1 to %d values, not %llu", GP_MAX_RESULTS,
                       count);
  for (int k = 1; k <= (int)count; k++) lua_rawgeti(L, option, k);
  return (int)count;
}

static void read_accumulator(lua_State *L, const gpl_call *call, gp_request *request) {
  if (!call->option[GPL_INIT] && !call->option[GPL_TYPE]) return;
  int first = lua_gettop(L) + 1;
  request->init_count = push_parts(L, call->option[GPL_INIT], "init");
  for (int k = 0; k < request->init_count; k++)
    request->init[k] = gpl_check_operand(L, first + k, "init");
  first = lua_gettop(L) + 1;
  request->type_count = push_parts(L, call->option[GPL_TYPE], "type");
  for (int k = 0; k < request->type_count; k++)
    request->type[k] = gpl_check_type(L, first + k, "type");
}

static int run_reduce(lua_State *L, gpl_call *call, gp_request *request, gpl_reader *read) {
  int count = gpl_finish_request(L, call, request);
  GPL_TRY(L, gp_reduce(request));
  if (request->out.sequence) return gpl_return(L, call, count, NULL);
  if (request->made[0]->stream) return gpl_return(L, call, count, read);
  lua_pushnil(L);
  return gpl_return(L, call, 1, NULL);
}

// The optional operator at `index` may be left out before the options.
static gpl_call begin_fold(lua_State *L, int index, unsigned allowed, gp_request *request,
                           bool *has_operator) {
  int type = lua_type(L, index);
  *has_operator = type != LUA_TNONE && type != LUA_TNIL && type != LUA_TTABLE;
  gpl_call call = gpl_begin_request(L, request, type == LUA_TTABLE ? index : index + 1,
                                    allowed | GPL_ALLOW(GPL_OUT));
  gpl_add_input(L, request, 1, "seq");
  return call;
}

static const gp_expr *check_combine(lua_State *L, int index, const gp_request *request) {
  if (lua_type(L, index) == LUA_TNUMBER) {
    gpl_raise_argument(L, "op", "a number combines nothing; to start from it, write { init = %s }",
                       gpl_describe(L, index));
  }
  GPL_TRY(L, gp_check_value_count(request));
  return gpl_check_operator(L, index, "op", 2 * gp_value_count(request));
}

void gpl_read_partwise_fold(lua_State *L, const gpl_call *call, gp_request *request, int op) {
  request->combine = check_combine(L, op, request);
  request->is_partwise = request->combine->kind == GP_EXPR_NAMED;
  read_accumulator(L, call, request);
}

static int fold(lua_State *L) {
  int detail = gpl_detail(L), op = detail & TRANSFORMS ? 3 : 2;
  unsigned allowed = GPL_FOLD_OPTIONS;
  if (!(detail & REDUCES)) allowed |= GPL_ALLOW(GPL_KEYS) | GPL_ALLOW(GPL_REVERSE);
  gp_request request;
  bool has_operator;
  gpl_call call = begin_fold(L, op, allowed, &request, &has_operator);
  gp_expr add = gp_named_expr(GP_OP_ADD);
  if (detail & TRANSFORMS) gpl_set_transform(L, &request, 2, "f");
  request.combine = has_operator ? check_combine(L, op, &request) : &add;
  request.exclusive = detail & EXCLUSIVE;
  request.is_partwise = detail & IS_INTERNAL && request.combine->kind == GP_EXPR_NAMED;
  read_accumulator(L, &call, &request);
  if (detail & REDUCES)
    return run_reduce(L, &call, &request, detail & IS_INTERNAL ? NULL : gpl_read_scalars);
  int count = gpl_finish_request(L, &call, &request);
  GPL_TRY(L, gp_scan(&request));
  return gpl_return(L, &call, count, NULL);
}

static int quantify(lua_State *L) {
  gp_request request;
  bool has_predicate;
  gpl_call call = begin_fold(L, 2, 0, &request, &has_predicate);
  gp_expr combine = gp_named_expr((gp_op)(gpl_detail(L) & OP_MASK));
  if (has_predicate) gpl_set_transform(L, &request, 2, "pred");
  request.is_predicate = true;
  request.negates = gpl_detail(L) & NEGATES;
  request.combine = &combine;
  request.type[request.type_count++] = combine.op == GP_OP_ADD ? GP_I64 : GP_BOOL;
  return run_reduce(L, &call, &request, gpl_read_scalars);
}

static int accumulator_types(lua_State *L) {
  gp_request request;
  gp_fold found;
  gp_span out[GP_MAX_ARGUMENTS] = {{0}};
  gpl_call call = gpl_begin_request(L, &request, 3,
                                    GPL_FOLD_OPTIONS | GPL_ALLOW(GPL_OUT) | GPL_ALLOW(GPL_DEVICE));
  request.out_spans = out; // only their types count
  gpl_add_input(L, &request, 1, "values");
  gpl_read_partwise_fold(L, &call, &request, 2);
  gpl_place_request(L, &call, &request);
  GPL_TRY(L,
          (!request.out.sequence || gp_find_storage(request.out.sequence, gp_forwards(0), out)) &&
              gp_begin_fold(&found, &request, GP_KERNEL_SELECT));
  for (int k = 0; k < found.values.count; k++) lua_pushstring(L, gp_type_name(found.type[k]));
  return found.values.count;
}

const gpl_function gpl_fold_internals[] = {
    {"scan", fold, IS_INTERNAL},
    {"reduce", fold, IS_INTERNAL | REDUCES},
    {"accumulator_types", accumulator_types, 0},
    {0},
};

const gpl_function gpl_fold_algorithms[] = {
    {"inclusive_scan", fold, 0},
    {"exclusive_scan", fold, EXCLUSIVE},
    {"transform_inclusive_scan", fold, TRANSFORMS},
    {"transform_exclusive_scan", fold, TRANSFORMS | EXCLUSIVE},
    {"reduce", fold, REDUCES},
    {"transform_reduce", fold, TRANSFORMS | REDUCES},
    {"all_of", quantify, GP_OP_BAND},
    {"any_of", quantify, GP_OP_BOR},
    {"none_of", quantify, GP_OP_BAND | NEGATES},
    {"count_if", quantify, GP_OP_ADD},
    {0},
};
