// Names, ranges and text of the element types, and the conversion of Lua's values to them.
#include "base/types.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/scalar.h"

#define TYPE_NAME(id, name, scalar, kind) name,
static const char *const names[] = {GP_TYPES(TYPE_NAME)};

const char *gp_type_name(gp_type type) { return names[type]; }

gp_type gp_type_named(const char *name) {
  gp_type type = 0;
  while (type < GP_NO_TYPE && strcmp(name, gp_type_name(type)) != 0) type++;
  return type;
}

gp_value gp_greatest_value(gp_type type) {
  if (type == GP_F32) return (gp_value){.u64 = gp_to_bits_f32(INFINITY)};
  if (type == GP_F64) return (gp_value){.f64 = INFINITY};
  if (type == GP_BOOL) return (gp_value){.u64 = 1};
  return (gp_value){.u64 = UINT64_MAX >> (64 - 8 * gp_type_size(type) + gp_is_signed(type))};
}

gp_value gp_least_value(gp_type type) {
  if (type == GP_F32) return (gp_value){.u64 = gp_to_bits_f32(-INFINITY)};
  if (type == GP_F64) return (gp_value){.f64 = -INFINITY};
  return (gp_value){.u64 = gp_is_signed(type) ? ~gp_greatest_value(type).u64 : 0};
}

void gp_format_element(gp_type type, gp_literal element, char text[GP_ELEMENT_TEXT_SIZE]) {
  if (type == GP_BOOL) {
    (void)snprintf(text, GP_ELEMENT_TEXT_SIZE, "%s", element.value.u8 ? "true" : "false");
  } else if (gp_is_float(type)) {
    (void)snprintf(text, GP_ELEMENT_TEXT_SIZE, "%.*g", type == GP_F32 ? 7 : 14, element.value.f64);
  } else if (type == GP_U64) {
    (void)snprintf(text, GP_ELEMENT_TEXT_SIZE, "%" PRIu64, element.value.u64);
  } else {
    (void)snprintf(text, GP_ELEMENT_TEXT_SIZE, "%" PRId64, element.value.i64);
  }
}

static inline bool integer_to(int64_t integer, gp_type type, gp_value *value) {
  if (type == GP_F32) {
    *value = gp_f32_value((float)integer);
  } else if (type == GP_F64) {
    value->f64 = (double)integer;
  } else {
    value->i64 = integer;
    return type == GP_U64 ||
           (integer >= gp_least_value(type).i64 && integer <= gp_greatest_value(type).i64);
  }
  return true;
}

static bool float_to(double number, gp_type type, gp_value *value) {
  if (type == GP_F32) {
    *value = gp_f32_value((float)number);
  } else if (type == GP_F64) {
    value->f64 = number;
  } else if (number != floor(number)) {
    return false;
  } else if (type == GP_U64) {
    value->u64 = gp_u64_from_f64(number);
    return number >= 0 && number < 0x1p64;
  } else {
    return number >= -0x1p63 && number < 0x1p63 && integer_to((int64_t)number, type, value);
  }
  return true;
}

bool gp_literal_to(gp_literal literal, gp_type type, gp_value *value) {
  value->u64 = 0;
  if (literal.type == GP_BOOL || type == GP_BOOL) {
    *value = literal.value;
    return literal.type == type;
  }
  return literal.type == GP_I64 ? integer_to(literal.value.i64, type, value)
                                : float_to(literal.value.f64, type, value);
}

gp_type gp_literal_type_beside(gp_literal literal, gp_type other) {
  gp_value unused;
  if (gp_is_float(other) && literal.type != GP_BOOL) return other;
  if (other == GP_NO_TYPE || literal.type == GP_F64) return literal.type;
  return gp_literal_to(literal, other, &unused) ? other : literal.type;
}
