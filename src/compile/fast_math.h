// The option `fast`, which trades the same bits on every device for speed.
#ifndef GPUPRIM_COMPILE_FAST_MATH_H
#define GPUPRIM_COMPILE_FAST_MATH_H

#include "compile/builder.h"

// Takes the result of an operation whose instructions start at `first`. Gives one that may be
// rounded less often, or approximated by a GPU.
gp_term gp_relax(gp_builder *builder, gp_id first, gp_term result);

#endif
