// Reads an algorithm's Lua arguments into the parts of its request.
#ifndef GPUPRIM_LUA_ALGORITHM_REQUEST_H
#define GPUPRIM_LUA_ALGORITHM_REQUEST_H

#include "algorithm/operands.h"
#include "lua/algorithm/call.h"

// As gpl_read_call_options, for a function that runs an operator. `stream` and `max_iterations` are
// allowed too.
gpl_call gpl_read_algorithm_options(lua_State *L, int index, unsigned allowed);

// It has no sequence if the option `out` was not given.
gp_argument gpl_check_out(lua_State *L, const gpl_call *call);

// A source with the sequence at `index` as its one input, and no transform.
gp_source gpl_check_source(lua_State *L, int index, const char *argument);
void gpl_add_input(lua_State *L, gp_source *source, int index, const char *argument);

// It must follow the inputs, whose parts are its arguments.
void gpl_set_transform(lua_State *L, gp_source *source, int index, const char *argument);

// The device of the first that has one: the inputs, `out`, `keys`, and the transform. The two
// sequences may be NULL, and so may the result.
gp_device *gpl_find_device(const gp_source *source, const gp_sequence *out,
                           const gp_sequence *keys);

// Chooses the call's stream on `device`, or if that is NULL, on the device that the options name.
gp_call gpl_prepare_call(lua_State *L, gpl_call *call, gp_device *device);

// A call of the running function on `stream`, with no options.
gp_call gpl_call_on(lua_State *L, gp_stream *stream);

// Pushes a vector without memory for each of the source's values. Returns how many.
int gpl_push_new_outputs(lua_State *L, const gp_source *source, gp_destination *destination);

// Pushes the option `out`, or else new outputs. Returns how many.
int gpl_push_outputs(lua_State *L, const gpl_call *call, const gp_source *source,
                     gp_destination *destination);

#endif
