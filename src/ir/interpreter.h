// Runs a program's combine routine on one pair of accumulators, on the host and without a back end.
// The routine may have loops, but must not read any vector.
#ifndef GPUPRIM_IR_INTERPRETER_H
#define GPUPRIM_IR_INTERPRETER_H

#include "ir/program.h"

typedef struct {
  const gp_program *program;
  const gp_value *constant;
  int64_t max_iterations;
  gp_value *value; // of each instruction. That of a LOOP counts its iterations
  gp_id *last_use; // 0 for an instruction that the routine does not need
} gp_interpreter;

bool gp_open_interpreter(gp_interpreter *interpreter, const gp_program *program,
                         const gp_value *constant, int64_t max_iterations);
void gp_close_interpreter(gp_interpreter *interpreter);

// False if the routine faults, or a loop passes its limit. That sets no error.
bool gp_interpret_combine(const gp_interpreter *interpreter, const gp_value *left,
                          const gp_value *right, gp_value *result);

#endif
