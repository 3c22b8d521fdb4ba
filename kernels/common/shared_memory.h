// What kernels keep in static shared memory. A kernel declares its arrays from these lists, and
// src/backend/cuda/codegen/layout.c adds up the same lists to find a layout that fits the GPU.
// Each entry is X(type, name, extents), where the type is Acc or gp_u32.
#ifndef GPUPRIM_KERNELS_COMMON_SHARED_MEMORY_H
#define GPUPRIM_KERNELS_COMMON_SHARED_MEMORY_H

#include "common/arguments.h"

// CUDA's limit on a block's static shared memory, whatever the GPU has.
enum { GP_MAX_STATIC_SHARED_BYTES = 48 << 10 };

// No variable in shared memory needs a greater alignment, so each is counted as a multiple of this.
enum { GP_SHARED_ALIGNMENT = 16 };
#define GP_SHARED_ROOM(bytes)                                                                      \
  (((bytes) + GP_SHARED_ALIGNMENT - 1) / GP_SHARED_ALIGNMENT * GP_SHARED_ALIGNMENT)

// Values of X for kernels: a member of a struct, a variable, and a term of the variables' total.
#define GP_AS_MEMBER(type, name, extents) type name extents;
#define GP_AS_VARIABLE(type, name, extents) __shared__ type name extents;
#define GP_PLUS_ROOM(type, name, extents) +GP_SHARED_ROOM(sizeof(type extents))

// clang-format off

// What the warps of a pipelined scan pass to each other. `boundary` and `drawn` are double-buffered:
// a step reads one side and writes the other.
#define GP_PIPELINE_SHARED(X, stages, warps) \
  X(Acc, warp_tree, [stages][warps]) /* for each staged tile, its warps' totals, and later their tree */ \
  X(Acc, boundary, [2][(warps) + 1]) /* the prefix before each warp, and the one after the tile */ \
  X(gp_u32, drawn, [2]) \
  X(gp_u32, first_tile, ) \
  X(gp_u32, epoch, )

// The groups of tiles that the look-back reads at a time, for an accumulator of so many 32-bit words.
// As far as registers allow, they hold more tiles than the whole grid takes in one step.
#define GP_LOOKBACK_WINDOW(words) ((words) <= 4 ? 8 : (words) <= 8 ? 4 : (words) <= 16 ? 2 : 1)
enum { GP_SUPERGROUP_BITS = 22 };

// The totals that the look-back has combined so far. The last two are indexed by bit.
#define GP_LOOKBACK_SHARED(X, window) \
  X(Acc, tile_tree, [(window) * 32]) /* the tree over each group in the window */ \
  X(Acc, group_total, [64]) /* a ring, with room for a supergroup and a window beyond it */ \
  X(Acc, range_total, [GP_SUPERGROUP_BITS]) /* of the latest range of 2^bit supergroups */ \
  X(Acc, range_prefix, [GP_SUPERGROUP_BITS]) /* the prefix after that range */

// A reduction by key has one of these for each stage of each warp.
#define GP_OPEN_SEGMENT_SHARED(X, items) \
  X(Acc, runs, [5]) /* runs[b] covers 2^b whole runs, if their number has bit b */ \
  X(Acc, run, [items]) /* the tree of the run that has the mark */ \
  X(gp_u32, length, )

#define GP_SHORT_LOOKBACK_SHARED(X, max_tiles) \
  X(Acc, tile_tree, [max_tiles]) /* the tree over each group of 32 tiles */

#define GP_SHORT_SCAN_SHARED(X, warps) \
  X(Acc, warp_total, [warps]) \
  X(gp_u32, drawn_tile, ) \
  X(gp_u32, epoch, )

#define GP_REDUCE_SHARED(X, warp_tiles) \
  X(Acc, warp_totals_of_tiles, [warp_tiles]) \
  X(Acc, warp_totals_of_inputs, [warp_tiles]) \
  X(Acc, shared_leftover, [GP_LENGTH_BITS])

// clang-format on

// The slots of dynamic shared memory in which a warp of a selection stages a tile. With a gap after
// every 32 slots, lanes that keep their whole runs write to different banks.
#define GP_SELECT_SLOTS(items) (32 * (items) + ((items) + 7) / 8 * 8)

// The slots of dynamic shared memory that a warp has for a step along rows, likewise with gaps, and
// those in which the warps of a team share their totals for so many lines.
#define GP_ROW_SLOTS(items) (33 * (items))
#define GP_TEAM_SLOTS(warps, lines) ((warps) > 1 ? 2 * (warps) * (lines) : 0)

// The dynamic shared memory of a merge sort: a 64-bit split for each thread, and a tile, beyond
// whose end a thread may read.
#define GP_MERGE_SORT_BYTES(threads, items, element_size)                                          \
  (8 * (threads) + (((threads) + 1) * (items) + 1) * (element_size))

#endif
