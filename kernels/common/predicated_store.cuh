// Conditional stores as single predicated instructions. Given an `if` instead, ptxas branches
// around each store, and computes its whole address inside the branch.
#ifndef GPUPRIM_KERNELS_COMMON_PREDICATED_STORE_CUH
#define GPUPRIM_KERNELS_COMMON_PREDICATED_STORE_CUH

#include "common/scalar_types.h"
#include "common/utility.cuh"

// These use the variables `wanted`, `address` and `value`. The kinds are asm constraints.
#define STORE_IF(space, address_kind, width, value_kind, U)                                        \
  {                                                                                                \
    U bits = 0;                                                                                    \
    memcpy(&bits, &value, sizeof value);                                                           \
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st." space width                        \
                 " [%1], %2; }" ::"r"((gp_u32)wanted),                                             \
                 address_kind(address), value_kind(bits)                                           \
                 : "memory");                                                                      \
  }
#define STORE_ANY_IF(space, address_kind)                                                          \
  if constexpr (sizeof value == 1) STORE_IF(space, address_kind, ".b8", "r", gp_u32)               \
  if constexpr (sizeof value == 2) STORE_IF(space, address_kind, ".b16", "r", gp_u32)              \
  if constexpr (sizeof value == 4) STORE_IF(space, address_kind, ".b32", "r", gp_u32)              \
  if constexpr (sizeof value == 8) STORE_IF(space, address_kind, ".b64", "l", gp_u64)

template <class T> DEVICE void store_shared_if(bool wanted, T *to, T value) {
  gp_u32 address = (gp_u32)__cvta_generic_to_shared(to);
  STORE_ANY_IF("shared", "r")
}

template <class T> DEVICE void store_global_if(bool wanted, T *to, T value) {
  size_t address = __cvta_generic_to_global(to);
  STORE_ANY_IF("global", "l")
}

#undef STORE_ANY_IF
#undef STORE_IF

#endif
