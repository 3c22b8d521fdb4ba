// A sequence that is written from the host, as by v[i] = x, fill and copy. It is a vector, or a
// view such as a zip or a stride whose elements are stored in vectors.
#ifndef GPUPRIM_LUA_VECTOR_TARGET_H
#define GPUPRIM_LUA_VECTOR_TARGET_H

#include "compile/view.h"
#include "lua/base/binding.h"

// There is a type and a span for each of the `count` parts. A part that is gp.discard has
// GP_NO_TYPE, and a span without a vector.
typedef struct {
  const gp_sequence *sequence;
  const char *argument;
  int64_t length;
  int count;
  gp_type type[GP_MAX_ARGUMENTS];
  gp_span span[GP_MAX_ARGUMENTS];
} gpl_target;

// Fills `target` from the sequence at `index`.
// Raises if it cannot be written, or if its parts overlap.
void gpl_check_target(lua_State *L, int index, const char *argument, gpl_target *target);

// Looks the spans up again, since a finalizer may have freed or resized a vector. Fails if so.
bool gpl_refresh_target(gpl_target *target);

// Converts the Lua value at `index` to one element of the target, with a value for each part. A zip
// takes a list, or one value for all its parts. `position` is for errors, and may be 0.
void gpl_check_target_value(lua_State *L, int index, const gpl_target *target, const char *argument,
                            int64_t position, gp_value *value);

#endif
