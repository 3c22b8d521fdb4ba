// The precompiled, vectorised loops from which every CPU program is put together: one for each
// operation and type. There is a table of them for each level of vector instructions.
#ifndef GPUPRIM_BACKEND_CPU_SIMD_LOOPS_H
#define GPUPRIM_BACKEND_CPU_SIMD_LOOPS_H

#include "backend/cpu/simd/fixed_point_loops.h"
#include "backend/cpu/simd/rank_loops.h"
#include "backend/cpu/simd/read_loops.h"
#include "backend/cpu/simd/sort_loops.h"
#include "backend/cpu/simd/tree_loops.h"
#include "backend/cpu/simd/uniform_loops.h"
#include "ir/operations.h"

typedef struct {
  gp_simd_loop *primitive[GP_OPERATION_COUNT][GP_TYPE_COUNT]; // by the type of the last operand
  gp_simd_loop *cast[GP_TYPE_COUNT][GP_TYPE_COUNT];           // [to][from]
  gp_simd_loop *fault;                                        // b where a holds, and else 0
  gp_simd_loop *first_fault;                                  // GP_OP_FIRST_FAULT
  void (*fill[GP_TYPE_COUNT])(void *out, gp_value value, size_t count);
  // A copy with strides, which are in elements.
  void (*move[GP_TYPE_COUNT])(void *out, int64_t out_step, const void *in, int64_t in_step,
                              size_t count);
  void (*gather[GP_TYPE_COUNT])(void *out, const void *in, const int64_t *from, size_t count);
  void (*scatter[GP_TYPE_COUNT])(void *out, const void *in, const int64_t *to, size_t count);
  // out[i] = first + i
  void (*count_up)(int64_t *out, int64_t first, size_t count);
  void (*count_up_low)(uint32_t *out, uint32_t first, size_t count);
  // The bitwise OR of all the values.
  unsigned (*merge_faults)(const uint8_t *faults, size_t count);
  // Adds 1 to the count of each active element. Returns how many are active, and sets `most` to the
  // highest count.
  size_t (*count_iteration)(int64_t *iterations, const uint8_t *active, size_t count,
                            int64_t *most);
  // Adds sign * added[i] to the count of each active element, and returns the highest count.
  int64_t (*count_iterations)(int64_t *iterations, const uint8_t *active, const uint32_t *added,
                              int64_t sign, size_t count);
  // Selects the elements of `outer`, or with NULL all, whose condition has that value. This and the
  // next return how many they have selected.
  size_t (*narrow_mask)(uint8_t *mask, const uint8_t *outer, const uint8_t *condition, bool value,
                        size_t count);
  // Keeps active the elements that have more than `done` iterations.
  size_t (*keep_unfinished)(uint8_t *active, const uint32_t *iterations, uint32_t done,
                            size_t count);
  const gp_rank_loops *rank;
  const gp_fixed_point_loops *fixed_point;
  const gp_tree_loops *tree;
  const gp_uniform_loops *uniform;
  const gp_read_loops *read;
  const gp_sort_loops *sort; // for words of 4 bytes, and of 8
} gp_loops;

extern const gp_loops gp_loops_baseline, gp_loops_avx2, gp_loops_avx512;

#endif
