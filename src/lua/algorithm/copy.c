// Copies sequences within a device, between devices, and to and from Lua. Transfers need contiguous
// memory, so a view is first computed into temporary vectors.
#include "lua/algorithm/copy.h"

#include <limits.h>

#include "algorithm/map.h"
#include "compile/view.h"
#include "lua/algorithm/call.h"
#include "lua/algorithm/request.h"
#include "lua/base/options.h"
#include "lua/device/stream.h"
#include "lua/vector/bytes.h"
#include "lua/vector/sequence.h"
#include "lua/vector/tables.h"
#include "lua/vector/target.h"
#include "runtime/span.h"
#include "runtime/transfer.h"

// The modes of to_lua.
enum { AS_TABLE, AS_BYTES, AS_NPY };

int gpl_push_materialized(lua_State *L, int index, const char *argument, gp_stream *stream) {
  gp_transform_request request;
  request.source = gpl_check_source(L, index, argument);
  const gp_sequence *sequence = request.source.input[0].sequence;
  if (!sequence->view) {
    lua_pushvalue(L, index);
    return 1;
  }
  const gp_device *own = gp_device_of_sequence(sequence);
  request.call = gpl_call_on(L, own && own != stream->device ? own->main_stream : stream);
  int count = gpl_push_new_outputs(L, &request.source, &request.destination);
  GPL_TRY(L, gp_transform(&request));
  gpl_give_shape(L, count, &sequence->shape);
  return count;
}

// Frees the vector at `index` if it is a temporary one, and not the sequence at `source` itself.
static void free_materialized(lua_State *L, int index, int source) {
  if (!lua_rawequal(L, index, source)) gp_free_vector(gpl_to_sequence(L, index)->vector);
}

static void push_table(lua_State *L, int index) {
  int64_t length = gpl_check_span(L, index, "seq").length;
  lua_createtable(L, length > GPL_MAX_TABLE_LENGTH ? GPL_MAX_TABLE_LENGTH : (int)length, 0);
  gpl_download_into_table(L, index, lua_gettop(L));
}

// Replaces each of the top `count` vectors by what `push` makes of it. No vector is freed until all
// are read, so that after an error a future can be waited for again.
static void read_each(lua_State *L, int count, void push(lua_State *, int)) {
  int first = lua_gettop(L) - count + 1;
  luaL_checkstack(L, count + LUA_MINSTACK, NULL);
  for (int k = 0; k < count; k++) push(L, first + k);
  for (int k = count - 1; k >= 0; k--) {
    free_materialized(L, first + k, 1);
    lua_replace(L, first + k);
  }
}

static void read_tables(lua_State *L, int count) { read_each(L, count, push_table); }
static void read_bytes(lua_State *L, int count) { read_each(L, count, gpl_push_bytes); }
static void read_npy(lua_State *L, int count) { read_each(L, count, gpl_push_npy); }

static void push_clone(lua_State *L, int index, gp_stream *stream) {
  gp_vector *clone = gpl_new_vector(L)->vector;
  GPL_TRY(L, gp_clone(stream, clone, gpl_check_span(L, index, "seq")));
  gpl_give_shape(L, 1, &gpl_to_sequence(L, index)->shape);
}

// Pushes new vectors on the stream's device, with the elements of argument 1. Returns how many.
static int push_clones(lua_State *L, gp_stream *stream) {
  int count = gpl_push_materialized(L, 1, "seq", stream);
  for (int index = lua_gettop(L) - count + 1; index <= lua_gettop(L); index++) {
    if (!lua_rawequal(L, index, 1) &&
        gp_device_of(gpl_check_span(L, index, "seq").vector) == stream->device)
      continue;
    push_clone(L, index, stream);
    free_materialized(L, index, 1);
    lua_replace(L, index);
  }
  return count;
}

static int to_lua(lua_State *L) {
  gpl_call call = gpl_begin_call(L, 1, "seq", 2, 0);
  static gpl_reader *const readers[] = {
      [AS_TABLE] = read_tables, [AS_BYTES] = read_bytes, [AS_NPY] = read_npy};
  int format = gpl_mode(L) & ~GPL_ASYNC;
  if (format == AS_TABLE && gpl_measure(L, 1, "seq") > GPL_MAX_TABLE_LENGTH)
    gpl_raise_argument(L, "seq", "it is too long for a Lua table");
  int count = gpl_push_materialized(L, 1, "seq", call.stream);
  return gpl_return(L, &call, count, readers[format]);
}

static int clone(lua_State *L) {
  gpl_call call = gpl_begin_call(L, 1, "seq", 2, 0);
  return gpl_return(L, &call, push_clones(L, call.stream), NULL);
}

// A future downloads into pinned memory. That is scarce, so the user gets a copy
// in ordinary memory.
static void push_unpinned(lua_State *L, int index) {
  push_clone(L, index, gp_stream_of(gpl_check_span(L, index, "seq").vector));
}

static void read_vectors(lua_State *L, int count) { read_each(L, count, push_unpinned); }

// If this is a call of gp.async that moves argument 1 from a GPU to the CPU, returns that GPU.
// Otherwise returns NULL.
static gp_device *gpu_to_download_from(lua_State *L, const gp_device *target) {
  const gp_sequence *source = gpl_to_sequence(L, 1);
  gp_device *own = source ? gp_device_of_sequence(source) : NULL;
  return gpl_mode(L) & GPL_ASYNC && target && gp_is_cpu(target) && own != target ? own : NULL;
}

// Such a download is queued on the GPU, so the option `stream` is ignored if it is a stream
// of the CPU.
static void choose_download_stream(lua_State *L, gpl_call *call, gp_device *gpu) {
  int stream = call->options.index[GPL_STREAM];
  if (stream && gp_is_cpu(gpl_check_stream(L, stream)->device)) call->options.index[GPL_STREAM] = 0;
  gpl_choose_stream(L, call, gpu);
}

static int to_device(lua_State *L) {
  (void)gpl_measure(L, 1, "seq");
  gpl_call call = gpl_read_call_options(L, 3, GPL_ALLOW(GPL_STREAM));
  gp_device *target = gpl_check_device(L, 2, "device"), *gpu = gpu_to_download_from(L, target);
  if (gpu) {
    choose_download_stream(L, &call, gpu);
    return gpl_return(L, &call, gpl_push_materialized(L, 1, "seq", call.stream), read_vectors);
  }
  gpl_choose_stream(L, &call, target);
  return gpl_return(L, &call, push_clones(L, call.stream), NULL);
}

// A gpl_reader of two values, a table and a vector. It fills the table, and leaves only that.
static void read_into_table(lua_State *L, int count) {
  (void)count;
  int vector = lua_gettop(L);
  gpl_download_into_table(L, vector, vector - 1);
  free_materialized(L, vector, 1);
  lua_pop(L, 1);
}

static int copy_to_table(lua_State *L) {
  gpl_call call = gpl_begin_call(L, 1, "src", 3, 0);
  gpl_check_one_part(L, 1, "src");
  lua_pushvalue(L, 2);
  (void)gpl_push_materialized(L, 1, "src", call.stream);
  (void)gpl_return(L, &call, 2, read_into_table);
  return 1;
}

static void copy_from_table(lua_State *L, gp_stream *stream, gpl_target *target) {
  gpl_check_one_part(L, 2, "dst");
  gpl_table table = gpl_check_table(L, 1, target->type[0], "src");
  const char *elements = gpl_pack_table(L, &table);
  GPL_TRY(L, gpl_refresh_target(target) && gp_check_length("dst", target->length, table.length) &&
                 gp_upload_strided(gpl_builder(L), stream, target->span[0], elements));
}

// `to` is on the stream's device, or else on the CPU. A download to the CPU can be queued if it is
// a plain copy. If it needs a stride or a cast, the CPU has to wait for the elements and do that.
static bool move_part(gp_builder *builder, gp_stream *stream, gp_span to, gp_span from) {
  gp_device *target = gp_device_of(to.vector);
  if (target == stream->device) return gp_copy(builder, stream, to, from);
  if (to.skip == 0 && to.vector->type == from.vector->type)
    return gp_queue_download(stream, to, from);
  return gp_acquire_for_reading(from.vector, stream) &&
         gp_copy(builder, target->main_stream, to, from);
}

static bool copy_part(gp_builder *builder, gp_stream *stream, gpl_target *target, int k,
                      gp_span from) {
  return gpl_refresh_target(target) && gp_check_length("dst", target->length, from.length) &&
         (!target->span[k].vector || move_part(builder, stream, target->span[k], from));
}

static void copy_sequence(lua_State *L, gp_stream *stream, gpl_target *target) {
  gp_transform_request request;
  request.source = gpl_check_source(L, 1, "src");
  const gp_sequence *source = request.source.input[0].sequence;
  const gp_device *own = gp_device_of_sequence(source);
  if (gp_part_count(source) != target->count)
    gpl_raise_argument(L, "dst", "it has %d parts, but src has %d", target->count,
                       gp_part_count(source));
  const gp_device *destination = gp_device_of_sequence(target->sequence);
  // A view on the destination's device is computed straight into the destination.
  if (source->view && (!own || own == (destination ? destination : stream->device))) {
    request.call = gpl_call_on(L, stream);
    request.destination.out = (gp_argument){target->sequence, "dst"};
    GPL_TRY(L, gp_transform(&request));
    return;
  }
  int first = lua_gettop(L) + 1, count = gpl_push_materialized(L, 1, "src", stream);
  for (int k = 0; k < count; k++) {
    GPL_TRY(L, copy_part(gpl_builder(L), stream, target, k, gpl_check_span(L, first + k, "src")));
    free_materialized(L, first + k, 1);
  }
}

static int copy(lua_State *L) {
  if (lua_istable(L, 2)) return copy_to_table(L);
  if (lua_isnone(L, 2) && gpl_to_sequence(L, 1))
    gpl_raise_argument(L, "dst", "expected a vector, got nothing; v:clone() makes a new copy");
  gp_device *gpu = gpu_to_download_from(L, gp_device_of_sequence(gpl_check_sequence(L, 2, "dst")));
  gpl_call call =
      gpu ? gpl_read_call_options(L, 3, GPL_ALLOW(GPL_STREAM)) : gpl_begin_call(L, 2, "dst", 3, 0);
  if (gpu) choose_download_stream(L, &call, gpu);
  gpl_target target;
  gpl_check_target(L, 2, "dst", &target);
  gpl_check_same_shape(L);
  (lua_istable(L, 1) ? copy_from_table : copy_sequence)(L, call.stream, &target);
  lua_pushvalue(L, 2);
  return gpl_return(L, &call, 1, NULL);
}

const gpl_function gpl_copy_algorithms[] = {
    {"totable", to_lua, AS_TABLE},
    {"tobytes", to_lua, AS_BYTES},
    {"tonpy", to_lua, AS_NPY},
    {"clone", clone, 0},
    {"to", to_device, 0},
    {"copy", copy, 0},
    {0},
};
