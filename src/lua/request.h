// Gathers an algorithm's arguments into a request for the core.
#ifndef GPUPRIM_LUA_REQUEST_H
#define GPUPRIM_LUA_REQUEST_H

#include "core/request.h"
#include "lua/call.h"

// Starts a request with no inputs or outputs.
void gpl_start_request(lua_State *L, const gpl_call *call, gp_request *request);

void gpl_add_input(lua_State *L, gp_request *request, int index, const char *argument);
void gpl_set_transform(lua_State *L, gp_request *request, int index, const char *argument);

// Pushes `out`, or else a new vector for each of the transform's results. Returns how many.
int gpl_push_outputs(lua_State *L, const gpl_call *call, gp_request *request);

#endif
