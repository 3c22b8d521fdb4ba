#include "lua/copies.h"

#include <limits.h>

#include "core/map.h"
#include "core/transfer.h"
#include "lua/call.h"
#include "lua/sequence.h"
#include "lua/stream.h"
#include "lua/values.h"

enum { AS_TABLE, AS_BYTES };

void gpl_upload(lua_State *L, gp_stream *stream, const gp_sequence *to, const char *argument,
                const void *elements, int64_t count) {
  gp_span span;
  GPL_TRY(L, gp_resolve_on(stream->device, to, argument, &span) &&
                 gp_check_length(argument, span.length, count) &&
                 gp_upload(stream, span, elements));
}

// A finalizer may have resized the sequence while room for `count` elements was made.
static void download(lua_State *L, int index, void *to, int64_t count) {
  gp_span span = gpl_check_span(L, index, "seq");
  if (!gp_check_length("seq", span.length, count) || !gp_download(span.vector->stream, span, to))
    gpl_raise_last(L);
}

static void download_into_table(lua_State *L, int index, int table) {
  gp_span span = gpl_check_span(L, index, "seq");
  gp_type type = span.vector->type;
  char *elements = gpl_new_buffer(L, type, span.length);
  size_t size = gp_type_size(type);
  download(L, index, elements, span.length);
  for (int64_t k = 0; k < span.length; k++) {
    gpl_push_literal(L, gp_literal_from(type, elements + (size_t)k * size));
    lua_seti(L, table, k + 1);
  }
  lua_pop(L, 1);
}

static void read_table(lua_State *L, int count) {
  (void)count;
  int index = lua_gettop(L);
  int64_t length = gpl_check_span(L, index, "seq").length;
  if (length > INT_MAX) gpl_raise_argument(L, "seq", "it is too long for a Lua table");
  lua_createtable(L, (int)length, 0);
  download_into_table(L, index, index + 1);
  lua_replace(L, index);
}

static void read_bytes(lua_State *L, int count) {
  (void)count;
  int index = lua_gettop(L);
  gp_span span = gpl_check_span(L, index, "seq");
  size_t size = gp_span_bytes(span);
  luaL_Buffer bytes;
  download(L, index, luaL_buffinitsize(L, &bytes, size), span.length);
  luaL_pushresultsize(&bytes, size);
  lua_replace(L, index);
}

static void push_clone(lua_State *L, const gpl_call *call) {
  gp_vector *clone = gpl_new_vector(L)->vector;
  GPL_TRY(L, gp_clone(call->stream, clone, gpl_check_span(L, 1, "seq")));
}

static int to_lua(lua_State *L) {
  gpl_call call = gpl_begin_call(L, 1, "seq", 2, 0);
  if (gpl_detail(L) & GPL_ASYNC) {
    push_clone(L, &call); // the elements as they are now, whatever is queued later
  } else {
    lua_pushvalue(L, 1);
  }
  return gpl_return(L, &call, 1, gpl_detail(L) & AS_BYTES ? read_bytes : read_table);
}

static int clone(lua_State *L) {
  gpl_call call = gpl_begin_call(L, 1, "seq", 2, 0);
  push_clone(L, &call);
  return gpl_return(L, &call, 1, NULL);
}

static int to_device(lua_State *L) {
  (void)gpl_check_span(L, 1, "seq");
  gpl_call call = gpl_read_options(L, 3, GPL_ALLOW(GPL_STREAM));
  gpl_choose_stream(L, &call, gpl_check_device(L, 2, "device"));
  push_clone(L, &call);
  return gpl_return(L, &call, 1, NULL);
}

static bool copy_spans(gp_stream *stream, gp_span to, gp_span from) {
  return gp_check_length("dst", to.length, from.length) && gp_copy(stream, to, from);
}

static int copy(lua_State *L) {
  bool into_table = lua_istable(L, 2);
  gpl_call call =
      into_table ? gpl_begin_call(L, 1, "src", 3, 0) : gpl_begin_call(L, 2, "dst", 3, 0);
  if (into_table) {
    download_into_table(L, 1, 2);
  } else if (lua_istable(L, 1)) {
    int64_t count;
    const char *elements =
        gpl_pack_table(L, 1, gpl_check_span(L, 2, "dst").vector->type, "src", &count);
    gpl_upload(L, call.stream, gpl_check_sequence(L, 2, "dst"), "dst", elements, count);
  } else {
    GPL_TRY(L, copy_spans(call.stream, gpl_check_span(L, 2, "dst"), gpl_check_span(L, 1, "src")));
  }
  lua_pushvalue(L, 2);
  return gpl_return(L, &call, 1, NULL);
}

const gpl_function gpl_copy_algorithms[] = {
    {"totable", to_lua, AS_TABLE},
    {"tobytes", to_lua, AS_BYTES},
    {"clone", clone, 0},
    {"to", to_device, 0},
    {"copy", copy, 0},
    {0},
};
