// Emits a loop around a body that the caller builds, and infers the types of
// its variables. They start with the types of their initial values, and the
// body is built again until no type widens. A Lua number stays untyped for as
// long as that goes on, so that `local sum = 0` takes the type of what is added
// to it.
//
// The caller fills in a gp_loop, prepares it, and repeats: open it, build the
// body, find wider types, and if there are any, rewind and widen. Then it
// closes the loop.
#ifndef GPUPRIM_COMPILE_LOOP_H
#define GPUPRIM_COMPILE_LOOP_H

#include "compile/builder.h"

typedef struct {
  gp_term given;    // the initial value, set by the caller
  gp_term init;     // that value, cast to the type found so far
  gp_term current;  // what the body reads; once the loop is closed, the final value
  gp_term next;     // set by the caller as it builds the body
  gp_type wider;    // the type that it must take, or GP_NO_TYPE if its own will do
  gp_id fault;      // under the option `check`, a further variable with its value's fault
  bool is_live_out; // it has no initial value, and is read only after the loop
} gp_loop_variable;

typedef struct {
  gp_builder *builder;
  int count;
  gp_loop_variable *variable;
  const char *place;     // for the message of a runaway, or NULL
  bool tests_first;      // as in `while`, the last iteration only tests the condition
  bool is_counted;       // the first variable counts up to `limit`
  gp_term enters, limit; // set by the caller before the loop
  gp_term continues;     // set by the caller as it builds the body

  // Set by gp_open_loop.
  gp_id active, fault; // two more variables: whether to iterate, and the fault that ended the loop
  gp_id start;         // the GP_OP_LOOP
  gp_id integer_limit; // 0 unless the loop is counted in integers
} gp_loop;

void gp_prepare_loop(gp_loop *loop);
int64_t gp_most_iterations(const gp_loop *loop); // huge unless its bounds are Lua integers
void gp_open_loop(gp_loop *loop);
bool gp_find_wider_types(const gp_loop *loop, bool *has_wider);
void gp_widen_variables(const gp_loop *loop);
bool gp_close_loop(const gp_loop *loop);

#endif
