// New memory takes six times as long to fault in, one page after another, as to fill.
#include <sys/mman.h>

#include "backend/cpu/memory.h"
#include "base/threads.h"
#include "runtime/backend.h"

enum { PAGE = 4 << 10 };

static void touch_huge_page(void *first, int worker, int64_t number) {
  (void)worker;
  volatile char *page = (char *)first + number * GP_HUGE_PAGE;
  for (size_t at = 0; at < GP_HUGE_PAGE; at += PAGE) page[at] = 0;
}

void gp_prefault(void *data, size_t bytes) {
  if (bytes < GP_PREFAULT_THRESHOLD) return;
  size_t skipped = -(uintptr_t)data % GP_HUGE_PAGE, pages = (bytes - skipped) / GP_HUGE_PAGE;
  char *first = (char *)data + skipped;
  (void)madvise(first, pages * GP_HUGE_PAGE, MADV_HUGEPAGE);
  gp_run_tasks(touch_huge_page, first, gp_workers_for((int64_t)pages), (int64_t)pages);
}
