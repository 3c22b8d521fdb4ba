#include "cpu/tree.h"

#include <string.h>

void gp_init_tree(gp_tree *tree, gp_evaluator *evaluator) {
  const gp_program *program = evaluator->job->program;
  gp_columns *columns[GP_TREE_COLUMNS] = {&tree->left, &tree->right, &tree->sums,
                                          &tree->prefixes[0], &tree->prefixes[1]};
  char *next = evaluator->spare;
  tree->evaluator = evaluator;
  tree->part_count = program->routine[GP_COMBINE].count;
  for (int k = 0; k < tree->part_count; k++) {
    tree->type[k] = gp_result_type(program, &program->routine[GP_COMBINE], k);
    for (int c = 0; c < GP_TREE_COLUMNS; c++, next += evaluator->column_bytes)
      columns[c]->part[k] = next;
  }
}

static size_t part_size(const gp_tree *tree, int k) {
  return tree->evaluator->plan->routine[GP_COMBINE].result_size[k];
}

gp_columns gp_skip(const gp_tree *tree, const gp_columns *columns, size_t count) {
  gp_columns rest = {{0}};
  for (int k = 0; k < tree->part_count; k++)
    rest.part[k] = columns->part[k] + count * part_size(tree, k);
  return rest;
}

gp_columns gp_columns_of(const gp_tree *tree, const gp_accumulator *value) {
  gp_columns columns = {{0}};
  for (int k = 0; k < tree->part_count; k++) columns.part[k] = (char *)&value->part[k];
  return columns;
}

static void copy_one(const gp_tree *tree, const gp_columns *to, size_t to_index,
                     const gp_columns *from, size_t from_index) {
  for (int k = 0; k < tree->part_count; k++) {
    size_t size = part_size(tree, k);
    memcpy(to->part[k] + to_index * size, from->part[k] + from_index * size, size);
  }
}

static void combine(const gp_tree *tree, const gp_columns *to, const gp_columns *left,
                    const gp_columns *right, size_t count) {
  gp_bind(tree->evaluator, 0, left);
  gp_bind(tree->evaluator, 1, right);
  gp_run_into(tree->evaluator, GP_COMBINE, count, to);
}

void gp_initial_prefix(const gp_tree *tree, gp_prefix *prefix) {
  *prefix = (gp_prefix){.empty = tree->evaluator->plan->routine[GP_START].result_count == 0};
  gp_columns value = gp_columns_of(tree, &prefix->value);
  gp_run_into(tree->evaluator, GP_START, 1, &value);
}

void gp_combine(const gp_tree *tree, const gp_accumulator *left, gp_accumulator *right) {
  gp_columns a = gp_columns_of(tree, left), b = gp_columns_of(tree, right);
  combine(tree, &b, &a, &b, 1);
}

void gp_sweep_up(gp_tree *tree, int64_t first, size_t count, gp_accumulator *total) {
  const gp_loops *loops = tree->evaluator->plan->loops;
  gp_columns left = tree->left;
  const gp_columns *level = &tree->loaded;
  tree->count = count;
  gp_seek(tree->evaluator, first, count);
  gp_run(tree->evaluator, GP_LOAD, count, &tree->loaded);
  for (; count > 1; count /= 2, level = &tree->sums) {
    for (int k = 0; k < tree->part_count; k++)
      loops->split[tree->type[k]](left.part[k], tree->right.part[k], level->part[k], count / 2);
    if (count % 2) copy_one(tree, &left, count / 2, level, count - 1);
    combine(tree, &tree->sums, &left, &tree->right, count / 2);
    left = gp_skip(tree, &left, (count + 1) / 2);
  }
  gp_columns root = gp_columns_of(tree, total);
  copy_one(tree, &left, 0, level, 0);
  copy_one(tree, &root, 0, level, 0);
}

// A level's even prefixes are those of the level above; each odd one adds a left half to those.
static void descend(const gp_tree *tree, const gp_columns *to, const gp_columns *above,
                    const gp_columns *left, size_t count, bool starts_empty) {
  const gp_loops *loops = tree->evaluator->plan->loops;
  size_t pairs = (count + 1) / 2;
  combine(tree, &tree->right, above, left, pairs);
  if (starts_empty) copy_one(tree, &tree->right, 0, left, 0);
  for (int k = 0; k < tree->part_count; k++)
    loops->interleave[tree->type[k]](to->part[k], above->part[k], tree->right.part[k], pairs);
  if (count % 2 == 0) copy_one(tree, to, count, above, pairs);
}

gp_columns gp_sweep_down(const gp_tree *tree, const gp_prefix *before,
                         const gp_accumulator *after) {
  size_t offset[GP_BLOCK_BITS + 2] = {0};
  int level = 0;
  for (; tree->count >> level; level++)
    offset[level + 1] = offset[level] + ((tree->count >> level) + 1) / 2;

  gp_columns start = gp_columns_of(tree, &before->value);
  if (tree->count == GP_BLOCK) {
    gp_columns end = gp_columns_of(tree, after);
    copy_one(tree, &tree->prefixes[--level % 2], 1, &end, 0);
  }
  copy_one(tree, &tree->prefixes[level % 2], 0, &start, 0);
  for (; level > 0; level--) {
    gp_columns left = gp_skip(tree, &tree->left, offset[level - 1]);
    descend(tree, &tree->prefixes[(level - 1) % 2], &tree->prefixes[level % 2], &left,
            tree->count >> (level - 1), before->empty);
  }
  return tree->prefixes[0];
}
