// Keeps the counter's partial totals on a stack, and folds them into prefixes on demand.
#include "backend/cpu/fold/counter.h"

void gp_start_counter(gp_counter *counter, const gp_cpu_combiner *combiner,
                      const gp_prefix *before) {
  counter->combiner = combiner;
  counter->count = 0;
  counter->depth = counter->known = 0;
  counter->prefix[0].empty = true;
  if (before) counter->prefix[0] = *before;
}

void gp_add_total(gp_counter *counter, const gp_accumulator *total) {
  for (int k = 0; counter->count % 2 == 0 && k < counter->combiner->part_count; k++)
    counter->total[counter->depth].part[k] = total->part[k];
  for (int64_t carry = counter->count++; carry & 1; carry >>= 1) {
    gp_accumulator *left = &counter->total[--counter->depth];
    gp_combine(counter->combiner, left, left, total);
    total = left;
  }
  if (counter->known > counter->depth) counter->known = counter->depth;
  counter->depth++;
}

const gp_prefix *gp_prefix_so_far(gp_counter *counter) {
  for (; counter->known < counter->depth; counter->known++) {
    gp_prefix *before = &counter->prefix[counter->known], *after = before + 1;
    after->empty = false;
    if (before->empty) {
      after->value = counter->total[counter->known];
    } else {
      gp_combine(counter->combiner, &after->value, &before->value, &counter->total[counter->known]);
    }
  }
  return &counter->prefix[counter->depth];
}
