// Stores a selection's outputs, from the prefixes that a scan has found.
#ifndef GPUPRIM_CPU_SELECT_H
#define GPUPRIM_CPU_SELECT_H

#include "backend/cpu/fold/tile.h"

// `gathered` is a spare column for each of load's results.

// For the tile's block, which starts at `first`. The last block also ends the selection.
void gp_select_from_block(const gp_tile *tile, const gp_columns *gathered, int64_t first);

void gp_end_selection(const gp_combiner *combiner, const gp_columns *gathered,
                      const gp_columns *last_prefix);

#endif
