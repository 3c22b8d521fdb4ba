// The lines along one axis of a shape, which a call with the option `axis` treats one by one.
#ifndef GPUPRIM_KERNELS_COMMON_LINES_H
#define GPUPRIM_KERNELS_COMMON_LINES_H

#include "common/scalar_types.h"

// The flat elements, seen as `outer` blocks of `length` x `inner`. Element k of line (o, i), all
// from 0, is at (o * length + k) * inner + i. Along the last axis `inner` is 1, and the lines are
// rows.
typedef struct {
  gp_i64 outer, length, inner;
} gp_lines;

#endif
