// A radix select, which finds the key at one position of the order without sorting. The CPU's order
// statistics and top k are built on it.
#ifndef GPUPRIM_BACKEND_CPU_RADIX_SELECT_SEARCH_H
#define GPUPRIM_BACKEND_CPU_RADIX_SELECT_SEARCH_H

#include "backend/cpu/simd/rank_loops.h"
#include "base/threads.h"
#include "common/radix_select_job.h"

// The threads that work on one row, and their memory.
typedef struct {
  int workers;
  gp_interrupt *interrupt; // NULL if the row is itself a worker's task
  const gp_rank_loops *loops;
  void *search_memory; // for gp_radix_select
  void *memory;        // for the caller
} gp_row_team;

// Work on each of `count` rows of this length, for which a team needs `bytes` of memory.
typedef struct {
  void (*run)(const void *job, int64_t number, const gp_row_team *team);
  const void *job;
  int64_t count, length;
  size_t bytes;
} gp_row_work;

// Long rows get all the threads, one row after another. Short ones get a thread each. Given a
// workspace without data, this only sets how many bytes it needs.
bool gp_work_on_rows(gp_row_work work, gp_workspace *workspace, gp_interrupt *interrupt);

static inline gp_key_rows gp_one_row(gp_key_rows rows, int64_t number) {
  rows.keys = (const char *)rows.keys + number * rows.length * (int64_t)rows.key_size;
  rows.count = 1;
  return rows;
}

// Ranks, as common/order.h defines them.
typedef struct {
  uint64_t wanted, successor, greatest;
  int64_t before; // how many keys have a lower rank than the wanted one
} gp_found_ranks;

// The position is from 0, and the row no longer than the team's. After an interrupt, the result is
// arbitrary.
gp_found_ranks gp_radix_select(const gp_key_rows *row, int64_t position, const gp_row_team *team);

#endif
