// Reads the arguments of scans and reductions into requests. One function serves all scans, one all
// reductions, and one all_of, any_of, none_of and count_if.
#include "lua/algorithm/fold.h"

#include "algorithm/fold/fold.h"
#include "algorithm/fold/lines.h"
#include "algorithm/operands.h"
#include "algorithm/select.h"
#include "base/types.h"
#include "compile/expression.h"
#include "lua/algorithm/call.h"
#include "lua/algorithm/request.h"
#include "lua/base/options.h"
#include "lua/base/values.h"
#include "lua/device/future.h"
#include "lua/operator/node.h"
#include "lua/operator/operator.h"
#include "lua/vector/elements.h"
#include "lua/vector/lists.h"
#include "lua/vector/sequence.h"
#include "lua/vector/shape.h"
#include "lua/vector/view.h"
#include "runtime/vector.h"

// The bits of the mode of `scan` and `reduce`. An internal reduction returns vectors instead of
// waiting for numbers. One that SEARCHES may stop early, and on a GPU does so only if it MAY_WAIT.
enum { EXCLUSIVE = 1, TRANSFORMS = 2, IS_INTERNAL = 4, SEARCHES = 8, MAY_WAIT = 16 };
// The mode of reduce_predicate is the operation that combines the bools,
// and whether to negate them.
enum { OP_MASK = 0xff, NEGATES = 0x100 };

// Pushes the values of the option at index `option`, which is one value, or a list with one for
// each part of a tuple. Returns how many, which is 0 if the option was not given.
static int push_parts(lua_State *L, int option, const char *argument) {
  if (!option) return 0;
  if (!lua_istable(L, option)) {
    lua_pushvalue(L, option);
    return 1;
  }
  size_t count = gpl_raw_length(L, option);
  if (count < 1 || count > GP_MAX_RESULTS)
    gpl_raise_argument(L, argument, "a list has from 1 to %d values, not %zu", GP_MAX_RESULTS,
                       count);
  for (int k = 1; k <= (int)count; k++) gpl_raw_get_at(L, option, k);
  return (int)count;
}

// Sets all of the combiner but its operator.
static void read_fold_options(lua_State *L, const gpl_call *call, gp_combiner *combiner) {
  combiner->assume_associative = gpl_flag(L, &call->options, GPL_ASSUME_ASSOCIATIVE);
  combiner->init_count = combiner->type_count = 0;
  if (!call->options.index[GPL_INIT] && !call->options.index[GPL_TYPE]) return;
  int first = lua_gettop(L) + 1;
  combiner->init_count = push_parts(L, call->options.index[GPL_INIT], "init");
  for (int k = 0; k < combiner->init_count; k++)
    combiner->init[k] = gpl_check_operand(L, first + k, "init");
  first = lua_gettop(L) + 1;
  combiner->type_count = push_parts(L, call->options.index[GPL_TYPE], "type");
  for (int k = 0; k < combiner->type_count; k++)
    combiner->type[k] = gpl_check_type(L, first + k, "type");
}

// Thrust's reduce takes the initial value where ours takes the operator.
static void refuse_number(lua_State *L, int op) {
  if (!gpl_is_number(L, op)) return;
  gpl_raise_argument(L, "op", "a number combines nothing; to start from it, write { init = %s }",
                     gpl_describe(L, op));
}

static const gp_expr *check_combine(lua_State *L, int index, const gp_source *source) {
  refuse_number(L, index);
  GPL_TRY(L, gp_check_result_count(gp_value_count(source)));
  return gpl_check_operator(L, index, "op", 2 * gp_value_count(source));
}

void gpl_read_partwise_combiner(lua_State *L, const gpl_call *call, int op, const gp_source *source,
                                gp_combiner *combiner) {
  combiner->op = check_combine(L, op, source);
  combiner->is_partwise = combiner->op->kind == GP_EXPR_NAMED;
  read_fold_options(L, call, combiner);
}

// The operator at `op` is optional, and the options may take its place.
static gpl_call read_options_after(lua_State *L, int op, unsigned allowed, bool *has_operator) {
  int type = lua_type(L, op);
  *has_operator = type != LUA_TNONE && type != LUA_TNIL && type != LUA_TTABLE;
  return gpl_read_algorithm_options(L, type == LUA_TTABLE ? op : op + 1,
                                    allowed | GPL_ALLOW(GPL_OUT) | GPL_ALLOW(GPL_AXIS));
}

// Reads (seq, [f], [op], [options]), as all scans and reductions take them.
static gpl_call read_fold(lua_State *L, unsigned allowed, gp_source *source, gp_combiner *combiner,
                          gp_destination *destination) {
  static const gp_expr add = {
      .kind = GP_EXPR_NAMED, .op = GP_OP_ADD, .arity = 2, .result_count = 1};
  int mode = gpl_mode(L), op = mode & TRANSFORMS ? 3 : 2;
  bool has_operator;
  gpl_call call = read_options_after(L, op, allowed | GPL_FOLD_OPTIONS, &has_operator);
  destination->out = gpl_check_out(L, &call);
  *source = gpl_check_source(L, 1, "seq");
  if (mode & TRANSFORMS) gpl_set_transform(L, source, 2, "f");
  combiner->op = has_operator ? check_combine(L, op, source) : &add;
  combiner->is_partwise = combiner->op->kind == GP_EXPR_NAMED;
  read_fold_options(L, &call, combiner);
  return call;
}

// Chooses the device and the stream. An operator has a device if it reads a vector.
static gp_call prepare_fold(lua_State *L, gpl_call *call, const gp_source *source,
                            const gp_combiner *combiner, const gp_sequence *out,
                            const gp_sequence *keys) {
  gp_device *device = gpl_find_device(source, out, keys);
  return gpl_prepare_call(L, call, device ? device : combiner->op->device);
}

// What the option `axis` makes of a fold's input.
typedef struct {
  gp_lines lines;
  gp_shape result;
} axis_option;

// Gives NULL for a fold of the whole sequence: without the option, or if there is no shape.
static const gp_lines *read_axis(lua_State *L, const gpl_call *call, const gp_source *source,
                                 bool removes_axis, axis_option *option) {
  if (!call->options.index[GPL_AXIS]) return NULL;
  const gp_sequence *seq = source->input[0].sequence, *out = gpl_check_out(L, call).sequence;
  int axis = gpl_check_axis_option(L, call->options.index[GPL_AXIS], seq);
  if (!gp_is_shaped(seq)) return NULL;
  option->lines = gp_lines_along(&seq->shape, axis);
  option->result = (gp_shape){0};
  for (int k = 0; k < seq->shape.axes; k++) {
    if (k != axis || !removes_axis)
      option->result.extent[option->result.axes++] = seq->shape.extent[k];
  }
  if (out && !gp_join_shapes(&option->result, out) && !gp_blame("out")) gpl_raise_last(L);
  return &option->lines;
}

static const gp_sequence *read_starts(lua_State *L, const gpl_call *call) {
  int starts = call->options.index[GPL_STARTS];
  if (starts && lua_istable(L, starts)) {
    gpl_upload_list(L, starts, GP_I64, "starts", call->stream);
    starts = lua_gettop(L);
  }
  return starts ? gpl_check_input(L, starts, "starts") : NULL;
}

static gpl_call read_scan(lua_State *L, gp_scan_request *request, axis_option *axis) {
  gpl_call call = read_fold(L, GPL_ALLOW(GPL_KEYS) | GPL_ALLOW(GPL_STARTS) | GPL_ALLOW(GPL_REVERSE),
                            &request->source, &request->combiner, &request->destination);
  request->keys = call.options.index[GPL_KEYS]
                      ? gpl_check_input(L, call.options.index[GPL_KEYS], "keys")
                      : NULL;
  request->reverse = gpl_flag(L, &call.options, GPL_REVERSE);
  request->exclusive = call.mode & EXCLUSIVE;
  const int16_t *given = call.options.index;
  if (!!given[GPL_KEYS] + !!given[GPL_STARTS] + !!given[GPL_AXIS] > 1)
    gpl_raise(L, "give only one of the options 'axis', 'keys' and 'starts'");
  request->call = prepare_fold(
      L, &call, &request->source, &request->combiner, request->destination.out.sequence,
      given[GPL_STARTS] ? gpl_to_sequence(L, given[GPL_STARTS]) : request->keys);
  request->starts = read_starts(L, &call);
  request->lines = read_axis(L, &call, &request->source, false, axis);
  return call;
}

static int scan(lua_State *L) {
  gp_scan_request request;
  axis_option axis;
  gpl_call call = read_scan(L, &request, &axis);
  int count = gpl_push_outputs(L, &call, &request.source, &request.destination);
  GPL_TRY(L, gp_scan(&request));
  if (request.lines && !request.destination.out.sequence) gpl_give_shape(L, count, &axis.result);
  return gpl_return(L, &call, count, NULL);
}

static int is_doubtful(lua_State *L) {
  gp_scan_request request;
  bool found;
  (void)read_scan(L, &request, &(axis_option){0});
  GPL_TRY(L, gp_is_scan_doubtful(&request, &found));
  lua_pushboolean(L, found);
  return 1;
}

static int check_totals(lua_State *L) {
  gp_scan_request request;
  (void)read_scan(L, &request, &(axis_option){0});
  GPL_TRY(L, gp_check_totals(&request));
  return 0;
}

static bool will_wait(const gpl_call *call) {
  return !(call->mode & GPL_ASYNC) && !call->options.index[GPL_OUT];
}

static gp_search search_by(const gp_expr *op) {
  return op->kind == GP_EXPR_NAMED && op->op == GP_OP_BAND ? GP_SEARCH_FALSE : GP_SEARCH_TRUE;
}

static int run_reduce(lua_State *L, gpl_call *call, gp_reduce_request *request, axis_option *axis,
                      gpl_reader *read) {
  gp_destination *destination = &request->destination;
  request->lines = read_axis(L, call, &request->source, true, axis);
  request->call =
      prepare_fold(L, call, &request->source, &request->combiner, destination->out.sequence, NULL);
  int count = gpl_push_outputs(L, call, &request->source, destination);
  GPL_TRY(L, gp_reduce(request));
  if (destination->out.sequence) return gpl_return(L, call, count, NULL);
  if (request->lines) gpl_give_shape(L, count, &axis->result);
  if (!gp_is_freed(destination->created[0]))
    return gpl_return(L, call, count, request->lines ? NULL : read);
  lua_pushnil(L); // the input is empty, and there is no init
  return gpl_return(L, call, 1, NULL);
}

static int reduce(lua_State *L) {
  gp_reduce_request request;
  axis_option axis;
  gpl_call call = read_fold(L, 0, &request.source, &request.combiner, &request.destination);
  request.role = GP_ANY_VALUES;
  request.search = call.mode & SEARCHES ? search_by(request.combiner.op) : GP_NO_SEARCH;
  request.may_wait = call.mode & IS_INTERNAL ? call.mode & MAY_WAIT : will_wait(&call);
  return run_reduce(L, &call, &request, &axis, call.mode & IS_INTERNAL ? NULL : gpl_read_scalars);
}

// all_of, any_of, none_of and count_if.
static int reduce_predicate(lua_State *L) {
  gp_reduce_request request;
  axis_option axis;
  bool has_predicate;
  gpl_absorb_mask(L);
  gpl_call call = read_options_after(L, 2, 0, &has_predicate);
  gp_expr combine = gp_named_expr((gp_op)(call.mode & OP_MASK));
  request.destination.out = gpl_check_out(L, &call);
  request.source = gpl_check_source(L, 1, "seq");
  if (has_predicate) gpl_set_transform(L, &request.source, 2, "pred");
  request.role = call.mode & NEGATES ? GP_NEGATED_PREDICATE : GP_PREDICATE;
  request.search = combine.op == GP_OP_ADD ? GP_NO_SEARCH : search_by(&combine);
  request.may_wait = will_wait(&call);
  request.combiner = (gp_combiner){
      .op = &combine, .type_count = 1, .type = {combine.op == GP_OP_ADD ? GP_I64 : GP_BOOL}};
  return run_reduce(L, &call, &request, &axis, gpl_read_scalars);
}

// internal.accumulator_types, which runs nothing.
static int accumulator_types(lua_State *L) {
  gpl_call call = gpl_read_algorithm_options(
      L, 3, GPL_FOLD_OPTIONS | GPL_ALLOW(GPL_OUT) | GPL_ALLOW(GPL_DEVICE));
  const gp_sequence *out = gpl_check_out(L, &call).sequence;
  gp_source values = gpl_check_source(L, 1, "values");
  gp_combiner combiner;
  gpl_read_partwise_combiner(L, &call, 2, &values, &combiner);
  gp_call prepared = prepare_fold(L, &call, &values, &combiner, out, NULL);
  gp_type type[GP_MAX_RESULTS];
  GPL_TRY(L, gp_find_segment_types(&prepared, &values, &combiner, out, type));
  int count = gp_value_count(&values);
  for (int k = 0; k < count; k++) lua_pushstring(L, gp_type_name(type[k]));
  return count;
}

static int check_not_number(lua_State *L) {
  refuse_number(L, 1);
  return 0;
}

const gpl_function gpl_fold_internals[] = {
    {"scan", scan, IS_INTERNAL},
    {"reduce", reduce, IS_INTERNAL},
    {"search", reduce, IS_INTERNAL | SEARCHES},
    {"search_and_wait", reduce, IS_INTERNAL | SEARCHES | MAY_WAIT},
    {"is_doubtful", is_doubtful, IS_INTERNAL},
    {"check_totals", check_totals, IS_INTERNAL},
    {"accumulator_types", accumulator_types, 0},
    {"check_not_number", check_not_number, 0},
    {0},
};

const gpl_function gpl_fold_algorithms[] = {
    {"inclusive_scan", scan, 0},
    {"exclusive_scan", scan, EXCLUSIVE},
    {"transform_inclusive_scan", scan, TRANSFORMS},
    {"transform_exclusive_scan", scan, TRANSFORMS | EXCLUSIVE},
    {"reduce", reduce, 0},
    {"transform_reduce", reduce, TRANSFORMS},
    {"all_of", reduce_predicate, GP_OP_BAND},
    {"any_of", reduce_predicate, GP_OP_BOR},
    {"none_of", reduce_predicate, GP_OP_BAND | NEGATES},
    {"count_if", reduce_predicate, GP_OP_ADD},
    {0},
};
