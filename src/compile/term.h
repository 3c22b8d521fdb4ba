// A term is what the compiler knows of one value while it builds a program.
#ifndef GPUPRIM_COMPILE_TERM_H
#define GPUPRIM_COMPILE_TERM_H

#include "ir/program.h"

// Either the result of an instruction, or a Lua number or boolean that has no instruction yet,
// since its type depends on the operand that it will meet. A term is kept to 16 bytes, so that it
// is passed in two registers.
typedef struct {
  gp_id id;    // 0 for a Lua value
  gp_id fault; // a u8 that is nonzero where computing the value faults; 0 if it never can
  uint8_t literal_type;
  // It is computed from numbers that the function has read in Lua tables, and from Lua numbers. As
  // those do, it becomes an f32 beside an f32.
  bool adapts;
  uint8_t origin; // of a Lua function's number: its position in the builder's `origins`, plus 1
  gp_value literal_value;
} gp_term;

static inline gp_term gp_literal_term(gp_literal literal) {
  return (gp_term){.literal_type = literal.type, .literal_value = literal.value};
}

static inline gp_literal gp_literal_of(gp_term term) {
  return (gp_literal){term.literal_type, term.literal_value};
}

#endif
