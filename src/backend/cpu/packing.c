#include "backend/cpu/packing.h"

// A packing is a column of the elements' positions, and then a column for each carried slot.
typedef struct {
  void *original;
  gp_value room[];
} column;

static size_t column_bytes(size_t count) { return sizeof(column) + count * sizeof(gp_value); }

size_t gp_packing_bytes(const gp_plan *plan, size_t block) {
  if (plan->most_carried == 0) return 0;
  return (size_t)(1 + plan->most_carried) * column_bytes(block + GP_BLOCK_BITS);
}

static column *take_column(char **next, size_t count) {
  column *taken = (column *)*next;
  *next += column_bytes(count);
  return taken;
}

void gp_pack(gp_evaluator *evaluator, const gp_step *loop, size_t count) {
  const uint8_t *going = evaluator->slot[loop->operand[0]];
  int64_t *position = (int64_t *)take_column(&evaluator->packings, count)->room;
  for (size_t i = 0, found = 0; found < count; found += going[i++] != 0)
    position[found] = (int64_t)i;
  for (int k = 0; k < loop->carried_count; k++) {
    gp_carried carried = loop->carried[k];
    column *packed = take_column(&evaluator->packings, count);
    packed->original = evaluator->slot[carried.slot];
    evaluator->plan->loops->gather[carried.type](packed->room, packed->original, position, count);
    evaluator->slot[carried.slot] = packed->room;
  }
}

void gp_unpack(gp_evaluator *evaluator, const gp_step *loop, size_t count) {
  evaluator->packings -= (size_t)(1 + loop->carried_count) * column_bytes(count);
  char *next = evaluator->packings;
  const int64_t *position = (int64_t *)take_column(&next, count)->room;
  for (int k = 0; k < loop->carried_count; k++) {
    gp_carried carried = loop->carried[k];
    const column *packed = take_column(&next, count);
    if (carried.is_written)
      evaluator->plan->loops->scatter[carried.type](packed->original, packed->room, position,
                                                    count);
    evaluator->slot[carried.slot] = packed->original;
  }
}
