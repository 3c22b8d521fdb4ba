// Emits a for_each's writes to sequences: `v[i] = x`, and the functions of gp.atomic.
#ifndef GPUPRIM_COMPILE_EFFECTS_STORE_H
#define GPUPRIM_COMPILE_EFFECTS_STORE_H

#include "compile/axes.h"

// A value for each part of the sequence follows the indices. `op` is GP_OP_STORE or an atomic. The
// write is done where `path` holds and nothing has faulted. `result`, which may lie among the
// operands, gets the write's fault, and for an atomic the former value.
bool gp_store(gp_builder *builder, gp_indexing indexing, gp_op op, gp_term path, gp_term *result);

#endif
