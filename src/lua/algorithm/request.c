#include "lua/algorithm/request.h"

#include <string.h>

#include "lua/base/values.h"
#include "lua/operator/operator.h"
#include "lua/vector/sequence.h"

void gpl_start_request(lua_State *L, gp_request *request, gp_stream *stream) {
  memset(request, 0, offsetof(gp_request, made));
  request->caller = gpl_name(L);
  request->stream = stream;
}

// The option max_iterations, under either of its names; 0 if it was not given.
static int64_t check_max_iterations(lua_State *L, const gpl_call *call) {
  int index = call->option[GPL_MAX_ITERATIONS], older = call->option[GPL_MAX_TURNS];
  if (index && older)
    gpl_raise_argument(L, "max_turns", "this is an older name of max_iterations; give only one");
  const char *name = older ? "max_turns" : "max_iterations";
  if (older) index = older;
  if (!index) return 0;
  int64_t limit = gpl_check_integer(L, index, name);
  if (limit < 1) gpl_raise_expected(L, index, name, "at least 1");
  return limit;
}

gpl_call gpl_begin_request(lua_State *L, gp_request *request, int index, unsigned allowed) {
  allowed |= GPL_ALLOW(GPL_STREAM) | GPL_ALLOW(GPL_MAX_ITERATIONS) | GPL_ALLOW(GPL_MAX_TURNS);
  gpl_call call = gpl_read_options(L, index, allowed);
  int out = call.option[GPL_OUT], keys = call.option[GPL_KEYS];
  gpl_start_request(L, request, NULL);
  if (out) request->out = (gp_argument){gpl_check_sequence(L, out, "out"), "out"};
  if (keys) request->keys = gpl_check_input(L, keys, "keys");
  request->max_iterations = check_max_iterations(L, &call);
  request->reverse = gpl_check_flag(L, &call, GPL_REVERSE);
  request->assume_associative = gpl_check_flag(L, &call, GPL_ASSUME_ASSOCIATIVE);
  return call;
}

void gpl_add_input(lua_State *L, gp_request *request, int index, const char *argument) {
  const gp_sequence *input = gpl_check_input(L, index, argument);
  request->input[request->input_count++] = (gp_argument){input, argument};
}

void gpl_set_transform(lua_State *L, gp_request *request, int index, const char *argument) {
  request->transform = gpl_check_operator(L, index, argument, gp_argument_count(request));
  request->transform_name = argument;
}

static gp_device *device_of(const gp_request *request) {
  const gp_sequence *sequence[] = {request->input[0].sequence, request->input[1].sequence,
                                   request->out.sequence, request->keys};
  for (size_t k = 0; k < sizeof sequence / sizeof sequence[0]; k++) {
    gp_device *device = sequence[k] ? gp_device_of_sequence(sequence[k]) : NULL;
    if (device) return device;
  }
  if (request->transform && request->transform->device) return request->transform->device;
  return request->combine ? request->combine->device : NULL;
}

void gpl_place_request(lua_State *L, gpl_call *call, gp_request *request) {
  gp_device *device = device_of(request);
  gpl_choose_stream(L, call, device ? device : gpl_chosen_device(L, call));
  request->stream = call->stream;
}

int gpl_push_new_outputs(lua_State *L, gp_request *request) {
  GPL_TRY(L, gp_check_value_count(request));
  int count = gp_value_count(request);
  for (int k = 0; k < count; k++) request->made[k] = gpl_new_vector(L)->vector;
  return count;
}

int gpl_finish_request(lua_State *L, gpl_call *call, gp_request *request) {
  gpl_place_request(L, call, request);
  if (!call->option[GPL_OUT]) return gpl_push_new_outputs(L, request);
  lua_pushvalue(L, call->option[GPL_OUT]);
  return 1;
}
