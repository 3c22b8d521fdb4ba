// Runs a load routine that reads by ramps a stretch at a time. plan/ramps.h says what those are.
#ifndef GPUPRIM_BACKEND_CPU_STRETCHES_H
#define GPUPRIM_BACKEND_CPU_STRETCHES_H

#include "backend/cpu/evaluator_state.h"

// Finds the stretch of up to `most` elements that starts at evaluator->first_input, gives the
// routine its values for that, and returns its length.
size_t gp_bind_stretch(gp_evaluator *evaluator, size_t most);

// Moves the bound inputs on by so many elements, which may be negative.
void gp_skip_inputs(gp_evaluator *evaluator, int64_t count);

#endif
