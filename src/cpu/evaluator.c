#include "cpu/evaluator.h"

#include <stdlib.h>
#include <string.h>

static size_t whole_lines(size_t bytes) {
  return (bytes + GP_CACHE_LINE - 1) / GP_CACHE_LINE * GP_CACHE_LINE;
}

static void fill_presets(gp_evaluator *evaluator, size_t block) {
  const gp_plan *plan = evaluator->plan;
  for (int k = 0; k < plan->preset_count; k++) {
    const gp_instruction *instruction = &plan->preset[k].instruction;
    gp_value value = {.u64 = instruction->argument[0]};
    if (instruction->op == GP_OP_CONSTANT)
      value = evaluator->job->constant[instruction->argument[0]];
    plan->loops->fill[instruction->type](evaluator->slot[plan->preset[k].slot], value, block);
  }
}

gp_evaluator *gp_new_evaluators(const gp_plan *plan, const gp_job *job, int count,
                                size_t spare_columns) {
  size_t block = job->length > 0 ? gp_block_length(0, job->length) : 1;
  size_t column_bytes = whole_lines((block + 1) * sizeof(gp_value));
  size_t slot_bytes = whole_lines(plan->slot_count * sizeof(void *));
  size_t own_bytes =
      slot_bytes + (plan->slot_count - GP_SLOT_REGISTER + spare_columns) * column_bytes;
  gp_evaluator *evaluators =
      aligned_alloc(GP_CACHE_LINE, (size_t)count * (sizeof *evaluators + own_bytes));
  if (!evaluators) return NULL;
  for (int k = 0; k < count; k++) {
    char *next = (char *)(evaluators + count) + (size_t)k * own_bytes;
    void **slot = (void **)next;
    next += slot_bytes;
    slot[0] = NULL; // stands in for operands that a loop does not take
    for (int table = 0; table < job->program->table_count; table++)
      slot[GP_SLOT_TABLE + table] = job->table[table];
    for (uint32_t at = GP_SLOT_REGISTER; at < plan->slot_count; at++, next += column_bytes)
      slot[at] = next;
    evaluators[k] = (gp_evaluator){plan, job, slot, column_bytes, next, 0};
    fill_presets(&evaluators[k], block);
  }
  return evaluators;
}

void gp_seek(gp_evaluator *evaluator, int64_t first, size_t count) {
  const gp_job *job = evaluator->job;
  for (int k = 0; k < job->program->input_count; k++) {
    evaluator->slot[GP_SLOT_INPUT + k] =
        (char *)job->input[k] + gp_bytes_of(job->program->input_type[k], first);
  }
  uint32_t index = evaluator->plan->routine[GP_LOAD].index;
  if (index) evaluator->plan->loops->count_up(evaluator->slot[index], first + 1, count);
}

void gp_bind(gp_evaluator *evaluator, int side, const gp_columns *values) {
  for (int k = 0; k < evaluator->plan->routine[GP_COMBINE].result_count; k++) {
    evaluator->slot[GP_SLOT_PARAMETER + side * GP_MAX_PARTS + k] = values->part[k];
  }
}

static void run_step(void *const *slot, const gp_step *step, void *out, size_t count) {
  step->loop(out, slot[step->operand[0]], slot[step->operand[1]], slot[step->operand[2]], count);
}

// With `last_out`, the last step writes there in place of its register.
static void run_steps(gp_evaluator *evaluator, const gp_routine_plan *routine, size_t count,
                      void *last_out) {
  void *const *slot = evaluator->slot;
  for (int k = 0; k < routine->step_count; k++) {
    const gp_step *step = &routine->step[k];
    run_step(slot, step, last_out && k + 1 == routine->step_count ? last_out : slot[step->out],
             count);
  }
  if (routine->fault)
    evaluator->faults |= evaluator->plan->loops->merge_faults(slot[routine->fault], count);
}

static void run_into(gp_evaluator *evaluator, const gp_routine_plan *routine, size_t count,
                     char *const *to, int parts) {
  run_steps(evaluator, routine, count, parts == 1 && routine->ends_with_result ? to[0] : NULL);
  for (int k = 0; !routine->ends_with_result && k < parts; k++) {
    memmove(to[k], evaluator->slot[routine->result[k]], count * routine->result_size[k]);
  }
}

void gp_run_into(gp_evaluator *evaluator, gp_routine_id id, size_t count, const gp_columns *to) {
  const gp_routine_plan *routine = &evaluator->plan->routine[id];
  run_into(evaluator, routine, count, to->part, routine->result_count);
}

void gp_run(gp_evaluator *evaluator, gp_routine_id id, size_t count, gp_columns *results) {
  const gp_routine_plan *routine = &evaluator->plan->routine[id];
  run_steps(evaluator, routine, count, NULL);
  for (int k = 0; k < routine->result_count; k++)
    results->part[k] = evaluator->slot[routine->result[k]];
}

void gp_run_to_outputs(gp_evaluator *evaluator, int64_t first, size_t count) {
  const gp_job *job = evaluator->job;
  gp_routine_id id = (gp_routine_id)(gp_output_routine(job->program) - job->program->routine);
  const gp_routine_plan *routine = &evaluator->plan->routine[id];
  gp_columns outputs;
  for (int k = 0; k < routine->result_count; k++)
    outputs.part[k] = (char *)job->output[k] + (size_t)first * routine->result_size[k];
  run_into(evaluator, routine, count, outputs.part, routine->result_count);
}
