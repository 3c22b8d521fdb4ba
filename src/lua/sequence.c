#include "lua/sequence.h"

#include <inttypes.h>

#include "gpuprim.h"
#include "lua/values.h"

// A slice leaves `own` unused, and has its vector's object as its user value.
typedef struct {
  gp_sequence sequence;
  gp_vector own;
} object;

gp_sequence *gpl_new_vector(lua_State *L) {
  gpl_feel_pressure(L);
  object *made = gpl_new_object(L, GPL_SEQUENCE, sizeof *made, 0);
  made->sequence.vector = &made->own;
  return &made->sequence;
}

gp_sequence *gpl_to_sequence(lua_State *L, int index) {
  return luaL_testudata(L, index, GPL_SEQUENCE);
}

gp_sequence *gpl_check_sequence(lua_State *L, int index, const char *argument) {
  gp_sequence *sequence = gpl_to_sequence(L, index);
  if (!sequence) gpl_raise_expected(L, index, argument, "a vector");
  return sequence;
}

gp_span gpl_check_span(lua_State *L, int index, const char *argument) {
  const gp_sequence *sequence = gpl_check_sequence(L, index, argument);
  gp_span span;
  GPL_TRY(L, gp_resolve(sequence, &span) || gp_blame(argument));
  return span;
}

gpuprim_span gpuprim_checkspan(lua_State *L, int index) {
  const gp_sequence *sequence = luaL_checkudata(L, index, GPL_SEQUENCE);
  gp_span span;
  if (!gp_resolve(sequence, &span) || !gp_claim_for_writing(span.vector, span.vector->stream) ||
      !gp_finish_stream(span.vector->stream)) {
    gpl_raise_as(L, "checkspan", gp_last_error()->message);
  }
  return (gpuprim_span){gp_span_data(span), span.length, gp_type_name(span.vector->type),
                        gp_device_of(span.vector)->name};
}

static int slice(lua_State *L) {
  gp_span whole = gpl_check_span(L, 1, "v");
  gpl_check_argument_count(L, 3);
  int64_t i = gpl_check_integer(L, 2, "i"),
          j = lua_isnoneornil(L, 3) ? whole.length : gpl_check_integer(L, 3, "j");
  int64_t first = i < 0 ? whole.length + 1 + i : i, last = j < 0 ? whole.length + 1 + j : j;
  if (first < 1 || last > whole.length || last < first - 1) {
    gpl_raise(L, "the range %" PRId64 "..%" PRId64 " is outside 1..%" PRId64 " or runs backwards",
              i, j, whole.length);
  }
  object *made = gpl_new_object(L, GPL_SEQUENCE, sizeof *made, 1);
  made->sequence = (gp_sequence){whole.vector, true, whole.offset + first - 1, last - first + 1};
  // The vector itself is kept, so that slices of slices do not form a chain.
  if (gpl_check_sequence(L, 1, "v")->is_slice) {
    lua_getiuservalue(L, 1, 1);
  } else {
    lua_pushvalue(L, 1);
  }
  lua_setiuservalue(L, -2, 1);
  return 1;
}

static int release(lua_State *L) {
  gp_sequence *sequence = gpl_check_sequence(L, 1, "v");
  if (sequence->is_slice) {
    sequence->vector = NULL;
  } else {
    gp_free_vector(sequence->vector);
  }
  return 0;
}

static int length(lua_State *L) {
  lua_pushinteger(L, gpl_check_span(L, 1, "v").length);
  return 1;
}

static int type(lua_State *L) {
  lua_pushstring(L, gp_type_name(gpl_check_span(L, 1, "v").vector->type));
  return 1;
}

static int device(lua_State *L) {
  lua_pushstring(L, gp_device_of(gpl_check_span(L, 1, "v").vector)->name);
  return 1;
}

const gpl_function gpl_sequence_methods[] = {
    {"slice", slice, 0}, {"free", release, 0}, {"type", type, 0}, {"device", device, 0}, {0}};

const gpl_function gpl_sequence_metamethods[] = {
    {"__len", length, 0}, {"__gc", release, 0}, {"__close", release, 0}, {0}};
