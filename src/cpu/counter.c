#include "cpu/counter.h"

void gp_start_counter(gp_counter *blocks, const gp_tree *tree, const gp_prefix *before) {
  blocks->tree = tree;
  blocks->count = 0;
  blocks->depth = blocks->known = 0;
  blocks->prefix[0].empty = true;
  if (before) blocks->prefix[0] = *before;
}

void gp_count_block(gp_counter *blocks, const gp_accumulator *total) {
  if (blocks->count % 2 == 0) blocks->total[blocks->depth] = *total;
  for (int64_t carry = blocks->count++; carry & 1; carry >>= 1) {
    gp_accumulator *left = &blocks->total[--blocks->depth];
    gp_combine(blocks->tree, left, left, total);
    total = left;
  }
  if (blocks->known > blocks->depth) blocks->known = blocks->depth;
  blocks->depth++;
}

const gp_prefix *gp_counted_prefix(gp_counter *blocks) {
  for (; blocks->known < blocks->depth; blocks->known++) {
    gp_prefix *before = &blocks->prefix[blocks->known], *after = before + 1;
    after->empty = false;
    if (before->empty) {
      after->value = blocks->total[blocks->known];
    } else {
      gp_combine(blocks->tree, &after->value, &before->value, &blocks->total[blocks->known]);
    }
  }
  return &blocks->prefix[blocks->depth];
}
