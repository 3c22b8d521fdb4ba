// Pairwise order along an axis, within a tile of at most a block of adjacent elements. As in
// tree.h, each level of the tree is one elementwise run of the operator, here over all the tile's
// lines.
#ifndef GPUPRIM_BACKEND_CPU_FOLD_LINE_TILE_H
#define GPUPRIM_BACKEND_CPU_FOLD_LINE_TILE_H

#include "backend/cpu/fold/accumulator.h"

// A prefix for each line of a tile.
typedef struct {
  gp_columns value;
  bool empty; // they then hold zeros, on which no loop runs
} gp_line_prefixes;

typedef struct {
  const gp_cpu_combiner *combiner;
  size_t outer, length, inner; // as in gp_lines
  bool scans;
  // Level b of the tree has length >> b values in each line. It keeps the left value of each pair,
  // and if their number is odd, the last value. The levels lie one after another.
  gp_columns left, unpaired;
  gp_columns shifted, prefixes[2];
} gp_line_tile;

// How many of the evaluator's spare columns a tile takes for each part.
enum { GP_LINE_TILE_COLUMNS = 5 };

void gp_init_line_tile(gp_line_tile *tile, const gp_cpu_combiner *combiner, bool scans);

void gp_copy_accumulators(const gp_cpu_combiner *combiner, const gp_columns *to,
                          const gp_columns *from, size_t count);

// to = prefixes, extended by these totals.
void gp_extend_lines(const gp_line_tile *tile, const gp_columns *to,
                     const gp_line_prefixes *prefixes, const gp_columns *totals);

// Builds the tree. If the length is a power of two, tile->unpaired then has each line's total.
void gp_sweep_lines_up(gp_line_tile *tile, const gp_columns *values);

// After that: gives the scan's results, which last until the next sweep. If the length is a power
// of two, `after` may give the last prefixes, which need not be `before` extended by the totals.
const gp_columns *gp_sweep_lines_down(gp_line_tile *tile, const gp_line_prefixes *before,
                                      const gp_columns *after, bool exclusive);

// For a reduction: extends the prefixes by all of the tile's values.
void gp_reduce_lines(gp_line_tile *tile, const gp_columns *values, gp_line_prefixes *prefixes);

#endif
