// Sorts one row of keys of 4 or 8 bytes, without values.
#ifndef GPUPRIM_BACKEND_CPU_SORT_SORT_KEYS_H
#define GPUPRIM_BACKEND_CPU_SORT_SORT_KEYS_H

#include "backend/cpu/sort/quicksort.h"
#include "common/sort_job.h"

// `room` has space for the row's keys.
void gp_sort_keys(const gp_sorter *sorter, const gp_sort_job *row, void *room);

#endif
