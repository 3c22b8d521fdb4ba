// The state of a check against the plain loop, and the instructions for one step of that loop. Both
// the parallel test and the loop itself are built from them.
#ifndef GPUPRIM_ALGORITHM_FOLD_LOOP_STEP_H
#define GPUPRIM_ALGORITHM_FOLD_LOOP_STEP_H

#include "algorithm/fold/loop_request.h"
#include "compile/shorthands.h"

// What the check keeps for one part of the accumulator. Not all of the vectors are always needed.
typedef struct {
  gp_sequence values; // of the piece: a slice of the input, or else of `copy`
  gp_vector copy, prefix;
  // For a part that rounds, the greatest finite |P| so far in the segment. Where values cancel, the
  // error is relative to that.
  gp_vector peak;
  gp_vector total;               // the reduction's own result
  gp_vector carry, carried_peak; // at the end of the previous piece
  gp_sequence whole_carry;       // what `read_carry`, the next piece's init, reads
  gp_expr read_carry;
  gp_term own_prefix, own_peak; // at the element, as gp_read_prefix has read them
} gp_checked_part;

typedef struct {
  const gp_loop_request *request;
  gp_builder *builder;
  gp_combiner combiner; // with the fold's types, and after the first piece the carry as its init
  gp_fold fold;         // of that combiner, for the program being built
  int count;
  int64_t length, offset, piece; // the length of the input, and where the piece is and how long
  gp_vector segment;             // each element's segment is numbered, if there are any
  gp_vector first_wrong;         // the offset of the first wrong prefix, or else of the last prefix
  gp_checked_part part[GP_MAX_RESULTS];
} gp_loop_check;

// An element of the piece.
typedef struct {
  gp_term offset;
  bool is_own; // it is the thread's own in a parallel kernel, so it can be read elementwise
} gp_piece_element;

static inline bool gp_part_rounds(const gp_loop_check *c, int k) {
  return c->request->fold->rounding[k] != 0;
}

static inline bool gp_is_segmented(const gp_loop_check *c) {
  return c->request->keys || c->request->marked || c->request->lines;
}

static inline gp_sequence gp_slice_of(gp_vector *vector, int64_t offset, int64_t length) {
  return (gp_sequence){.vector = vector, .is_slice = true, .offset = offset, .length = length};
}

// Reads the element's value, or with a `shift` of -1 or 1 its neighbour's.
bool gp_read_piece(const gp_loop_check *c, gp_sequence from, gp_piece_element e, int shift,
                   gp_term *term);

// Likewise, from one of the check's vectors.
bool gp_read_kept(const gp_loop_check *c, gp_vector *from, gp_piece_element e, int shift,
                  gp_term *term);

// Reads the prefix and the peak at the element, which the next two functions need.
bool gp_read_prefix(gp_loop_check *c, gp_piece_element e);

// Takes the element, and tells whether the accumulator is then its prefix. If so it becomes exactly
// that, so that the loop's own rounding errors do not add up. No prefix of an operator that drifts
// counts as right, since its errors must add up to be seen.
bool gp_take_step(gp_loop_check *c, gp_piece_element e, gp_term *acc, gp_id *fault,
                  gp_term *is_prefix);

// After that step: whether the fold's result there, if it has one, agrees with the accumulator.
bool gp_is_result_right(gp_loop_check *c, gp_piece_element e, const gp_term *acc, gp_term *right);

#endif
