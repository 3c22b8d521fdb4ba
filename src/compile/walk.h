// The state of a depth-first walk over an operator's graph. The walk has stacks
// of its own, since a graph may be deeper than a host's C stack allows, and it
// memoizes results, so that a shared node is expanded once.
#ifndef GPUPRIM_COMPILE_WALK_H
#define GPUPRIM_COMPILE_WALK_H

#include "base/error.h"
#include "compile/nodes.h"
#include "compile/term.h"

// There is room for many more nodes than operations, since calls, tuples and the nodes that track
// faults do not count as operations.
enum { GP_MAX_NODES = 8 * GP_MAX_OPERATIONS, GP_MEMO_SLOTS = 32768 };

// What placeholders and upvalues stand for in one call of an operator.
typedef struct {
  uint64_t serial; // never reused, not even by a later walk
  int first;       // where the arguments start on the stack of terms
  const gp_expr *const *captured;
} gp_scope;

// A node whose operands are being expanded. Their results lie on the stack from `first_term` on.
typedef struct {
  const gp_expr *expr;
  gp_scope scope;
  int next_operand, first_term;
  bool is_relaxed; // the option `fast` applies
} gp_frame;

// A slot of the hash table: one result of a node in one scope. A slot whose scope is from an
// earlier walk is free, so the table never needs clearing.
typedef struct {
  const void *key; // the node's address, plus the number of the result
  uint64_t scope;
  gp_term term;
} gp_memo;

typedef struct {
  int frames, terms, memos, operations, numbers;
} gp_walk_counts;

typedef struct {
  bool is_active;
  uint64_t first_serial, last_serial; // of this walk's scopes
  int max_operations, visits;
  bool is_relaxed; // as in a frame, for the outermost
  gp_walk_counts count;
  gp_literal number[GP_MAX_NUMBERS]; // the distinct ones so far, for the limit on them
  gp_frame frame[GP_MAX_NODES];
  gp_term term[GP_MAX_NODES + 2 * GP_MAX_ARGUMENTS];
  gp_memo *memo_log[GP_MAX_NODES]; // in the order they were made
  gp_memo memo[GP_MEMO_SLOTS];
} gp_walk;

static inline void gp_start_walk(gp_walk *walk, int max_operations) {
  walk->first_serial = walk->last_serial + 1;
  walk->max_operations = max_operations;
  walk->count = (gp_walk_counts){0};
}

static inline gp_scope gp_new_scope(gp_walk *walk, int first, const gp_expr *const *captured) {
  return (gp_scope){++walk->last_serial, first, captured};
}

static inline void gp_push_term(gp_walk *walk, gp_term term) {
  walk->term[walk->count.terms++] = term;
}

static inline bool gp_fail_too_many_operations(const gp_walk *walk) {
  return gp_fail("the operator has more than %d operations", walk->max_operations);
}

// The slot that holds a node's result, or else the free slot where that belongs.
static inline gp_memo *gp_find_memo(gp_walk *walk, const gp_expr *expr, int result,
                                    gp_scope scope) {
  const void *key = (const char *)expr + result;
  uint64_t hash = ((uintptr_t)key + scope.serial - walk->first_serial) * 0x9E3779B97F4A7C15U >> 32;
  for (;; hash++) {
    gp_memo *memo = &walk->memo[hash % GP_MEMO_SLOTS];
    if (memo->scope < walk->first_serial || (memo->key == key && memo->scope == scope.serial))
      return memo;
  }
}

// Pushes the node's results if they are memoized, and tells whether they were.
static inline bool gp_push_memoized(gp_walk *walk, const gp_expr *expr, gp_scope scope) {
  if (gp_find_memo(walk, expr, 0, scope)->scope < walk->first_serial) return false;
  for (int k = 0; k < expr->result_count; k++)
    gp_push_term(walk, gp_find_memo(walk, expr, k, scope)->term);
  return true;
}

static inline bool gp_memoize(gp_walk *walk, const gp_expr *expr, gp_scope scope,
                              const gp_term *result) {
  for (int k = 0; k < expr->result_count; k++) {
    if (walk->count.memos == GP_MAX_NODES) return gp_fail_too_many_operations(walk);
    gp_memo *memo = walk->memo_log[walk->count.memos++] = gp_find_memo(walk, expr, k, scope);
    *memo = (gp_memo){(const char *)expr + k, scope.serial, result[k]};
  }
  return true;
}

// Forgets all but the first `count` memos.
static inline void gp_forget_memos(gp_walk *walk, int count) {
  while (walk->count.memos > count) walk->memo_log[--walk->count.memos]->scope = 0;
}

// Enforces the limit on an operator's distinct numbers.
static inline bool gp_count_number(gp_walk *walk, gp_literal literal) {
  if (literal.type == GP_BOOL) return true;
  for (int k = 0; k < walk->count.numbers; k++) {
    if (walk->number[k].type == literal.type && walk->number[k].value.u64 == literal.value.u64)
      return true;
  }
  if (walk->count.numbers == GP_MAX_NUMBERS)
    return gp_fail("the operator has more than %d distinct numbers", GP_MAX_NUMBERS);
  walk->number[walk->count.numbers++] = literal;
  return true;
}

#endif
