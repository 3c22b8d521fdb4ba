// A ramp with a step of 1 reads its table in place. Other values are written to a column.
#include "backend/cpu/stretches.h"

#include "backend/cpu/sizes.h"

GP_FOR_EACH_SIZE void write_ramp(void *column, gp_ramp ramp, size_t count, size_t size) {
  uint64_t first = (uint64_t)ramp.first, step = (uint64_t)ramp.step;
#pragma omp simd
  for (size_t i = 0; i < count; i++) gp_set_bits_at(column, (int64_t)i, first + i * step, size);
}

static void *read_by_ramp(const gp_evaluator *evaluator, const gp_stretch_value *read,
                          size_t count) {
  const gp_loops *loops = evaluator->plan->loops;
  void *column = evaluator->slot[read->column];
  gp_ramp offset = evaluator->ramp[read->ramp];
  if (!evaluator->ramp[read->is_inside].first) {
    loops->fill[read->type](column, (gp_value){0}, count);
    return column;
  }
  char *first =
      (char *)evaluator->job->table[read->table] + gp_bytes_of(read->type, (int64_t)offset.first);
  if (offset.step == 1) return first;
  loops->move[read->type](column, 1, first, offset.step, count);
  return column;
}

size_t gp_bind_stretch(gp_evaluator *evaluator, size_t most) {
  const gp_stretch_plan *plan = evaluator->plan->stretches;
  size_t count = gp_follow_ramps(plan->ramp, plan->ramp_count, evaluator->job->constant,
                                 evaluator->first_input, most, evaluator->ramp);
  for (const gp_stretch_value *value = plan->value; value < plan->value + plan->value_count;
       value++) {
    void *column = evaluator->slot[value->column];
    gp_ramp ramp = evaluator->ramp[value->ramp];
    if (value->kind == GP_OUTCOME) {
      memset(column, (int)ramp.first, count);
      continue;
    }
    if (value->kind == GP_RAMP)
      GP_WITH_SIZE(gp_type_size(value->type), write_ramp, column, ramp, count);
    else
      column = read_by_ramp(evaluator, value, count);
    evaluator->slot[GP_SLOT_INPUT + value->input] = column;
  }
  return count;
}

void gp_skip_inputs(gp_evaluator *evaluator, int64_t count) {
  const gp_program *program = evaluator->job->program;
  void **slot = evaluator->slot;
  evaluator->first_input += count;
  for (int k = 0; k < program->input_count; k++) {
    int64_t bytes = count * (int64_t)gp_type_size(program->input[k].type);
    slot[GP_SLOT_INPUT + k] = (char *)slot[GP_SLOT_INPUT + k] + bytes;
    if (program->input[k].access & GP_LAGGED)
      slot[GP_SLOT_PREVIOUS + k] = (char *)slot[GP_SLOT_PREVIOUS + k] + bytes;
  }
}
