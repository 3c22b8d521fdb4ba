// What the files of pairwise sums share. A group is the values for one place. If all the values
// were sorted by place, each would have a position, and pairwise order goes by those.
#ifndef GPUPRIM_BACKEND_CPU_SCATTER_GROUPS_H
#define GPUPRIM_BACKEND_CPU_SCATTER_GROUPS_H

#include "backend/cpu/evaluator.h"

// A run is an aligned block of this many positions.
enum { GP_RUN_LENGTH = 32 };

// The elements are divided into ranges, and a piece is the values of one range for one place.
typedef struct {
  gp_evaluator *evaluators;
  int ranges;
  size_t spacing; // from a piece to the next range's piece for the same place
  // For each piece: at first the number of its values, and then the position of the next one.
  uint32_t *cursor;
  // The value at each position, or with the buffered steps, the sum of each run.
  void *sorted;
  // For the buffered steps: each piece's open run, and after those each one's first full run.
  void *buffers;
  bool *has_filled_run; // for each piece
} gp_groups;

// Takes a block of the elements, of the range whose pieces start at `first_piece`.
typedef void gp_block_taker(const gp_groups *groups, size_t first_piece, const void *values,
                            const uint64_t *offset, size_t count);

// The steps that depend on the type of the values.
typedef struct {
  gp_block_taker *take_block;
  // Adds a group's sum to its element of the output, once all the blocks are taken.
  void (*add_group)(const gp_groups *groups, const gp_evaluator *evaluator, size_t place,
                    uint32_t first, uint32_t end);
} gp_group_steps;

// For f32 and for f64. Each has the plain steps, and then the buffered ones, which suit few places.
extern const gp_group_steps gp_f32_group_steps[2], gp_f64_group_steps[2];

#endif
