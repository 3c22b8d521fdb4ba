// Reads, stores, arrays and reports. The value of an ARRAY is the address of each element's own, so
// it follows the element when a block is packed.
#include "backend/cpu/effects/ordered.h"

#include "backend/cpu/effects/atomics.h"
#include "backend/cpu/sizes.h"

static bool is_one_stretch(const gp_ordered_operands *o) {
  if (o->has_wide_offset || memchr(o->guard, 0, o->count)) return false;
  const uint32_t *offset = o->offset;
  uint32_t differences = offset[o->count - 1] - offset[0] - (uint32_t)(o->count - 1);
  if (differences || offset[0] > offset[o->count - 1]) return false;
#pragma omp simd reduction(| : differences)
  for (size_t i = 1; i < o->count; i++) differences |= offset[i] - offset[i - 1] - 1;
  return differences == 0;
}

GP_FOR_EACH_SIZE void store(char *table, gp_ordered_operands o, size_t size) {
  if (is_one_stretch(&o)) {
    memcpy(table + gp_offset_of(&o, 0) * size, o.third, o.count * size);
    return;
  }
  GP_EACH_GUARDED(&o, i)
  gp_set_bits_at(table, (int64_t)gp_offset_of(&o, i), gp_bits_at(o.third, (int64_t)i, size), size);
}

static void make_arrays(const gp_evaluator *evaluator, const gp_ordered_plan *plan, char **address,
                        size_t count) {
  const uint16_t *argument = plan->instruction.argument;
  char *first = evaluator->arrays + plan->array_offset * evaluator->lanes;
  size_t size = gp_type_size(argument[2]);
  for (size_t i = 0; i < count; i++) address[i] = first + i * size;
  for (size_t k = 0; argument[3] && k < argument[1]; k++)
    memset(first + k * evaluator->lanes * size, 0, count * size);
}

GP_FOR_EACH_SIZE void read_arrays(size_t lanes, gp_ordered_operands o, size_t size) {
  char *const *array = o.third;
  for (size_t i = 0; i < o.count; i++) {
    uint64_t bits =
        o.guard[i] ? gp_bits_at(array[i], (int64_t)(gp_offset_of(&o, i) * lanes), size) : 0;
    gp_set_bits_at(o.out, (int64_t)i, bits, size);
  }
}

GP_FOR_EACH_SIZE void write_arrays(size_t lanes, gp_ordered_operands o, size_t size) {
  char *const *array = o.fourth;
  GP_EACH_GUARDED(&o, i)
  gp_set_bits_at(array[i], (int64_t)(gp_offset_of(&o, i) * lanes),
                 gp_bits_at(o.third, (int64_t)i, size), size);
}

static void report(gp_evaluator *evaluator, const gp_ordered_operands *o) {
  const uint32_t *site = o->third;
  const int64_t *element = o->fourth;
  GP_EACH_GUARDED(o, i)
  gp_note_fault(evaluator, (gp_fault){(int)site[i], GP_FAULT_IN_INPUT, element[i] - 1,
                                      (int64_t)gp_offset_of(o, i)});
}

static void run(gp_evaluator *evaluator, const gp_ordered_plan *plan, gp_ordered_operands o) {
  const gp_instruction *instruction = o.instruction;
  const gp_read_loops *reads = evaluator->plan->loops->read;
  void *const *table = evaluator->job->table;
  size_t size = gp_type_size(instruction->type);
  switch (instruction->op) {
  case GP_OP_ORDERED_READ:
    (o.has_wide_offset ? reads->by_u64 : reads->by_u32)[instruction->type](
        o.out, o.offset, o.third, table[gp_table_of(instruction)], o.count);
    break;
  case GP_OP_ARRAY: make_arrays(evaluator, plan, o.out, o.count); break;
  case GP_OP_ARRAY_READ: GP_WITH_SIZE(size, read_arrays, evaluator->lanes, o); break;
  case GP_OP_ARRAY_WRITE: GP_WITH_SIZE(size, write_arrays, evaluator->lanes, o); break;
  case GP_OP_STORE: GP_WITH_SIZE(size, store, table[gp_table_of(instruction)], o); break;
  case GP_OP_REPORT: report(evaluator, &o); break;
  default: gp_run_atomic(evaluator, o);
  }
}

// A counted loop's guard does not say which elements are still in it.
void gp_run_ordered_on_block(gp_evaluator *evaluator, const gp_step *step, size_t count) {
  const gp_ordered_plan *plan = step->ordered;
  void *const *slot = evaluator->slot;
  const uint32_t *operand = plan->operand;
  uint8_t narrowed[GP_BLOCK];
  if (plan->mask)
    evaluator->plan->loops->narrow_mask(narrowed, slot[plan->mask], slot[operand[0]], true, count);
  run(evaluator, plan,
      (gp_ordered_operands){&plan->instruction, count, plan->mask ? narrowed : slot[operand[0]],
                            slot[operand[1]], slot[operand[2]], slot[operand[3]],
                            plan->has_wide_offset, slot[step->out]});
}

void gp_run_ordered_on_scalars(gp_evaluator *evaluator, const gp_step *step) {
  const gp_ordered_plan *plan = step->ordered;
  gp_value *value = evaluator->scalar;
  const uint32_t *operand = plan->operand;
  run(evaluator, plan,
      (gp_ordered_operands){&plan->instruction, 1, &value[operand[0]].u8, &value[operand[1]],
                            &value[operand[2]], &value[operand[3]], plan->has_wide_offset,
                            &value[step->out]});
}
