// Scans and reductions.
#ifndef GPUPRIM_LUA_FOLD_H
#define GPUPRIM_LUA_FOLD_H

#include "lua/state.h"

extern const gpl_function gpl_fold_algorithms[];

#endif
