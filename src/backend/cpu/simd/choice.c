// Detects the vector instructions of the processor.
#include "backend/cpu/simd/choice.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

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
