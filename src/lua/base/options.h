// The table of options that is the last argument of most functions. Every option of the library is
// named here, and every such table is read here, for the functions written in C and for those
// written in Lua alike.
#ifndef GPUPRIM_LUA_BASE_OPTIONS_H
#define GPUPRIM_LUA_BASE_OPTIONS_H

#include "lua/base/binding.h"

// The error for an unknown option lists the allowed ones in this order.
typedef enum {
  GPL_OUT,
  GPL_COUNT,
  GPL_INIT,
  GPL_TYPE,
  GPL_AXIS,
  GPL_KEYS,
  GPL_STARTS,
  GPL_REVERSE,
  GPL_DESCENDING,
  GPL_LEAST,
  GPL_BY,
  GPL_SAMPLE,
  GPL_WEIGHTS,
  GPL_MASK,
  GPL_OP,
  GPL_UNIQUE,
  GPL_ASSUME_ASSOCIATIVE,
  GPL_KIND,
  GPL_BORDER,
  GPL_WIDTH,
  GPL_HEIGHT,
  GPL_MAX_ITERATIONS,
  GPL_MAX_TURNS, // the older name of max_iterations, which is allowed wherever that is
  GPL_CHECK,
  GPL_FLOAT_TYPE,
  GPL_FAST,
  GPL_DEVICE,
  GPL_STREAM,
  GPL_AFTER,
  GPL_ARCH,
  GPL_OWNER,
  GPL_OPTION_COUNT
} gpl_option;

// A set of options is the bitwise or of these.
#define GPL_ALLOW(option) (1U << (option))

// Those that every call with an operator takes, and whose defaults gp.configure sets.
#define GPL_OPERATOR_OPTIONS                                                                       \
  (GPL_ALLOW(GPL_CHECK) | GPL_ALLOW(GPL_FLOAT_TYPE) | GPL_ALLOW(GPL_FAST))

typedef struct {
  int16_t index[GPL_OPTION_COUNT]; // of each option's value on the stack; 0 if it was not given
  int64_t max_iterations;          // under either of its names; 0 if it was not given
} gpl_options;

// Reads the options at `index`, which may be nil or absent, and leaves their values on the stack
// above it. Raises for an argument after them, an option that is not allowed, a flag that is no
// boolean, and a bad max_iterations or float. Other values are checked where they are used.
// `options` must start as all zeros.
void gpl_read_options(lua_State *L, int index, unsigned allowed, gpl_options *options);

// An option that is true or false. It is false if it was not given.
static inline bool gpl_flag(lua_State *L, const gpl_options *options, gpl_option option) {
  return options->index[option] && lua_toboolean(L, options->index[option]);
}

// Overrides those of `to` that were given.
static inline void gpl_apply_operator_options(lua_State *L, const gpl_options *options,
                                              gp_operator_options *to) {
  if (options->index[GPL_CHECK]) to->check = gpl_flag(L, options, GPL_CHECK);
  if (options->index[GPL_FAST]) to->fast = gpl_flag(L, options, GPL_FAST);
  if (options->index[GPL_FLOAT_TYPE])
    to->prefers_f32 = gp_type_named(lua_tostring(L, options->index[GPL_FLOAT_TYPE])) == GP_F32;
}

// Adds `options`, `read_options` and `check_argument_count` to the internal API, which is on top of
// the stack.
void gpl_open_options(lua_State *L);

#endif
