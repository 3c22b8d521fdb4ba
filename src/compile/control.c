// Lowers each control operation to primitives, now that its operands have types.
#include "compile/control.h"

#include "compile/load.h"
#include "compile/typing.h"
#include "ir/constant_folding.h"

static gp_term boolean(bool value, gp_id fault) {
  return (gp_term){.fault = fault, .literal_type = GP_BOOL, .literal_value = {value}};
}

static bool apply(gp_builder *builder, gp_op op, gp_term a, gp_term b, gp_term *result) {
  return gp_apply_operation(builder, op, (gp_term[]){a, b}, result);
}

static bool is_bool(const gp_builder *builder, gp_term term) {
  return gp_term_type(builder, term) == GP_BOOL;
}

// Whether a `for` loop with a step of 1 goes on after `index`. The integer form cannot overflow.
static bool for_continues(gp_builder *builder, gp_term index, gp_term limit, gp_term *result) {
  if (!gp_is_float(gp_term_type(builder, index)) && !gp_is_float(gp_term_type(builder, limit)))
    return apply(builder, GP_OP_LT, index, limit, result);
  gp_term next;
  return apply(builder, GP_OP_ADD, index, gp_literal_term(gp_integer_literal(1)), &next) &&
         apply(builder, GP_OP_LE, next, limit, result);
}

static bool check_step(gp_builder *builder, gp_term step, gp_term *result) {
  gp_term is_zero;
  if (!apply(builder, GP_OP_EQ, step, gp_literal_term(gp_integer_literal(0)), &is_zero))
    return false;
  *result =
      boolean(true, gp_fault_if(builder, gp_cast(builder, is_zero, GP_BOOL).id, GP_FAULT_STEP));
  return true;
}

static gp_id fault_unless(gp_builder *builder, gp_term holds, gp_fault_site site) {
  if (!holds.id && holds.literal_type == GP_BOOL && holds.literal_value.u8)
    return 0; // a test of a type
  gp_term fails = gp_binary(builder, GP_OP_BXOR, gp_cast(builder, holds, GP_BOOL),
                            gp_immediate(builder, GP_BOOL, 1));
  return gp_fault_at(builder, fails.id, site, 0);
}

// `kind` is a Lua number.
static gp_term check(gp_builder *builder, gp_term holds, gp_term kind) {
  gp_fault_site site = {.kind = (gp_fault_kind)kind.literal_value.u64};
  return boolean(true, gp_merge_faults(builder, holds.fault, fault_unless(builder, holds, site)));
}

// Gives an offset into the result of a scatter or a bincount. `length` and `kind` are Lua numbers.
static gp_term check_offset(gp_builder *builder, gp_term offset, gp_term length, gp_term kind) {
  gp_fault_site site = {(gp_fault_kind)kind.literal_value.u64, .length = length.literal_value.i64};
  if (site.kind == GP_FAULT_OUTSIDE) site.name = "dst";
  gp_id is_outside;
  offset.fault = gp_check_offset(builder, offset, site, &is_outside);
  return offset;
}

// The function has met the condition's own faults already.
gp_term gp_assert(gp_builder *builder, gp_term holds, const char *text) {
  return boolean(true,
                 fault_unless(builder, holds, (gp_fault_site){GP_FAULT_ASSERTION, .text = text}));
}

static int64_t integer_of(gp_term number) {
  return gp_compute_cast(number.literal_value, number.literal_type, GP_I64).i64;
}

gp_term gp_check_list_index(gp_builder *builder, const gp_term *operand, const char *name) {
  int64_t first = integer_of(operand[1]);
  gp_fault_site site = {GP_FAULT_LIST_INDEX, .shift = (int32_t)(first - 1),
                        .length = integer_of(operand[2]) - first + 1, .name = name};
  gp_term index = gp_cast(builder, operand[0], GP_I64);
  gp_term offset = gp_binary(builder, GP_OP_SUB, index, gp_cast(builder, operand[1], GP_I64));
  gp_id is_outside;
  offset.fault = 0;
  return boolean(true, gp_check_offset(builder, offset, site, &is_outside));
}

// The i64 under which a table has the value for this key. A float that is not whole, or a boolean,
// gives an integer that no table has.
static bool to_key(gp_builder *builder, gp_term key, gp_term *result) {
  gp_term absent = gp_literal_term(gp_integer_literal(INT64_MIN)), whole, is_whole;
  gp_type type = gp_term_type(builder, key);
  if (!gp_is_float(type)) {
    *result = type == GP_BOOL ? absent : key.id ? gp_cast(builder, key, GP_I64) : key;
    return true;
  }
  return gp_apply_operation(builder, GP_OP_FLOOR, &key, &whole) &&
         apply(builder, GP_OP_EQ, whole, key, &is_whole) &&
         gp_apply_operation(builder, GP_OP_WHERE, (gp_term[]){is_whole, whole, absent}, result);
}

// A copy of a GP_OP_FAULT at `place`, for the current place. 0 for any other fault value.
static gp_id copy_fault(gp_builder *builder, gp_id fault, const char *place) {
  gp_instruction original = builder->program.code[fault];
  if (!fault || original.op != GP_OP_FAULT) return 0;
  gp_fault_site site = builder->site[original.argument[1] - GP_FIRST_SITE];
  if (site.place != place) return 0;
  site.place = NULL;
  return gp_fault_at(builder, original.argument[0], site, original.argument[2]);
}

// A node's own fault follows those of its operands, which the function has met already. Only the
// faults of a view that it reads come after it.
static gp_id relocated(gp_builder *builder, gp_id fault, const char *place, bool may_be_view) {
  gp_instruction merged = builder->program.code[fault];
  if (!fault || merged.op != GP_OP_FIRST_FAULT) return copy_fault(builder, fault, place);
  gp_id own = copy_fault(builder, merged.argument[1], place);
  if (own || !may_be_view) return own;
  own = relocated(builder, merged.argument[0], place, false);
  return own ? gp_merge_faults(builder, own, merged.argument[1]) : 0;
}

gp_term gp_relocate(gp_builder *builder, gp_term shared, const char *place) {
  gp_id fault = relocated(builder, shared.fault, place, true);
  return boolean(true, fault ? fault : shared.fault);
}

bool gp_apply_control(gp_builder *builder, gp_op op, const gp_term *operand, gp_term *result) {
  gp_term a = operand[0];
  switch (op) {
  case GP_OP_FOR_CONTINUES: return for_continues(builder, a, operand[1], result);
  case GP_OP_CHECK_STEP: return check_step(builder, a, result);
  case GP_OP_TO_KEY: return to_key(builder, a, result);
  case GP_OP_IS_BOOL: *result = boolean(is_bool(builder, a), 0); break;
  case GP_OP_IS_FLOAT: *result = boolean(gp_is_float(gp_term_type(builder, a)), 0); break;
  case GP_OP_STATIC_WHERE: *result = operand[a.literal_value.u8 ? 1 : 2]; break;
  case GP_OP_REQUIRE_NUMBER:
    *result = boolean(true, 0);
    return !is_bool(builder, a) ||
           gp_fail("a bool is given to 'type' in a function that works only for numbers there; "
                   "cast it, as in gp.op.i32(x)");
  case GP_OP_FORMER_VALUE:
    *result = (gp_term){.id = a.id};
    return builder->options.fast ||
           gp_fail("gp.atomic gives the former value only with the option fast = true, since that "
                   "depends on the order of the elements");
  case GP_OP_CHECK: *result = check(builder, a, operand[1]); break;
  case GP_OP_CHECK_OFFSET: *result = check_offset(builder, a, operand[1], operand[2]); break;
  case GP_OP_UNNUMBERED:
  case GP_OP_UNNUMBERED_RESULTS:
    builder->sites.numbering.hides_inputs |= op == GP_OP_UNNUMBERED;
    builder->sites.numbering.hides_results = true;
    *result = a;
    break;
  case GP_OP_SAME: // Lua's ==, by which no number is a boolean
    if (is_bool(builder, a) == is_bool(builder, operand[1]))
      return apply(builder, GP_OP_EQ, a, operand[1], result);
    *result = boolean(false, 0);
    break;
  case GP_OP_TRUTH: // every number is true
    *result = is_bool(builder, a) ? a : a.id ? gp_immediate(builder, GP_BOOL, 1) : boolean(true, 0);
    break;
  case GP_OP_BOTH_FAULTS:
    *result = boolean(true, gp_merge_faults(builder, a.fault, operand[1].fault));
    break;
  case GP_OP_EITHER_FAULT: { // a condition, then the faults of its two branches
    gp_id yes = operand[1].fault, no = operand[2].fault;
    *result = boolean(
        true, yes == no ? yes : gp_choose_fault(builder, gp_cast(builder, a, GP_BOOL).id, yes, no));
    break;
  }
  // A function's effect has the faults of all its steps. Only those of the option `check` are not
  // there, since a graph serves calls with and without it. They travel with the values.
  case GP_OP_AFTER_EFFECT:
    *result = operand[1];
    result->fault =
        builder->options.check ? gp_merge_faults(builder, a.fault, result->fault) : a.fault;
    break;
  default: // GP_OP_WITH_FAULT: the second operand's value, with only the first's fault
    *result = operand[1];
    result->fault = a.fault;
  }
  return true;
}
