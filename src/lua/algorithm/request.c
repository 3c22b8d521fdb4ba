// Fills the pieces of an algorithm's request. Callers set a request field by field and never clear
// it, since clearing its arrays would add measurably to the cost of a small call.
#include "lua/algorithm/request.h"

#include "compile/view.h"
#include "lua/base/options.h"
#include "lua/device/stream.h"
#include "lua/operator/operator.h"
#include "lua/vector/sequence.h"

gpl_call gpl_read_algorithm_options(lua_State *L, int index, unsigned allowed) {
  return gpl_read_call_options(L, index,
                               allowed | GPL_ALLOW(GPL_STREAM) | GPL_ALLOW(GPL_MAX_ITERATIONS) |
                                   GPL_OPERATOR_OPTIONS);
}

gp_argument gpl_check_out(lua_State *L, const gpl_call *call) {
  int out = call->options.index[GPL_OUT];
  return (gp_argument){out ? gpl_check_sequence(L, out, "out") : NULL, "out"};
}

gp_source gpl_check_source(lua_State *L, int index, const char *argument) {
  return (gp_source){.input_count = 1, .input = {{gpl_check_input(L, index, argument), argument}}};
}

void gpl_add_input(lua_State *L, gp_source *source, int index, const char *argument) {
  const gp_sequence *input = gpl_check_input(L, index, argument);
  source->input[source->input_count++] = (gp_argument){input, argument};
}

void gpl_set_transform(lua_State *L, gp_source *source, int index, const char *argument) {
  source->transform = gpl_check_operator(L, index, argument, gp_argument_count(source));
  source->transform_name = argument;
}

gp_device *gpl_find_device(const gp_source *source, const gp_sequence *out,
                           const gp_sequence *keys) {
  const gp_sequence *sequence[] = {source->input[0].sequence, source->input[1].sequence, out, keys};
  for (size_t k = 0; k < sizeof sequence / sizeof sequence[0]; k++) {
    gp_device *device = sequence[k] ? gp_device_of_sequence(sequence[k]) : NULL;
    if (device) return device;
  }
  return source->transform ? source->transform->device : NULL;
}

gp_call gpl_call_on(lua_State *L, gp_stream *stream) {
  return gp_plain_call(gpl_builder(L), stream, gpl_name(L));
}

gp_call gpl_prepare_call(lua_State *L, gpl_call *call, gp_device *device) {
  gpl_choose_stream(L, call, device ? device : gpl_chosen_device(L, &call->options));
  gp_call prepared = gp_plain_call(call->builder, call->stream, gpl_name(L));
  prepared.max_iterations = call->options.max_iterations;
  gpl_apply_operator_options(L, &call->options, &prepared.options);
  return prepared;
}

int gpl_push_new_outputs(lua_State *L, const gp_source *source, gp_destination *destination) {
  int count = gp_value_count(source);
  GPL_TRY(L, gp_check_result_count(count));
  destination->out = (gp_argument){0};
  for (int k = 0; k < count; k++) destination->created[k] = gpl_new_vector(L)->vector;
  return count;
}

int gpl_push_outputs(lua_State *L, const gpl_call *call, const gp_source *source,
                     gp_destination *destination) {
  if (!call->options.index[GPL_OUT]) return gpl_push_new_outputs(L, source, destination);
  lua_pushvalue(L, call->options.index[GPL_OUT]);
  return 1;
}
