// Reads the machine's size from the C library, and a container's limits from Linux's cgroups.
#include "base/machine.h"

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <unistd.h>

// A container's limits are in the root of its control groups, whose two versions have other files.
#define GROUP "/sys/fs/cgroup/"

// The file's first or second number, or at most 0 where there is no limit.
static int64_t read_limit(const char *path, bool second) {
  char line[64], *rest = line;
  FILE *file = fopen(path, "re");
  if (!file) return 0;
  int64_t first = fgets(line, sizeof line, file) ? strtoll(line, &rest, 10) : 0;
  (void)fclose(file);
  return second && first > 0 ? strtoll(rest, NULL, 10) : first;
}

static int64_t limited_to(int64_t amount, int64_t limit) {
  return limit > 0 && limit < amount ? limit : amount;
}

size_t gp_find_memory_size(void) {
  int64_t size = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  size = limited_to(size, read_limit(GROUP "memory.max", false));
  return (size_t)limited_to(size, read_limit(GROUP "memory/memory.limit_in_bytes", false));
}

static int64_t cores_in(int64_t quota, int64_t period) {
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

int gp_find_core_count(void) {
  cpu_set_t allowed;
  int64_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  count = limited_to(
      count, cores_in(read_limit(GROUP "cpu.max", false), read_limit(GROUP "cpu.max", true)));
  return (int)limited_to(count, cores_in(read_limit(GROUP "cpu/cpu.cfs_quota_us", false),
                                         read_limit(GROUP "cpu/cpu.cfs_period_us", false)));
}
