// The threads partition a long range together, until its parts are short enough to be one thread's
// task each. To partition together, each thread partitions a piece. Then the words that are on the
// wrong side of the whole range's split change places.
#include "backend/cpu/sort/quicksort.h"

#include "backend/cpu/blocks.h"
#include "backend/cpu/simd/sort_words.h"
#include "base/integers.h"

// A task of the longest kind ends well within the time that an interrupt may take.
enum { SHORTEST_TASK = 1 << 14, LONGEST_TASK = 1 << 21, TASKS_PER_WORKER = 4 };
enum { MOST_TASKS = 256, MOST_PIECES = 256, SAMPLES = 127 };

typedef struct {
  char *words;
  int64_t count;
} range;

typedef struct {
  const gp_sort_loops *loops, *loops_for_samples;
  size_t size;
  uint64_t seed;
  gp_interrupt *interrupt;
  int workers, task_count;
  int64_t task_length;
  range task[MOST_TASKS];
} sorting;

typedef struct {
  const sorting *sort;
  range whole;
  int64_t pivot, pieces, split, misplaced;
  int64_t below[MOST_PIECES]; // how many words of each piece
} partitioning;

static range part_of(const sorting *s, range whole, int64_t first, int64_t end) {
  return (range){whole.words + first * (int64_t)s->size, gp_greater(end - first, 0)};
}

static int64_t start_of(const partitioning *p, int64_t piece) {
  return p->whole.count * piece / p->pieces;
}

static void partition_piece(void *data, int worker, int64_t piece) {
  (void)worker;
  partitioning *p = data;
  range own = part_of(p->sort, p->whole, start_of(p, piece), start_of(p, piece + 1));
  p->below[piece] = p->sort->loops->partition(own.words, own.count, p->pivot);
}

// The piece's words on one side of the split that belong on the other.
static range misplaced_in(const partitioning *p, int64_t piece, bool is_in_front) {
  int64_t first = start_of(p, piece), middle = first + p->below[piece];
  return is_in_front
             ? part_of(p->sort, p->whole, middle, gp_lesser(start_of(p, piece + 1), p->split))
             : part_of(p->sort, p->whole, gp_greater(first, p->split), middle);
}

// The misplaced words of one side, from the one with this number to the end of its piece.
static range misplaced_from(const partitioning *p, int64_t number, bool is_in_front) {
  for (int64_t piece = 0;; piece++) {
    range found = misplaced_in(p, piece, is_in_front);
    if (number < found.count) return part_of(p->sort, found, number, found.count);
    number -= found.count;
  }
}

static void swap_bytes(char *a, char *b, size_t bytes) {
  char held[4096];
  for (size_t done = 0; done < bytes; done += sizeof held) {
    size_t count = bytes - done < sizeof held ? bytes - done : sizeof held;
    memcpy(held, a + done, count);
    memcpy(a + done, b + done, count);
    memcpy(b + done, held, count);
  }
}

static void swap_share(void *data, int worker, int64_t share) {
  (void)worker;
  const partitioning *p = data;
  int64_t end = p->misplaced * (share + 1) / p->pieces;
  for (int64_t at = p->misplaced * share / p->pieces, count; at < end; at += count) {
    range front = misplaced_from(p, at, true), back = misplaced_from(p, at, false);
    count = gp_lesser(end - at, gp_lesser(front.count, back.count));
    swap_bytes(front.words, back.words, (size_t)count * p->sort->size);
  }
}

static int64_t partition_together(const sorting *s, range whole, int64_t pivot) {
  int64_t worthwhile = gp_lesser(s->workers, whole.count / SHORTEST_TASK);
  partitioning p = {s, whole, pivot,
                    .pieces = gp_lesser(worthwhile + whole.count / LONGEST_TASK, MOST_PIECES)};
  int workers = (int)gp_lesser(s->workers, p.pieces);
  gp_run_tasks(partition_piece, &p, workers, p.pieces, s->interrupt);
  for (int64_t piece = 0; piece < p.pieces; piece++) p.split += p.below[piece];
  for (int64_t piece = 0; piece < p.pieces; piece++)
    p.misplaced += misplaced_in(&p, piece, true).count;
  gp_run_tasks(swap_share, &p, workers, p.pieces, s->interrupt);
  return p.split;
}

static int64_t choose_pivot(sorting *s, range whole) {
  int64_t sample[SAMPLES];
  for (int k = 0; k < SAMPLES; k++) {
    s->seed = s->seed * 6364136223846793005U + 1;
    int64_t at = (int64_t)((s->seed >> 16) % (uint64_t)whole.count);
    sample[k] = gp_word_at(whole.words, at, s->size);
  }
  s->loops_for_samples->sort(sample, SAMPLES, s->seed);
  return sample[SAMPLES / 2];
}

static void sort_task(void *data, int worker, int64_t number) {
  (void)worker;
  const sorting *s = data;
  s->loops->sort(s->task[number].words, s->task[number].count, s->seed + (uint64_t)number);
}

static void run_tasks(sorting *s) {
  gp_run_tasks(sort_task, s, (int)gp_lesser(s->workers, s->task_count), s->task_count,
               s->interrupt);
  s->task_count = 0;
}

// The longest tasks run first, so that the threads finish at about the same time.
static void add_task(sorting *s, range task) {
  if (s->task_count == MOST_TASKS) run_tasks(s);
  int place = s->task_count++;
  for (; place > 0 && s->task[place - 1].count < task.count; place--)
    s->task[place] = s->task[place - 1];
  s->task[place] = task;
}

// NOLINTNEXTLINE(misc-no-recursion): it recurses into the shorter side only
static void divide_into_tasks(sorting *s, range rest) {
  while (rest.count > s->task_length && !gp_poll_interrupt(s->interrupt)) {
    int64_t pivot = choose_pivot(s, rest);
    int64_t below = partition_together(s, rest, pivot), skipped = below;
    if (below == 0) { // the pivot is the least word, so all its copies are finished
      skipped =
          pivot == gp_greatest_word(s->size) ? rest.count : partition_together(s, rest, pivot + 1);
    }
    range low = part_of(s, rest, 0, below), high = part_of(s, rest, skipped, rest.count);
    divide_into_tasks(s, low.count < high.count ? low : high);
    rest = low.count < high.count ? high : low;
  }
  if (!gp_is_interrupted(s->interrupt)) add_task(s, rest);
}

static void sort_together(const gp_sorter *sorter, range whole, size_t size) {
  int workers = gp_workers_for(whole.count / SHORTEST_TASK / 2);
  int64_t share = workers > 1 ? whole.count / workers / TASKS_PER_WORKER : whole.count;
  sorting s = {&sorter->loops[size == 8],
               &sorter->loops[1],
               size,
               sorter->seed,
               sorter->interrupt,
               workers,
               .task_length = gp_lesser(gp_greater(share, SHORTEST_TASK), LONGEST_TASK)};
  divide_into_tasks(&s, whole);
  if (s.task_count) run_tasks(&s);
}

void gp_quicksort(const gp_sorter *sorter, void *words, int64_t count, size_t size) {
  if (sorter->interrupt && count >= GP_SHARED_SORT_LENGTH) {
    sort_together(sorter, (range){words, count}, size);
  } else {
    sorter->loops[size == 8].sort(words, count, sorter->seed);
  }
}

typedef struct {
  gp_range_visitor *visit;
  void *data;
  int64_t count;
} visiting;

static void visit_chunk(void *data, int worker, int64_t chunk) {
  (void)worker;
  const visiting *v = data;
  v->visit(v->data, chunk * GP_CHUNK, gp_chunk_end(chunk, v->count));
}

void gp_visit_in_parallel(gp_range_visitor *visit, void *data, int64_t count,
                          gp_interrupt *interrupt) {
  int64_t chunks = gp_chunk_count(count);
  gp_run_tasks(visit_chunk, &(visiting){visit, data, count}, gp_workers_for(chunks), chunks,
               interrupt);
}
