// Sorts one long row on all threads, with its values. It needs no vector instructions.
#ifndef GPUPRIM_BACKEND_CPU_SORT_RADIX_SORT_H
#define GPUPRIM_BACKEND_CPU_SORT_RADIX_SORT_H

#include "base/interrupt.h"
#include "common/sort_job.h"

// The bytes of room that it needs for a row of this length, or any shorter one.
size_t gp_radix_sort_bytes(const gp_sort_job *job, int64_t length);

// The job is one row, and no argsort.
void gp_radix_sort(const gp_sort_job *job, char *room, gp_interrupt *interrupt);

#endif
