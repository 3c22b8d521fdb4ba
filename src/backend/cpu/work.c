// Estimates an element's work from the weights of its steps, times the iterations of their loops.
#include "backend/cpu/work.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/threads.h"

// In weights, of which a core does some ten in a nanosecond. Waking a thread takes microseconds,
// and the tasks are short enough to even out what differs between elements.
static const double LEAST_WORK_OF_THREAD = 1 << 20, WORK_OF_TASK = 1 << 23;

// The guess for a loop whose length depends on the element.
enum { UNKNOWN_ITERATIONS = 256 };

// What the steps' loops add to the weight of running each body once.
static double work_of_repeats(const gp_job *job, const gp_step *step, int length) {
  double work = 0;
  for (const gp_step *end = step + length; step < end; step++) {
    if (step->kind != GP_STEP_LOOP && step->kind != GP_STEP_FOR) continue;
    const gp_region_plan *loop = step->region;
    double iterations =
        loop->count_constant < 0 ? UNKNOWN_ITERATIONS : job->constant[loop->count_constant].u32;
    work += iterations * (loop->weight + work_of_repeats(job, step + 1, loop->body_length));
    step += loop->body_length;
  }
  return work;
}

static double work_of_element(const gp_plan *plan, const gp_job *job) {
  const gp_routine_plan *load = &plan->routine[GP_LOAD];
  return 1 + plan->weight +
         (job->program->has_loops ? work_of_repeats(job, load->step, load->step_count) : 0);
}

int gp_workers_for_load(const gp_plan *plan, const gp_job *job) {
  double share = work_of_element(plan, job) / LEAST_WORK_OF_THREAD; // of a thread, for one element
  share = share > 1 ? 1 : share < 1.0 / GP_CHUNK ? 1.0 / GP_CHUNK : share;
  return gp_workers_for((int64_t)(share * (double)job->length));
}

// Whole blocks, unless that would leave a worker without any.
static int64_t elements_of_task(const gp_evaluator *evaluator, int workers) {
  if (workers == 1) return GP_CHUNK;
  int64_t share = (evaluator->job->length + workers - 1) / workers, elements = GP_CHUNK;
  double work = work_of_element(evaluator->plan, evaluator->job);
  while (elements > GP_BLOCK && (elements > share || (double)elements * work > WORK_OF_TASK))
    elements /= 2;
  return share < elements ? share : elements;
}

typedef struct {
  gp_evaluator *evaluators;
  gp_block_work work;
  int64_t elements; // of a task
} tasks;

static void run_task(void *data, int worker, int64_t task) {
  const tasks *all = data;
  gp_evaluator *evaluator = &all->evaluators[worker];
  int64_t first = task * all->elements, end = first + all->elements;
  if (end > evaluator->job->length) end = evaluator->job->length;
  for (; first < end && gp_may_go_on(evaluator); first += GP_BLOCK) {
    size_t count = gp_block_length(first, end);
    gp_bind_inputs(evaluator, first, count);
    all->work.run(evaluator, first, count, all->work.data);
  }
  if (all->work.finish) all->work.finish();
}

void gp_run_blocks(gp_evaluator *evaluators, int workers, gp_block_work work) {
  tasks all = {evaluators, work, elements_of_task(evaluators, workers)};
  int64_t count = (evaluators->job->length + all.elements - 1) / all.elements;
  gp_run_tasks(run_task, &all, workers, count, evaluators->interrupt);
}

static void preload_block(gp_evaluator *evaluator, int64_t first, size_t count, const void *data) {
  const gp_routine_plan *load = &evaluator->plan->routine[GP_LOAD];
  gp_columns to = *(const gp_columns *)data;
  for (int k = 0; k < load->result_count; k++) to.part[k] += (size_t)first * load->result_size[k];
  gp_run_into(evaluator, GP_LOAD, count, &to);
}

bool gp_preload(gp_evaluator *evaluators, int workers, gp_columns *loaded) {
  int parts = evaluators->plan->routine[GP_LOAD].result_count;
  size_t bytes = gp_round_to_cache_lines((size_t)evaluators->job->length * sizeof(gp_value));
  loaded->part[0] = malloc((size_t)parts * bytes);
  if (!loaded->part[0]) return gp_fail_host_memory();
  for (int k = 1; k < parts; k++) loaded->part[k] = loaded->part[k - 1] + bytes;
  gp_run_blocks(evaluators, workers, (gp_block_work){preload_block, .data = loaded});
  for (int k = 0; k < workers; k++) evaluators[k].preloaded = loaded;
  return gp_check_uninterrupted(evaluators->interrupt);
}
