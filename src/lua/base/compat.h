// The parts of Lua's C API that differ between Lua 5.4, Lua 5.5 and LuaJIT 2.1. Besides them, the
// binding uses only the API of Lua 5.1, LUA_OK and lua_copy. The longer ones are in
// compat_lua5.c and compat_luajit.c.
//
// Three more differences hold throughout the binding on LuaJIT:
// - A function that pushes a string runs finalizers before it copies the bytes, not afterwards.
// - Pushing a C function allocates, and so may reading or pushing a 64-bit integer.
// - A tail call removes the caller from the call stack even if it calls a C function.
//
// The binding also sets metatable fields that LuaJIT ignores: __name, __pairs, __close, and the
// metamethods of // and the bitwise operators.
#ifndef GPUPRIM_LUA_BASE_COMPAT_H
#define GPUPRIM_LUA_BASE_COMPAT_H

#include <lauxlib.h>
#include <lua.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// The version.

#if LUA_VERSION_NUM == 501 && defined(LUA_OK)
#include <luajit.h>
#define GPL_LUAJIT 1
#define GPL_LUA_RELEASE LUAJIT_VERSION
#if LUAJIT_VERSION_NUM < 20100
#error "gpuprim needs LuaJIT 2.1, but these are the headers of an older LuaJIT"
#endif
#elif LUA_VERSION_NUM == 504 || LUA_VERSION_NUM == 505
#define GPL_LUAJIT 0
#define GPL_LUA_RELEASE LUA_RELEASE
#else
#error "gpuprim needs Lua 5.4, Lua 5.5 or LuaJIT 2.1, but these are the headers of another Lua"
#endif

_Static_assert(sizeof(lua_Integer) == 8 && _Generic((lua_Number)0, double
                                                    : true, default
                                                    : false),
               "gpuprim needs a Lua with 64-bit integers and doubles, not one with LUA_32BITS");

// The functions that some Lua lacks are weak. So the module still loads into that Lua, and can say
// what is wrong, where the loader would only name a symbol.
#pragma weak lua_copy
#pragma weak lua_isyieldable
#pragma weak luaL_loadbufferx
#pragma weak luaL_testudata
#if GPL_LUAJIT
#pragma weak lua_call
#pragma weak lua_cpcall
#pragma weak lua_getfenv
#pragma weak lua_insert
#pragma weak lua_newuserdata
#pragma weak lua_objlen
#pragma weak lua_pcall
#pragma weak lua_remove
#pragma weak lua_replace
#pragma weak lua_setfenv
#pragma weak lua_tointeger
#pragma weak lua_tonumber
#pragma weak lua_yield
#pragma weak luaJIT_setmode
#pragma weak luaL_prepbuffer
#else
#pragma weak lua_absindex
#pragma weak lua_callk
#pragma weak lua_getglobal
#pragma weak lua_geti
#pragma weak lua_getiuservalue
#pragma weak lua_ident
#pragma weak lua_isinteger
#pragma weak lua_len
#pragma weak lua_newuserdatauv
#pragma weak lua_pcallk
#pragma weak lua_rawgetp
#pragma weak lua_rawlen
#pragma weak lua_rawsetp
#pragma weak lua_rotate
#pragma weak lua_seti
#pragma weak lua_setiuservalue
#pragma weak lua_tointegerx
#pragma weak lua_tonumberx
#pragma weak lua_version
#pragma weak lua_yieldk
#pragma weak luaL_buffinitsize
#pragma weak luaL_checkversion_
#pragma weak luaL_getsubtable
#pragma weak luaL_prepbuffsize
#pragma weak luaL_pushresultsize
#pragma weak luaL_requiref
#pragma weak luaL_tolstring
#endif
#if LUA_VERSION_NUM == 505
#pragma weak lua_pushexternalstring
#endif

// NULL if the host's Lua is the one that the library was built for, and otherwise a message. This
// must be asked before any other use of a state. It raises no error.
const char *gpl_find_wrong_lua(lua_State *L);

// Prepares a state for the functions below.
void gpl_open_compat(lua_State *L);

// The stack.

static inline int gpl_absolute_index(lua_State *L, int index) {
#if GPL_LUAJIT
  return index < 0 && index > LUA_REGISTRYINDEX ? lua_gettop(L) + 1 + index : index;
#else
  return lua_absindex(L, index);
#endif
}

// Makes a call that pushes a value give its type, as it does from Lua 5.3 on.
#if GPL_LUAJIT
#define GPL_TYPE_PUSHED(L, call) (call, lua_type(L, -1))
#else
#define GPL_TYPE_PUSHED(L, call) (call)
#endif

// Pushes a C function and makes room for `slots` values in all, for a caller that is outside any
// protected call. Returns false, and pushes nothing, if memory runs out.
bool gpl_push_entry_point(lua_State *L, lua_CFunction function, int slots);

// Numbers. LuaJIT has no integer subtype, so there any whole number but -0 counts as an integer.
// One that a double may not hold is an int64_t or uint64_t of its FFI.

enum { GPL_TCDATA = 10 }; // what lua_type gives for any value of the FFI
static inline bool gpl_is_cdata(int type) { return GPL_LUAJIT && type == GPL_TCDATA; }

#if GPL_LUAJIT
typedef enum { GPL_OTHER_CDATA, GPL_INT64, GPL_UINT64 } gpl_cdata_kind;
gpl_cdata_kind gpl_read_cdata(lua_State *L, int index, int64_t *bits);
void gpl_push_cdata(lua_State *L, gpl_cdata_kind kind, int64_t bits);

static inline bool gpl_double_to_integer(double number, int64_t *integer) {
  *integer = number >= -0x1p63 && number < 0x1p63 ? (int64_t)number : 0;
  return (double)*integer == number;
}
#endif

// "int64_t" or "uint64_t", and NULL for any other value. `type` is what lua_type gives for it.
static inline const char *gpl_name_of_cdata_integer(lua_State *L, int index, int type) {
#if GPL_LUAJIT
  int64_t unused;
  gpl_cdata_kind kind = type == GPL_TCDATA ? gpl_read_cdata(L, index, &unused) : GPL_OTHER_CDATA;
  if (kind != GPL_OTHER_CDATA) return kind == GPL_INT64 ? "int64_t" : "uint64_t";
#else
  (void)L, (void)index, (void)type;
#endif
  return NULL;
}

// A number as Lua has it.
typedef struct {
  enum { GPL_NO_NUMBER, GPL_FLOAT, GPL_INTEGER, GPL_LARGE_UNSIGNED } kind; // the last is from 2^63
  union {
    double real;
    int64_t integer;
  };
} gpl_number;

// `type` is what lua_type gives for the value. A string is no number.
static inline gpl_number gpl_read_number(lua_State *L, int index, int type) {
  gpl_number read = {GPL_NO_NUMBER, {0}};
#if GPL_LUAJIT
  if (type == LUA_TNUMBER) {
    double real = lua_tonumber(L, index);
    bool is_integer = gpl_double_to_integer(real, &read.integer) && (real != 0 || !signbit(real));
    return is_integer ? (gpl_number){GPL_INTEGER, .integer = read.integer}
                      : (gpl_number){GPL_FLOAT, .real = real};
  }
  gpl_cdata_kind kind =
      type == GPL_TCDATA ? gpl_read_cdata(L, index, &read.integer) : GPL_OTHER_CDATA;
  if (kind != GPL_OTHER_CDATA)
    read.kind = kind == GPL_UINT64 && read.integer < 0 ? GPL_LARGE_UNSIGNED : GPL_INTEGER;
  return read;
#else
  if (type != LUA_TNUMBER) return read;
  return lua_isinteger(L, index) ? (gpl_number){GPL_INTEGER, .integer = lua_tointeger(L, index)}
                                 : (gpl_number){GPL_FLOAT, .real = lua_tonumber(L, index)};
#endif
}

static inline bool gpl_is_number_of_type(lua_State *L, int index, int type) {
  return type == LUA_TNUMBER || gpl_read_number(L, index, type).kind != GPL_NO_NUMBER;
}
static inline bool gpl_is_number(lua_State *L, int index) {
  return gpl_is_number_of_type(L, index, lua_type(L, index));
}

// Whether the value is a Lua number of the integer subtype, which 2 has and 2.0 has not.
static inline bool gpl_is_integer(lua_State *L, int index) {
#if GPL_LUAJIT
  return lua_type(L, index) == LUA_TNUMBER &&
         gpl_read_number(L, index, LUA_TNUMBER).kind == GPL_INTEGER;
#else
  return lua_isinteger(L, index);
#endif
}

// Converts any value that equals a 64-bit integer, such as 2.0. Returns false for 1.5.
static inline bool gpl_convert_integer(lua_State *L, int index, int64_t *integer) {
#if GPL_LUAJIT
  double number = lua_tonumber(L, index);
  if (number != 0 || lua_isnumber(L, index)) return gpl_double_to_integer(number, integer);
  gpl_number read = gpl_read_number(L, index, lua_type(L, index));
  *integer = read.integer;
  return read.kind == GPL_INTEGER;
#else
  int is_exact;
  *integer = lua_tointegerx(L, index, &is_exact);
  return is_exact;
#endif
}

// The same conversion, which gives 0 where it fails.
static inline int64_t gpl_to_integer(lua_State *L, int index) {
#if GPL_LUAJIT
  int64_t integer;
  return gpl_convert_integer(L, index, &integer) ? integer : 0;
#else
  return lua_tointeger(L, index);
#endif
}

// For a value that may need all 64 bits. Lengths and counts fit a double, and need no such care.
static inline void gpl_push_int64(lua_State *L, int64_t integer) {
#if GPL_LUAJIT
  if (integer < -(INT64_C(1) << 53) || integer > INT64_C(1) << 53) {
    gpl_push_cdata(L, GPL_INT64, integer);
    return;
  }
#endif
  lua_pushinteger(L, integer);
}

// Lua 5.4 and 5.5 have no unsigned integers, and get a negative one with the same bits.
static inline void gpl_push_uint64(lua_State *L, uint64_t integer) {
#if GPL_LUAJIT
  if (integer > UINT64_C(1) << 53) {
    gpl_push_cdata(L, GPL_UINT64, (int64_t)integer);
    return;
  }
#endif
  lua_pushinteger(L, (lua_Integer)integer);
}

// Tables. Each function that gets a value pushes it and returns its type;
// each that sets one pops it.

#define GPL_MAX_TABLE_LENGTH (GPL_LUAJIT ? 1 << 27 : INT32_MAX)

static inline int gpl_get_field(lua_State *L, int table, const char *name) {
  return GPL_TYPE_PUSHED(L, lua_getfield(L, table, name));
}
static inline int gpl_get_global(lua_State *L, const char *name) {
  return GPL_TYPE_PUSHED(L, lua_getglobal(L, name));
}
static inline int gpl_raw_get(lua_State *L, int table) {
  return GPL_TYPE_PUSHED(L, lua_rawget(L, table));
}

// Pushes nothing if it returns LUA_TNIL.
static inline int gpl_get_metafield(lua_State *L, int index, const char *name) {
#if GPL_LUAJIT
  return luaL_getmetafield(L, index, name) ? lua_type(L, -1) : LUA_TNIL;
#else
  return luaL_getmetafield(L, index, name);
#endif
}

static inline int gpl_get_at(lua_State *L, int table, int64_t key) {
#if GPL_LUAJIT
  table = gpl_absolute_index(L, table);
  lua_pushinteger(L, key);
  return GPL_TYPE_PUSHED(L, lua_gettable(L, table));
#else
  return lua_geti(L, table, key);
#endif
}

static inline void gpl_set_at(lua_State *L, int table, int64_t key) {
#if GPL_LUAJIT
  table = gpl_absolute_index(L, table);
  lua_pushinteger(L, key);
  lua_insert(L, -2);
  lua_settable(L, table);
#else
  lua_seti(L, table, key);
#endif
}

// On LuaJIT, a key beyond 2^53 is rounded.
static inline int gpl_raw_get_at(lua_State *L, int table, int64_t key) {
#if GPL_LUAJIT
  if (key == (int)key) return GPL_TYPE_PUSHED(L, lua_rawgeti(L, table, (int)key));
  table = gpl_absolute_index(L, table);
  lua_pushinteger(L, key);
  return gpl_raw_get(L, table);
#else
  return lua_rawgeti(L, table, key);
#endif
}

static inline void gpl_raw_set_at(lua_State *L, int table, int64_t key) {
#if GPL_LUAJIT
  if (key == (int)key) {
    lua_rawseti(L, table, (int)key);
    return;
  }
  table = gpl_absolute_index(L, table);
  lua_pushinteger(L, key);
  lua_insert(L, -2);
  lua_rawset(L, table);
#else
  lua_rawseti(L, table, key);
#endif
}

// The registry's entry whose key is an address. Use these instead of luaL_ref: LuaJIT can lose a
// table's integer keys if memory runs out while the table grows.
static inline int gpl_get_registered(lua_State *L, const void *key) {
#if GPL_LUAJIT
  lua_pushlightuserdata(L, (void *)key);
  return gpl_raw_get(L, LUA_REGISTRYINDEX);
#else
  return lua_rawgetp(L, LUA_REGISTRYINDEX, key);
#endif
}

static inline void gpl_set_registered(lua_State *L, const void *key) {
#if GPL_LUAJIT
  lua_pushlightuserdata(L, (void *)key);
  lua_insert(L, -2);
  lua_rawset(L, LUA_REGISTRYINDEX);
#else
  lua_rawsetp(L, LUA_REGISTRYINDEX, key);
#endif
}

// Pushes the registry's table of this name, which is created if there is none.
void gpl_push_registry_table(lua_State *L, const char *name);

// The length of a string or a table, whatever its __len would say.
static inline size_t gpl_raw_length(lua_State *L, int index) {
#if GPL_LUAJIT
  return lua_objlen(L, index);
#else
  return lua_rawlen(L, index);
#endif
}

// Pushes what the operator # gives, which may call __len. Most builds of LuaJIT ignore a table's.
void gpl_push_length(lua_State *L, int index);

// LuaJIT counts a table's keys several times faster in Lua than through lua_next. The first
// function takes the global `next` for that. The second may run hooks and finalizers, and gives -1
// in the other Luas.
#if GPL_LUAJIT
void gpl_open_key_counter(lua_State *L);
int64_t gpl_count_keys_quickly(lua_State *L, int table);
#else
static inline void gpl_open_key_counter(lua_State *L) { (void)L; }
static inline int64_t gpl_count_keys_quickly(lua_State *L, int table) {
  (void)L, (void)table;
  return -1;
}
#endif

// Userdata. User values are Lua values that a userdata keeps alive. They are numbered from 1.
// LuaJIT has them in the userdata's environment.

// NULL unless the value is a userdata with the metatable that the registry has under this name.
static inline void *gpl_test_userdata(lua_State *L, int index, const char *name) {
  return luaL_testudata(L, index, name);
}

static inline void *gpl_new_userdata(lua_State *L, size_t size, int user_values) {
#if GPL_LUAJIT
  void *made = lua_newuserdata(L, size);
  if (user_values == 0) return made;
  lua_createtable(L, user_values, 0);
  lua_setfenv(L, -2);
  return made;
#else
  return lua_newuserdatauv(L, size, user_values);
#endif
}

// Pushes the value, and returns its type. The userdata must have been made with room for it.
static inline int gpl_get_user_value(lua_State *L, int userdata, int number) {
#if GPL_LUAJIT
  lua_getfenv(L, userdata);
  lua_rawgeti(L, -1, number);
  return GPL_TYPE_PUSHED(L, lua_remove(L, -2));
#else
  return lua_getiuservalue(L, userdata, number);
#endif
}

// Pops the value. It allocates nothing. The userdata must have been made with room for the value.
static inline void gpl_set_user_value(lua_State *L, int userdata, int number) {
#if GPL_LUAJIT
  lua_getfenv(L, userdata);
  lua_insert(L, -2);
  lua_rawseti(L, -2, number);
  lua_pop(L, 1);
#else
  lua_setiuservalue(L, userdata, number);
#endif
}

// Sets the first user values of the userdata on top of the stack: `count` of them to the values
// from index `first` on, and the next to the value at index `last`, unless that is 0.
static inline void gpl_set_user_values(lua_State *L, int first, int count, int last) {
#if GPL_LUAJIT
  lua_getfenv(L, -1);
#endif
  for (int k = 0; k < count + (last != 0); k++) {
    lua_pushvalue(L, k < count ? first + k : last);
#if GPL_LUAJIT
    lua_rawseti(L, -2, k + 1);
#else
    lua_setiuservalue(L, -2, k + 1);
#endif
  }
  if (GPL_LUAJIT) lua_pop(L, 1);
}

// Where userdata have environments, the one on top of the stack can keep a table alive as that. It
// must have no user values, and so is spared the table that those take.
#define GPL_HAS_ENVIRONMENTS GPL_LUAJIT
static inline void gpl_keep_as_environment(lua_State *L, int table) {
#if GPL_LUAJIT
  lua_pushvalue(L, table);
  lua_setfenv(L, -2);
#else
  (void)L, (void)table;
#endif
}

// With environments, the userdata on top of the stack can have `owner` as its one user value, in a
// table that it shares with others. That is the environment of `owner`, which has no user values.
// `has_table` notes whether it has been made.
static inline void gpl_share_owner(lua_State *L, int owner, bool *has_table) {
#if GPL_LUAJIT
  if (!*has_table) {
    lua_createtable(L, 1, 0);
    lua_pushvalue(L, owner);
    lua_rawseti(L, -2, 1);
    lua_setfenv(L, owner);
    *has_table = true;
  }
  lua_getfenv(L, owner);
  lua_setfenv(L, -2);
#else
  (void)L, (void)owner;
  *has_table = false;
#endif
}

// Strings.

// The most bytes that a string or a userdata can have.
#define GPL_MAX_OBJECT_BYTES (GPL_LUAJIT ? (size_t)0x7ffffe00 : SIZE_MAX)

// For nil, a boolean or a number: pushes what tostring gives, and returns it. An integer has all
// its digits.
const char *gpl_push_as_string(lua_State *L, int index);

// As lua_pushlstring, for bytes that a finalizer could change or free. It may report a lack of
// memory by pushing the error and returning false.
bool gpl_push_bytes_at_once(lua_State *L, const char *bytes, size_t size);

// The first returns room for a string's bytes. When they are written, the second pushes the string.
// Lua 5.5 does that without a copy.
char *gpl_begin_string(lua_State *L, luaL_Buffer *buffer, size_t size);
void gpl_end_string(luaL_Buffer *buffer, size_t size);

// Whether the first allocation that gpl_end_string makes is the string itself.
#define GPL_END_STRING_ALLOCATES_FIRST (LUA_VERSION_NUM == 504)

// Functions.

// Pushes the chunk compiled from `source`, with the table at `globals` as its globals. That index
// must not be relative to the top. After a failure it pushes the error and returns false.
bool gpl_load_source(lua_State *L, const char *source, size_t size, const char *name, int globals);

// Pushes the table of a function's globals, or nil in a Lua that has them in an upvalue.
void gpl_push_environment(lua_State *L, int function);

// open_library(name) returns a new copy of Lua's own "math", or of LuaJIT's "bit". It neither reads
// nor changes the program's copy.
int gpl_open_library(lua_State *L);

// Keeps LuaJIT from compiling the Lua function on top of the stack, and those that it contains.
// Hooks do not run in compiled code, and it keeps alive the closures that it was compiled for.
void gpl_keep_interpreted(lua_State *L);

// Writes the bytecode of the function on top of the stack. Returns false for a C function.
static inline bool gpl_dump(lua_State *L, lua_Writer write, void *data) {
#if GPL_LUAJIT
  return lua_dump(L, write, data) == 0;
#else
  // Lua 5.5 does not check that it is a Lua function.
  return !lua_iscfunction(L, -1) && lua_dump(L, write, data, false) == 0;
#endif
}

static inline const char *gpl_chunk_name(lua_State *L, int function) {
  lua_Debug about;
  lua_pushvalue(L, function);
  lua_getinfo(L, ">S", &about);
  return about.source;
}

// A function's named parameters, of which a C function has none.
int gpl_parameter_count(lua_State *L, int function);

// A call in progress.
typedef struct {
  const char *source;       // the name of the function's chunk
  lua_CFunction c_function; // NULL for a Lua function
  bool is_called_by_hook;   // LuaJIT does not tell
} gpl_activation;

// Level 0 is the running function, and 1 its caller. Returns false past the outermost level. It
// takes one slot of the stack for a moment.
bool gpl_find_activation(lua_State *L, int level, gpl_activation *found);

// Pushes the function that runs at that level. Past the outermost it pushes nothing, and is false.
static inline bool gpl_push_running_function(lua_State *L, int level, bool *is_main_chunk) {
  lua_Debug about;
  if (!lua_getstack(L, level, &about)) return false;
  lua_getinfo(L, "Sf", &about);
  *is_main_chunk = strcmp(about.what, "main") == 0;
  return true;
}

// Coroutines.

// The thread on which Ctrl-C sets its hook: the main one, or on LuaJIT, where all threads share one
// hook, this one. Takes one slot of the stack for a moment.
static inline lua_State *gpl_interrupted_thread(lua_State *L) {
#if GPL_LUAJIT
  return L;
#else
  lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
  lua_State *main = lua_tothread(L, -1);
  lua_pop(L, 1);
  return main;
#endif
}

// Replaces two C functions on top of the stack, `is_pending` and then `finish`, by a function of
// one argument. In a coroutine, that yields no values for as long as is_pending(argument) is true.
// It then returns finish(argument). Only `finish` may raise. Both must be closures with one
// upvalue, and is_pending may be given that of `finish`.
void gpl_push_yielding_function(lua_State *L);

// The collector.

// False if the program has stopped the collector, and in a finalizer.
static inline bool gpl_is_collector_running(lua_State *L) {
  return lua_gc(L, LUA_GCISRUNNING, 0) == 1;
}

// The slow part of gpl_is_in_finalizer.
bool gpl_probe_for_finalizer(lua_State *L);

// From Lua 5.4.4 on, lua_gc refuses every request in a finalizer, and returns -1. Older releases
// and LuaJIT only stop the collector meanwhile, as a program can too.
static inline bool gpl_is_in_finalizer(lua_State *L) {
  int answer = lua_gc(L, LUA_GCISRUNNING, 0);
  return answer < 0 || (answer == 0 && gpl_probe_for_finalizer(L));
}

// The same, even if the finalizer has restarted LuaJIT's collector. This is slower there.
static inline bool gpl_is_surely_in_finalizer(lua_State *L) {
  return GPL_LUAJIT ? gpl_probe_for_finalizer(L) : gpl_is_in_finalizer(L);
}

// The same, but before Lua 5.4.4 it is true whenever the collector is stopped, since nothing else
// tells the finalizers that lua_close runs there.
bool gpl_may_be_in_finalizer(lua_State *L);

// Within the finalizer of the userdata at `index`: has a later collection run it again.
void gpl_finalize_again(lua_State *L, int index);

static inline void gpl_set_collector_running(lua_State *L, bool is_running) {
  lua_gc(L, is_running ? LUA_GCRESTART : LUA_GCSTOP, 0);
}

// Does nothing in a finalizer, and leaves a stopped collector stopped.
void gpl_collect_fully(lua_State *L);

// Runs one step, of about the work that Lua 5.4 does in one, and returns whether that finished a
// cycle. The collector must be running.
bool gpl_step_collector(lua_State *L);

// The size of Lua's heap. It may be -1 in a finalizer.
static inline int gpl_heap_kib(lua_State *L) { return lua_gc(L, LUA_GCCOUNT, 0); }

// A direct use of any of these elsewhere is a compile error.
#ifndef GPL_IS_COMPAT_SOURCE
#pragma GCC poison lua_absindex lua_dump lua_gc lua_geti lua_getinfo lua_getiuservalue lua_isinteger
#pragma GCC poison lua_isyieldable lua_len lua_newuserdatauv lua_rawgeti lua_rawgetp lua_rawlen
#pragma GCC poison lua_rawseti lua_rawsetp lua_seti lua_setiuservalue lua_tointegerx lua_yieldk
#pragma GCC poison luaL_buffinitsize luaL_getmetafield luaL_getsubtable luaL_loadbufferx
#pragma GCC poison luaL_pushresultsize luaL_testudata luaL_tolstring
#endif

#endif
