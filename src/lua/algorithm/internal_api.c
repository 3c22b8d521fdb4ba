// Gives the algorithms written in Lua the checks and the calling conventions of those written in C.
// Only the library calls these functions, so they check only what comes from the user.
#include "lua/algorithm/internal_api.h"

#include "algorithm/operands.h"
#include "base/types.h"
#include "common/fault.h"
#include "compile/view.h"
#include "lua/algorithm/call.h"
#include "lua/base/values.h"
#include "lua/device/future.h"
#include "lua/device/stream.h"
#include "lua/operator/operator.h"
#include "lua/vector/elements.h"
#include "lua/vector/sequence.h"
#include "runtime/recording.h"
#include "runtime/span.h"
#include "runtime/vector.h"

static void push_device(lua_State *L, const gp_device *device) {
  lua_pushstring(L, device ? device->name : NULL);
}

static int describe_input(lua_State *L) {
  const char *argument = lua_tostring(L, 2);
  gp_type type[GP_MAX_ARGUMENTS];
  int count = gpl_find_types(L, 1, argument, type);
  push_device(L, gp_device_of_sequence(gpl_to_sequence(L, 1)));
  lua_createtable(L, count, 0);
  for (int k = 0; k < count; k++) {
    lua_pushstring(L, gp_type_name(type[k]));
    gpl_raw_set_at(L, -2, k + 1);
  }
  return 2;
}

// Finds the memory of each part of a sequence that can be written.
static bool find_storage(const gp_sequence *sequence, int64_t *length, gp_span *span) {
  return gp_measure(sequence, length) &&
         gp_find_storage(sequence, gp_forwards(*length == GP_ANY_LENGTH ? 0 : *length), span);
}

static int describe_output(lua_State *L) {
  const char *argument = lua_tostring(L, 2);
  const gp_sequence *out = gpl_check_sequence(L, 1, argument);
  gp_span span[GP_MAX_ARGUMENTS];
  int64_t length;
  GPL_TRY(L, (find_storage(out, &length, span) && gp_check_disjoint(span, gp_part_count(out))) ||
                 gp_blame(argument));
  push_device(L, gp_device_of_sequence(out));
  lua_pushinteger(L, gp_part_count(out));
  if (length == GP_ANY_LENGTH) return 2;
  lua_pushinteger(L, length);
  return 3;
}

static int describe_operator(lua_State *L) {
  const char *argument = lua_tostring(L, 2);
  const gp_expr *op = gpl_check_operator(L, 1, argument, (int)gpl_to_integer(L, 3));
  push_device(L, op->device);
  lua_pushvalue(L, 1);
  lua_pushboolean(L, op->kind == GP_EXPR_NAMED);
  return 3;
}

static int check_element(lua_State *L) {
  (void)gpl_check_element(L, 1, gpl_check_type(L, 3, "type"), lua_tostring(L, 2), 0);
  return 0;
}

static int check_one_part(lua_State *L) {
  gpl_check_one_part(L, 1, lua_tostring(L, 2));
  return 0;
}

static int check_output_parts(lua_State *L) {
  gp_argument out = {gpl_to_sequence(L, 1), lua_tostring(L, 2)};
  GPL_TRY(L, gp_check_out_parts(&out, (int)gpl_to_integer(L, 3)));
  return 0;
}

static int check_length(lua_State *L) {
  GPL_TRY(L, gp_check_length(lua_tostring(L, 1), gpl_to_integer(L, 2), gpl_to_integer(L, 3)));
  return 0;
}

static int check_device(lua_State *L) {
  const char *argument = lua_tostring(L, 1);
  const gp_device *own = gpl_check_device(L, 2, argument),
                  *expected = gpl_check_device(L, 3, argument);
  GPL_TRY(L, gp_check_device(own, expected) || gp_blame(argument));
  return 0;
}

static int describe_value(lua_State *L) {
  lua_settop(L, 1);
  lua_pushstring(L, gpl_describe(L, 1));
  return 1;
}

static int is_stored(lua_State *L) {
  lua_pushboolean(L, !gpl_check_sequence(L, 1, "seq")->view);
  return 1;
}

static int is_shaped(lua_State *L) {
  const gp_sequence *sequence = gpl_to_sequence(L, 1);
  lua_pushboolean(L, sequence && gp_is_shaped(sequence));
  return 1;
}

static int are_plain(lua_State *L) {
  bool found = false;
  for (int k = lua_gettop(L); k > 0 && !found; k--) {
    const gp_sequence *sequence = gpl_to_sequence(L, k);
    found = sequence ? gp_is_shaped(sequence) : lua_istable(L, k);
  }
  lua_pushboolean(L, !found);
  return 1;
}

// A zip's user values are its sources.
static int zipped(lua_State *L) {
  const gp_view *view = gpl_check_sequence(L, 1, "seq")->view;
  int count = view && view->kind == GP_VIEW_ZIP ? view->source_count : 0;
  luaL_checkstack(L, count, NULL);
  for (int k = 1; k <= count; k++) gpl_get_user_value(L, 1, k);
  return count;
}

static int overlap(lua_State *L) {
  const gp_sequence *a = gpl_check_sequence(L, 1, "seq"), *b = gpl_check_sequence(L, 2, "out");
  gp_span a_span[GP_MAX_ARGUMENTS], b_span[GP_MAX_ARGUMENTS];
  int64_t length;
  GPL_TRY(L, find_storage(a, &length, a_span) && find_storage(b, &length, b_span));
  bool found = false;
  for (int i = 0; i < gp_part_count(a); i++) {
    for (int j = 0; j < gp_part_count(b); j++) found |= gp_overlap(a_span[i], b_span[j]);
  }
  lua_pushboolean(L, found);
  return 1;
}

static int previous(lua_State *L) {
  gpl_push_view(L, (gp_view){.kind = GP_VIEW_PREVIOUS, .source_count = 1}, 1, 0);
  return 1;
}

// The third result is for Call:suits_cpu, in lua/gpuprim/algorithms/call.lua.
static int begin(lua_State *L) {
  gpl_call call = gpl_begin_device_call(L, 1);
  push_device(L, call.stream->device);
  lua_pushinteger(L, call.serial_before);
  bool is_precompiling = gpl_context(L)->observers.precompiler != NULL;
  lua_pushboolean(L, gp_is_cpu(call.stream->device) && !is_precompiling);
  if (!is_precompiling) return 3;
  lua_pushboolean(L, true);
  return 4;
}

static int expect_future(lua_State *L) {
  gpl_refuse_future_while_recording(L);
  return 0;
}

static int expect_length(lua_State *L) {
  if (gp_active_recording(gpl_context(L)))
    gpl_raise(L,
              "the result's length cannot be waited for while recording; give 'out' and 'count'");
  return 0;
}

static int is_recording(lua_State *L) {
  lua_pushboolean(L, gp_active_recording(gpl_context(L)) != NULL);
  return 1;
}

static int allocate(lua_State *L) {
  gpl_call call = gpl_begin_device_call(L, 3);
  gp_type type = gpl_check_type(L, 1, "type");
  gp_vector *vector = gpl_new_vector(L)->vector;
  GPL_TRY(L, gp_new_vector(vector, call.stream, type, gpl_to_integer(L, 2)));
  return 1;
}

// A gpl_reader for the searches, whose result 0 means "not found" and becomes nil.
static void read_index(lua_State *L, int count) {
  gpl_read_scalars(L, count);
  if (gpl_to_integer(L, -1) != 0) return;
  lua_pushnil(L);
  lua_replace(L, -2);
}

static int finish(lua_State *L) {
  enum { READ_AS = 1, SERIAL, RESULTS, LOCATION };
  static const char *const conversions[] = {"vectors", "scalars", "index", NULL};
  static gpl_reader *const readers[] = {NULL, gpl_read_scalars, read_index};
  gpl_call call = gpl_begin_device_call(L, LOCATION);
  call.serial_before = gpl_to_integer(L, SERIAL);
  int count = (int)gpl_raw_length(L, RESULTS);
  if (count == 0) count = 1; // without results, the call returns one nil
  for (int k = 1; k <= count; k++) gpl_raw_get_at(L, RESULTS, k);
  return gpl_return(L, &call, count, readers[luaL_checkoption(L, READ_AS, NULL, conversions)]);
}

static const gpl_function functions[] = {
    {"describe_input", describe_input, 0},
    {"describe_output", describe_output, 0},
    {"describe_operator", describe_operator, 0},
    {"describe_value", describe_value, 0},
    {"check_element", check_element, 0},
    {"check_one_part", check_one_part, 0},
    {"check_output_parts", check_output_parts, 0},
    {"check_length", check_length, 0},
    {"check_device", check_device, 0},
    {"is_stored", is_stored, 0},
    {"is_shaped", is_shaped, 0},
    {"are_plain", are_plain, 0},
    {"zipped", zipped, 0},
    {"overlap", overlap, 0},
    {"previous", previous, 0},
    {"begin", begin, GPL_TAKES_AFTER},
    {"expect_future", expect_future, 0},
    {"expect_length", expect_length, 0},
    {"is_recording", is_recording, 0},
    {"allocate", allocate, 0},
    {"finish", finish, 0},
    {"finish_async", finish, GPL_ASYNC},
    {0},
};

void gpl_open_internal_api(lua_State *L) {
  gpl_set_functions(L, functions, 0);
  lua_getfield(L, LUA_REGISTRYINDEX, GPL_METHODS);
  lua_setfield(L, -2, "methods");
#define FAULT_NAME(id, name, form, message) [GP_FAULT_##id] = name,
  static const char *const names[] = {GP_FAULTS(FAULT_NAME)};
  lua_newtable(L);
  for (int k = GP_NO_FAULT + 1; k < GP_FIRST_SITE; k++) {
    lua_pushinteger(L, k);
    lua_setfield(L, -2, names[k]);
  }
  lua_setfield(L, -2, "faults");
}
