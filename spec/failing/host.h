// The module "host" of the states under test: shortages, and the functions of gpuprim.h.
#ifndef FAILING_HOST_H
#define FAILING_HOST_H

#include <lua.h>

int open_host(lua_State *L);

#endif
