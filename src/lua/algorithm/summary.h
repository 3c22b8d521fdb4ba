// internal.summarise, on which describe and plot are built. lua/gpuprim/internal.lua describes it.
#ifndef GPUPRIM_LUA_ALGORITHM_SUMMARY_H
#define GPUPRIM_LUA_ALGORITHM_SUMMARY_H

#include "lua/base/binding.h"

extern const gpl_function gpl_summary_internals[];

#endif
