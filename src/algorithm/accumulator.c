// Each part of the accumulator takes its type from the option `type`, else from
// a typed init, else from the values and `out`. In the last case it widens
// until it holds what the operator gives.
#include "algorithm/accumulator.h"

#include "base/error.h"
#include "compile/associativity.h"
#include "compile/expansion.h"
#include "compile/typing.h"

static gp_identity identity_of(const gp_expr *op) {
  bool is_in_table = op->kind == GP_EXPR_NAMED && op->op < GP_OPERATION_COUNT;
  return is_in_table ? gp_operations[op->op].identity : GP_NO_IDENTITY;
}

static bool check_part_count(const gp_fold *fold, const char *argument, int count) {
  return count == fold->values.count ||
         gp_fail("argument '%s': it gives %d value%s, but the accumulator has %d", argument, count,
                 count == 1 ? "" : "s", fold->values.count);
}

static bool expand_given_init(const gp_fold *fold, gp_term *init) {
  const gp_combiner *combiner = fold->combiner;
  int count = 0;
  for (int k = 0; k < combiner->init_count; k++) count += combiner->init[k]->result_count;
  if (!check_part_count(fold, "init", count)) return false;
  for (int k = 0; k < combiner->init_count; init += combiner->init[k++]->result_count) {
    if (!gp_expand(fold->builder, combiner->init[k], NULL, 0, GP_MAX_COMBINE_OPERATIONS, init))
      return gp_blame("init");
  }
  return true;
}

bool gp_expand_init(const gp_fold *fold, gp_term *init) {
  if (fold->combiner->init_count == 0) {
    for (int k = 0; k < fold->values.count; k++) {
      gp_value identity = gp_identity_value(identity_of(fold->combiner->op), fold->type[k]);
      init[k] = (gp_term){.id = gp_emit_constant(fold->builder, fold->type[k], identity)};
    }
    return true;
  }
  if (!expand_given_init(fold, init)) return false;
  for (int k = 0; k < fold->values.count; k++) {
    gp_value unused;
    if (!init[k].id && !gp_literal_to(gp_literal_of(init[k]), fold->type[k], &unused)) {
      return gp_fail("argument 'init': the value does not fit the accumulator's type, %s",
                     gp_type_name(fold->type[k]));
    }
    init[k] = gp_cast(fold->builder, init[k], fold->type[k]);
  }
  return true;
}

static gp_type as_64_bits(gp_type type) { return type == GP_U64 ? GP_U64 : GP_I64; }

// Widens an integer or float type to that of `out`, if that is of the same kind.
static gp_type join_out(const gp_fold *fold, int k, gp_type type) {
  gp_type out = gp_output_type(&fold->values, k, type);
  if (type == GP_BOOL || gp_is_float(out) != gp_is_float(type)) return type;
  gp_type common = gp_common_type(type, out);
  return common == GP_NO_TYPE ? as_64_bits(type) : common;
}

// The type a part starts with when neither `type` nor a typed init gives one.
static gp_type infer_type(const gp_fold *fold, int k) {
  const gp_expr *op = fold->combiner->op;
  gp_type type = join_out(fold, k, gp_term_type(fold->builder, fold->values.term[k]));
  gp_write_pattern writes = gp_traits_of(&fold->builder->program)->writes;
  // A total of integers is kept in 64 bits, so that it does not overflow.
  // A scan's prefixes are not.
  bool is_total = writes != GP_WRITES_ELEMENTWISE && op->kind == GP_EXPR_NAMED &&
                  (op->op == GP_OP_ADD || op->op == GP_OP_MUL);
  // In a selection, bits that `out` would drop only slow the kernel down.
  gp_type out = gp_output_type(&fold->values, k, GP_BOOL);
  if (writes == GP_WRITES_COMPACTED && out != GP_BOOL && gp_type_size(out) < 8 && !gp_is_float(out))
    is_total = false;
  return is_total && !gp_is_float(type) ? as_64_bits(type) : type;
}

static bool choose_types(gp_fold *fold, bool *may_widen) {
  const gp_combiner *combiner = fold->combiner;
  gp_term given[GP_MAX_RESULTS];
  if (combiner->type_count > 0 && !check_part_count(fold, "type", combiner->type_count))
    return false;
  if (combiner->init_count > 0 && !expand_given_init(fold, given)) return false;
  for (int k = 0; k < fold->values.count; k++) {
    gp_term init = combiner->init_count > 0 ? given[k] : (gp_term){0};
    gp_type *type = &fold->type[k];
    may_widen[k] = combiner->type_count == 0 && !init.id;
    *type = combiner->type_count > 0 ? combiner->type[k]
            : init.id                ? gp_term_type(fold->builder, init)
                                     : infer_type(fold, k);
    if (may_widen[k] && combiner->init_count > 0 &&
        !gp_join_types(*type, gp_literal_type_beside(gp_literal_of(init), *type), type))
      return gp_blame("init");
    fold->can_fault |= init.fault != 0;
  }
  return true;
}

void gp_value_parameters(const gp_fold *fold, int side, gp_term *term) {
  for (int k = 0; k < fold->values.count; k++)
    term[k] = gp_parameter(fold->builder, side, k, fold->type[k]);
}

static bool expand_combine(const gp_fold *fold, const gp_term *left, const gp_term *right,
                           gp_term *result) {
  int count = fold->values.count;
  if (fold->combiner->is_partwise) {
    for (int k = 0; k < count; k++) {
      if (!gp_expand(fold->builder, fold->combiner->op, (gp_term[]){left[k], right[k]}, 2,
                     GP_MAX_COMBINE_OPERATIONS, &result[k]))
        return gp_blame("op");
    }
    return true;
  }
  gp_term argument[2 * GP_MAX_RESULTS];
  for (int k = 0; k < 2 * count; k++) argument[k] = k < count ? left[k] : right[k - count];
  return gp_expand(fold->builder, fold->combiner->op, argument, 2 * count,
                   GP_MAX_COMBINE_OPERATIONS, result) ||
         gp_blame("op");
}

bool gp_apply_combine(const gp_fold *fold, const gp_term *left, const gp_term *right,
                      gp_term *result) {
  if (!expand_combine(fold, left, right, result)) return false;
  for (int k = 0; k < fold->values.count; k++)
    result[k] = gp_cast(fold->builder, result[k], fold->type[k]);
  return true;
}

// Builds the operator as the combine routine, again and again until no type widens.
static bool widen_types(gp_fold *fold, const bool *may_widen, gp_checkpoint mark) {
  gp_builder *builder = fold->builder;
  gp_term left[GP_MAX_RESULTS], right[GP_MAX_RESULTS], result[GP_MAX_RESULTS];
  for (bool widened = true; widened;) {
    widened = false;
    gp_rewind(builder, mark);
    gp_value_parameters(fold, 0, left);
    gp_value_parameters(fold, 1, right);
    if (!expand_combine(fold, left, right, result)) return false;
    for (int k = 0; k < fold->values.count; k++) {
      gp_type before = fold->type[k];
      if (may_widen[k] &&
          !gp_common_type_of(builder, (gp_term[]){left[k], result[k]}, 2, &fold->type[k]))
        return gp_blame("op");
      if (before == GP_BOOL) fold->type[k] = join_out(fold, k, fold->type[k]);
      widened |= fold->type[k] != before;
    }
  }
  for (int k = 0; k < fold->values.count; k++)
    gp_add_result(builder, GP_COMBINE, result[k], fold->type[k]);
  return gp_check_size(builder);
}

bool gp_begin_fold(gp_fold *fold, gp_builder *builder, const gp_combiner *combiner,
                   bool is_segmented) {
  fold->builder = builder;
  fold->combiner = combiner;
  fold->can_fault = false;
  if (!combiner->is_partwise && !check_part_count(fold, "op", combiner->op->result_count)) {
    return fold->values.count > 1 && gp_fail("%s; it must combine two tuples, as in function(a1, "
                                             "b1, a2, b2) return a1 + a2, b1 + b2 end",
                                             gp_last_error()->message);
  }
  gp_checkpoint mark = gp_checkpoint_of(builder);
  bool may_widen[GP_MAX_RESULTS] = {0};
  if (!choose_types(fold, may_widen) || !widen_types(fold, may_widen, mark)) return false;
  // All the operations that have an identity are associative.
  bool is_associative = combiner->assume_associative || identity_of(combiner->op) != GP_NO_IDENTITY;
  if (!is_associative && !gp_check_associativity(builder, mark)) return gp_blame("op");

  fold->can_fault |= builder->program.routine[GP_COMBINE].fault != 0;
  fold->has_combine = !is_segmented && !fold->can_fault;
  if (!fold->has_combine) {
    builder->program.routine[GP_COMBINE] = (gp_routine){0};
    gp_rewind(builder, mark);
  }
  return true;
}

bool gp_can_supply_init(const gp_combiner *combiner) {
  return combiner->init_count > 0 || identity_of(combiner->op) != GP_NO_IDENTITY;
}
