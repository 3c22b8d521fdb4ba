// On the stack, a packing is a column of the packed elements' positions, followed by a column for
// each slot that the region carries.
#include "backend/cpu/packing.h"

#include "backend/cpu/blocks.h"

typedef struct {
  void *original; // where the slot pointed before
  gp_value values[];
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

void gp_pack(const gp_loops *loops, const gp_region_plan *region, void **slot, char **stack,
             size_t count) {
  const uint8_t *active = slot[region->mask];
  int64_t *position = (int64_t *)take_column(stack, count)->values;
  for (size_t i = 0, found = 0; found < count; found += active[i++] != 0)
    position[found] = (int64_t)i;
  for (int k = 0; k < region->carried_count; k++) {
    gp_carried carried = region->carried[k];
    column *packed = take_column(stack, count);
    packed->original = slot[carried.slot];
    if (carried.is_uniform) continue;
    if (carried.is_read)
      loops->gather[carried.type](packed->values, packed->original, position, count);
    slot[carried.slot] = packed->values;
  }
}

void gp_unpack(const gp_loops *loops, const gp_region_plan *region, void **slot, char **stack,
               size_t count) {
  *stack -= (size_t)(1 + region->carried_count) * column_bytes(count);
  char *next = *stack;
  const int64_t *position = (int64_t *)take_column(&next, count)->values;
  for (int k = 0; k < region->carried_count; k++) {
    gp_carried carried = region->carried[k];
    const column *packed = take_column(&next, count);
    if (carried.is_written && !carried.is_uniform)
      loops->scatter[carried.type](packed->original, packed->values, position, count);
    slot[carried.slot] = packed->original;
  }
}
