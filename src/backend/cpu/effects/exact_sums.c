// Shares exact sums out among the workers. While there are few places, each worker has sums of its
// own. Many such copies would not fit the cache, so then all share one set. That is cut into
// stripes, each with a lock, and a worker collects a stripe's terms until they are worth its lock.
#include "backend/cpu/effects/exact_sums.h"

#include <limits.h>
#include <stdlib.h>

#include "backend/cpu/effects/bands.h"
#include "backend/cpu/sizes.h"
#include "common/scalar_types.h"

enum {
  MOST_PRIVATE_PLACES = 1 << 21, // of all workers together
  MOST_STRIPES = 32,
  QUEUE_LENGTH = 2048,
  PREFETCH_DISTANCE = 128,
  RUN = GP_MOST_BAND_TERMS, // terms that are taken from a block at a time
};

// Terms that wait to be added.
typedef struct {
  uint32_t offsets[QUEUE_LENGTH];
  uint64_t terms[QUEUE_LENGTH];
  char padding[GP_CACHE_LINE]; // so that the queues do not all compete for the same sets of the
                               // cache
} queue;

typedef struct {
  _Alignas(GP_CACHE_LINE) gp_band_sums *sums;
  gp_exponent_range seen;
  bool has_failed;
  uint32_t queued[MOST_STRIPES];
  queue *queues; // one for each stripe, if the sums are shared
} worker;

struct gp_exact_sums {
  gp_band_layout layout;
  int workers, sets;
  int stripes, stripe_bits; // a stripe has 2^stripe_bits places
  worker *worker;
  gp_band_sums *set;
  queue *queues;
  pthread_mutex_t lock[MOST_STRIPES];
};

static bool share_in_stripes(gp_exact_sums *sums) {
  int most = 4 * sums->workers < MOST_STRIPES ? 4 * sums->workers : MOST_STRIPES;
  while ((sums->layout.places - 1) >> sums->stripe_bits >= most) sums->stripe_bits++;
  int stripes = (int)((sums->layout.places - 1) >> sums->stripe_bits) + 1;
  for (; sums->stripes < stripes; sums->stripes++)
    sums->lock[sums->stripes] = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  sums->queues = malloc((size_t)sums->workers * (size_t)stripes * sizeof *sums->queues);
  return sums->queues && gp_band_of(&sums->layout, sums->set, GP_MIDDLE_BAND);
}

gp_exact_sums *gp_new_exact_sums(const gp_evaluator *evaluator, int table, gp_type type,
                                 int workers) {
  gp_exact_sums *sums = calloc(1, sizeof *sums);
  if (!sums) return NULL;
  int64_t places = evaluator->job->table_length[table];
  bool is_shared = workers > 1 && workers * places > MOST_PRIVATE_PLACES;
  sums->layout.size = gp_type_size(type);
  sums->layout.places = places;
  const gp_fixed_point_loops *loops = evaluator->plan->loops->fixed_point;
  sums->layout.convert = type == GP_F32 ? loops->of_f32 : loops->of_f64;
  sums->workers = workers;
  sums->set = calloc((size_t)workers, sizeof *sums->set);
  sums->sets = !sums->set ? 0 : is_shared ? 1 : workers;
  sums->worker = aligned_alloc(GP_CACHE_LINE, (size_t)workers * sizeof *sums->worker);
  if (!sums->set || !sums->worker || (is_shared && !share_in_stripes(sums))) {
    gp_free_exact_sums(sums);
    return NULL;
  }
  memset(sums->worker, 0, (size_t)workers * sizeof *sums->worker);
  for (int k = 0; k < workers; k++) {
    worker *own = &sums->worker[k];
    own->seen.least = INT_MAX;
    own->sums = is_shared ? sums->set : sums->set + k;
    own->queues = is_shared ? sums->queues + (ptrdiff_t)k * sums->stripes : NULL;
  }
  return sums;
}

void gp_free_exact_sums(gp_exact_sums *sums) {
  if (!sums) return;
  for (int k = 0; k < sums->sets; k++) gp_free_bands(&sums->layout, &sums->set[k]);
  free(sums->set);
  free(sums->worker);
  free(sums->queues);
  free(sums);
}

static void add(gp_exact_sums *sums, worker *own, gp_term_run run) {
  if (!own->has_failed)
    own->has_failed = !gp_add_to_bands(&sums->layout, own->sums, run, &own->seen);
}

// The run of up to RUN terms that starts at `first`, among `count`.
static gp_term_run run_at(const uint32_t *offsets, const void *terms, size_t first, size_t count,
                          size_t size) {
  size_t length = count - first < RUN ? count - first : RUN, rest = count - first - length;
  size_t ahead = rest < PREFETCH_DISTANCE ? rest : PREFETCH_DISTANCE;
  return (gp_term_run){offsets + first, offsets + first + ahead, (const char *)terms + first * size,
                       length};
}

static void empty_queue(gp_exact_sums *sums, worker *own, size_t stripe) {
  const queue *waiting = &own->queues[stripe];
  size_t count = own->queued[stripe];
  const gp_wide_integer *middle = own->sums->band[GP_MIDDLE_BAND];
  for (size_t i = 0; i < count && i < PREFETCH_DISTANCE; i++)
    __builtin_prefetch(middle + waiting->offsets[i], 1);
  pthread_mutex_lock(&sums->lock[stripe]);
  for (size_t first = 0; first < count; first += RUN)
    add(sums, own, run_at(waiting->offsets, waiting->terms, first, count, sums->layout.size));
  pthread_mutex_unlock(&sums->lock[stripe]);
  own->queued[stripe] = 0;
}

// Every queue has room for one more run.
GP_FOR_EACH_SIZE void enqueue(gp_exact_sums *sums, worker *own, gp_term_run run, size_t size) {
  int stripe_bits = sums->stripe_bits;
  queue *queues = own->queues;
#pragma GCC unroll 4
  for (size_t i = 0; i < run.count; i++) {
    uint64_t offset = run.offsets[i], term = gp_bits_at(run.terms, (int64_t)i, size);
    uint32_t position = own->queued[offset >> stripe_bits]++;
    queue *to = &queues[offset >> stripe_bits];
    to->offsets[position] = (uint32_t)offset;
    gp_set_bits_at(to->terms, position, term, size);
  }
  for (int stripe = 0; stripe < sums->stripes; stripe++) {
    if (own->queued[stripe] > QUEUE_LENGTH - RUN) empty_queue(sums, own, (size_t)stripe);
  }
}

// Without this, the memory would be idle while the terms are added. It must be inlined, since gcc
// drops a call of a function that only prefetches.
GP_INLINE void prefetch_inputs(const gp_job *job, int64_t first, size_t count) {
  for (int k = 0; k < job->program->input_count && first + (int64_t)count <= job->length; k++) {
    size_t size = gp_type_size(job->program->input[k].type);
    for (size_t at = 0; job->input_step[k] == 1 && at < count * size; at += GP_CACHE_LINE)
      __builtin_prefetch((char *)job->input[k] + (size_t)first * size + at, 0, 3);
  }
}

// Takes the terms a few at a time, without those whose guard is false.
GP_FOR_EACH_SIZE void add_block(const gp_evaluator *evaluator, gp_exact_sums *sums,
                                const gp_ordered_operands *o, size_t size) {
  worker *own = &sums->worker[evaluator->worker];
  bool has_gaps = memchr(o->guard, 0, o->count) != NULL;
  for (size_t first = 0; first < o->count; first += RUN) {
    gp_term_run run = run_at(o->offset, o->third, first, o->count, size);
    if (run.count == RUN)
      prefetch_inputs(evaluator->job, evaluator->first_input + GP_BLOCK + (int64_t)first, RUN);
    uint32_t kept_offsets[RUN];
    uint64_t kept_terms[RUN];
    if (has_gaps) {
      size_t kept = 0;
      for (size_t i = 0; i < run.count; kept += o->guard[first + i++] != 0) {
        kept_offsets[kept] = run.offsets[i];
        gp_set_bits_at(kept_terms, (int64_t)kept, gp_bits_at(run.terms, (int64_t)i, size), size);
      }
      run = run_at(kept_offsets, kept_terms, 0, kept, size);
    }
    if (own->queues)
      enqueue(sums, own, run, size);
    else
      add(sums, own, run);
  }
}

void gp_add_exactly(const gp_evaluator *evaluator, gp_exact_sums *sums, gp_ordered_operands terms) {
  worker *own = &sums->worker[evaluator->worker];
  own->has_failed |= terms.has_wide_offset;
  if (!own->has_failed) GP_WITH_FLOAT_SIZE(sums->layout.size, add_block, evaluator, sums, &terms);
}

typedef struct {
  gp_band_totals totals;
  void *table;
  _Atomic bool has_failed;
} rounding;

static void round_chunk(void *data, int worker_number, int64_t chunk) {
  (void)worker_number;
  rounding *all = data;
  int64_t end = gp_chunk_end(chunk, all->totals.layout->places);
  if (!all->has_failed && !gp_round_bands(&all->totals, all->table, chunk * GP_CHUNK, end))
    all->has_failed = true;
}

static bool add_to_table(gp_exact_sums *sums, void *table, gp_interrupt *interrupt) {
  gp_band_totals totals = {&sums->layout, sums->set, sums->sets, {INT_MAX, 0}};
  for (worker *own = sums->worker; own < sums->worker + sums->workers; own++) {
    for (int stripe = 0; stripe < sums->stripes; stripe++) empty_queue(sums, own, (size_t)stripe);
    if (own->has_failed) return false;
    totals.seen = gp_join_ranges(totals.seen, own->seen);
  }
  rounding all = {totals, table, false};
  int64_t chunks = gp_chunk_count(sums->layout.places);
  gp_run_tasks(round_chunk, &all, gp_workers_for(chunks), chunks, interrupt);
  return !all.has_failed;
}

void gp_finish_exact_sums(gp_exact_sums *sums, void *table, gp_interrupt *interrupt) {
  if (!add_to_table(sums, table, interrupt))
    gp_set_bits_at(table, sums->layout.places, 1, sums->layout.size);
}
