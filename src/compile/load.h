// Emits the instructions that read an element of a vector or a range, and that
// check a computed index.
#ifndef GPUPRIM_COMPILE_LOAD_H
#define GPUPRIM_COMPILE_LOAD_H

#include "compile/builder.h"
#include "compile/view.h"

// Which element of a sequence to read: one of `elements`. By default the kernel's element i reads
// the i-th of them, which is called reading elementwise.
typedef struct {
  gp_progression elements;
  bool previous; // it reads the one before the i-th, except at the start
  // For a vector or slice that is indexed itself: the u64 offset and the length that its bounds
  // check has compared, which the read can use too. Otherwise 0.
  gp_id checked_offset, checked_length;
  gp_term computed; // if this has an instruction, it is read in place of i; it counts from 0
} gp_position;

// The element's offset in its sequence, as an i64.
gp_term gp_offset_at(gp_builder *builder, gp_position at);

// The position of the element at a computed i64 offset, in a sequence of that length.
static inline gp_position gp_computed_position(gp_term offset, int64_t length) {
  return (gp_position){gp_forwards(length), .computed = {.id = offset.id}};
}

// `sequence` is a vector or a slice.
bool gp_load_stored(gp_builder *builder, const gp_sequence *sequence, gp_position at,
                    gp_term *element);
gp_term gp_load_range(gp_builder *builder, const gp_view *range, gp_position at);
bool gp_load_number(gp_builder *builder, const gp_view *numbers, gp_position at, gp_term *element);

// Turns an index, from 1, into an i64 offset. Fails if it is no integer.
bool gp_offset_of_index(gp_builder *builder, gp_term index, gp_term *offset);

typedef struct {
  const gp_sequence *sequence; // which has the element at `at`
  gp_position at;
  gp_id is_outside;
  gp_id fault; // of computing the index, or of its being outside
} gp_checked_index;

// As gp_measure, with an error that says which sequence it was.
bool gp_measure_indexed(const gp_sequence *sequence, int64_t *length);

// Emits the bounds check of an index, from 1, into a sequence. `name` may be NULL.
bool gp_check_bounds(gp_builder *builder, const gp_sequence *sequence, const char *name,
                     gp_term index, gp_checked_index *checked);

// Emits the test of whether an i64 offset lies outside `site.length` elements, and gives the fault.
gp_id gp_check_offset(gp_builder *builder, gp_term offset, gp_fault_site site, gp_id *is_outside);

// The same, where `end` is that length as a u64.
gp_id gp_check_offset_below(gp_builder *builder, gp_term offset, gp_id end, gp_fault_site site,
                            gp_id *is_outside);

#endif
