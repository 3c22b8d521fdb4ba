// Element types, and how Lua's values map onto them.
#ifndef GPUPRIM_BASE_TYPES_H
#define GPUPRIM_BASE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// The table of types. Its columns are the identifier, the name that users see, the name in kernel
// code (gp_i8), and what a cast from the type is named after (gp_f32_from_signed). gp_common_type
// relies on the order.
#define GP_TYPES(X)                                                                                \
  X(BOOL, "bool", boolean, unsigned)                                                               \
  X(I8, "i8", i8, signed)                                                                          \
  X(U8, "u8", u8, unsigned)                                                                        \
  X(I16, "i16", i16, signed)                                                                       \
  X(U16, "u16", u16, unsigned)                                                                     \
  X(I32, "i32", i32, signed)                                                                       \
  X(U32, "u32", u32, unsigned)                                                                     \
  X(I64, "i64", i64, signed)                                                                       \
  X(U64, "u64", u64, unsigned)                                                                     \
  X(F32, "f32", f32, f32)                                                                          \
  X(F64, "f64", f64, f64)

typedef enum {
#define GP_TYPE_ID(id, name, scalar, kind) GP_##id,
  GP_TYPES(GP_TYPE_ID) GP_TYPE_COUNT,
  GP_NO_TYPE = GP_TYPE_COUNT
} gp_type;

// One element of any type. A narrow one is in the first bytes, which are the low bits of `u64`.
typedef union {
  uint64_t u64;
  int64_t i64;
  uint32_t u32;
  int32_t i32;
  uint16_t u16;
  int16_t i16;
  uint8_t u8;
  int8_t i8;
  float f32;
  double f64;
} gp_value;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a value's first bytes are its low bits");

// Holds every value of every integer type, and sums of them.
__extension__ typedef __int128 gp_wide_integer;

// A Lua value: its type is GP_BOOL, GP_I64 or GP_F64.
typedef struct {
  gp_type type;
  gp_value value;
} gp_literal;

const char *gp_type_name(gp_type type);
gp_type gp_type_named(const char *name); // GP_NO_TYPE if there is none

static inline size_t gp_type_size(gp_type type) {
  static const uint8_t sizes[GP_TYPE_COUNT] = {
      [GP_BOOL] = 1, [GP_I8] = 1,  [GP_U8] = 1,  [GP_I16] = 2, [GP_U16] = 2, [GP_I32] = 4,
      [GP_U32] = 4,  [GP_I64] = 8, [GP_U64] = 8, [GP_F32] = 4, [GP_F64] = 8};
  return sizes[type];
}

static inline size_t gp_bytes_of(gp_type type, int64_t count) {
  return (size_t)count * gp_type_size(type);
}
static inline bool gp_is_float(gp_type type) { return type == GP_F32 || type == GP_F64; }
static inline bool gp_is_signed(gp_type type) {
  return type == GP_I8 || type == GP_I16 || type == GP_I32 || type == GP_I64;
}

// The type that arithmetic on `type` works in.
static inline gp_type gp_widened(gp_type type) { return type < GP_I32 ? GP_I32 : type; }

// The narrowest type that holds both, or GP_NO_TYPE for u64 with a signed type.
static inline gp_type gp_common_type(gp_type a, gp_type b) {
  // Types are listed by size, each signed type before its unsigned one, and floats last.
  gp_type lower = a < b ? a : b, upper = a < b ? b : a;
  if (gp_is_float(upper) || gp_is_signed(upper) || !gp_is_signed(lower)) return upper;
  return upper == GP_U64 ? GP_NO_TYPE : (gp_type)(upper + 1);
}

// For floats these are the infinities.
gp_value gp_least_value(gp_type type);
gp_value gp_greatest_value(gp_type type);

// Writes all 8 bytes, since reading a word just after half of it was written stalls the processor.
static inline gp_value gp_f32_value(float number) {
  uint32_t bits;
  memcpy(&bits, &number, sizeof bits);
  return (gp_value){.u64 = bits};
}

static inline gp_literal gp_integer_literal(int64_t value) {
  return (gp_literal){GP_I64, {.i64 = value}};
}

// An element as Lua would see it. A u64 keeps its bits, so a large one is a negative integer.
static inline gp_literal gp_literal_from(gp_type type, const void *element) {
  switch (type) {
  case GP_BOOL: return (gp_literal){GP_BOOL, {.u64 = *(const uint8_t *)element != 0}};
  case GP_I8: return gp_integer_literal(*(const int8_t *)element);
  case GP_U8: return gp_integer_literal(*(const uint8_t *)element);
  case GP_I16: return gp_integer_literal(*(const int16_t *)element);
  case GP_U16: return gp_integer_literal(*(const uint16_t *)element);
  case GP_I32: return gp_integer_literal(*(const int32_t *)element);
  case GP_U32: return gp_integer_literal(*(const uint32_t *)element);
  case GP_F32: return (gp_literal){GP_F64, {.f64 = *(const float *)element}};
  case GP_F64: return (gp_literal){GP_F64, {.f64 = *(const double *)element}};
  default: return gp_integer_literal(*(const int64_t *)element);
  }
}

// With a constant size in each case, the compiler inlines memcpy.
static inline void gp_store_value(void *element, gp_value value, size_t size) {
  switch (size) {
  case 1: memcpy(element, &value, 1); break;
  case 2: memcpy(element, &value, 2); break;
  case 4: memcpy(element, &value, 4); break;
  default: memcpy(element, &value, 8);
  }
}

enum { GP_ELEMENT_TEXT_SIZE = 32 };
void gp_format_element(gp_type type, gp_literal element, char text[GP_ELEMENT_TEXT_SIZE]);

// Converts a Lua value for storing; false if it does not fit.
bool gp_literal_to(gp_literal literal, gp_type type, gp_value *value);

// The type that a Lua value takes when the other operand has type `other`: that type if the value
// fits it, so that x + 1 keeps the type of x, and otherwise the value's own.
gp_type gp_literal_type_beside(gp_literal literal, gp_type other);

#endif
