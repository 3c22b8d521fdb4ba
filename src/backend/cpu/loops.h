// A loop for each instruction and type. loops.c is compiled once for each level of vector
// instructions, and the processor decides at run time which of the tables is used.
#ifndef GPUPRIM_CPU_LOOPS_H
#define GPUPRIM_CPU_LOOPS_H

#include "backend/cpu/tree_loops.h"

#ifndef GP_AT_LEVEL
#define GP_AT_LEVEL(name) name##_baseline
#endif

// `out` either is one of the operands or does not overlap them.
typedef void gp_loop(void *out, const void *a, const void *b, const void *c, size_t count);

typedef struct {
  gp_loop *primitive[GP_OPERATION_COUNT][GP_TYPE_COUNT]; // by the type of the last operand
  gp_loop *cast[GP_TYPE_COUNT][GP_TYPE_COUNT];           // to, from
  gp_loop *at[GP_TYPE_COUNT];                            // offsets, lengths, the table
  void (*fill[GP_TYPE_COUNT])(void *out, gp_value value, size_t count);
  void (*move[GP_TYPE_COUNT])(void *out, int64_t out_step, const void *in, int64_t in_step,
                              size_t count);
  void (*gather[GP_TYPE_COUNT])(void *out, const void *in, const int64_t *from, size_t count);
  void (*scatter[GP_TYPE_COUNT])(void *out, const void *in, const int64_t *to, size_t count);
  void (*count_up)(int64_t *out, int64_t first, size_t count);
  unsigned (*merge_faults)(const uint8_t *faults, size_t count);
  // Adds a turn for each element that is going. Returns how many are, and the most turns of any.
  size_t (*count_turn)(int64_t *turns, const uint8_t *going, size_t count, int64_t *most);
  const gp_tree_loops *tree;
} gp_loops;

extern const gp_loops gp_loops_baseline, gp_loops_avx2, gp_loops_avx512;

#endif
