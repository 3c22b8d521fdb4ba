// luaopen_gpuprim, which puts the module together. It builds two tables: the module, and the
// internal API, which only the parts of the library written in Lua see. lua/gpuprim/internal.lua
// describes the latter.
#include "gpuprim.h"
#include "lua/algorithm/arithmetic.h"
#include "lua/algorithm/copy.h"
#include "lua/algorithm/fold.h"
#include "lua/algorithm/internal_api.h"
#include "lua/algorithm/map.h"
#include "lua/algorithm/merge.h"
#include "lua/algorithm/merge_sort.h"
#include "lua/algorithm/radix_select.h"
#include "lua/algorithm/scatter.h"
#include "lua/algorithm/select.h"
#include "lua/algorithm/sort.h"
#include "lua/algorithm/summary.h"
#include "lua/base/embedded.h"
#include "lua/base/failure.h"
#include "lua/base/limits.h"
#include "lua/base/options.h"
#include "lua/base/settings.h"
#include "lua/base/suggestions.h"
#include "lua/device/devices.h"
#include "lua/device/future.h"
#include "lua/device/precompile.h"
#include "lua/device/recording.h"
#include "lua/device/stream.h"
#include "lua/ffi.h"
#include "lua/operator/explain.h"
#include "lua/operator/function.h"
#include "lua/operator/graph.h"
#include "lua/operator/inspection.h"
#include "lua/operator/operator.h"
#include "lua/vector/elements.h"
#include "lua/vector/printing.h"
#include "lua/vector/sequence.h"
#include "lua/vector/shape.h"
#include "lua/vector/storage.h"
#include "lua/vector/view.h"

// Each algorithm is registered three times: as gp.name, as gp.async.name and
// as a method of sequences.
static void set_algorithms(lua_State *L, int extra_mode) {
  gpl_set_functions(L, gpl_copy_algorithms, extra_mode);
  gpl_set_functions(L, gpl_map_algorithms, extra_mode);
  gpl_set_functions(L, gpl_fold_algorithms, extra_mode);
}

static void open_sequences(lua_State *L) {
  gpl_new_class(L, GPL_CLASS_SEQUENCE, GPL_SEQUENCE, gpl_sequence_metamethods);
  gpl_open_elements(L);
  gpl_set_functions(L, gpl_printing_metamethods, 0);
  gpl_open_arithmetic(L);
  gpl_push_registry_table(L, GPL_METHODS);
  gpl_set_functions(L, gpl_sequence_methods, 0);
  gpl_set_functions(L, gpl_element_methods, 0);
  gpl_set_functions(L, gpl_storage_methods, 0);
  gpl_set_functions(L, gpl_view_methods, 0);
  gpl_set_functions(L, gpl_shape_methods, 0);
  set_algorithms(L, 0);
  lua_pop(L, 1);
  gpl_open_view_class(L);
  lua_pop(L, 1);
}

// The C wrapper of a public function that is written in Lua. Its upvalues are the public name and
// the Lua function.
static int call_lua_function(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(2));
  return gpl_call_library(L, gpl_find_state(L), lua_tostring(L, lua_upvalueindex(1)));
}

// internal.public(name, body). The wrapper has to be a C function: after a tail call into a Lua
// function, the caller's line is no longer on the call stack.
static int make_public(lua_State *L) {
  lua_settop(L, 2);
  // The name is never released, since fault records point to it. All openings of the module share
  // it.
  gpl_push_registry_table(L, "gpuprim.public_names");
  lua_pushvalue(L, 1);
  if (gpl_raw_get(L, 3) == LUA_TNIL) {
    lua_pushvalue(L, 1);
    lua_pushvalue(L, 1);
    lua_rawset(L, 3);
  } else {
    lua_replace(L, 1);
  }
  lua_settop(L, 2);
  lua_pushcclosure(L, call_lua_function, 2);
  return 1;
}

// Each of these files returns a function, which gets the module and the internal API, and adds to
// the module.
static void add_lua_parts(lua_State *L, int module, int internal) {
  static const char *const parts[] = {"gpuprim.random", "gpuprim.writes",
                                      "gpuprim.deferred_compiler", "gpuprim.algorithms",
                                      "gpuprim.deferred_help"};
  gpl_push_embedded_require(L);
  gpl_open_key_counter(L);
  for (size_t k = 0; k < sizeof parts / sizeof *parts; k++) {
    lua_pushvalue(L, -1);
    lua_pushstring(L, parts[k]);
    lua_call(L, 1, 1);
    lua_pushvalue(L, module);
    lua_pushvalue(L, internal);
    lua_call(L, 2, 0);
  }
  lua_pop(L, 1);
}

static int module_to_string(lua_State *L) {
  lua_pushliteral(L, "gpuprim " GPUPRIM_VERSION "; gp.help() lists its functions");
  return 1;
}

// Makes a misspelt field, such as gp.redcue, raise an error that suggests the right name.
static void add_metatables(lua_State *L, int module) {
  static const char *const inner[][2] = {
      {"op", "op."}, {"random", "random."}, {"async", "async."}, {"atomic", "atomic."}};
  for (size_t k = 0; k < sizeof inner / sizeof *inner; k++) {
    lua_getfield(L, module, inner[k][0]);
    gpl_suggest_fields(L, inner[k][1]);
    lua_pop(L, 1);
  }
  lua_pushvalue(L, module);
  gpl_suggest_fields(L, "");
  lua_getmetatable(L, -1);
  gpl_set_functions(L, (const gpl_function[]){{"__tostring", module_to_string, 0}, {0}}, 0);
  lua_pop(L, 2);
}

// `require` may run again. The library's Lua knows gp.discard by its identity, so there is only
// one.
static void push_the_discard(lua_State *L) {
  static char key;
  if (gpl_get_registered(L, &key) != LUA_TNIL) return;
  lua_pop(L, 1);
  gpl_push_discard(L);
  lua_pushvalue(L, -1);
  gpl_set_registered(L, &key);
}

static void push_internal_api(lua_State *L) {
  lua_newtable(L);
  lua_pushcfunction(L, make_public);
  lua_setfield(L, -2, "public");
  gpl_open_failures(L, call_lua_function);
  gpl_open_limits(L);
  gpl_open_functions(L);
  gpl_set_functions(L, gpl_inspection_internals, 0);
  gpl_open_graph(L);
  gpl_open_options(L);
  gpl_open_internal_api(L);
  gpl_set_functions(L, gpl_fold_internals, 0);
  gpl_set_functions(L, gpl_select_internals, 0);
  gpl_set_functions(L, gpl_scatter_internals, 0);
  gpl_set_functions(L, gpl_sort_internals, 0);
  gpl_set_functions(L, gpl_radix_select_internals, 0);
  gpl_set_functions(L, gpl_merge_internals, 0);
  gpl_set_functions(L, gpl_summary_internals, 0);
  gpl_set_functions(L, gpl_element_internals, 0);
  gpl_set_functions(L, gpl_merge_sort_internals, 0);
  gpl_set_functions(L, gpl_shape_internals, 0);
  gpl_set_functions(L, gpl_suggestion_internals, 0);
}

int luaopen_gpuprim(lua_State *L) {
  const char *wrong_lua = gpl_find_wrong_lua(L);
  if (wrong_lua) return luaL_error(L, "%s", wrong_lua);
  gpl_open_state(L);
  gpl_check_stack(L, gpl_find_state(L), "open");
  gpl_state *state = gpl_find_state(L);
  if (!state->is_module_open && state->context) gpl_read_default_settings(L, state->context);
  open_sequences(L);
  gpl_open_futures(L);

  push_internal_api(L);
  int internal = lua_gettop(L), module = internal + 1;
  lua_newtable(L);
  gpl_set_functions(L, gpl_constructors, 0);
  gpl_set_functions(L, gpl_device_functions, 0);
  gpl_set_functions(L, gpl_settings_functions, 0);
  gpl_set_functions(L, gpl_view_constructors, 0);
  gpl_set_functions(L, gpl_view_methods, 0);
  gpl_set_functions(L, gpl_shape_constructors, 0);
  gpl_set_functions(L, gpl_shape_methods, 0);
  gpl_set_functions(L, gpl_explain_functions, 0);
  gpl_set_functions(L, gpl_precompile_functions, 0);
  set_algorithms(L, 0);
  gpl_open_streams(L);
  gpl_open_operators(L, module, internal, gpl_compute_or_compose);
  gpl_push_uninitialized(L);
  lua_setfield(L, module, "uninitialized");
  push_the_discard(L);
  lua_setfield(L, module, "discard");
  lua_pushliteral(L, GPUPRIM_VERSION);
  lua_setfield(L, module, "_VERSION");

  lua_newtable(L);
  gpl_set_functions(L, gpl_constructors, GPL_ASYNC);
  set_algorithms(L, GPL_ASYNC);
  lua_setfield(L, module, "async");
  gpl_open_recordings(L);

  add_lua_parts(L, module, internal);
  add_metatables(L, module);
  gpl_preload_ffi(L, internal);
  state->is_module_open = true;
  return 1;
}
