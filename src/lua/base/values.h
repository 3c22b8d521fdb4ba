// Plain Lua values as arguments, and as elements.
#ifndef GPUPRIM_LUA_BASE_VALUES_H
#define GPUPRIM_LUA_BASE_VALUES_H

#include "lua/base/binding.h"

// Pushes a short description of a value for an error, such as `1.5` or `a string ("abc")`.
const char *gpl_describe(lua_State *L, int index);

// Pushes a short text, formatted as by printf. Lua's own formats for integers vary by version.
__attribute__((format(printf, 2, 3))) void gpl_push_formatted(lua_State *L, const char *format,
                                                              ...);

_Noreturn void gpl_raise_expected(lua_State *L, int index, const char *argument,
                                  const char *expected);

// Raises if there are more than `count` arguments.
void gpl_check_argument_count(lua_State *L, int count);

int64_t gpl_check_integer(lua_State *L, int index, const char *argument);
int64_t gpl_check_length(lua_State *L, int index, const char *argument);

// A string without a zero byte, at which C would cut it short.
const char *gpl_check_name(lua_State *L, int index, const char *argument);

gp_type gpl_check_type(lua_State *L, int index, const char *argument);

// False for anything but a number or a boolean.
bool gpl_to_literal(lua_State *L, int index, gp_literal *literal);

static inline void gpl_push_literal(lua_State *L, gp_literal literal) {
  if (literal.type == GP_BOOL) {
    lua_pushboolean(L, literal.value.u8);
  } else if (literal.type == GP_I64) {
    gpl_push_int64(L, literal.value.i64);
  } else {
    lua_pushnumber(L, literal.value.f64);
  }
}

// False for a value that does not fit.
bool gpl_to_element(lua_State *L, int index, gp_type type, gp_value *value);

// `position` is the element's index for an error, or 0.
gp_value gpl_check_element(lua_State *L, int index, gp_type type, const char *argument,
                           int64_t position);
_Noreturn void gpl_raise_does_not_fit(lua_State *L, int index, gp_type type, const char *argument,
                                      int64_t position);

// Pushes a buffer for elements on the host, which the collector frees.
char *gpl_new_buffer(lua_State *L, gp_type type, int64_t count);

#endif
