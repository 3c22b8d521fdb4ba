// Single values computed for the core, with the same loops as vectors.
#include <stdlib.h>

#include "backend/cpu/evaluator.h"

gp_value gp_compute_on_host(const gp_program *program, const gp_instruction *instruction,
                            const gp_value operand[3]) {
  gp_value result = {0};
  gp_loop_for(&gp_loops_baseline, program, instruction)(&result, &operand[0], &operand[1],
                                                        &operand[2], 1);
  return result;
}

bool gp_combine_on_host(const gp_job *job, const gp_value *left, const gp_value *right,
                        gp_value *result) {
  const gp_plan *plan;
  gp_evaluator *evaluator =
      gp_find_plan(NULL, job->program, &plan) ? gp_new_evaluators(plan, job, 1, 0) : NULL;
  if (!evaluator) return false;
  gp_columns a, b, to;
  for (int k = 0; k < GP_MAX_PARTS; k++) {
    a.part[k] = (char *)&left[k];
    b.part[k] = (char *)&right[k];
    to.part[k] = (char *)&result[k];
  }
  gp_bind(evaluator, 0, &a, GP_MAX_PARTS);
  gp_bind(evaluator, 1, &b, GP_MAX_PARTS);
  gp_run_into(evaluator, GP_COMBINE, 1, &to);
  bool is_sound = evaluator->faults == 0;
  free(evaluator->allocation);
  return is_sound;
}
