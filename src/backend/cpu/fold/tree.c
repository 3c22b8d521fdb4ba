// The sweeps have two forms that give the same bits. The general one takes a level at a time and
// runs the operator's plan. The other, for simple operators such as sums, takes two levels at a
// time with specialised loops.
#include "backend/cpu/fold/tree.h"

// The index of the last prefix that the down-sweep finds at a level. Level 0 is the values.
static size_t last_at(const gp_tree *tree, int level) {
  return (tree->count < GP_BLOCK ? tree->count : GP_BLOCK - 1) >> level;
}

// How many values a level saves: the left one of each pair, and any unpaired one. The levels' saved
// values lie one after another.
static size_t saved_at(const gp_tree *tree, int level) { return (last_at(tree, level) + 1) / 2; }

static void sweep_up(const gp_cpu_combiner *combiner, const gp_tree *tree,
                     const gp_columns *totals) {
  const gp_tree_loops *loops = combiner->evaluator->plan->loops->tree;
  const gp_columns *values = &tree->values;
  gp_columns left;
  size_t offset = 0, count = tree->count;
  for (int level = 0; level < tree->levels && count > 0; level++, count /= 2) {
    gp_offset_columns(combiner, &left, &tree->saved, offset);
    for (int k = 0; k < combiner->part_count; k++)
      loops->split[combiner->size[k]](left.part[k], combiner->right.part[k], values->part[k],
                                      count / 2);
    if (count % 2) gp_copy_one(combiner, &left, count / 2, values, count - 1);
    values = level + 1 < tree->levels ? &combiner->sums : totals;
    gp_combine_columns(combiner, values, &left, &combiner->right, count / 2);
    offset += saved_at(tree, level);
  }
}

// A level's even prefixes are those of the level above. Each odd one is the even one before it,
// combined with the pair's left value.
static void sweep_down(const gp_cpu_combiner *combiner, const gp_tree *tree,
                       const gp_columns *above, bool starts_empty, const gp_columns *prefixes) {
  const gp_tree_loops *loops = combiner->evaluator->plan->loops->tree;
  const gp_columns *odd = &combiner->right;
  gp_columns left;
  size_t offset = 0;
  for (int level = 0; level < tree->levels; level++) offset += saved_at(tree, level);
  for (int level = tree->levels; level-- > 0;) {
    const gp_columns *to = level % 2 ? &combiner->sums : prefixes;
    size_t pairs = saved_at(tree, level);
    offset -= pairs;
    gp_offset_columns(combiner, &left, &tree->saved, offset);
    gp_combine_columns(combiner, odd, above, &left, pairs);
    if (starts_empty && pairs > 0) gp_copy_one(combiner, odd, 0, &left, 0);
    for (int k = 0; k < combiner->part_count; k++)
      loops->interleave[combiner->size[k]](to->part[k], above->part[k], odd->part[k], pairs);
    if (last_at(tree, level) % 2 == 0) gp_copy_one(combiner, to, 2 * pairs, above, pairs);
    above = to;
  }
}

// With specialised loops, a step is two levels. Step 0 reads the tree's values, and each later one
// reads the totals of the step before, which are saved one after another.
static size_t quads_at(const gp_tree *tree, int step) { return last_at(tree, 2 * step + 2) + 1; }

static char *values_at(const gp_cpu_combiner *combiner, const gp_tree *tree, int k, int step) {
  char *values = step == 0 ? tree->values.part[k] : tree->saved.part[k];
  for (int earlier = 0; earlier < step - 1; earlier++)
    values += gp_round_to_cache_lines(quads_at(tree, earlier) * combiner->size[k]);
  return values;
}

void gp_sweep_up(const gp_cpu_combiner *combiner, const gp_tree *tree, const gp_columns *totals) {
  const gp_plan *plan = combiner->evaluator->plan;
  if (!plan->is_specialised) sweep_up(combiner, tree, totals);
  for (int k = 0; plan->is_specialised && k < combiner->part_count; k++) {
    for (int step = 0, steps = tree->levels / 2; step < steps; step++) {
      char *to = step + 1 < steps ? values_at(combiner, tree, k, step + 1) : totals->part[k];
      plan->specialised[k].loops->sweep_up(to, values_at(combiner, tree, k, step),
                                           quads_at(tree, step));
    }
  }
}

void gp_sweep_down(const gp_cpu_combiner *combiner, const gp_tree *tree, const gp_columns *above,
                   bool starts_empty, const gp_columns *prefixes) {
  const gp_plan *plan = combiner->evaluator->plan;
  if (!plan->is_specialised) sweep_down(combiner, tree, above, starts_empty, prefixes);
  for (int k = 0; plan->is_specialised && k < combiner->part_count; k++) {
    const char *from = above->part[k];
    for (int step = tree->levels / 2 - 1; step >= 0; step--) {
      char *to = (step % 2 ? &combiner->sums : prefixes)->part[k];
      plan->specialised[k].loops->sweep_down(to, from, values_at(combiner, tree, k, step),
                                             quads_at(tree, step));
      from = to;
    }
  }
}
