// An operator as the user wrote it: an untyped graph whose nodes never change. Whoever makes a
// node owns its memory and keeps its operands alive.
#ifndef GPUPRIM_CORE_EXPRESSION_H
#define GPUPRIM_CORE_EXPRESSION_H

#include "runtime/vector.h"

typedef enum {
  GP_EXPR_LITERAL,
  GP_EXPR_PLACEHOLDER, // the argument whose number is `arity`
  GP_EXPR_NAMED,       // `op` of the first `arity` arguments
  GP_EXPR_OPERATION,   // `op` of the operands
  GP_EXPR_TUPLE,       // the results of all the operands
  GP_EXPR_CALL,        // `callee`, with the results of all the operands as its arguments

  // These come only from compiled Lua functions.
  GP_EXPR_CLOSURE,  // `callee`, with the `operand` array as what it captured
  GP_EXPR_CAPTURE,  // a captured number or boolean
  GP_EXPR_LOOP,     // its operands are listed below; its one result only has the loop's fault
  GP_EXPR_VARIABLE, // of a loop: inside it the turn's value, and after it the last one assigned
} gp_expr_kind;

// A loop's operands. The conditions' faults are all that count, and end it. A variable that is its
// own init has no value until the first turn ends.
// With a limit that is not false, the first variable counts up by 1 and the loop also ends at that.
enum { GP_LOOP_ENTERS, GP_LOOP_CONTINUES, GP_LOOP_LIMIT, GP_LOOP_VARIABLES };
enum { GP_VARIABLE_SELF, GP_VARIABLE_INIT, GP_VARIABLE_NEXT, GP_VARIABLE_OPERANDS };

// How a node was written, which only printing asks. GP_AS_TEXT says that `text` stands for all of
// it.
typedef enum { GP_AS_CALL, GP_AS_METHOD, GP_AS_SYMBOL, GP_AS_TEXT } gp_syntax;

typedef struct gp_expr {
  gp_expr_kind kind;
  gp_syntax syntax;
  const char *text; // otherwise NULL, or Thrust's name for `op`
  gp_op op;         // one from the table, GP_OP_CAST, GP_OP_AT or GP_OP_LENGTH
  int arity, result_count, operand_count;
  const struct gp_expr *const *operand;
  gp_device *device; // of a vector that it reads, if any
  int capture;       // if not 0, which of the captures is the literal, table or callee
  int line;          // in a function's source, or 0
  union {
    bool tests_first; // as a while loop does, whose last turn then does not count

    gp_literal literal;
    gp_type cast_to;
    const gp_sequence *table;
    const struct gp_expr *callee;
  };
} gp_expr;

static inline gp_expr gp_literal_expr(gp_literal literal) {
  return (gp_expr){.kind = GP_EXPR_LITERAL, .result_count = 1, .literal = literal};
}

static inline gp_expr gp_placeholder_expr(int number) {
  return (gp_expr){.kind = GP_EXPR_PLACEHOLDER, .arity = number, .result_count = 1};
}

static inline gp_expr gp_named_expr(gp_op op) {
  return (gp_expr){
      .kind = GP_EXPR_NAMED, .op = op, .arity = gp_operations[op].arity, .result_count = 1};
}

static inline gp_expr gp_cast_expr(gp_type type) {
  return (gp_expr){
      .kind = GP_EXPR_NAMED, .op = GP_OP_CAST, .arity = 1, .result_count = 1, .cast_to = type};
}

// The name of a named operator or an operation.
const char *gp_expr_name(const gp_expr *expr);

// Each of these checks what can be checked without types, and keeps the `operand` array.
bool gp_compose_call(gp_expr *expr, const gp_expr *callee, const gp_expr *const *operand,
                     int count);
bool gp_compose_tuple(gp_expr *expr, const gp_expr *const *operand, int count);
bool gp_compose_at(gp_expr *expr, const gp_sequence *table, const gp_expr *const *index);

// Fails unless `expr` can be given this many arguments.
bool gp_check_arity(const gp_expr *expr, int argument_count);

#endif
