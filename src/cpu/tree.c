#include "cpu/tree.h"

#include "cpu/sizes.h"

void gp_init_tree(gp_tree *tree, gp_evaluator *evaluator) {
  const gp_program *program = evaluator->job->program;
  gp_columns *columns[GP_TREE_COLUMNS] = {&tree->left, &tree->right, &tree->sums,
                                          &tree->prefixes[0], &tree->prefixes[1]};
  char *next = evaluator->spare;
  tree->evaluator = evaluator;
  tree->part_count = program->routine[GP_COMBINE].count;
  tree->size = evaluator->plan->routine[GP_COMBINE].result_size;
  for (int k = 0; k < tree->part_count; k++) {
    for (int c = 0; c < GP_TREE_COLUMNS; c++, next += evaluator->column_bytes)
      columns[c]->part[k] = next;
  }
}

void gp_skip(const gp_tree *tree, gp_columns *rest, const gp_columns *columns, size_t count) {
  for (int k = 0; k < tree->part_count; k++)
    rest->part[k] = columns->part[k] + count * tree->size[k];
}

void gp_point_at(const gp_tree *tree, gp_columns *columns, const gp_accumulator *value) {
  for (int k = 0; k < tree->part_count; k++) columns->part[k] = (char *)&value->part[k];
}

GP_FOR_EACH_SIZE void copy_element(void *to, size_t to_index, const void *from, size_t from_index,
                                   size_t size) {
  gp_set_bits_at(to, (int64_t)to_index, gp_bits_at(from, (int64_t)from_index, size), size);
}

static void copy_one(const gp_tree *tree, const gp_columns *to, size_t to_index,
                     const gp_columns *from, size_t from_index) {
  for (int k = 0; k < tree->part_count; k++)
    GP_WITH_SIZE(tree->size[k], copy_element, to->part[k], to_index, from->part[k], from_index);
}

static void place(const gp_tree *tree, const gp_columns *to, size_t index,
                  const gp_accumulator *value) {
  for (int k = 0; k < tree->part_count; k++)
    GP_WITH_SIZE(tree->size[k], copy_element, to->part[k], index, &value->part[k], 0);
}

static void combine(const gp_tree *tree, const gp_columns *to, const gp_columns *left,
                    const gp_columns *right, size_t count) {
  gp_bind(tree->evaluator, 0, left, tree->part_count);
  gp_bind(tree->evaluator, 1, right, tree->part_count);
  gp_run_into(tree->evaluator, GP_COMBINE, count, to);
}

void gp_initial_prefix(const gp_tree *tree, gp_prefix *prefix) {
  gp_columns value;
  prefix->empty = tree->evaluator->plan->routine[GP_START].result_count == 0;
  for (int k = 0; k < tree->part_count; k++) prefix->value.part[k].u64 = 0;
  gp_point_at(tree, &value, &prefix->value);
  gp_run_into(tree->evaluator, GP_START, 1, &value);
}

void gp_combine(const gp_tree *tree, gp_accumulator *result, const gp_accumulator *left,
                const gp_accumulator *right) {
  gp_columns to, a, b;
  gp_point_at(tree, &to, result);
  gp_point_at(tree, &a, left);
  gp_point_at(tree, &b, right);
  combine(tree, &to, &a, &b, 1);
}

// The last prefix that follows from the one before the block.
static size_t last_inside(const gp_tree *tree) {
  return tree->count < GP_BLOCK ? tree->count : GP_BLOCK - 1;
}

static void sweep_up(const gp_tree *tree, gp_accumulator *total) {
  const gp_tree_loops *loops = tree->evaluator->plan->loops->tree;
  const gp_columns *level = &tree->loaded;
  gp_columns left, root;
  gp_skip(tree, &left, &tree->left, 0);
  for (size_t count = tree->count; count > 1; count /= 2, level = &tree->sums) {
    for (int k = 0; k < tree->part_count; k++)
      loops->split[tree->size[k]](left.part[k], tree->right.part[k], level->part[k], count / 2);
    if (count % 2) copy_one(tree, &left, count / 2, level, count - 1);
    combine(tree, &tree->sums, &left, &tree->right, count / 2);
    gp_skip(tree, &left, &left, (count + 1) / 2);
  }
  gp_point_at(tree, &root, total);
  copy_one(tree, &left, 0, level, 0);
  copy_one(tree, &root, 0, level, 0);
}

// A level's even prefixes are those of the level above; each odd one adds a left half to those.
static void descend(const gp_tree *tree, const gp_columns *to, const gp_columns *above,
                    const gp_columns *left, size_t last, bool starts_empty) {
  const gp_tree_loops *loops = tree->evaluator->plan->loops->tree;
  size_t pairs = (last + 1) / 2;
  combine(tree, &tree->right, above, left, pairs);
  if (starts_empty) copy_one(tree, &tree->right, 0, left, 0);
  for (int k = 0; k < tree->part_count; k++)
    loops->interleave[tree->size[k]](to->part[k], above->part[k], tree->right.part[k], pairs);
  if (last % 2 == 0) copy_one(tree, to, last, above, pairs);
}

static void sweep_down(const gp_tree *tree, const gp_prefix *before) {
  size_t offset = 0, last = last_inside(tree);
  int level = 0;
  for (; last >> level; level++) offset += ((last >> level) + 1) / 2;
  gp_columns left;
  place(tree, &tree->prefixes[level % 2], 0, &before->value);
  while (level-- > 0) {
    offset -= ((last >> level) + 1) / 2;
    gp_skip(tree, &left, &tree->left, offset);
    descend(tree, &tree->prefixes[level % 2], &tree->prefixes[(level + 1) % 2], &left,
            last >> level, before->empty);
  }
}

// The direct sweeps take two levels at a time, and keep each one's totals in `sums`.
enum { DIRECT_LEVELS = GP_BLOCK_BITS / 2 };

static size_t fours_at(const gp_tree *tree, int level) {
  return (last_inside(tree) >> 2 * (level + 1)) + 1;
}

static void sweep_part_up(gp_tree *tree, int k, gp_value *total) {
  const gp_direct_loops *loops = tree->evaluator->plan->direct[k].loops;
  const char **values = tree->level[k];
  char *totals = tree->sums.part[k];
  values[0] = tree->loaded.part[k];
  if (tree->count < GP_BLOCK) // an input has no padding
    values[0] = memcpy(tree->left.part[k], values[0], tree->count * tree->size[k]);
  for (int level = 0; level < DIRECT_LEVELS; level++) {
    loops->ascend(totals, values[level], fours_at(tree, level));
    values[level + 1] = totals;
    totals += gp_whole_lines(fours_at(tree, level) * tree->size[k]);
  }
  memcpy(total, values[DIRECT_LEVELS], sizeof *total);
}

static void sweep_part_down(const gp_tree *tree, int k, const gp_prefix *before) {
  const gp_direct_part *direct = &tree->evaluator->plan->direct[k];
  memcpy(tree->prefixes[DIRECT_LEVELS % 2].part[k],
         before->empty ? &direct->neutral : &before->value.part[k], sizeof(gp_value));
  for (int level = DIRECT_LEVELS - 1; level >= 0; level--) {
    direct->loops->descend(tree->prefixes[level % 2].part[k],
                           tree->prefixes[(level + 1) % 2].part[k], tree->level[k][level],
                           fours_at(tree, level));
  }
}

void gp_sweep_up(gp_tree *tree, int64_t first, size_t count, gp_accumulator *total) {
  tree->count = count;
  gp_seek(tree->evaluator, first, count);
  gp_run(tree->evaluator, GP_LOAD, count, &tree->loaded);
  if (!tree->evaluator->plan->is_direct) {
    sweep_up(tree, total);
    return;
  }
  for (int k = 0; k < tree->part_count; k++) sweep_part_up(tree, k, &total->part[k]);
}

const gp_columns *gp_sweep_down(const gp_tree *tree, const gp_prefix *before,
                                const gp_accumulator *after) {
  if (tree->evaluator->plan->is_direct) {
    for (int k = 0; k < tree->part_count; k++) sweep_part_down(tree, k, before);
  } else {
    sweep_down(tree, before);
  }
  if (tree->count == GP_BLOCK) place(tree, &tree->prefixes[0], GP_BLOCK, after);
  return &tree->prefixes[0];
}
