// A list's term is its GP_OP_ARRAY, and has its position among the builder's lists as its literal.
#include "compile/effects/lists.h"

#include "compile/shorthands.h"

static bool is_declared(const gp_list *list) { return list->expr->cast_to != GP_NO_TYPE; }

static bool find_list(gp_builder *builder, const gp_expr *expr, int *number) {
  gp_lists *all = &builder->lists;
  int arrays = 0;
  for (gp_id id = 1; id < builder->program.length; id++)
    arrays += builder->program.code[id].op == GP_OP_ARRAY;
  for (*number = 0; *number < all->count && all->list[*number].expr != expr;) ++*number;
  if (arrays == GP_MAX_LISTS || *number == GP_LIST_SLOTS)
    return gp_fail("a call has at most %d lists that are written at computed indices",
                   GP_MAX_LISTS);
  if (*number == all->count)
    all->list[all->count++] =
        (gp_list){expr, expr->cast_to, .number = gp_literal_term(gp_integer_literal(0))};
  return true;
}

static bool make_list(gp_builder *builder, const gp_expr *expr, gp_term *operand) {
  if (builder->walk.max_operations != GP_MAX_OPERATIONS)
    return gp_fail("the operator of a scan or reduction cannot write a list at a computed index; "
                   "choose with `if` instead");
  gp_value length;
  int number;
  if (operand[1].id || !gp_literal_to(gp_literal_of(operand[1]), GP_I64, &length) ||
      length.i64 < 0 || (expr->cast_to != GP_NO_TYPE && length.i64 > GP_MAX_LIST_LENGTH))
    return gp_fail(
        "the length of gp.op.array must be an integer from 0 to %d, and the same for all "
        "elements",
        GP_MAX_LIST_LENGTH);
  if (!find_list(builder, expr, &number)) return false;
  const gp_list *list = &builder->lists.list[number];
  operand[0].fault = 0;
  gp_instruction array = {GP_OP_ARRAY,
                          GP_U64,
                          {gp_guard_with(builder, operand[0]), (uint16_t)length.i64,
                           list->type == GP_NO_TYPE ? GP_BOOL : list->type, is_declared(list)}};
  operand[0] = (gp_term){.id = gp_emit_ordered(builder, array), .literal_value.i64 = number};
  return true;
}

// A float is wider than any integer.
static bool is_wider(gp_term number, gp_term other) {
  if (number.literal_type != other.literal_type) return number.literal_type > other.literal_type;
  gp_type own = gp_literal_type_beside(gp_literal_of(number), GP_U8);
  return own != GP_U8 && gp_literal_type_beside(gp_literal_of(other), GP_I32) == GP_I32;
}

static bool widen(gp_builder *builder, gp_list *list, gp_term value) {
  bool has_type = list->type != GP_NO_TYPE;
  gp_type type = gp_term_type(builder, value);
  if ((has_type || list->has_number) &&
      (type == GP_BOOL) != ((has_type ? list->type : list->number.literal_type) == GP_BOOL))
    return gp_fail(
        "a list that is written at computed indices cannot hold both numbers and booleans");
  if (!value.id && !has_type) {
    if (!list->has_number || is_wider(value, list->number))
      list->number = gp_literal_term(gp_literal_of(value));
    list->has_number = true;
    return true;
  }
  // Each pass meets every Lua number again, so the next one joins those that came before this.
  if (has_type && !gp_common_type_of(
                      builder, (gp_term[]){gp_immediate(builder, list->type, 0), value}, 2, &type))
    return false;
  list->has_widened |= type != list->type;
  list->type = type;
  return true;
}

// Until a list has a type it is read as a Lua number, and this pass's instructions will not be
// kept.
static bool access(gp_builder *builder, bool writes, gp_term *operand) {
  gp_list *list = &builder->lists.list[operand[1].literal_value.i64];
  gp_id array = operand[1].id;
  if (writes && !is_declared(list) && !widen(builder, list, operand[3])) return false;
  if (list->type == GP_NO_TYPE) {
    operand[0] = list->number;
    return true;
  }
  gp_term offset = gp_cast(builder,
                           (gp_term){operand[2].id, 0, operand[2].literal_type,
                                     .literal_value = operand[2].literal_value},
                           GP_U64);
  gp_term length = gp_immediate(builder, GP_U64, builder->program.code[array].argument[1]);
  operand[0].fault = 0; // after a fault, what the element does to its own memory does not matter
  gp_id guard = gp_both(builder, (gp_term){.id = gp_guard_with(builder, operand[0])},
                        gp_binary(builder, GP_OP_LT, offset, length))
                    .id;
  gp_id narrow = gp_cast(builder, offset, GP_U32).id;
  gp_term value = writes ? gp_cast(builder, operand[3], list->type) : (gp_term){.id = array};
  gp_instruction instruction = {writes ? GP_OP_ARRAY_WRITE : GP_OP_ARRAY_READ,
                                (uint8_t)list->type,
                                {guard, narrow, value.id, writes ? array : 0}};
  operand[0] = (gp_term){.id = gp_emit_ordered(builder, instruction),
                         .fault = builder->options.check ? value.fault : 0};
  return true;
}

bool gp_apply_to_list(gp_builder *builder, const gp_expr *expr, gp_term *operand) {
  return expr->op == GP_OP_NEW_LIST ? make_list(builder, expr, operand)
                                    : access(builder, expr->op == GP_OP_LIST_SET, operand);
}

// Lists that have only ever held Lua numbers get their own types once no other widens.
bool gp_widen_lists(gp_builder *builder, int first) {
  gp_list *start = builder->lists.list + first, *end = builder->lists.list + builder->lists.count;
  bool has_widened = false;
  for (gp_list *list = start; list < end; list++) {
    has_widened |= list->has_widened;
    list->has_widened = false;
  }
  if (has_widened) return true;
  for (gp_list *list = start; list < end; list++) {
    if (list->type != GP_NO_TYPE) continue;
    list->type = gp_term_type(builder, list->number);
    has_widened = true;
  }
  if (!has_widened) builder->lists.count = first;
  return has_widened;
}
