// Pairwise order over a tile of blocks. Each block climbs the lowest levels while it is in the
// first-level cache. The higher ones are too short to repay a run each, so the blocks share them.
#ifndef GPUPRIM_CPU_TILE_H
#define GPUPRIM_CPU_TILE_H

#include "backend/cpu/fold/tree.h"

enum { GP_TILE_LEVELS = 4, GP_TILE = GP_BLOCK << GP_TILE_LEVELS };

typedef struct {
  const gp_combiner *combiner;
  int64_t first, end;
  int slots; // for so many blocks; the latest ones can be swept down
  gp_tree block, top;
  gp_columns loaded, kept; // the first slot's
  gp_columns top_prefixes, prefixes;
  bool starts_empty;
} gp_tile;

// How many of the evaluator's spare columns a tile takes.
size_t gp_tile_columns(const gp_program *program, int slots);

// There is one slot, or one for each block.
void gp_init_tile(gp_tile *tile, const gp_combiner *combiner, int slots);

// Loads the job's tile with that number, and builds its tree. Gives up and returns false once
// `*is_needless`, if there is such a flag.
bool gp_load_tile(gp_tile *tile, int64_t number, const _Atomic int *is_needless);

static inline bool gp_is_whole(const gp_tile *tile) { return tile->end - tile->first == GP_TILE; }

// Of a whole tile. It holds until the tile is swept down.
void gp_total_of(const gp_tile *tile, gp_accumulator *total);

// A whole tile may be the end of a larger run, so it must be told the prefix `after` it.
void gp_sweep_top_down(gp_tile *tile, const gp_prefix *before, const gp_accumulator *after);

// After that, makes `block` the one that starts at `first`, and finds its count + 1 `prefixes`.
void gp_sweep_block_down(gp_tile *tile, int64_t first);

// Or points `last` at the prefix at the tile's end.
void gp_find_last_prefix(gp_tile *tile, gp_columns *last);

#endif
