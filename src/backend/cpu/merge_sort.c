// Calling the comparison for one pair at a time would be slow. So the output is cut into segments,
// and a thread merges many of those side by side, in lanes. Each step runs the comparison once, on
// the next two elements of every lane. A binary search (merge path) finds where a segment's inputs
// begin, and that too runs in lanes.
#include "backend/cpu/merge_sort.h"

#include <stdlib.h>

#include "backend/cpu/sizes.h"
#include "base/error.h"
#include "base/integers.h"
#include "base/threads.h"

enum { LONGEST_SEGMENT = 256, LANES = 64, SEGMENTS_OF_TASK = 4 * LANES };

// A merge has a left and a right run. The comparison is asked whether the right one's element
// precedes the left one's, so that ties go to the left.
enum { RIGHT, LEFT };

typedef struct {
  gp_evaluator *evaluators;
  const gp_job *job;
  int64_t segment, segments; // their length, and their number
  // For each segment, how many elements of its left run go to earlier ones. NULL if each is a whole
  // merge.
  int64_t *split;
  void (*work)(const void *pass, void *lanes, int64_t first_segment);
} pass;

typedef struct {
  gp_evaluator *evaluator;
  gp_job job; // the pass's, but with the lanes' next elements as its inputs
  int parts;
  size_t count;
  int64_t next[2][LANES], end[2][LANES]; // for each side, indices of the input
  uint8_t side[LANES];                   // from which each lane has just taken an element
} lanes;

// The merge that a segment is part of.
typedef struct {
  int64_t first, left, right; // where its runs start, and their lengths
  int64_t before;             // how many of their elements go to earlier segments
} runs;

static runs runs_of(const pass *p, int64_t segment) {
  int64_t run = p->job->pass.piece, first = segment * p->segment & -(2 * run);
  int64_t left = gp_lesser(run, p->job->length - first);
  return (runs){first, left, gp_lesser(run, p->job->length - first - left),
                segment * p->segment - first};
}

static size_t size_of_part(const lanes *l, int k) {
  return gp_type_size(l->job.program->input[k].type);
}

static void read_elements(const pass *p, lanes *l, int side, const int64_t *index) {
  for (int k = 0; k < l->parts; k++) {
    l->evaluator->plan->loops->gather[l->job.program->input[k].type](
        l->job.input[side * l->parts + k], p->job->input[k], index, l->count);
  }
}

static const uint8_t *compare(lanes *l) {
  gp_columns results;
  gp_bind_inputs(l->evaluator, 0, l->count);
  gp_run(l->evaluator, GP_LOAD, l->count, &results);
  return (const uint8_t *)results.part[0];
}

// A lane whose search has ended compares some of its elements, and ignores the answer.
static void find_splits(const void *data, void *own, int64_t first) {
  const pass *p = data;
  lanes *l = own;
  int64_t *low = l->end[0], *high = l->end[1];
  for (size_t i = 0; i < l->count; i++) {
    runs r = runs_of(p, first + (int64_t)i);
    low[i] = gp_greater(r.before - r.right, 0);
    high[i] = gp_lesser(r.before, r.left);
  }
  for (int64_t span = p->job->pass.piece; span > 0 && gp_may_go_on(l->evaluator); span /= 2) {
    for (size_t i = 0; i < l->count; i++) {
      runs r = runs_of(p, first + (int64_t)i);
      int64_t middle = (low[i] + high[i]) / 2;
      l->next[LEFT][i] = r.first + (low[i] < high[i] ? middle : 0);
      l->next[RIGHT][i] = r.first + r.left - 1 + (low[i] < high[i] ? r.before - middle : 0);
    }
    read_elements(p, l, LEFT, l->next[LEFT]);
    read_elements(p, l, RIGHT, l->next[RIGHT]);
    const uint8_t *holds = compare(l);
    for (size_t i = 0; i < l->count; i++) {
      int64_t middle = (low[i] + high[i]) / 2;
      if (low[i] < high[i]) *(holds[i] ? &high[i] : &low[i]) = middle + !holds[i];
    }
  }
  memcpy(p->split + first, low, l->count * sizeof *low);
}

// With an inconsistent comparison the splits may disagree. This makes every segment start where the
// previous one ends, so that the result is still a permutation.
static void reconcile_splits(const pass *p) {
  for (int64_t k = 1; k < p->segments; k++) {
    if (runs_of(p, k).before > 0)
      p->split[k] =
          gp_lesser(gp_greater(p->split[k], p->split[k - 1]), p->split[k - 1] + p->segment);
  }
}

static void begin_merges(const pass *p, lanes *l, int64_t first) {
  int64_t index[2][LANES];
  for (size_t i = 0; i < l->count; i++) {
    int64_t segment = first + (int64_t)i;
    runs r = runs_of(p, segment);
    int64_t after = gp_lesser(r.before + p->segment, r.left + r.right);
    int64_t start = r.before > 0 ? p->split[segment] : 0;
    int64_t end = after < r.left + r.right ? p->split[segment + 1] : r.left;
    l->next[LEFT][i] = r.first + start;
    l->end[LEFT][i] = r.first + end;
    l->next[RIGHT][i] = r.first + r.left + r.before - start;
    l->end[RIGHT][i] = r.first + r.left + after - end;
    for (int side = 0; side < 2; side++)
      index[side][i] = l->next[side][i] < l->end[side][i] ? l->next[side][i] : r.first;
  }
  read_elements(p, l, LEFT, index[LEFT]);
  read_elements(p, l, RIGHT, index[RIGHT]);
}

// Writes one part of each lane's chosen element, and reads that of its successor, if there is one.
GP_FOR_EACH_SIZE void move_part(const pass *p, const lanes *l, int k, int64_t position,
                                size_t size) {
  void *const head[] = {l->job.input[k], l->job.input[l->parts + k]};
  const void *in = p->job->input[k];
  void *out = p->job->output[k];
  for (int64_t i = 0, count = (int64_t)l->count, stride = p->segment; i < count; i++) {
    int side = l->side[i];
    int64_t next = l->next[side][i] - (l->next[side][i] == l->end[side][i]);
    gp_set_bits_at(out, position + i * stride, gp_bits_at(head[side], i, size), size);
    gp_set_bits_at(head[side], i, gp_bits_at(in, next, size), size);
  }
}

static void merge_segments(const void *data, void *own, int64_t first) {
  const pass *p = data;
  lanes *l = own;
  begin_merges(p, l, first);
  for (int64_t step = 0; step < p->segment && gp_may_go_on(l->evaluator); step++) {
    int64_t position = first * p->segment + step;
    l->count -= position + ((int64_t)l->count - 1) * p->segment >= p->job->length;
    if (l->count == 0) break;
    const uint8_t *holds = compare(l);
    size_t count = l->count;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
      // An index is at most its end, so this is 1 if it is less, without a 64-bit comparison.
      uint64_t has_right = (uint64_t)(l->next[RIGHT][i] - l->end[RIGHT][i]) >> 63;
      uint64_t has_left = (uint64_t)(l->next[LEFT][i] - l->end[LEFT][i]) >> 63;
      uint64_t takes_right = has_right & (holds[i] | (has_left ^ 1));
      l->next[RIGHT][i] += (int64_t)takes_right;
      l->next[LEFT][i] += (int64_t)(takes_right ^ 1);
      l->side[i] = (uint8_t)(takes_right ^ 1);
    }
    for (int k = 0; k < l->parts; k++)
      GP_WITH_SIZE(size_of_part(l, k), move_part, p, l, k, position);
  }
}

static void run_task(void *data, int worker, int64_t task) {
  const pass *p = data;
  lanes l = {&p->evaluators[worker], *p->job, .parts = p->job->program->routine[GP_STORE].count};
  for (int k = 0; k < 2 * l.parts; k++)
    l.job.input[k] = l.evaluator->spare + (size_t)k * l.evaluator->column_bytes;
  l.evaluator->job = &l.job;
  int64_t end = gp_lesser((task + 1) * SEGMENTS_OF_TASK, p->segments);
  for (int64_t first = task * SEGMENTS_OF_TASK; first < end; first += LANES) {
    l.count = (size_t)gp_lesser(LANES, end - first);
    p->work(p, &l, first);
  }
  l.evaluator->job = p->job;
}

size_t gp_merge_sort_columns(const gp_job *job, int workers) {
  (void)workers;
  return 2 * (size_t)job->program->routine[GP_STORE].count;
}

bool gp_cpu_merge_runs(gp_evaluator *evaluators, int workers) {
  const gp_job *job = evaluators->job;
  pass p = {evaluators, job, gp_lesser(2 * job->pass.piece, LONGEST_SEGMENT), .work = find_splits};
  p.segments = (job->length - 1) / p.segment + 1;
  int64_t tasks = (p.segments - 1) / SEGMENTS_OF_TASK + 1;
  if (p.segment < 2 * job->pass.piece) {
    p.split = calloc((size_t)p.segments, sizeof *p.split);
    if (!p.split) return gp_fail_host_memory();
    gp_run_tasks(run_task, &p, workers, tasks, evaluators->interrupt);
    reconcile_splits(&p);
  }
  p.work = merge_segments;
  if (!gp_is_interrupted(evaluators->interrupt))
    gp_run_tasks(run_task, &p, workers, tasks, evaluators->interrupt);
  free(p.split);
  return true;
}
