// Sorts the words of simd/sort_loops.h, on one thread or on all.
#ifndef GPUPRIM_BACKEND_CPU_SORT_QUICKSORT_H
#define GPUPRIM_BACKEND_CPU_SORT_QUICKSORT_H

#include <stddef.h>

#include "backend/cpu/simd/sort_loops.h"
#include "base/interrupt.h"

// Fewer elements than this are not worth sharing among threads.
enum { GP_SHARED_SORT_LENGTH = 1 << 16 };

typedef struct {
  const gp_sort_loops *loops; // for both sizes of word
  uint64_t seed;
  // NULL for a sorter that runs within a task. That one uses no other threads, and does not stop
  // for an interrupt.
  gp_interrupt *interrupt;
} gp_sorter;

void gp_quicksort(const gp_sorter *sorter, void *words, int64_t count, size_t size);

// Calls `visit` for ranges that cover 0 to `count`, on the sorter's threads.
typedef void gp_range_visitor(void *data, int64_t first, int64_t end);
void gp_visit_in_parallel(gp_range_visitor *visit, void *data, int64_t count,
                          gp_interrupt *interrupt);

static inline void gp_visit_ranges(const gp_sorter *sorter, gp_range_visitor *visit, void *data,
                                   int64_t count) {
  if (sorter->interrupt && count >= GP_SHARED_SORT_LENGTH) {
    gp_visit_in_parallel(visit, data, count, sorter->interrupt);
  } else {
    visit(data, 0, count);
  }
}

static inline bool gp_sorter_must_stop(const gp_sorter *sorter) {
  return sorter->interrupt && gp_poll_interrupt(sorter->interrupt);
}

#endif
