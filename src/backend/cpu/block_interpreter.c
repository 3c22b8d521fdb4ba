// Each region has a mask, which says for each element whether it is in the region. Only ordered
// steps look at that. The rest are total, so it does no harm to run one for the others too.
#include "backend/cpu/block_interpreter.h"

#include <string.h>

#include "backend/cpu/effects/ordered.h"
#include "backend/cpu/packing.h"
#include "backend/cpu/scalar_interpreter.h"

// A step's call takes as long as this many elements, or as the scalar interpreter takes for a few.
enum { STEP_OVERHEAD = 16, MOST_FOR_SCALAR_INTERPRETER = 2 };

static void fill(const gp_evaluator *evaluator, const gp_step *step, size_t count) {
  gp_value first = {0};
  void *column = evaluator->slot[step->out];
  memcpy(&first, column, gp_type_size(step->type));
  evaluator->plan->loops->fill[step->type](column, first, count);
}

static void run_body(gp_evaluator *evaluator, const gp_step *start, size_t count) {
  if (start->fills) fill(evaluator, start, count);
  gp_run_steps(evaluator, start + 1, start->region->body_length, count);
}

static void pack(gp_evaluator *evaluator, const gp_step *start, size_t count) {
  gp_pack(evaluator->plan->loops, start->region, evaluator->slot, &evaluator->packing_stack, count);
}

static void unpack(gp_evaluator *evaluator, const gp_step *start, size_t count) {
  gp_unpack(evaluator->plan->loops, start->region, evaluator->slot, &evaluator->packing_stack,
            count);
}

// Branches

static bool is_worth_packing(const gp_region_plan *branch, size_t count, size_t taking) {
  enum { WEIGHT_OF_SEARCH = 8, WEIGHT_OF_MOVE = 8 };
  size_t cost = count * WEIGHT_OF_SEARCH + taking * (size_t)branch->carried_count * WEIGHT_OF_MOVE;
  return 2 * taking <= count && (count - taking) * (size_t)branch->weight > cost;
}

static void run_branch(gp_evaluator *evaluator, const gp_step *branch, size_t count) {
  void *const *slot = evaluator->slot;
  const uint8_t *condition = slot[branch->operand[0]];
  const uint8_t *outer = branch->operand[1] ? slot[branch->operand[1]] : NULL;
  bool value = branch->kind == GP_STEP_IF;
  size_t taking = branch->is_uniform
                      ? (*condition != 0) == value ? count : 0
                      : evaluator->plan->loops->narrow_mask(slot[branch->region->mask], outer,
                                                            condition, value, count);
  if (taking == 0) return;
  bool packs = is_worth_packing(branch->region, count, taking);
  if (packs) pack(evaluator, branch, taking);
  run_body(evaluator, branch, packs ? taking : count);
  if (packs) unpack(evaluator, branch, taking);
}

// Loops

static bool may_iterate(gp_evaluator *evaluator) {
  return !evaluator->has_run_away && gp_may_go_on(evaluator);
}

// Counts a LOOP's iteration for each active element, and returns how many those are. Once any
// element has exceeded the limit, and after an interrupt, this returns 0, so no loop of the job
// goes on.
static size_t count_iteration(gp_evaluator *evaluator, const gp_region_plan *loop, size_t count) {
  int64_t most;
  size_t active = evaluator->plan->loops->count_iteration(
      evaluator->slot[loop->iterations], evaluator->slot[loop->mask], count, &most);
  if (most > evaluator->job->max_iterations) evaluator->has_run_away = true;
  return may_iterate(evaluator) ? active : 0;
}

// Likewise for either kind of loop, after an iteration with `active` elements.
static size_t begin_next_iteration(gp_evaluator *evaluator, const gp_step *loop, size_t count,
                                   size_t active) {
  void *const *slot = evaluator->slot;
  if (loop->kind == GP_STEP_LOOP) return count_iteration(evaluator, loop->region, count);
  const uint32_t *iterations = slot[loop->operand[1]];
  uint32_t done = ++*(uint32_t *)slot[loop->out];
  if (!may_iterate(evaluator)) return 0;
  if (loop->is_uniform) return done < *iterations ? active : 0;
  return evaluator->plan->loops->keep_unfinished(slot[loop->region->mask], iterations, done, count);
}

// Runs a loop to its end for the first `active` elements of its mask, one after another.
static void finish_alone(gp_evaluator *evaluator, const gp_step *loop, size_t active,
                         bool has_begun) {
  const uint8_t *mask = evaluator->slot[loop->region->mask];
  for (size_t element = 0; active > 0 && may_iterate(evaluator); element++) {
    if (!mask[element]) continue;
    gp_interpret_loop(evaluator, loop, element, has_begun);
    active--;
  }
}

// While more than half of the elements are active, the body runs on all of them. After that the
// active ones are packed together. In a long LOOP, one element is first run to its end alone, which
// detects an endless loop much sooner than a whole block would.
static void iterate(gp_evaluator *evaluator, const gp_step *loop, size_t count, size_t active) {
  enum { LONG_LOOP = 1 << 14 };
  for (int64_t iteration = 0; 2 * active > count && active > MOST_FOR_SCALAR_INTERPRETER;
       iteration++) {
    if (iteration == LONG_LOOP && loop->kind == GP_STEP_LOOP && count > GP_BLOCK / 16)
      finish_alone(evaluator, loop, 1, true);
    run_body(evaluator, loop, count);
    active = begin_next_iteration(evaluator, loop, count, active);
  }
  if (active <= MOST_FOR_SCALAR_INTERPRETER) {
    finish_alone(evaluator, loop, active, true);
    return;
  }
  pack(evaluator, loop, active);
  iterate(evaluator, loop, active, active);
  unpack(evaluator, loop, active);
}

// Sets the loop's mask, and returns how many elements enter it.
static size_t enter(gp_evaluator *evaluator, const gp_region_plan *loop, uint32_t enters,
                    size_t count) {
  void *const *slot = evaluator->slot;
  const uint8_t *branch = loop->branch_mask ? slot[loop->branch_mask] : NULL;
  return evaluator->plan->loops->narrow_mask(slot[loop->mask], branch, slot[enters], true, count);
}

static void run_loop(gp_evaluator *evaluator, const gp_step *loop, size_t count) {
  if (evaluator->has_run_away || enter(evaluator, loop->region, loop->region->mask, count) == 0)
    return;
  if (loop->region->tests_first) run_body(evaluator, loop, count);
  iterate(evaluator, loop, count, count_iteration(evaluator, loop->region, count));
}

// A FOR counts all its iterations at the start. If that would pass the limit, the elements run
// alone, since one that faults on the way must report that instead.
static void run_counted_loop(gp_evaluator *evaluator, const gp_step *loop, size_t count) {
  const gp_loops *loops = evaluator->plan->loops;
  void *const *slot = evaluator->slot;
  uint8_t *mask = slot[loop->region->mask];
  size_t active = enter(evaluator, loop->region, loop->operand[0], count);
  if (active == 0 || !may_iterate(evaluator)) return;
  int64_t *counted = slot[loop->region->iterations];
  *(uint32_t *)slot[loop->out] = 0;
  if (loops->count_iterations(counted, mask, slot[loop->operand[1]], 1, count) <=
      evaluator->job->max_iterations) {
    iterate(evaluator, loop, count, active);
  } else {
    loops->count_iterations(counted, mask, slot[loop->operand[1]], -1, count);
    finish_alone(evaluator, loop, active, false);
  }
}

void gp_run_steps(gp_evaluator *evaluator, const gp_step *step, int length, size_t count) {
  evaluator->work += (size_t)(length + 1) * (count + STEP_OVERHEAD);
  for (const gp_step *end = step + length; step < end; step++) {
    if (step->kind == GP_STEP_COMPUTE) {
      gp_run_loop_of(evaluator->slot, step, evaluator->slot[step->out],
                     step->is_uniform ? 1 : count);
      if (step->fills) fill(evaluator, step, count);
    } else if (step->kind == GP_STEP_ORDERED) {
      gp_run_ordered_on_block(evaluator, step, count);
    } else if (step->kind < GP_STEP_END_LOOP) {
      (step->kind == GP_STEP_LOOP  ? run_loop
       : step->kind == GP_STEP_FOR ? run_counted_loop
                                   : run_branch)(evaluator, step, count);
      step += step->region->body_length;
    }
  }
}
