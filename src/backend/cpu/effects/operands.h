// An ordered instruction's operands, for some elements of a block.
#ifndef GPUPRIM_BACKEND_CPU_EFFECTS_OPERANDS_H
#define GPUPRIM_BACKEND_CPU_EFFECTS_OPERANDS_H

#include "backend/cpu/evaluator_state.h"

typedef struct {
  const gp_instruction *instruction;
  size_t count;
  const uint8_t *guard; // which is false outside the instruction's region
  const void *offset, *third, *fourth;
  bool has_wide_offset;
  void *out;
} gp_ordered_operands;

static inline uint64_t gp_offset_of(const gp_ordered_operands *o, size_t i) {
  return o->has_wide_offset ? ((const uint64_t *)o->offset)[i] : ((const uint32_t *)o->offset)[i];
}

// As GP_WITH_SIZE, for the size of a float.
#define GP_WITH_FLOAT_SIZE(size, function, ...)                                                    \
  ((size) == 4 ? function(__VA_ARGS__, 4) : function(__VA_ARGS__, 8))

#define GP_EACH_GUARDED(o, i)                                                                      \
  for (size_t i = 0; i < (o)->count; i++)                                                          \
    if ((o)->guard[i])

#endif
