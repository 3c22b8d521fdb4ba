// gp.explain
#ifndef GPUPRIM_LUA_OPERATOR_EXPLAIN_H
#define GPUPRIM_LUA_OPERATOR_EXPLAIN_H

#include "lua/base/binding.h"

extern const gpl_function gpl_explain_functions[];

#endif
