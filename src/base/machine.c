#include "base/machine.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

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

static int64_t within(int64_t amount, int64_t limit) {
  return limit > 0 && limit < amount ? limit : amount;
}

size_t gp_find_memory_size(void) {
  int64_t size = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  size = within(size, read_limit(GROUP "memory.max", false));
  return (size_t)within(size, read_limit(GROUP "memory/memory.limit_in_bytes", false));
}

static int64_t cores_in(int64_t quota, int64_t period) {
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

int gp_find_core_count(void) {
  cpu_set_t allowed;
  int64_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  count = within(count,
                 cores_in(read_limit(GROUP "cpu.max", false), read_limit(GROUP "cpu.max", true)));
  return (int)within(count, cores_in(read_limit(GROUP "cpu/cpu.cfs_quota_us", false),
                                     read_limit(GROUP "cpu/cpu.cfs_period_us", false)));
}

bool gp_choose_simd(gp_simd *chosen) {
  const char *most = getenv("GPUPRIM_SIMD");
  bool allows_avx512 = !most || !*most || strcmp(most, "avx512") == 0;
  bool allows_avx2 = allows_avx512 || strcmp(most, "avx2") == 0;
  *chosen = (gp_simd){"baseline", &gp_loops_baseline};
#ifdef __x86_64__
  if (allows_avx2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    *chosen = (gp_simd){"avx2", &gp_loops_avx2};
  if (allows_avx512 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq"))
    *chosen = (gp_simd){"avx512", &gp_loops_avx512};
#endif
  return allows_avx2 || strcmp(most, "baseline") == 0 ||
         gp_fail("GPUPRIM_SIMD must be baseline, avx2 or avx512");
}
