// Sequences as Lua objects. A sequence is a vector, which owns memory; a slice of a vector; or a
// view, whose elements are computed from other sequences. All three have the same methods. An
// element of a zip is a tuple, whose values are called its parts.
#ifndef GPUPRIM_LUA_VECTOR_SEQUENCE_H
#define GPUPRIM_LUA_VECTOR_SEQUENCE_H

#include "compile/view.h"
#include "lua/base/values.h"

#define GPL_SEQUENCE "gpuprim.vector"

// Pushes a vector without memory, which counts as freed until a lower layer gives it some. This may
// run the collector.
gp_sequence *gpl_new_vector(lua_State *L);

// Pushes a new vector with a copy of the host's elements.
void gpl_push_vector_of(lua_State *L, gp_stream *stream, gp_type type, const void *elements,
                        int64_t count);

// Pushes a view whose sources are the view.source_count sequences from index `first` on. The view
// keeps those alive, and also the operator at index `op`, unless that is 0.
void gpl_push_view(lua_State *L, gp_view view, int first, int op);

// Pushes `length` elements of a sequence from `offset` on, which counts from 0. The caller has
// checked that they exist.
void gpl_push_slice(lua_State *L, int index, int64_t offset, int64_t length);

// Raises if the values at 1 and 2 are shapes that differ.
void gpl_check_same_shape(lua_State *L);

// Gives the top `count` values, which are new vectors, the shape of an elementwise call's input.
void gpl_give_shape(lua_State *L, int count, const gp_shape *shape);

// Returns NULL unless the value is a sequence.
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

// These take a sequence that can be read. They raise for a freed vector, a slice whose vector has
// become too short, and gp.discard. The last two return the length.
const gp_sequence *gpl_check_input(lua_State *L, int index, const char *argument);
int64_t gpl_length_of(lua_State *L, const gp_sequence *sequence, const char *argument);
int64_t gpl_measure(lua_State *L, int index, const char *argument);

// The elements of a vector or a slice. It raises as those above do, and for any view.
gp_span gpl_check_span(lua_State *L, int index, const char *argument);

// Raises if the sequence's elements are tuples.
void gpl_check_one_part(lua_State *L, int index, const char *argument);

// Stores the type of each part, and returns how many there are.
int gpl_find_types(lua_State *L, int index, const char *argument, gp_type *type);

// Gives views and slices the metamethods of vectors, whose metatable is on top of the stack, except
// for __gc.
void gpl_open_view_class(lua_State *L);

extern const gpl_function gpl_sequence_methods[], gpl_sequence_metamethods[];

#endif
