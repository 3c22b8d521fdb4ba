// The accumulator of a fold, which is a scan or a reduction: infers its types,
// and expands its initial value and the user's operator over it.
#ifndef GPUPRIM_ALGORITHM_FOLD_ACCUMULATOR_H
#define GPUPRIM_ALGORITHM_FOLD_ACCUMULATOR_H

#include "algorithm/operands.h"
#include "compile/associativity.h"
#include "ir/rounding.h"

// How a fold combines its values: the operator, and the options `init`, `type` and
// `assume_associative`. The counts say how much of each array is set.
typedef struct {
  const gp_expr *op;
  bool is_partwise; // `op` is a named operator, which is applied to each part of a tuple on its own
  bool assume_associative;
  int init_count, type_count;
  const gp_expr *init[GP_MAX_RESULTS];
  gp_type type[GP_MAX_RESULTS];
} gp_combiner;

// A fold whose program is being built.
typedef struct {
  gp_builder *builder;
  const gp_combiner *combiner;
  gp_values values;
  gp_type type[GP_MAX_RESULTS]; // of the accumulator's parts
  bool can_fault;               // in the operator or the init
  bool has_combine; // the combine routine is complete: there are no faults or segments to track
  gp_doubt doubt;   // if there is any, the fold must be checked; see plain_loop.h
  gp_rounding rounding[GP_MAX_RESULTS]; // of each part; set only if there is doubt
} gp_fold;

// Infers the types and checks the operator, once fold->values is loaded. A segmented fold starts
// again at each segment, so its accumulator will get one more part to track that.
bool gp_begin_fold(gp_fold *fold, gp_builder *builder, const gp_combiner *combiner,
                   bool is_segmented);

// Whether there is an init: the given one, or else the operator's identity.
bool gp_can_supply_init(const gp_combiner *combiner);

// Emits that init, cast to the accumulator's types.
bool gp_expand_init(const gp_fold *fold, gp_term *init);

// The parameters for the values of the left (0) or right (1) accumulator.
void gp_value_parameters(const gp_fold *fold, int side, gp_term *term);

// result = left op right, cast to the accumulator's types.
bool gp_apply_combine(const gp_fold *fold, const gp_term *left, const gp_term *right,
                      gp_term *result);

#endif
