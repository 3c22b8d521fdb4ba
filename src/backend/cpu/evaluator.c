// Lays out the evaluators' memory, and runs a routine on a block and notes its faults.
#include "backend/cpu/evaluator.h"

#include <stdlib.h>
#include <string.h>

#include "backend/cpu/block_interpreter.h"
#include "backend/cpu/packing.h"
#include "backend/cpu/streaming.h"
#include "backend/cpu/stretches.h"
#include "ir/interpreter.h"

// A column has room for one more value, since a block has one more prefix than elements; and for
// the levels of a tree, which specialised loops round up to whole vector registers.
enum { COLUMN_PADDING = 9 * GP_CACHE_LINE };

static void fill_constants(gp_evaluator *evaluator, size_t block) {
  const gp_plan *plan = evaluator->plan;
  for (int k = 0; k < plan->constant_count; k++) {
    const gp_instruction *instruction = &plan->constant[k].instruction;
    gp_value value = {.u64 = instruction->argument[0]};
    if (instruction->op == GP_OP_CONSTANT)
      value = evaluator->job->constant[instruction->argument[0]];
    uint32_t slot = plan->constant[k].slot;
    if (evaluator->scalar) evaluator->scalar[slot] = value;
    if (plan->constant[k].fills)
      plan->loops->fill[instruction->type](evaluator->slot[slot], value, block);
    else
      memcpy(evaluator->slot[slot], &value, sizeof value);
  }
}

gp_evaluator *gp_new_evaluators(const gp_plan *plan, const gp_job *job, int count,
                                size_t spare_columns, gp_interrupt *interrupt) {
  size_t block = job->length > 0 ? gp_block_length(0, job->length) : 1;
  size_t column_bytes = gp_round_to_cache_lines(block * sizeof(gp_value)) + COLUMN_PADDING;
  size_t slot_bytes = gp_round_to_cache_lines(plan->slot_count * sizeof(void *));
  size_t packing_bytes = gp_round_to_cache_lines(gp_packing_bytes(plan, block));
  size_t scalar_bytes =
      job->program->has_loops ? gp_round_to_cache_lines(plan->slot_count * sizeof(gp_value)) : 0;
  size_t ramp_bytes =
      plan->stretches
          ? gp_round_to_cache_lines((size_t)plan->stretches->ramp_count * sizeof(gp_ramp))
          : 0;
  // The padding keeps an element's array from falling into one set of the cache.
  size_t lanes = gp_round_to_cache_lines(block) + GP_CACHE_LINE,
         array_bytes = plan->array_bytes * lanes;
  size_t own_bytes =
      slot_bytes + scalar_bytes + ramp_bytes + packing_bytes + array_bytes +
      (plan->slot_count - GP_SLOT_REGISTER + (size_t)plan->staged_inputs + spare_columns) *
          column_bytes;
  // This aligns by hand, because glibc's aligned_alloc cannot reuse the memory that it gave last
  // time once Lua's objects lie around it.
  char *allocation = malloc((size_t)count * (sizeof(gp_evaluator) + own_bytes) + GP_CACHE_LINE);
  if (!allocation) return NULL;
  gp_evaluator *evaluators = (gp_evaluator *)(allocation + -(uintptr_t)allocation % GP_CACHE_LINE);
  for (int k = 0; k < count; k++) {
    char *next = (char *)(evaluators + count) + (size_t)k * own_bytes;
    void **slot = (void **)next;
    gp_value *scalar = scalar_bytes ? (gp_value *)(next + slot_bytes) : NULL;
    char *packing_stack = next + slot_bytes + scalar_bytes + ramp_bytes;
    next = packing_stack + packing_bytes + array_bytes;
    slot[0] = NULL; // stands in for operands that a step does not take
    for (int table = 0; table < job->program->table_count; table++)
      slot[GP_SLOT_TABLE + table] = job->table[table];
    for (uint32_t at = GP_SLOT_REGISTER; at < plan->slot_count; at++, next += column_bytes)
      slot[at] = next;
    evaluators[k] = (gp_evaluator){.plan = plan,
                                   .allocation = allocation,
                                   .job = job,
                                   .slot = slot,
                                   .ramp = (gp_ramp *)(packing_stack - ramp_bytes),
                                   .stretch_savings = GP_BLOCK,
                                   .scalar = scalar,
                                   .column_bytes = column_bytes,
                                   .staging = next,
                                   .spare = next + (size_t)plan->staged_inputs * column_bytes,
                                   .packing_stack = packing_stack,
                                   .arrays = packing_stack + packing_bytes,
                                   .lanes = lanes,
                                   .is_streaming = gp_is_worth_streaming(job),
                                   .prefetch_distance = GP_BLOCK,
                                   .interrupt = interrupt,
                                   .worker = k};
    fill_constants(&evaluators[k], block);
  }
  return evaluators;
}

static char *element_at(void *first, gp_type type, int64_t step, int64_t index) {
  return (char *)first + index * step * (int64_t)gp_type_size(type);
}

void gp_bind_inputs(gp_evaluator *evaluator, int64_t first, size_t count) {
  const gp_job *job = evaluator->job;
  char *staging = evaluator->staging;
  evaluator->first_input = first;
  for (int k = 0; k < job->program->input_count; k++) {
    gp_type type = job->program->input[k].type;
    int64_t step = job->input_step[k];
    char *elements = element_at(job->input[k], type, step, first);
    if (job->program->input[k].access & GP_STRIDED) {
      evaluator->plan->loops->move[type](staging, 1, elements, step, count);
      elements = staging;
      staging += evaluator->column_bytes;
    }
    evaluator->slot[GP_SLOT_INPUT + k] = elements;
    if (job->program->input[k].access & GP_LAGGED) {
      size_t size = gp_type_size(type);
      // The very first element has none before it, and stands in for that itself.
      memcpy(staging, element_at(job->input[k], type, step, first > 0 ? first - 1 : 0), size);
      memcpy(staging + size, elements, (count - 1) * size);
      evaluator->slot[GP_SLOT_PREVIOUS + k] = staging;
      staging += evaluator->column_bytes;
    }
  }
}

static bool is_load(const gp_evaluator *evaluator, const gp_routine_plan *routine) {
  return routine == &evaluator->plan->routine[GP_LOAD] || routine == &evaluator->plan->stretch;
}

static bool starts_loop(const gp_step *step) {
  return step->kind == GP_STEP_LOOP || step->kind == GP_STEP_FOR;
}

// The counts of iterations show which loop and which element it was.
static void note_runaway(gp_evaluator *evaluator, const gp_routine_plan *routine, size_t count) {
  for (const gp_step *step = routine->step; step < routine->step + routine->step_count; step++) {
    if (!starts_loop(step)) continue;
    const int64_t *iterations = evaluator->slot[step->region->iterations];
    for (int64_t i = 0; i < (int64_t)count; i++) {
      if (iterations[i] <= evaluator->job->max_iterations) continue;
      int64_t element = is_load(evaluator, routine) ? evaluator->first_input + i : GP_NO_ELEMENT;
      gp_note_fault(evaluator, (gp_fault){step->region->site, GP_FAULT_STOPS, element, 0});
    }
  }
}

// A block's registers keep no index that an element has used, so that element is run again alone.
static void note_first_fault(gp_evaluator *evaluator, const gp_routine_plan *routine) {
  const uint8_t *faults = evaluator->slot[routine->fault];
  int64_t i = 0;
  while (faults[i] <= routine->no_fault) i++;
  gp_fault fault = {faults[i], GP_FAULT_IN_RESULT, evaluator->first_result + i, 0};
  if (is_load(evaluator, routine)) {
    fault = (gp_fault){faults[i], GP_FAULT_IN_INPUT, evaluator->first_input + i, 0};
    if (gp_fault_precedes(&fault, &evaluator->fault) &&
        !gp_interpret_fault(evaluator->job, fault.element, evaluator->interrupt, evaluator->worker,
                            &fault))
      evaluator->lacks_memory = true;
  }
  gp_note_fault(evaluator, fault);
}

// With `last_out`, the last step writes there instead of to its register, which saves a copy.
static void run_steps(gp_evaluator *evaluator, const gp_routine_plan *routine, size_t count,
                      void *last_out) {
  const gp_loops *loops = evaluator->plan->loops;
  int64_t index = evaluator->first_input + 1;
  if (routine->index) loops->count_up(evaluator->slot[routine->index], index, count);
  if (routine->low_index)
    loops->count_up_low(evaluator->slot[routine->low_index], (uint32_t)index, count);
  // Each loop's counts of iterations start at 0.
  for (int k = 0; evaluator->job->program->has_loops && k < routine->step_count; k++) {
    if (starts_loop(&routine->step[k]))
      memset(evaluator->slot[routine->step[k].region->iterations], 0, count * sizeof(int64_t));
  }
  gp_run_steps(evaluator, routine->step, routine->step_count - (last_out != NULL), count);
  // This comes before the last step, which may overwrite the inputs.
  if (evaluator->has_run_away) {
    if (!evaluator->fault.site || evaluator->fault.stage != GP_FAULT_STOPS)
      note_runaway(evaluator, routine, count);
  } else if (routine->fault &&
             loops->merge_faults(evaluator->slot[routine->fault], count) > routine->no_fault) {
    note_first_fault(evaluator, routine);
  }
  if (last_out)
    gp_run_loop_of(evaluator->slot, &routine->step[routine->step_count - 1], last_out, count);
}

// The analyser cannot see that the load routine has as many results as its form for a stretch.
// NOLINTBEGIN(clang-analyzer-core.CallAndMessage)
static void run_into(gp_evaluator *evaluator, const gp_routine_plan *routine, size_t count,
                     const gp_columns *to) {
  run_steps(evaluator, routine, count, routine->ends_with_result ? to->part[0] : NULL);
  for (int k = 0; !routine->ends_with_result && k < routine->result_count; k++)
    memmove(to->part[k], evaluator->slot[routine->result[k]], count * routine->result_size[k]);
}

// Runs the load routine a stretch at a time. Each costs as much as STRETCH_COST elements would
// without ramps, so this gives up if they are too short, and tries again after some blocks. A
// block with effects cannot start again, so that is finished first.
static bool run_in_stretches(gp_evaluator *evaluator, size_t count, gp_columns *results) {
  enum { STRETCH_COST = 64, MOST_SAVINGS = 2 * GP_BLOCK, BLOCKS_OF_REST = 64 };
  const gp_routine_plan *routine = &evaluator->plan->stretch;
  int64_t *savings = &evaluator->stretch_savings;
  if (*savings < 0) {
    *savings = *savings == -1 ? GP_BLOCK / 2 : *savings + 1;
    return false;
  }
  size_t done = 0;
  bool has_effects = evaluator->job->program->kind == GP_KERNEL_FOR_EACH;
  for (size_t length; done < count && (*savings >= 0 || has_effects); done += length) {
    length = gp_bind_stretch(evaluator, count - done);
    for (int k = 0; k < routine->result_count; k++)
      results->part[k] = (char *)evaluator->slot[evaluator->plan->stretches->result[k]] +
                         done * routine->result_size[k];
    run_into(evaluator, routine, length, results);
    gp_skip_inputs(evaluator, (int64_t)length);
    *savings += (int64_t)length - STRETCH_COST;
  }
  gp_skip_inputs(evaluator, -(int64_t)done);
  *savings = *savings < 0 ? -BLOCKS_OF_REST : *savings < MOST_SAVINGS ? *savings : MOST_SAVINGS;
  for (int k = 0; k < routine->result_count; k++)
    results->part[k] = evaluator->slot[evaluator->plan->stretches->result[k]];
  return done == count;
}

// Points `results` at those of the load routine, if there is a quicker way to them than its steps.
static bool load_quickly(gp_evaluator *evaluator, size_t count, gp_columns *results) {
  const gp_routine_plan *load = &evaluator->plan->routine[GP_LOAD];
  if (!evaluator->preloaded)
    return evaluator->plan->stretches && run_in_stretches(evaluator, count, results);
  for (int k = 0; k < load->result_count; k++)
    results->part[k] =
        evaluator->preloaded->part[k] + (size_t)evaluator->first_input * load->result_size[k];
  return true;
}

void gp_run_into(gp_evaluator *evaluator, gp_routine_id id, size_t count, const gp_columns *to) {
  const gp_routine_plan *routine = &evaluator->plan->routine[id];
  gp_columns results;
  if (id != GP_LOAD || !load_quickly(evaluator, count, &results)) {
    run_into(evaluator, routine, count, to);
    return;
  }
  for (int k = 0; k < routine->result_count; k++)
    memmove(to->part[k], results.part[k], count * routine->result_size[k]);
}

void gp_run(gp_evaluator *evaluator, gp_routine_id id, size_t count, gp_columns *results) {
  const gp_routine_plan *routine = &evaluator->plan->routine[id];
  if (id == GP_LOAD && load_quickly(evaluator, count, results)) return;
  run_steps(evaluator, routine, count, NULL);
  for (int k = 0; k < routine->result_count; k++)
    results->part[k] = evaluator->slot[routine->result[k]];
}

void gp_write_output(const gp_evaluator *evaluator, int k, const void *values, int64_t first,
                     size_t count) {
  const gp_job *job = evaluator->job;
  gp_type type = gp_result_type(job->program, gp_output_routine(job->program), k);
  char *to = element_at(job->output[k], type, job->output_step[k], first);
  if (evaluator->is_streaming) {
    // Only the first output prefetches the inputs.
    gp_stream_out(job, to, values, count, gp_type_size(type),
                  k == 0 ? first + evaluator->prefetch_distance : job->length);
  } else if (job->output_step[k] == 1) {
    memmove(to, values, count * gp_type_size(type));
  } else {
    evaluator->plan->loops->move[type](to, job->output_step[k], values, 1, count);
  }
}

void gp_run_to_outputs(gp_evaluator *evaluator, int64_t first, size_t count) {
  const gp_job *job = evaluator->job;
  gp_routine_id id = gp_traits_of(job->program)->output_routine;
  const gp_routine_plan *routine = &evaluator->plan->routine[id];
  gp_columns results;
  evaluator->first_result = first;
  if (routine->ends_with_result && !job->program->has_strided_outputs && !evaluator->is_streaming) {
    results.part[0] = (char *)job->output[0] + (size_t)first * routine->result_size[0];
    gp_run_into(evaluator, id, count, &results);
    return;
  }
  gp_run(evaluator, id, count, &results);
  for (int k = 0; k < routine->result_count; k++)
    gp_write_output(evaluator, k, results.part[k], first, count);
}
// NOLINTEND(clang-analyzer-core.CallAndMessage)
