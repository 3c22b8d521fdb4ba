// Reads the arguments of the elementwise algorithms into requests.
#include "lua/algorithm/map.h"

#include <inttypes.h>

#include "algorithm/for_each.h"
#include "algorithm/map.h"
#include "base/types.h"
#include "lua/algorithm/call.h"
#include "lua/algorithm/request.h"
#include "lua/base/options.h"
#include "lua/base/values.h"
#include "lua/operator/function.h"
#include "lua/operator/node.h"
#include "lua/vector/sequence.h"
#include "lua/vector/target.h"
#include "lua/vector/view.h"

static void prepare_transform(lua_State *L, gpl_call *call, gp_transform_request *request) {
  request->call = gpl_prepare_call(
      L, call, gpl_find_device(&request->source, request->destination.out.sequence, NULL));
}

int gpl_run_transform(lua_State *L, gpl_call *call, gp_transform_request *request) {
  const gp_source *source = &request->source;
  const gp_sequence *out = request->destination.out.sequence;
  gp_shape shape;
  shape.axes = 0;
  for (int k = 0; k < source->input_count; k++) {
    if (!gp_join_shapes(&shape, source->input[k].sequence)) gpl_raise_last(L);
  }
  if (out && !gp_join_shapes(&shape, out) && !gp_blame("out")) gpl_raise_last(L);
  prepare_transform(L, call, request);
  int count = gpl_push_outputs(L, call, source, &request->destination);
  GPL_TRY(L, gp_transform(request));
  if (!out) gpl_give_shape(L, count, &shape);
  return gpl_return(L, call, count, NULL);
}

static int transform(lua_State *L) {
  gpl_call call = gpl_read_algorithm_options(L, 3, GPL_ALLOW(GPL_OUT));
  gp_transform_request request;
  request.destination.out = gpl_check_out(L, &call);
  request.source = gpl_check_source(L, 1, "seq");
  gpl_set_transform(L, &request.source, 2, "op");
  return gpl_run_transform(L, &call, &request);
}

static int cast(lua_State *L) {
  (void)gpl_check_sequence(L, 1, "seq");
  (void)gpl_check_type(L, 2, "type");
  return transform(L); // a type's name is also the name of the cast to it
}

static void fill_with(lua_State *L, const gpl_call *call, gpl_target *target, int index,
                      const char *argument) {
  gp_value value[GP_MAX_ARGUMENTS];
  gpl_check_target_value(L, index, target, argument, 0, value);
  for (int k = 0; k < target->count; k++) {
    GPL_TRY(L, gpl_refresh_target(target) &&
                   (!target->span[k].vector ||
                    gp_fill(call->builder, call->stream, target->span[k], value[k])));
  }
}

static int fill(lua_State *L) {
  gpl_call call = gpl_begin_call(L, 1, "v", 3, 0);
  gpl_target target;
  gpl_check_target(L, 1, "v", &target);
  fill_with(L, &call, &target, 2, "value");
  lua_pushvalue(L, 1);
  return gpl_return(L, &call, 1, NULL);
}

// A generator without parameters, such as math.random, cannot be a function of the index. So it is
// not compiled, but called once for each element.
static bool is_called_in_lua(lua_State *L, int index) {
  return lua_isfunction(L, index) && gpl_parameter_count(L, index) == 0;
}

// All values are gathered before any is stored, so that an error leaves the vectors as they were.
static void generate_in_lua(lua_State *L, gp_stream *stream, gpl_target *target, int function) {
  enum { CALLS_BETWEEN_POLLS = 64 };
  char *elements[GP_MAX_ARGUMENTS];
  int parts = target->count;
  for (int k = 0; k < parts; k++) {
    elements[k] =
        target->type[k] == GP_NO_TYPE ? NULL : gpl_new_buffer(L, target->type[k], target->length);
  }
  for (int64_t i = 0; i < target->length; i++) {
    if (i % CALLS_BETWEEN_POLLS == 0) gpl_poll_before_piece(L, i);
    lua_pushvalue(L, function);
    lua_call(L, 0, parts);
    for (int k = 0; k < parts; k++) {
      if (!elements[k]) continue;
      gp_value value = gpl_check_element(L, k - parts, target->type[k], "g", i + 1);
      gp_store_value(elements[k] + gp_bytes_of(target->type[k], i), value,
                     gp_type_size(target->type[k]));
    }
    lua_pop(L, parts);
  }
  for (int k = 0; k < parts; k++) {
    if (elements[k])
      GPL_TRY(L, gpl_refresh_target(target) &&
                     gp_upload_strided(gpl_builder(L), stream, target->span[k], elements[k]));
  }
}

static void generate_into(lua_State *L, gpl_call *call, int generator) {
  gpl_target target;
  gpl_check_target(L, 1, "v", &target);
  gp_transform_request request;
  request.source = (gp_source){0};
  request.destination.out = (gp_argument){target.sequence, "v"};
  prepare_transform(L, call, &request);
  if (gpl_is_number(L, generator)) {
    fill_with(L, call, &target, generator, "g");
  } else if (is_called_in_lua(L, generator)) {
    generate_in_lua(L, call->stream, &target, generator);
  } else {
    gpl_set_transform(L, &request.source, generator, "g");
    GPL_TRY(L, gp_transform(&request));
  }
}

static int generate(lua_State *L) {
  gpl_call call = gpl_read_algorithm_options(L, 3, 0);
  generate_into(L, &call, 2);
  lua_pushvalue(L, 1);
  return gpl_return(L, &call, 1, NULL);
}

static int generate_n(lua_State *L) {
  gpl_call call = gpl_read_algorithm_options(L, 4, 0);
  int64_t length = gpl_measure(L, 1, "v"), count = gpl_check_length(L, 2, "n");
  if (count > length)
    gpl_raise_argument(L, "n", "%" PRId64 " is more than the vector's length, %" PRId64, count,
                       length);
  gpl_push_slice(L, 1, 0, count);
  lua_replace(L, 1);
  generate_into(L, &call, 3);
  lua_pushinteger(L, count + 1);
  return gpl_return(L, &call, 1, NULL);
}

static int for_each(lua_State *L) {
  gpl_call call = gpl_read_algorithm_options(L, 3, 0);
  if (gpl_is_number(L, 1)) {
    gpl_push_counting(L, 1, "seq", NULL);
    lua_replace(L, 1);
  }
  gp_source source = gpl_check_source(L, 1, "seq");
  if (!lua_isfunction(L, 2)) gpl_raise_expected(L, 2, "fn", "a Lua function");
  gpl_compile_function(L, 2, "fn", gp_argument_count(&source), true);
  source.transform = gpl_to_operator(L, 2);
  source.transform_name = "fn";
  gp_call prepared = gpl_prepare_call(L, &call, gpl_find_device(&source, NULL, NULL));
  GPL_TRY(L, gp_for_each(&prepared, &source));
  return gpl_return(L, &call, 0, NULL);
}

static int swap_ranges(lua_State *L) {
  gpl_call call = gpl_begin_call(L, 1, "a", 3, 0);
  gp_call prepared = gpl_call_on(L, call.stream);
  gp_argument a = {gpl_check_input(L, 1, "a"), "a"}, b = {gpl_check_input(L, 2, "b"), "b"};
  gpl_check_same_shape(L);
  GPL_TRY(L, gp_swap_ranges(&prepared, a, b));
  lua_pushinteger(L, gpl_measure(L, 1, "a") + 1);
  return gpl_return(L, &call, 1, NULL);
}

const gpl_function gpl_map_algorithms[] = {
    {"transform", transform, 0},
    {"cast", cast, 0},
    {"fill", fill, 0},
    {"generate", generate, 0},
    {"generate_n", generate_n, 0},
    {"for_each", for_each, 0},
    {"swap_ranges", swap_ranges, 0},
    {0},
};
