// Gathers an algorithm's arguments into a request for the core.
#ifndef GPUPRIM_LUA_REQUEST_H
#define GPUPRIM_LUA_REQUEST_H

#include "algorithm/operands.h"
#include "lua/algorithm/call.h"

// Reads the options at `index`, which may also be `stream` and `max_iterations`, and starts a
// request with them.
gpl_call gpl_begin_request(lua_State *L, gp_request *request, int index, unsigned allowed);

// Starts a request with no options.
void gpl_start_request(lua_State *L, gp_request *request, gp_stream *stream);

void gpl_add_input(lua_State *L, gp_request *request, int index, const char *argument);

// Follows the inputs, whose parts are its arguments.
void gpl_set_transform(lua_State *L, gp_request *request, int index, const char *argument);

// Chooses the stream. A view without vectors runs wherever the rest of the request is.
void gpl_place_request(lua_State *L, gpl_call *call, gp_request *request);

// Pushes a vector without memory for each of the request's values. Returns how many.
int gpl_push_new_outputs(lua_State *L, gp_request *request);

// Places the request, and pushes `out` or else new outputs. Returns how many.
int gpl_finish_request(lua_State *L, gpl_call *call, gp_request *request);

#endif
