// Recognises the loops whose number of iterations is known when they start: a `for` loop over
// integers that holds no other loop, and that only a fault can end early.
#ifndef GPUPRIM_OPTIMISE_COUNTED_LOOPS_H
#define GPUPRIM_OPTIMISE_COUNTED_LOOPS_H

#include "optimise/optimiser.h"

// All are ids in `from`.
typedef struct {
  gp_id start, end;    // the LOOP and its REPEAT
  gp_id active, fault; // its variables of those meanings; `fault` may be 0
  gp_id counter, limit;
  gp_id step; // 0 for a step of 1
  bool falls; // it counts downwards
} gp_counted_loop;

bool gp_find_counted_loop(const gp_optimiser *o, gp_id start, gp_counted_loop *loop);

// Whether a value is the same in all iterations, and is computed before the first.
static inline bool gp_is_invariant(const gp_optimiser *o, const gp_counted_loop *loop, gp_id id) {
  const gp_instruction *value = gp_old(o, id);
  return id < loop->start && !(value->op == GP_OP_VARIABLE && value->argument[1] == loop->start);
}

#endif
