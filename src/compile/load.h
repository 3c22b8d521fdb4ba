// Builds the instructions that read an element of any sequence. Each gives a term for each part.
#ifndef GPUPRIM_CORE_READING_H
#define GPUPRIM_CORE_READING_H

#include "compile/builder.h"
#include "compile/view.h"

// The kernel's element i is the i-th of `elements`. With `previous` it is the one before that,
// except for the first. The sequence must have been measured.
bool gp_read(gp_builder *builder, const gp_sequence *sequence, gp_progression elements,
             bool previous, gp_term *part);

// At an index that the program computes, from 1; outside the sequence that is a fault.
bool gp_read_at(gp_builder *builder, const gp_sequence *sequence, gp_term index, gp_term *part);

// The types of a sequence's parts, which also shows that it can be read.
bool gp_find_types(gp_context *context, const gp_sequence *sequence, gp_type *type);

#endif
