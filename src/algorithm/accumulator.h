// The accumulator of a scan or reduction: its types and init, and the user's operator over it.
#ifndef GPUPRIM_CORE_ACCUMULATOR_H
#define GPUPRIM_CORE_ACCUMULATOR_H

#include "algorithm/operands.h"

typedef struct {
  const gp_request *request;
  gp_builder *builder;
  gp_values values;
  gp_type type[GP_MAX_RESULTS];
  bool has_init;    // given, or else the operator's identity
  bool can_fault;   // in the operator or the init
  bool has_combine; // the accumulator has no further parts, so that routine is already built
} gp_fold;

// Loads the values, settles the types and checks the operator.
bool gp_begin_fold(gp_fold *fold, const gp_request *request, gp_kernel_kind kind);

// The init, cast to the accumulator's types.
bool gp_expand_init(const gp_fold *fold, gp_term *init);

// Parameters are numbered by side (0 for left) and part.
static inline gp_term gp_parameter(gp_builder *builder, int side, int part, gp_type type) {
  return (gp_term){.id = gp_emit(builder, GP_OP_PARAMETER, type, side * GP_MAX_PARTS + part, 0, 0)};
}

void gp_value_parameters(const gp_fold *fold, int side, gp_term *term);

// result = left op right, cast to the accumulator's types.
bool gp_apply_combine(const gp_fold *fold, const gp_term *left, const gp_term *right,
                      gp_term *result);

#endif
