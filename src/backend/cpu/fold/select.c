// Lists the elements of a block that are to be stored, gathers them, and runs the store routine on
// those alone.
#include "backend/cpu/fold/select.h"

#include "backend/cpu/sizes.h"

static int64_t marked_before(const gp_cpu_combiner *combiner, const gp_columns *prefixes) {
  int last = combiner->part_count - 1;
  return (int64_t)GP_WITH_SIZE(combiner->size[last], gp_bits_at, prefixes->part[last], 0);
}

// Lists the indices of the block's marked elements, or of the others. An element is marked if the
// counts before and after it differ, which their lowest bytes are enough to show.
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

// Runs the store routine on the listed elements. It is given the prefix before each, followed by
// that element's results of load beyond the accumulator.
static gp_columns run_store(const gp_cpu_combiner *combiner, const gp_columns *gathered,
                            const gp_columns *prefixes, const gp_columns *loaded,
                            const int64_t *list, size_t count) {
  gp_evaluator *evaluator = combiner->evaluator;
  const gp_program *program = evaluator->job->program;
  gp_columns results;
  for (int k = 0; k < program->routine[GP_LOAD].count; k++) {
    gp_type type = gp_result_type(program, &program->routine[GP_LOAD], k);
    evaluator->plan->loops->gather[type](
        gathered->part[k], (k < combiner->part_count ? prefixes : loaded)->part[k], list, count);
  }
  gp_bind_parameters(evaluator, 0, gathered, program->routine[GP_LOAD].count);
  gp_run(evaluator, GP_STORE, count, &results);
  return results;
}

// Writes to the outputs with this placement, from index `first` on, and leaves out what falls
// outside them. `first` may be -1.
static void write_placed(const gp_cpu_combiner *combiner, gp_placement placement,
                         const gp_columns *results, int64_t first, size_t count) {
  const gp_job *job = combiner->evaluator->job;
  const gp_routine_plan *routine = &combiner->evaluator->plan->routine[GP_STORE];
  int64_t capacity = placement == GP_PLACE_REJECTED ? job->rejected_capacity : job->capacity;
  if (placement == GP_PLACE_COUNT) capacity = 1;
  int64_t skipped = first < 0;
  int64_t end = first + (int64_t)count < capacity ? first + (int64_t)count : capacity;
  for (int k = 0; first + skipped < end && k < routine->result_count; k++) {
    if (job->program->placement[k] != placement) continue;
    gp_write_output(combiner->evaluator, k,
                    results->part[k] + (size_t)skipped * routine->result_size[k], first + skipped,
                    (size_t)(end - first - skipped));
  }
}

void gp_select_from_block(const gp_tile *tile, const gp_columns *gathered, int64_t *list,
                          int64_t first) {
  const gp_cpu_combiner *combiner = tile->combiner;
  const gp_columns *prefixes = &tile->prefixes;
  const gp_job *job = combiner->evaluator->job;
  int64_t before = marked_before(combiner, prefixes);
  size_t marked = list_elements(tile, true, list), rejected = 0;
  if (gp_places(job->program, GP_PLACE_REJECTED))
    rejected = list_elements(tile, false, list + marked);
  combiner->evaluator->first_result = before - 1;
  // Both lists are gathered before anything is written, since the outputs may overwrite the inputs.
  gp_columns results =
      run_store(combiner, gathered, prefixes, &tile->block.values, list, marked + rejected);
  write_placed(combiner, GP_PLACE_KEPT, &results, before, marked);
  // The prefix before a marked element is the total of the previous segment.
  write_placed(combiner, GP_PLACE_FOLDED, &results, before - 1, marked);
  const gp_routine_plan *routine = &combiner->evaluator->plan->routine[GP_STORE];
  for (int k = 0; k < routine->result_count; k++)
    results.part[k] += marked * routine->result_size[k];
  write_placed(combiner, GP_PLACE_REJECTED, &results, first - before, rejected);
  if (first + (int64_t)tile->block.count < job->length) return;
  gp_columns last;
  gp_offset_columns(combiner, &last, prefixes, tile->block.count);
  gp_end_selection(combiner, gathered, &last);
}

void gp_end_selection(const gp_cpu_combiner *combiner, const gp_columns *gathered,
                      const gp_columns *last_prefix) {
  const gp_job *job = combiner->evaluator->job;
  gp_value zero = {0};
  gp_columns nothing;
  for (int k = 0; k < GP_MAX_PARTS; k++) nothing.part[k] = (char *)&zero;
  int64_t marked = marked_before(combiner, last_prefix);
  combiner->evaluator->first_result = marked - 1;
  gp_columns results = run_store(combiner, gathered, last_prefix, &nothing, (int64_t[]){0}, 1);
  write_placed(combiner, GP_PLACE_FOLDED, &results, marked - 1, 1);
  write_placed(combiner, GP_PLACE_COUNT, &results, 0, 1);
  if (marked > job->capacity || job->length - marked > job->rejected_capacity)
    gp_note_fault(combiner->evaluator,
                  (gp_fault){GP_FAULT_TOO_SHORT, GP_FAULT_OVERALL, GP_NO_ELEMENT, 0});
}
