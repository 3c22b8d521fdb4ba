// Scans and reductions, which are together called folds.
#ifndef GPUPRIM_LUA_ALGORITHM_FOLD_H
#define GPUPRIM_LUA_ALGORITHM_FOLD_H

#include "algorithm/fold/accumulator.h"
#include "lua/algorithm/request.h"
#include "lua/base/options.h"

// The options that describe a fold's accumulator.
#define GPL_FOLD_OPTIONS                                                                           \
  (GPL_ALLOW(GPL_INIT) | GPL_ALLOW(GPL_TYPE) | GPL_ALLOW(GPL_ASSUME_ASSOCIATIVE))

// Fills the combiner from the operator at `op` and those options. A named operator such as "add" is
// applied to each part of a zip separately.
void gpl_read_partwise_combiner(lua_State *L, const gpl_call *call, int op, const gp_source *source,
                                gp_combiner *combiner);

extern const gpl_function gpl_fold_algorithms[], gpl_fold_internals[];

#endif
