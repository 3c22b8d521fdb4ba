// Vectors, slices and views as Lua objects.
#ifndef GPUPRIM_LUA_VECTOR_SEQUENCE_H
#define GPUPRIM_LUA_VECTOR_SEQUENCE_H

#include "compile/view.h"
#include "lua/base/values.h"

#define GPL_SEQUENCE "gpuprim.vector"

// Pushes a vector without memory, which counts as freed until the core creates it.
gp_sequence *gpl_new_vector(lua_State *L);

// Pushes a new vector with a copy of the host's elements.
void gpl_push_vector_of(lua_State *L, gp_stream *stream, gp_type type, const void *elements,
                        int64_t count);

// Pushes a view whose sources are the `source_count` sequences from `first` on. It keeps those
// alive, and the value at `op` unless that is 0.
void gpl_push_view(lua_State *L, gp_view view, int first, int op);

// The elements must lie within the sequence.
void gpl_push_slice(lua_State *L, int index, int64_t offset, int64_t length);

// NULL for any other value.
static inline gp_sequence *gpl_to_sequence(lua_State *L, int index) {
  const gpl_state *state = gpl_state_of(L);
  gp_sequence *sequence = gpl_to_object(L, state, index, GPL_CLASS_SEQUENCE);
  if (sequence) (void)gpl_context_in(L, state);
  return sequence;
}

static inline gp_sequence *gpl_check_sequence(lua_State *L, int index, const char *argument) {
  gp_sequence *sequence = gpl_to_sequence(L, index);
  if (!sequence) gpl_raise_expected(L, index, argument, "a vector");
  return sequence;
}

// These also refuse a freed vector, a slice that no longer fits, and gp.discard.
const gp_sequence *gpl_check_input(lua_State *L, int index, const char *argument);
int64_t gpl_length_of(lua_State *L, const gp_sequence *sequence, const char *argument);
int64_t gpl_measure(lua_State *L, int index, const char *argument);
gp_span gpl_check_span(lua_State *L, int index, const char *argument); // and any view

void gpl_check_one_part(lua_State *L, int index, const char *argument);

// Gives the type of each part, and how many there are.
int gpl_find_types(lua_State *L, int index, const char *argument, gp_type *type);

extern const gpl_function gpl_sequence_methods[], gpl_sequence_metamethods[];

#endif
