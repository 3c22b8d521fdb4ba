// Stores a selection's outputs, from the prefixes that a scan has found.
#ifndef GPUPRIM_CPU_SELECT_H
#define GPUPRIM_CPU_SELECT_H

#include "cpu/tree.h"

// Both need a spare column for each of load's results, after the tree's.

// For the tree's block, which starts at `first`. The last block also ends the selection.
void gp_select_from_block(const gp_tree *tree, const gp_columns *prefixes, int64_t first);

void gp_end_selection(const gp_tree *tree, const gp_columns *last_prefix);

#endif
