// The passes of describe and plot on the CPU. common/summary_job.h says what they give.
#include "common/summary.h"

#include "backend/cpu/blocks.h"
#include "backend/cpu/precompiled.h"
#include "base/float_mode.h"
#include "runtime/context.h"

typedef struct {
  gp_summary_job job;
  int64_t parts;  // of each cell
  double *totals; // of a sum's blocks
} pass;

static void raise_to(gp_u64 *shared, gp_u64 value) {
  gp_u64 seen = __atomic_load_n(shared, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(shared, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
}

// Each task works on a copy of the job, which the compiler can keep in registers.
static void summarise_part(void *data, int worker, int64_t task) {
  (void)worker;
  const pass *all = data;
  gp_summary_job job = all->job;
  gp_cell_share share = {task / all->parts, task % all->parts, all->parts, 0, 1};
  gp_cell_summary own = GP_WITH_FORMAT(&job, gp_summarise_share, &job, share);
  gp_cell_summary *cell = (gp_cell_summary *)job.out + share.cell;
  raise_to(&cell->inverted_least_rank, own.inverted_least_rank);
  raise_to(&cell->greatest_rank, own.greatest_rank);
  __atomic_fetch_add(&cell->count, own.count, __ATOMIC_RELAXED);
  __atomic_fetch_add(&cell->bin_total, own.bin_total, __ATOMIC_RELAXED);
}

GP_INLINE void count_elements(const gp_summary_job *job, int64_t chunk, uint32_t *counts,
                              gp_element_format format) {
  for (int64_t i = chunk * GP_CHUNK, end = gp_chunk_end(chunk, job->length); i < end; i++) {
    gp_wide_element x = gp_wide_element_at(job, i, format);
    if (gp_is_counted(job, x, format)) counts[gp_bin_of(job, x, format)]++;
  }
}

static void count_chunk(void *data, int worker, int64_t chunk) {
  (void)worker;
  gp_summary_job job = ((const pass *)data)->job;
  uint32_t counts[GP_MAX_SUMMARY_BINS] = {0};
  GP_WITH_FORMAT(&job, count_elements, &job, chunk, counts);
  for (int64_t k = 0; k < job.bins; k++)
    __atomic_fetch_add((gp_u64 *)job.out + k, counts[k], __ATOMIC_RELAXED);
}

GP_INLINE void load_terms_of_kind(gp_summary_job job, gp_summary_kind kind, int64_t first,
                                  size_t count, double *term, gp_element_format format) {
  job.kind = kind;
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    term[i] = gp_term_of(&job, gp_wide_element_at(&job, first + (int64_t)i, format), format);
}

// The loop is compiled for each kind, so that it has no branch on that.
GP_INLINE void load_terms(const gp_summary_job *job, int64_t first, size_t count, double *term,
                          gp_element_format format) {
  if (job->kind == GP_SUMMARY_VALUES)
    load_terms_of_kind(*job, GP_SUMMARY_VALUES, first, count, term, format);
  else if (job->kind == GP_SUMMARY_OFFSETS)
    load_terms_of_kind(*job, GP_SUMMARY_OFFSETS, first, count, term, format);
  else
    load_terms_of_kind(*job, GP_SUMMARY_SQUARES, first, count, term, format);
}

// Adds neighbours, level by level. A sum that has no neighbour is one of the result's blocks.
static void sum_chunk(void *data, int worker, int64_t chunk) {
  (void)worker;
  const pass *all = data;
  gp_summary_job job = all->job;
  int64_t end = gp_chunk_end(chunk, job.length);
  for (int64_t first = chunk * GP_CHUNK; first < end; first += GP_BLOCK) {
    double sum[GP_BLOCK];
    size_t count = gp_block_length(first, end);
    GP_WITH_FORMAT(&job, load_terms, &job, first, count, sum);
    for (int level = 0; level < GP_BLOCK_BITS; level++, count /= 2) {
      if (count % 2) ((double *)job.out)[level] = sum[count - 1];
#pragma omp simd
      for (size_t i = 0; i < count / 2; i++) sum[i] = sum[2 * i] + sum[2 * i + 1];
    }
    if (count) all->totals[first / GP_BLOCK] = sum[0];
  }
}

static void run(pass *all, gp_interrupt *interrupt) {
  const gp_summary_job *job = &all->job;
  int64_t chunks = gp_chunk_count(job->length);
  if (job->kind == GP_SUMMARY_CELLS) {
    int64_t cells = job->rows.cells * job->columns.cells;
    all->parts = (chunks + cells - 1) / cells;
    gp_run_tasks(summarise_part, all, gp_workers_for(chunks), cells * all->parts, interrupt);
  } else if (job->kind == GP_SUMMARY_BINS) {
    gp_run_tasks(count_chunk, all, gp_workers_for(chunks), chunks, interrupt);
  } else {
    for (; chunks > 0 && !gp_is_interrupted(interrupt); chunks = gp_chunk_count(job->length)) {
      gp_run_tasks(sum_chunk, all, gp_workers_for(chunks), chunks, interrupt);
      all->job = gp_sum_of_totals(*job, all->totals, GP_BLOCK_BITS);
      all->totals += job->length;
    }
  }
}

bool gp_cpu_summary(gp_stream *stream, const gp_summary_job *job, gp_workspace *workspace) {
  workspace->bytes = gp_bytes_of_totals(job, GP_BLOCK_BITS);
  if (!workspace->data) return true;
  gp_float_mode host_mode = gp_reset_float_mode();
  run(&(pass){*job, .totals = workspace->data}, gp_interrupt_of(stream));
  gp_restore_float_mode(&host_mode);
  return gp_check_uninterrupted(gp_interrupt_of(stream));
}
