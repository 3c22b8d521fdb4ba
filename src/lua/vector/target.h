// A sequence that Lua values or copies are written to: a vector, or a view of vectors.
#ifndef GPUPRIM_LUA_VECTOR_TARGET_H
#define GPUPRIM_LUA_VECTOR_TARGET_H

#include "compile/view.h"
#include "lua/base/binding.h"

// A part that is discarded has no type, and a span without a vector.
typedef struct {
  const gp_sequence *sequence;
  const char *argument;
  int64_t length;
  int count;
  gp_type type[GP_MAX_ARGUMENTS];
  gp_span span[GP_MAX_ARGUMENTS];
} gpl_target;

void gpl_check_target(lua_State *L, int index, const char *argument, gpl_target *target);

// Finds the spans anew, since a finalizer may have freed or resized a vector.
bool gpl_locate(gpl_target *target);

// One element for the target. For a zip that is a list, or one value for all its parts.
void gpl_check_parts(lua_State *L, int index, const gpl_target *target, const char *argument,
                     int64_t position, gp_value *value);

#endif
