#include "backend/cpu/fold/select.h"

#include "backend/cpu/sizes.h"

static int64_t marks_before(const gp_combiner *combiner, const gp_columns *prefixes) {
  int last = combiner->part_count - 1;
  return (int64_t)GP_WITH_SIZE(combiner->size[last], gp_bits_at, prefixes->part[last], 0);
}

// A count's lowest byte shows whether it has changed.
static size_t list_elements(const gp_tile *tile, bool marked, int64_t *list) {
  int last = tile->combiner->part_count - 1;
  const char *marks = tile->prefixes.part[last];
  size_t listed = 0, size = tile->combiner->size[last];
  for (int64_t i = 0, count = (int64_t)tile->block.count; i < count; i++, marks += size) {
    list[listed] = i;
    listed += (marks[0] != marks[size]) == marked;
  }
  return listed;
}

// Runs store on the listed elements: on the prefix before each, and its own further parts.
static gp_columns store(const gp_combiner *combiner, const gp_columns *gathered,
                        const gp_columns *prefixes, const gp_columns *loaded, const int64_t *list,
                        size_t count) {
  gp_evaluator *evaluator = combiner->evaluator;
  const gp_program *program = evaluator->job->program;
  gp_columns results;
  for (int k = 0; k < program->routine[GP_LOAD].count; k++) {
    gp_type type = gp_result_type(program, &program->routine[GP_LOAD], k);
    evaluator->plan->loops->gather[type](
        gathered->part[k], (k < combiner->part_count ? prefixes : loaded)->part[k], list, count);
  }
  gp_bind(evaluator, 0, gathered, program->routine[GP_LOAD].count);
  gp_run(evaluator, GP_STORE, count, &results);
  return results;
}

// Leaves out what lies before or after the outputs.
static void write_placed(const gp_combiner *combiner, gp_placement placement,
                         const gp_columns *results, int64_t first, size_t count) {
  const gp_job *job = combiner->evaluator->job;
  const gp_routine_plan *routine = &combiner->evaluator->plan->routine[GP_STORE];
  int64_t room = placement == GP_PLACE_COUNT ? 1 : job->capacity, skipped = first < 0;
  int64_t end = first + (int64_t)count < room ? first + (int64_t)count : room;
  for (int k = 0; first + skipped < end && k < routine->result_count; k++) {
    if (job->program->placement[k] != placement) continue;
    gp_write_output(combiner->evaluator, k,
                    results->part[k] + (size_t)skipped * routine->result_size[k], first + skipped,
                    (size_t)(end - first - skipped));
  }
}

void gp_select_from_block(const gp_tile *tile, const gp_columns *gathered, int64_t first) {
  const gp_combiner *combiner = tile->combiner;
  const gp_columns *prefixes = &tile->prefixes;
  const gp_job *job = combiner->evaluator->job;
  int64_t list[GP_BLOCK + 1], before = marks_before(combiner, prefixes);
  size_t marked = list_elements(tile, true, list), rejected = 0;
  if (gp_places(job->program, GP_PLACE_REJECTED))
    rejected = list_elements(tile, false, list + marked);
  // All at once, since the outputs may take the place of what was loaded.
  gp_columns results =
      store(combiner, gathered, prefixes, &tile->block.values, list, marked + rejected);
  write_placed(combiner, GP_PLACE_KEPT, &results, before, marked);
  write_placed(combiner, GP_PLACE_FOLDED, &results, before - 1, marked);
  const gp_routine_plan *routine = &combiner->evaluator->plan->routine[GP_STORE];
  for (int k = 0; k < routine->result_count; k++)
    results.part[k] += marked * routine->result_size[k];
  write_placed(combiner, GP_PLACE_REJECTED, &results, first - before, rejected);
  if (first + (int64_t)tile->block.count < job->length) return;
  gp_columns last;
  gp_skip(combiner, &last, prefixes, tile->block.count);
  gp_end_selection(combiner, gathered, &last);
}

void gp_end_selection(const gp_combiner *combiner, const gp_columns *gathered,
                      const gp_columns *last_prefix) {
  const gp_job *job = combiner->evaluator->job;
  gp_value zero = {0};
  gp_columns nothing;
  for (int k = 0; k < GP_MAX_PARTS; k++) nothing.part[k] = (char *)&zero;
  int64_t marked = marks_before(combiner, last_prefix);
  gp_columns results = store(combiner, gathered, last_prefix, &nothing, (int64_t[]){0}, 1);
  write_placed(combiner, GP_PLACE_FOLDED, &results, marked - 1, 1);
  write_placed(combiner, GP_PLACE_COUNT, &results, 0, 1);
  if (marked > job->capacity ||
      (gp_places(job->program, GP_PLACE_REJECTED) && job->length - marked > job->capacity))
    combiner->evaluator->faults |= 2U << GP_FAULT_SHORT;
}
