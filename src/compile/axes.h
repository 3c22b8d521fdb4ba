// Emits the arithmetic of shapes: from an index for each axis to an offset, and back.
#ifndef GPUPRIM_COMPILE_AXES_H
#define GPUPRIM_COMPILE_AXES_H

#include "compile/load.h"

// An access to a sequence at computed indices, from 1. There is one for each axis of its shape, or
// else just one, which counts the flat elements.
typedef struct {
  const gp_sequence *sequence;
  const gp_term *index;
  int count;
  const char *name;    // for a fault's message, or NULL
  bool is_optional;    // outside the sequence it does not fault, and its value is not used
  bool ignores_border; // it faults outside whatever the shape says, as a write does
} gp_indexing;

bool gp_check_indices(gp_builder *builder, const gp_indexing *indexing, gp_checked_index *checked);

// Takes a part as it was read at `checked`, and gives it what belongs outside the sequence.
gp_term gp_apply_border(gp_builder *builder, const gp_indexing *indexing,
                        const gp_checked_index *checked, gp_term part);

// Whether a read there gives a value. Here the indices may be for the first axes only. `result` may
// be the first of them.
bool gp_is_inside(gp_builder *builder, const gp_indexing *indexing, gp_term *result);

// Gives a term for each axis of a view of indices.
void gp_load_indices(gp_builder *builder, const gp_view *view, gp_position at, gp_term *index);

// Where an element of a transposed view is in its source.
gp_position gp_transpose_position(gp_builder *builder, const gp_view *view, gp_position at);

#endif
