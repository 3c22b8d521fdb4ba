// gp.explain, which returns the CUDA source that an operator becomes for arguments of given types.
#ifndef GPUPRIM_LUA_OPERATOR_EXPLAIN_H
#define GPUPRIM_LUA_OPERATOR_EXPLAIN_H

#include "lua/base/binding.h"

extern const gpl_function gpl_explain_functions[];

#endif
