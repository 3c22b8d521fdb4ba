// Each part of the accumulator takes its type from the option `type`, else from
// a typed init, else from the values and `out`. In the last case it widens
// until it holds what the operator gives, and to 64 bits where a total could overflow.
#include "algorithm/fold/accumulator.h"

#include "base/error.h"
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

// Whether part k is a total, and so is kept in 64 bits if it is a sum or a product of integers. A
// scan's prefixes are not, unless they are stored as floats, which cannot wrap around.
static bool is_total(const gp_fold *fold, int k) {
  gp_write_pattern writes = gp_traits_of(&fold->builder->program)->writes;
  gp_type out = gp_output_type(&fold->values, k, GP_BOOL);
  if (gp_traits_of(&fold->builder->program)->reduces || gp_is_float(out)) return true;
  // In a selection, bits that `out` would drop only slow the kernel down.
  return writes == GP_WRITES_COMPACTED && (out == GP_BOOL || gp_type_size(out) == 8);
}

static bool adds_or_multiplies(int op) { return op == GP_OP_ADD || op == GP_OP_MUL; }

// The type a part starts with when neither `type` nor a typed init gives one.
static gp_type infer_type(const gp_fold *fold, int k) {
  const gp_expr *op = fold->combiner->op;
  gp_type type = join_out(fold, k, gp_term_type(fold->builder, fold->values.term[k]));
  bool is_named_total =
      op->kind == GP_EXPR_NAMED && adds_or_multiplies(op->op) && is_total(fold, k);
  return is_named_total && !gp_is_float(type) ? as_64_bits(type) : type;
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
        !gp_join_types(*type, gp_type_beside(fold->builder, init, *type), type))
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

// Whether `result` is the sum or the product of `left` and `right`, which serve nothing else.
static bool is_sum_or_product(const gp_program *program, gp_id left, gp_id right, gp_id result) {
  int uses = 0, own_uses = 0;
  for (int id = left; id < program->length; id++) {
    const gp_instruction *instruction = &program->code[id];
    for (int k = 0; k < gp_operand_count(instruction); k++) {
      bool is_use = instruction->argument[k] == left || instruction->argument[k] == right;
      uses += is_use;
      own_uses += is_use && id == result;
    }
  }
  return adds_or_multiplies(program->code[result].op) && own_uses == 2 && uses == 2;
}

static bool is_constant(const gp_program *program, gp_id id) {
  return program->code[id].op == GP_OP_CONSTANT || program->code[id].op == GP_OP_IMMEDIATE;
}

static bool is_operand_of(const gp_program *program, gp_id operand, gp_id sum) {
  const gp_instruction *instruction = &program->code[sum];
  return instruction->op == GP_OP_ADD &&
         (instruction->argument[0] == operand || instruction->argument[1] == operand);
}

// Whether the instruction is a test for a carry, as `a + b < a` is.
static bool tests_for_carry(const gp_program *program, const gp_instruction *instruction) {
  gp_id a = instruction->argument[0], b = instruction->argument[1];
  return (instruction->op == GP_OP_LT || instruction->op == GP_OP_LE) &&
         (is_operand_of(program, a, b) || is_operand_of(program, b, a));
}

// Whether the operator has arithmetic in this type that could overflow, and nothing that counts on
// a width. Code for u32 often does: a hash multiplies without a modulus, and sequence numbers are
// compared by their difference.
static bool may_overflow(const gp_program *program, gp_checkpoint mark, gp_type type) {
  bool found = false, multiplies = false, has_modulus = false, expects_wrapping = false;
  for (int id = mark.length; id < program->length; id++) {
    const gp_instruction *instruction = &program->code[id];
    int op = instruction->op;
    if (op == GP_OP_SHL || op == GP_OP_SHR || op == GP_OP_POPCOUNT) return false;
    expects_wrapping |= tests_for_carry(program, instruction);
    if (instruction->type != type) continue;
    found |= adds_or_multiplies(op) || op == GP_OP_SUB || op == GP_OP_FMA;
    multiplies |= op == GP_OP_MUL || op == GP_OP_FMA;
    has_modulus |= op == GP_OP_MOD || op == GP_OP_FMOD;
    expects_wrapping |= op == GP_OP_NEG || op == GP_OP_BXOR || op == GP_OP_BNOT ||
                        (op == GP_OP_SUB && !is_constant(program, instruction->argument[1]));
  }
  return found && (type == GP_I32 || (!expects_wrapping && (has_modulus || !multiplies)));
}

// A sum or a product gets 64 bits however it is written. So does other arithmetic, as in
// (a * b) % m, unless that would change the type of a new vector.
static bool needs_64_bits(const gp_fold *fold, int k, gp_checkpoint mark, gp_id left, gp_id right,
                          gp_id result) {
  const gp_program *program = &fold->builder->program;
  if ((fold->type[k] != GP_I32 && fold->type[k] != GP_U32) || !is_total(fold, k)) return false;
  if (is_sum_or_product(program, left, right, result)) return true;
  bool is_type_hidden =
      gp_traits_of(program)->reduces || gp_is_float(gp_output_type(&fold->values, k, GP_BOOL));
  return is_type_hidden && may_overflow(program, mark, fold->type[k]);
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
    if (widened) continue;
    for (int k = 0; k < fold->values.count; k++) {
      if (!may_widen[k] || !needs_64_bits(fold, k, mark, left[k].id, right[k].id, result[k].id))
        continue;
      fold->type[k] = GP_I64;
      widened = true;
    }
  }
  for (int k = 0; k < fold->values.count; k++)
    gp_add_result(builder, GP_COMBINE, result[k], fold->type[k]);
  return gp_check_size(builder);
}

// Finds the faults that the option `check` adds to the init and the operator. No type changes.
static bool rebuild_with_checks(gp_fold *fold, gp_checkpoint mark) {
  gp_term init[GP_MAX_RESULTS] = {{0}};
  if (fold->combiner->init_count > 0 && !gp_expand_init(fold, init)) return false;
  fold->can_fault |= gp_take_faults(fold->builder, init, fold->values.count) != 0;
  fold->builder->program.routine[GP_COMBINE] = (gp_routine){0};
  return widen_types(fold, (bool[GP_MAX_RESULTS]){0}, mark);
}

bool gp_begin_fold(gp_fold *fold, gp_builder *builder, const gp_combiner *combiner,
                   bool is_segmented) {
  fold->builder = builder;
  fold->combiner = combiner;
  fold->can_fault = false;
  fold->doubt = GP_NO_DOUBT;
  if (!combiner->is_partwise && !check_part_count(fold, "op", combiner->op->result_count)) {
    return fold->values.count > 1 && gp_fail("%s; it must combine two tuples, as in function(a1, "
                                             "b1, a2, b2) return a1 + a2, b1 + b2 end",
                                             gp_last_error()->message);
  }
  gp_checkpoint mark = gp_checkpoint_of(builder);
  bool may_widen[GP_MAX_RESULTS] = {0};
  // The option `check` must change neither the types nor the verdict on the operator.
  bool check = builder->options.check;
  builder->options.check = false;
  if (!choose_types(fold, may_widen) || !widen_types(fold, may_widen, mark)) return false;
  // All the operations that have an identity are associative.
  bool is_associative = combiner->assume_associative || identity_of(combiner->op) != GP_NO_IDENTITY;
  if (!is_associative && !gp_check_associativity(builder, mark, &fold->doubt))
    return gp_blame("op");
  if (fold->doubt && !gp_find_rounding(&builder->program, mark.length, fold->rounding))
    return false;

  builder->options.check = check;
  if (check && !rebuild_with_checks(fold, mark)) return false;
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
