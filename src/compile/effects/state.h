// What a builder keeps about the memory that a program changes: local lists, and the vectors of a
// for_each.
#ifndef GPUPRIM_COMPILE_EFFECTS_STATE_H
#define GPUPRIM_COMPILE_EFFECTS_STATE_H

#include "compile/nodes.h"
#include "compile/term.h"
#include "runtime/span.h"

typedef struct {
  const gp_expr *expr; // that makes it
  gp_type type;        // found so far, or GP_NO_TYPE
  gp_term number;      // the widest Lua number that is written to it; at first 0
  bool has_number, has_widened;
} gp_list;

// A call may expand one function more than once, so there is room for more than the limit.
enum { GP_LIST_SLOTS = 4 * GP_MAX_LISTS };

typedef struct {
  int count;
  gp_list list[GP_LIST_SLOTS];
} gp_lists;

// The elements that a for_each may use in one way: by GP_OP_AT, GP_OP_STORE, or an atomic.
typedef struct {
  gp_span elements;
  gp_op op;
  int table;
  const char *name, *place; // for messages; either may be NULL
} gp_access;

enum { GP_MAX_ACCESSES = 4 * GP_MAX_TABLES };

typedef struct {
  int count;
  uint64_t written_tables; // a bit for each
  // Upper bounds for one element: on how often the code that is being expanded runs, on the
  // iterations of any loop, and on the terms of float sums.
  int64_t repeats, max_iterations, terms;
  gp_access access[GP_MAX_ACCESSES];
} gp_accesses;

// For such bounds, which are not negative. They stop at a number that no call can reach.
static inline int64_t gp_bounded_product(int64_t a, int64_t b) {
  int64_t product;
  return __builtin_mul_overflow(a, b, &product) || product > GP_MAX_LENGTH ? GP_MAX_LENGTH
                                                                           : product;
}

_Static_assert(GP_MAX_TABLES <= 64, "a set of tables is one word");

#endif
