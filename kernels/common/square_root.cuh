// CUDA's exact square root of an f32 branches around its rare cases, which costs as much as the
// root and keeps the next one from starting. These leave the rare cases to their caller, so that
// one branch serves several roots.
#ifndef GPUPRIM_KERNELS_COMMON_SQUARE_ROOT_CUH
#define GPUPRIM_KERNELS_COMMON_SQUARE_ROOT_CUH

#include "common/scalar_types.h"
#include "common/utility.cuh"

// One step of Newton's method, whose residual is exact. It rounds correctly for each finite x from
// 2^-101 up. `rarest` starts at 0, and remembers the argument that lay furthest from that range.
DEVICE gp_f32 gp_usual_sqrt(gp_f32 x, gp_u32 &rarest) {
  gp_f32 reciprocal;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(x));
  gp_f32 root = x * reciprocal;
  rarest = max(rarest, __float_as_uint(x) - __float_as_uint(0x1p-101f));
  return fmaf(fmaf(-root, root, x), 0.5f * reciprocal, root);
}

DEVICE bool gp_is_rare_for_sqrt(gp_u32 rarest) {
  return rarest > __float_as_uint(0x1.fffffep127f) - __float_as_uint(0x1p-101f);
}

// For counted_loop.cuh.
DEVICE gp_f32 gp_speculative_sqrt_f32(gp_f32 x, bool &has_met_rare_case) {
  gp_u32 rarest = 0;
  gp_f32 root = gp_usual_sqrt(x, rarest);
  has_met_rare_case |= gp_is_rare_for_sqrt(rarest);
  return root;
}

#endif
