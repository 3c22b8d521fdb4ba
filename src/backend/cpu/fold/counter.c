#include "backend/cpu/fold/counter.h"

void gp_start_counter(gp_counter *runs, const gp_combiner *combiner, const gp_prefix *before) {
  runs->combiner = combiner;
  runs->count = 0;
  runs->depth = runs->known = 0;
  runs->prefix[0].empty = true;
  if (before) runs->prefix[0] = *before;
}

void gp_count_run(gp_counter *runs, const gp_accumulator *total) {
  for (int k = 0; runs->count % 2 == 0 && k < runs->combiner->part_count; k++)
    runs->total[runs->depth].part[k] = total->part[k];
  for (int64_t carry = runs->count++; carry & 1; carry >>= 1) {
    gp_accumulator *left = &runs->total[--runs->depth];
    gp_combine(runs->combiner, left, left, total);
    total = left;
  }
  if (runs->known > runs->depth) runs->known = runs->depth;
  runs->depth++;
}

const gp_prefix *gp_counted_prefix(gp_counter *runs) {
  for (; runs->known < runs->depth; runs->known++) {
    gp_prefix *before = &runs->prefix[runs->known], *after = before + 1;
    after->empty = false;
    if (before->empty) {
      after->value = runs->total[runs->known];
    } else {
      gp_combine(runs->combiner, &after->value, &before->value, &runs->total[runs->known]);
    }
  }
  return &runs->prefix[runs->depth];
}
