#include "lua/map.h"

#include <inttypes.h>
#include <string.h>

#include "core/map.h"
#include "lua/copies.h"
#include "lua/operator.h"
#include "lua/request.h"
#include "lua/sequence.h"
#include "lua/values.h"

static int run_transform(lua_State *L, const gpl_call *call, gp_request *request) {
  int count = gpl_push_outputs(L, call, request);
  GPL_TRY(L, gp_transform(request));
  return gpl_return(L, call, count, NULL);
}

static int transform(lua_State *L) {
  gpl_call call = gpl_begin_call(L, 1, "seq", 3, GPL_ALLOW(GPL_OUT));
  gp_request request;
  gpl_start_request(L, &call, &request);
  gpl_add_input(L, &request, 1, "seq");
  gpl_set_transform(L, &request, 2, "op");
  return run_transform(L, &call, &request);
}

static int cast(lua_State *L) {
  (void)gpl_check_sequence(L, 1, "seq");
  (void)gpl_check_type(L, 2, "type");
  return transform(L); // a type's name is also the name of the cast to it
}

static int arithmetic(lua_State *L) {
  static const char *const sides[] = {"left operand", "right operand"};
  gp_expr named = gp_named_expr((gp_op)gpl_detail(L)), leaf[2], operation;
  const gp_expr *operand[] = {&leaf[0], &leaf[1]};
  lua_settop(L, named.arity); // Lua gives a unary metamethod its operand twice
  int subject = gpl_to_sequence(L, 1) ? 0 : 1;
  gpl_call call = gpl_begin_call(L, subject + 1, sides[subject], 3, 0);
  gp_request request;
  gpl_start_request(L, &call, &request);
  for (int k = 0; k < 2 && k < named.arity; k++) {
    gp_literal literal;
    if (gpl_to_literal(L, k + 1, &literal)) {
      leaf[k] = gp_literal_expr(literal);
    } else {
      if (!gpl_to_sequence(L, k + 1))
        gpl_raise_expected(L, k + 1, sides[k], "a vector or a number");
      gpl_add_input(L, &request, k + 1, sides[k]);
      leaf[k] = gp_placeholder_expr(request.input_count);
    }
  }
  GPL_TRY(L, gp_compose_call(&operation, &named, operand, named.arity));
  request.transform = &operation;
  request.transform_name = "operands";
  return run_transform(L, &call, &request);
}

static int refuse_comparison(lua_State *L) {
  gpl_raise(L, "vectors have no order; to compare elements, write v:transform(_1:lt(x))");
}

static void fill_with(lua_State *L, gp_stream *stream, const gp_sequence *target, int index,
                      const char *argument) {
  gp_value value = gpl_check_element(L, index, gpl_check_span(L, 1, "v").vector->type, argument, 0);
  gp_span span;
  GPL_TRY(L, gp_resolve_on(stream->device, target, "v", &span) && gp_fill(stream, span, value));
}

static int fill(lua_State *L) {
  gpl_call call = gpl_begin_call(L, 1, "v", 3, 0);
  fill_with(L, call.stream, gpl_to_sequence(L, 1), 2, "value");
  lua_pushvalue(L, 1);
  return gpl_return(L, &call, 1, NULL);
}

static bool is_called_in_lua(lua_State *L, int index) {
  lua_Debug about;
  if (!lua_isfunction(L, index)) return false;
  lua_pushvalue(L, index);
  lua_getinfo(L, ">u", &about);
  return about.nparams == 0; // as it is for any C function
}

// All values are gathered before any is stored, so that an error leaves the vector as it was.
static void generate_in_lua(lua_State *L, gp_stream *stream, const gp_sequence *target,
                            int function) {
  gp_span span;
  GPL_TRY(L, gp_resolve_on(stream->device, target, "v", &span));
  gp_type type = span.vector->type;
  size_t size = gp_type_size(type);
  char *elements = gpl_new_buffer(L, type, span.length);
  for (int64_t k = 0; k < span.length; k++) {
    lua_pushvalue(L, function);
    lua_call(L, 0, 1);
    gp_value value = gpl_check_element(L, -1, type, "g", k + 1);
    memcpy(elements + (size_t)k * size, &value, size);
    lua_pop(L, 1);
  }
  gpl_upload(L, stream, target, "v", elements, span.length);
}

static void generate_into(lua_State *L, const gpl_call *call, const gp_sequence *target,
                          int generator) {
  if (lua_type(L, generator) == LUA_TNUMBER) {
    fill_with(L, call->stream, target, generator, "g");
  } else if (is_called_in_lua(L, generator)) {
    generate_in_lua(L, call->stream, target, generator);
  } else {
    gp_request request;
    gpl_start_request(L, call, &request);
    gpl_set_transform(L, &request, generator, "g");
    request.output[request.output_count++] = (gp_argument){target, "v"};
    GPL_TRY(L, gp_transform(&request));
  }
}

static int generate(lua_State *L) {
  gpl_call call = gpl_begin_call(L, 1, "v", 3, 0);
  generate_into(L, &call, gpl_to_sequence(L, 1), 2);
  lua_pushvalue(L, 1);
  return gpl_return(L, &call, 1, NULL);
}

static int generate_n(lua_State *L) {
  gpl_call call = gpl_begin_call(L, 1, "v", 4, 0);
  gp_span span = gpl_check_span(L, 1, "v");
  int64_t count = gpl_check_length(L, 2, "n");
  if (count > span.length)
    gpl_raise_argument(L, "n", "%" PRId64 " is more than the vector's length, %" PRId64, count,
                       span.length);
  generate_into(L, &call, &(gp_sequence){span.vector, true, span.offset, count}, 3);
  lua_pushinteger(L, count + 1);
  return gpl_return(L, &call, 1, NULL);
}

static int swap_ranges(lua_State *L) {
  gpl_call call = gpl_begin_call(L, 1, "a", 3, 0);
  gp_request request;
  gpl_start_request(L, &call, &request);
  gpl_add_input(L, &request, 1, "a");
  gpl_add_input(L, &request, 2, "b");
  GPL_TRY(L, gp_swap_ranges(&request));
  lua_pushinteger(L, gpl_check_span(L, 1, "a").length + 1);
  return gpl_return(L, &call, 1, NULL);
}

const gpl_function gpl_map_algorithms[] = {
    {"transform", transform, 0},
    {"cast", cast, 0},
    {"fill", fill, 0},
    {"generate", generate, 0},
    {"generate_n", generate_n, 0},
    {"swap_ranges", swap_ranges, 0},
    {0},
};

const gpl_function gpl_map_metamethods[] = {GPL_ARITHMETIC(arithmetic),
                                            {"__lt", refuse_comparison, 0},
                                            {"__le", refuse_comparison, 0},
                                            {0}};
