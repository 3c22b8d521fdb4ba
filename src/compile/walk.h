// The state of a walk over an operator's graph, shared by compile/expansion.c and compile/loop.c.
// It has its own stacks, since a graph may be deeper than a host's C stack allows.
#ifndef GPUPRIM_CORE_WALK_H
#define GPUPRIM_CORE_WALK_H

#include "compile/expression.h"

// A value of the program being built. It is small enough to be passed in registers.
typedef struct {
  gp_id id;    // 0 for a Lua number, which has no type until it meets an operand
  gp_id fault; // 0 if computing it cannot fault
  gp_type literal_type;
  gp_value literal_value;
} gp_term;

static inline gp_term gp_literal_term(gp_literal literal) {
  return (gp_term){.literal_type = literal.type, .literal_value = literal.value};
}

static inline gp_literal gp_literal_of(gp_term term) {
  return (gp_literal){term.literal_type, term.literal_value};
}

// Calls, tuples and a function's bookkeeping are not operations, but take room.
enum { GP_MAX_NODES = 8 * GP_MAX_OPERATIONS, GP_MEMO_SLOTS = 32768 };

// What placeholders and captures stand for. Serial numbers are never reused.
typedef struct {
  uint64_t serial;
  int first; // argument, on the stack of terms
  const gp_expr *const *captured;
} gp_scope;

typedef struct {
  const gp_expr *expr;
  gp_scope scope;
  int next_operand, first_term;
} gp_frame;

// One result of a node that was expanded. With a scope from an earlier walk the slot is free.
typedef struct {
  const void *key;
  uint64_t scope;
  gp_term term;
} gp_memo;

typedef struct {
  int frames, terms, memos, operations, numbers;
} gp_walk_counts;

typedef struct {
  bool is_active;
  uint64_t first_serial, last_serial;
  int max_operations, visits;
  gp_walk_counts count;
  gp_literal number[GP_MAX_NUMBERS];
  gp_frame frame[GP_MAX_NODES];
  gp_term term[GP_MAX_NODES + 2 * GP_MAX_ARGUMENTS];
  gp_memo *memo_log[GP_MAX_NODES]; // in the order they were made
  gp_memo memo[GP_MEMO_SLOTS];
} gp_walk;

struct gp_builder;

// Pushes the node's results on the stack of terms.
bool gp_walk_node(struct gp_builder *builder, const gp_expr *expr, gp_scope scope);

bool gp_remember(gp_walk *walk, const gp_expr *expr, gp_scope scope, const gp_term *result);

// Forgets all but the first `count` memos.
void gp_forget(gp_walk *walk, int count);

// Pushes one term, which has the loop's fault, and remembers its variables' last values.
bool gp_walk_loop(struct gp_builder *builder, const gp_expr *loop, gp_scope scope);

#endif
