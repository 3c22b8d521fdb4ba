// Launches a scan or reduction along an axis, in as many passes as its lines need.
#ifndef GPUPRIM_ALGORITHM_FOLD_LINES_H
#define GPUPRIM_ALGORITHM_FOLD_LINES_H

#include "algorithm/operands.h"

// The lines of a shape along an axis, from 0.
gp_lines gp_lines_along(const gp_shape *shape, int axis);

// Begins the program of a fold of these lines.
gp_builder *gp_begin_lines(const gp_call *call, gp_kernel_kind kind, const gp_lines *lines);

// As gp_launch_into, for that program.
bool gp_launch_lines(const gp_call *call, const gp_destination *destination,
                     const gp_values *values);

#endif
