// Types one operation by the rule in its row of the table, and lowers
// it to primitives.
#include "compile/typing.h"

#include <math.h>

#include "base/error.h"
#include "ir/constant_folding.h"

void gp_refuse_types(gp_type a, gp_type b) {
  gp_set_error(
      false, "%s and %s have no common type; cast one of them, as in gp.op.i64(x) or gp.op.u64(x)",
      gp_type_name(a), gp_type_name(b));
}

// The common type of the typed operands is found first, and Lua numbers then adapt to it.
bool gp_common_type_of(const gp_builder *builder, const gp_term *operand, int count,
                       gp_type *common) {
  gp_type typed = GP_NO_TYPE;
  bool has_numbers = false, has_adapting_float = false;
  for (int k = 0; k < count; k++) {
    has_numbers |= !operand[k].id;
    if (operand[k].adapts && gp_term_type(builder, operand[k]) == GP_F64)
      has_adapting_float = true;
    else if (operand[k].id && !gp_join_types(typed, gp_term_type(builder, operand[k]), &typed))
      return false;
  }
  if (has_adapting_float && typed != GP_F32) typed = GP_F64;
  *common = typed;
  for (int k = 0; has_numbers && k < count; k++) {
    if (!operand[k].id &&
        !gp_join_types(*common, gp_type_beside(builder, operand[k], typed), common))
      return false;
  }
  return true;
}

static bool require_bool(gp_op op, gp_type type) {
  return type == GP_BOOL ||
         gp_fail("'%s' needs a bool as a condition, not %s; compare first, as in _1:ne(0)",
                 gp_operations[op].name, gp_type_name(type));
}

static bool require_integer(const char *name, gp_type type) {
  return !gp_is_float(type) ||
         gp_fail("'%s' needs integers, not %s; cast first, as in gp.op.i64(x)", name,
                 gp_type_name(type));
}

// From 2^23 on, an f32 has no fractions and soon skips integers. Compared in f32, a loop's counter
// would pass a limit such as 2 ^ 24.
static bool compares_integer_with_large_float(const gp_builder *builder, const gp_term *operand) {
  const gp_term *number = &operand[operand[0].id != 0], *other = &operand[operand[0].id == 0];
  return !number->id && number->literal_type == GP_F64 &&
         fabs(number->literal_value.f64) >= 0x1p23 && !gp_is_float(gp_term_type(builder, *other));
}

// The type that the operands are cast to.
static bool working_type(const gp_builder *builder, gp_op op, const gp_term *operand,
                         gp_type *type) {
  const gp_operation *operation = &gp_operations[op];
  if (operation->rule == GP_RULE_BITS) {
    *type = GP_U64;
    return true;
  }
  if (!gp_common_type_of(builder, operand, operation->arity, type)) return false;
  switch (operation->rule) {
  case GP_RULE_COMPARISON:
    if (operation->arity == 2 && compares_integer_with_large_float(builder, operand))
      *type = GP_F64;
    return true;
  case GP_RULE_LOGIC: return require_bool(op, *type);
  case GP_RULE_FLOAT: *type = gp_is_float(*type) ? *type : gp_default_float(builder); return true;
  case GP_RULE_ARITHMETIC:
  case GP_RULE_ROUNDING: *type = gp_widened(*type); return true;
  case GP_RULE_BITWISE:
  case GP_RULE_INTEGER:
    if (*type != GP_BOOL || operation->rule == GP_RULE_INTEGER) *type = gp_widened(*type);
    return require_integer(operation->name, *type);
  default: return true;
  }
}

static gp_id fault_if_zero(gp_builder *builder, gp_id divisor, gp_type type) {
  gp_id is_zero =
      gp_emit(builder, GP_OP_EQ, GP_BOOL, divisor, gp_emit_immediate(builder, type, 0), 0);
  return gp_fault_if(builder, is_zero, GP_FAULT_DIVISION);
}

// The operands have one type already. Those that the primitive does not take are ignored.
static inline gp_term primitive(gp_builder *builder, gp_op op, gp_term a, gp_term b, gp_term c) {
  gp_type type = gp_term_type(builder, a);
  gp_id fault = gp_merge_faults(builder, gp_merge_faults(builder, a.fault, b.fault), c.fault);
  if ((op == GP_OP_IDIV || op == GP_OP_MOD || op == GP_OP_FMOD) && !gp_is_float(type))
    fault = gp_merge_faults(builder, fault, fault_if_zero(builder, b.id, type));
  if (gp_operations[op].rule == GP_RULE_COMPARISON) type = GP_BOOL;
  return (gp_term){.id = gp_emit(builder, op, type, a.id, b.id, c.id), .fault = fault};
}

gp_term gp_binary(gp_builder *builder, gp_op op, gp_term a, gp_term b) {
  return primitive(builder, op, a, b, (gp_term){0});
}

gp_id gp_choose_fault(gp_builder *builder, gp_id condition, gp_id yes, gp_id no) {
  if (yes == no) return yes;
  gp_id none = gp_emit_immediate(builder, GP_U8, 0);
  return gp_emit(builder, GP_OP_CHOOSE_FAULT, GP_U8, condition, yes ? yes : none, no ? no : none);
}

// Both branches are computed, but only the fault of the one that is taken counts.
gp_term gp_choice(gp_builder *builder, gp_term condition, gp_term yes, gp_term no) {
  gp_id fault = gp_merge_faults(builder, condition.fault,
                                gp_choose_fault(builder, condition.id, yes.fault, no.fault));
  gp_type type = gp_term_type(builder, yes);
  return (gp_term){.id = gp_emit(builder, GP_OP_WHERE, type, condition.id, yes.id, no.id),
                   .fault = fault};
}

// isinf and isfinite. An integer is compared with itself, which keeps its fault.
static gp_term test_magnitude(gp_builder *builder, gp_op op, gp_term a) {
  gp_type type = gp_term_type(builder, a);
  if (!gp_is_float(type)) return gp_binary(builder, op == GP_OP_ISINF ? GP_OP_NE : GP_OP_EQ, a, a);
  gp_term magnitude = gp_binary(builder, GP_OP_ABS, a, (gp_term){0});
  gp_term infinity = {.id = gp_emit_constant(builder, type, gp_greatest_value(type))};
  return gp_binary(builder, op == GP_OP_ISINF ? GP_OP_EQ : GP_OP_LT, magnitude, infinity);
}

static gp_term lower(gp_builder *builder, gp_op op, gp_term a, gp_term b, gp_term c) {
  gp_type type = gp_term_type(builder, a);
  switch (op) {
  case GP_OP_GT: return gp_binary(builder, GP_OP_LT, b, a);
  case GP_OP_GE: return gp_binary(builder, GP_OP_LE, b, a);
  case GP_OP_ISNAN: return gp_binary(builder, GP_OP_NE, a, a);
  case GP_OP_ISINF:
  case GP_OP_ISFINITE: return test_magnitude(builder, op, a);
  case GP_OP_ROUND:
  case GP_OP_TRUNC: return gp_is_float(type) ? primitive(builder, op, a, b, c) : a;
  case GP_OP_SQUARE: return gp_binary(builder, GP_OP_MUL, a, a);
  case GP_OP_CLAMP: return gp_binary(builder, GP_OP_MIN, gp_binary(builder, GP_OP_MAX, a, b), c);
  case GP_OP_IDENTITY: return a;
  case GP_OP_LAND: return gp_choice(builder, a, b, gp_immediate(builder, GP_BOOL, 0));
  case GP_OP_LOR: return gp_choice(builder, a, gp_immediate(builder, GP_BOOL, 1), b);
  case GP_OP_LNOT:
  case GP_OP_BNOT:
    return type == GP_BOOL ? gp_binary(builder, GP_OP_BXOR, a, gp_immediate(builder, GP_BOOL, 1))
                           : primitive(builder, op, a, b, c);
  case GP_OP_FLOOR:
  case GP_OP_CEIL:
    return gp_is_float(type) ? gp_cast(builder, primitive(builder, op, a, b, c), GP_I64) : a;
  default: return primitive(builder, op, a, b, c);
  }
}

static bool apply_choice(gp_builder *builder, const gp_term *operand, gp_term *result) {
  gp_type type;
  if (!require_bool(GP_OP_WHERE, gp_term_type(builder, operand[0])) ||
      !gp_common_type_of(builder, operand + 1, 2, &type))
    return false;
  gp_term condition = gp_cast(builder, operand[0], GP_BOOL);
  gp_term yes = gp_cast(builder, operand[1], type), no = gp_cast(builder, operand[2], type);
  *result = gp_choice(builder, condition, yes, no);
  return true;
}

// The count is cast to the type of the shifted value. It is first clamped to -64..64, or a large
// one could wrap around to a small one.
static gp_term shift_count(gp_builder *builder, gp_term count, gp_type type) {
  enum { BEYOND_ANY_WIDTH = 64 };
  gp_type own = gp_term_type(builder, count);
  if (!count.id) {
    int64_t *integer = &count.literal_value.i64;
    *integer = *integer > BEYOND_ANY_WIDTH    ? BEYOND_ANY_WIDTH
               : *integer < -BEYOND_ANY_WIDTH ? -BEYOND_ANY_WIDTH
                                              : *integer;
    return (gp_term){.id = gp_emit_constant(builder, type, count.literal_value),
                     .fault = count.fault};
  }
  if (own > GP_I32) {
    gp_term most = gp_immediate(builder, own, BEYOND_ANY_WIDTH);
    count = gp_binary(builder, GP_OP_MIN, count, most);
    if (gp_is_signed(own))
      count =
          gp_binary(builder, GP_OP_MAX, count, gp_binary(builder, GP_OP_NEG, most, (gp_term){0}));
  }
  return gp_cast(builder, count, type);
}

static bool apply_shift(gp_builder *builder, gp_op op, const gp_term *operand, gp_term *result) {
  gp_type type = gp_term_type(builder, operand[0]), count_type = gp_term_type(builder, operand[1]);
  if (!require_integer(gp_operations[op].name, type) ||
      !require_integer(gp_operations[op].name, count_type))
    return false;
  if (!operand[0].id) type = gp_literal_type_beside(gp_literal_of(operand[0]), count_type);
  type = gp_widened(type);
  gp_term shifted = gp_cast(builder, operand[0], type);
  *result = gp_binary(builder, op, shifted, shift_count(builder, operand[1], type));
  return true;
}

static bool apply(gp_builder *builder, gp_op op, const gp_term *operand, gp_term *result) {
  if (gp_operations[op].rule == GP_RULE_CHOICE) return apply_choice(builder, operand, result);
  if (gp_operations[op].rule == GP_RULE_SHIFT) return apply_shift(builder, op, operand, result);
  gp_type type;
  if (!working_type(builder, op, operand, &type)) return false;
  int arity = gp_operations[op].arity;
  gp_term a = gp_cast(builder, operand[0], type);
  gp_term b = arity > 1 ? gp_cast(builder, operand[1], type) : (gp_term){0};
  gp_term c = arity > 2 ? gp_cast(builder, operand[2], type) : (gp_term){0};
  *result = lower(builder, op, a, b, c);
  return true;
}

// Arithmetic on Lua numbers alone gives a Lua number, so that in x * (dt / 2) the right operand
// still adapts to the type of x.
void gp_fold_constants(gp_builder *builder, gp_checkpoint mark, gp_term *result) {
  enum { MAX_FOLDED = 32 }; // more instructions than any one operation turns into
  const gp_program *program = &builder->program;
  gp_type type = gp_term_type(builder, *result);
  if (!result->id || builder->overflowed || program->length - mark.length > MAX_FOLDED) return;
  if (type != GP_BOOL && type != GP_I64 && type != GP_F64) return;

  gp_value value[MAX_FOLDED] = {{0}};
  for (gp_id id = mark.length; id < program->length; id++)
    value[id - mark.length] =
        gp_compute_instruction(program, builder->constant, id, value, mark.length);
  if (result->fault && value[result->fault - mark.length].u8) return;
  *result = gp_literal_term(gp_literal_from(type, &value[result->id - mark.length]));
  gp_rewind(builder, mark);
}

static bool apply_and_adapt(gp_builder *builder, gp_op op, const gp_term *operand,
                            gp_term *result) {
  bool has_adapting = false, has_typed = false;
  for (int k = op == GP_OP_WHERE; k < gp_operations[op].arity; k++) {
    has_adapting |= operand[k].adapts;
    has_typed |= operand[k].id && !operand[k].adapts;
  }
  if (!apply(builder, op, operand, result)) return false;
  result->adapts = has_adapting && !has_typed;
  return true;
}

bool gp_apply_operation(gp_builder *builder, gp_op op, const gp_term *operand, gp_term *result) {
  bool only_lua_values = true;
  for (int k = 0; only_lua_values && k < gp_operations[op].arity; k++)
    only_lua_values = !operand[k].id && !operand[k].fault;
  if (!only_lua_values) return apply_and_adapt(builder, op, operand, result);
  // Lua numbers alone are computed as Lua would, whatever the option `float` says.
  gp_checkpoint mark = gp_checkpoint_of(builder);
  bool prefers_f32 = builder->options.prefers_f32;
  builder->options.prefers_f32 = false;
  bool applied = apply(builder, op, operand, result);
  builder->options.prefers_f32 = prefers_f32;
  if (applied) gp_fold_constants(builder, mark, result);
  return applied;
}
