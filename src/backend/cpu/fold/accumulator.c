// Works on single accumulators by treating them as columns of length 1.
#include "backend/cpu/fold/accumulator.h"

#include "backend/cpu/sizes.h"

void gp_init_combiner(gp_cpu_combiner *combiner, gp_evaluator *evaluator) {
  const gp_routine_plan *combine = &evaluator->plan->routine[GP_COMBINE];
  combiner->evaluator = evaluator;
  combiner->part_count = combine->result_count;
  combiner->size = combine->result_size;
  evaluator->next_spare = evaluator->spare;
  gp_take_columns(evaluator, &combiner->right, combiner->part_count, 1);
  gp_take_columns(evaluator, &combiner->sums, combiner->part_count, 1);
}

void gp_initial_prefix(const gp_cpu_combiner *combiner, gp_prefix *prefix) {
  const gp_plan *plan = combiner->evaluator->plan;
  gp_columns value;
  prefix->empty = plan->routine[GP_START].result_count == 0 && !plan->is_specialised;
  for (int k = 0; k < combiner->part_count; k++)
    prefix->value.part[k] = plan->is_specialised ? plan->specialised[k].neutral : (gp_value){0};
  gp_run_into(combiner->evaluator, GP_START, 1, gp_columns_of(combiner, &value, &prefix->value));
}

void gp_combine(const gp_cpu_combiner *combiner, gp_accumulator *result, const gp_accumulator *left,
                const gp_accumulator *right) {
  gp_columns to, a, b;
  gp_combine_columns(combiner, gp_columns_of(combiner, &to, result),
                     gp_columns_of(combiner, &a, left), gp_columns_of(combiner, &b, right), 1);
}

const gp_columns *gp_columns_of(const gp_cpu_combiner *combiner, gp_columns *columns,
                                const gp_accumulator *value) {
  for (int k = 0; k < combiner->part_count; k++) columns->part[k] = (char *)&value->part[k];
  return columns;
}

GP_FOR_EACH_SIZE void copy_element(void *to, size_t to_index, const void *from, size_t from_index,
                                   size_t size) {
  gp_set_bits_at(to, (int64_t)to_index, gp_bits_at(from, (int64_t)from_index, size), size);
}

void gp_copy_one(const gp_cpu_combiner *combiner, const gp_columns *to, size_t to_index,
                 const gp_columns *from, size_t from_index) {
  for (int k = 0; k < combiner->part_count; k++)
    GP_WITH_SIZE(combiner->size[k], copy_element, to->part[k], to_index, from->part[k], from_index);
}
