#include "cpu/select.h"

static int64_t marks_before(const gp_tree *tree, const gp_columns *prefixes, size_t index) {
  const void *counts = prefixes->part[tree->part_count - 1];
  return tree->size[tree->part_count - 1] == sizeof(uint32_t) ? ((const uint32_t *)counts)[index]
                                                              : ((const int64_t *)counts)[index];
}

static size_t list_elements(const gp_tree *tree, const gp_columns *prefixes, bool marked,
                            int64_t *list) {
  size_t count = 0;
  for (size_t i = 0; i < tree->count; i++) {
    list[count] = (int64_t)i;
    count += (marks_before(tree, prefixes, i) != marks_before(tree, prefixes, i + 1)) == marked;
  }
  return count;
}

// Runs store on the listed elements: on the prefix before each, and its own further parts.
static gp_columns store(const gp_tree *tree, const gp_columns *prefixes, const gp_columns *loaded,
                        const int64_t *list, size_t count) {
  gp_evaluator *evaluator = tree->evaluator;
  const gp_program *program = evaluator->job->program;
  gp_columns gathered = {{0}}, results;
  for (int k = 0; k < program->routine[GP_LOAD].count; k++) {
    gp_type type = gp_result_type(program, &program->routine[GP_LOAD], k);
    gathered.part[k] = evaluator->spare +
                       (size_t)(GP_TREE_COLUMNS * tree->part_count + k) * evaluator->column_bytes;
    evaluator->plan->loops->gather[type](
        gathered.part[k], (k < tree->part_count ? prefixes : loaded)->part[k], list, count);
  }
  gp_bind(evaluator, 0, &gathered, program->routine[GP_LOAD].count);
  gp_run(evaluator, GP_STORE, count, &results);
  return results;
}

// Leaves out what lies before or after the outputs.
static void write_placed(const gp_tree *tree, gp_placement placement, const gp_columns *results,
                         int64_t first, size_t count) {
  const gp_job *job = tree->evaluator->job;
  const gp_routine_plan *routine = &tree->evaluator->plan->routine[GP_STORE];
  int64_t room = placement == GP_PLACE_COUNT ? 1 : job->capacity, skipped = first < 0;
  int64_t end = first + (int64_t)count < room ? first + (int64_t)count : room;
  for (int k = 0; first + skipped < end && k < routine->result_count; k++) {
    if (job->program->placement[k] != placement) continue;
    gp_write_output(tree->evaluator, k,
                    results->part[k] + (size_t)skipped * routine->result_size[k], first + skipped,
                    (size_t)(end - first - skipped));
  }
}

void gp_select_from_block(const gp_tree *tree, const gp_columns *prefixes, int64_t first) {
  const gp_job *job = tree->evaluator->job;
  int64_t list[GP_BLOCK + 1], before = marks_before(tree, prefixes, 0);
  size_t marked = list_elements(tree, prefixes, true, list), rejected = 0;
  if (gp_places(job->program, GP_PLACE_REJECTED))
    rejected = list_elements(tree, prefixes, false, list + marked);
  // All at once, since the outputs may take the place of what was loaded.
  gp_columns results = store(tree, prefixes, &tree->loaded, list, marked + rejected);
  write_placed(tree, GP_PLACE_KEPT, &results, before, marked);
  write_placed(tree, GP_PLACE_FOLDED, &results, before - 1, marked);
  const gp_routine_plan *routine = &tree->evaluator->plan->routine[GP_STORE];
  for (int k = 0; k < routine->result_count; k++)
    results.part[k] += marked * routine->result_size[k];
  write_placed(tree, GP_PLACE_REJECTED, &results, first - before, rejected);
  if (first + (int64_t)tree->count < job->length) return;
  gp_columns last;
  gp_skip(tree, &last, prefixes, tree->count);
  gp_end_selection(tree, &last);
}

void gp_end_selection(const gp_tree *tree, const gp_columns *last_prefix) {
  const gp_job *job = tree->evaluator->job;
  gp_value zero = {0};
  gp_columns nothing;
  for (int k = 0; k < GP_MAX_PARTS; k++) nothing.part[k] = (char *)&zero;
  int64_t marked = marks_before(tree, last_prefix, 0);
  gp_columns results = store(tree, last_prefix, &nothing, (int64_t[]){0}, 1);
  write_placed(tree, GP_PLACE_FOLDED, &results, marked - 1, 1);
  write_placed(tree, GP_PLACE_COUNT, &results, 0, 1);
  if (marked > job->capacity ||
      (gp_places(job->program, GP_PLACE_REJECTED) && job->length - marked > job->capacity))
    tree->evaluator->faults |= 2U << GP_FAULT_SHORT;
}
