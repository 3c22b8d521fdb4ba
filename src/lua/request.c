#include "lua/request.h"

#include <string.h>

#include "lua/operator.h"
#include "lua/sequence.h"

void gpl_start_request(lua_State *L, const gpl_call *call, gp_request *request) {
  memset(request, 0, offsetof(gp_request, input));
  request->caller = gpl_name(L);
  request->stream = call->stream;
}

void gpl_add_input(lua_State *L, gp_request *request, int index, const char *argument) {
  request->input[request->input_count++] =
      (gp_argument){gpl_check_sequence(L, index, argument), argument};
}

void gpl_set_transform(lua_State *L, gp_request *request, int index, const char *argument) {
  request->transform = gpl_check_operator(L, index, argument);
  request->transform_name = argument;
}

int gpl_push_outputs(lua_State *L, const gpl_call *call, gp_request *request) {
  int out = call->option[GPL_OUT];
  request->makes_outputs = !out;
  request->output_count = out ? 1 : gp_value_count(request);
  if (out) lua_pushvalue(L, out);
  for (int k = 0; k < request->output_count; k++) {
    request->output[k] =
        (gp_argument){out ? gpl_check_sequence(L, out, "out") : gpl_new_vector(L), "out"};
  }
  return request->output_count;
}
