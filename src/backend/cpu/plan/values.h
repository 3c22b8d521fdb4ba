// What the planner needs to know of a routine's values: which are the same for a whole block, and
// which need no step or no register of their own.
#ifndef GPUPRIM_BACKEND_CPU_PLAN_VALUES_H
#define GPUPRIM_BACKEND_CPU_PLAN_VALUES_H

#include "ir/program.h"

typedef struct {
  gp_id region; // the start of the innermost one around the instruction, or 0
  gp_id end;    // if it starts a region: that region's last instruction
  gp_id source; // the value whose bits it has: itself, unless it is a cast that changes none
  // A variable's next value, if that can be computed right into the variable's register; or 0.
  gp_id computed_in_place;
  // A block's elements run a loop in step, so its counter is uniform, and so is a read by that.
  bool is_uniform;
  bool is_masked; // a variable that must keep its value for the elements whose loop has ended
} gp_value_facts;

// Sets both arrays for each instruction. A use of a value counts as one of its source.
void gp_study_values(const gp_program *program, const gp_routine *routine, gp_id *last_use,
                     gp_value_facts *facts);

#endif
