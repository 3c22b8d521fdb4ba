// Finds the order of one row's keys, of any size.
#ifndef GPUPRIM_BACKEND_CPU_SORT_ARGSORT_H
#define GPUPRIM_BACKEND_CPU_SORT_ARGSORT_H

#include "backend/cpu/sort/quicksort.h"
#include "common/sort_job.h"

// Sets `order` to the positions of the unsorted keys, in the order of a stable sort. The first key
// has the position `first_position`.
void gp_argsort(const gp_sorter *sorter, const gp_sort_job *row, int64_t *order,
                int64_t first_position);

#endif
