// What the functions that queue work share: their options, their stream, and how they return.
#ifndef GPUPRIM_LUA_ALGORITHM_CALL_H
#define GPUPRIM_LUA_ALGORITHM_CALL_H

#include "lua/device/future.h"
#include "runtime/vector.h"

typedef enum {
  GPL_OUT,
  GPL_INIT,
  GPL_TYPE,
  GPL_KEYS,
  GPL_REVERSE,
  GPL_ASSUME_ASSOCIATIVE,
  GPL_MAX_ITERATIONS,
  GPL_MAX_TURNS, // the older name of max_iterations
  GPL_DEVICE,
  GPL_STREAM,
  GPL_AFTER,
  GPL_ARCH,
  GPL_OPTION_COUNT
} gpl_option;

#define GPL_ALLOW(option) (1U << (option))

typedef struct {
  int option[GPL_OPTION_COUNT]; // where each one's value is on the stack; 0 if it was not given
  int mode;                     // of the running function
  gp_stream *stream;
  int64_t max_iterations; // of a loop; 0 if the option was not given
  int64_t serial_before;  // the device's, before the call launched anything
} gpl_call;

// Reads the options, which are the last argument, at `index`. Leaves their values above it.
gpl_call gpl_read_options(lua_State *L, int index, unsigned allowed);

// An option that is true or false, and false if it was not given.
bool gpl_check_flag(lua_State *L, const gpl_call *call, gpl_option option);

// The option `device`, else the stream's device, else the default.
gp_device *gpl_chosen_device(lua_State *L, const gpl_call *call);

// Sets call->stream, and makes it wait for what the option `after` names.
void gpl_choose_stream(lua_State *L, gpl_call *call, gp_device *device);

// Both of the above, for a call on the device of the sequence at `subject`. `stream` is allowed.
gpl_call gpl_begin_call(lua_State *L, int subject, const char *argument, int options,
                        unsigned allowed);

// Likewise, for a call whose only options are `device` and `stream`.
gpl_call gpl_begin_device_call(lua_State *L, int options);

// Returns the top `count` values, through `read` if there is one; or a future for that, in
// gp.async.
int gpl_return(lua_State *L, const gpl_call *call, int count, gpl_reader *read);

#endif
