// The compiler's input: the untyped graph of operators and sequences that the
// user has composed. An operator may index a sequence, and a view may apply an
// operator, so the two are defined together. A node never changes. Whoever
// makes one owns its memory, and keeps alive what it points to.
#ifndef GPUPRIM_COMPILE_NODES_H
#define GPUPRIM_COMPILE_NODES_H

#include "runtime/vector.h"

typedef struct gp_expr gp_expr;
typedef struct gp_view gp_view;

// What an operator reads outside a shape.
typedef enum { GP_BORDER_FAULTS, GP_BORDER_CLAMPS, GP_BORDER_WRAPS, GP_BORDER_NUMBER } gp_border;

// How a sequence's elements are arranged along axes, of which the last runs fastest. All zeros is
// no shape. A row of a shape with a border has one axis.
typedef struct {
  uint8_t axes, border, border_type;
  gp_value border_value; // with border_type, a gp_literal
  int64_t extent[GP_MAX_AXES];
} gp_shape;

// A vector, a slice of one, or a view. With neither a vector nor a view, it has been freed.
typedef struct {
  gp_vector *vector;
  bool is_slice;
  int64_t offset, length; // of a slice, which may no longer fit if its vector has shrunk
  const gp_view *view;
  gp_shape shape; // only indexing looks at this. All else sees the flat elements
} gp_sequence;

typedef enum {
  GP_VIEW_RANGE,      // first, first + increment, ...
  GP_VIEW_MAP,        // `op` of the source
  GP_VIEW_GATHER,     // the first source, at the indices in the second
  GP_VIEW_WINDOW,     // `length` elements of the source from `offset` on
  GP_VIEW_STRIDED,    // each `step`-th element of the source; with -1 all of them, from the end
  GP_VIEW_ZIP,        // tuples, with the parts of all the sources
  GP_VIEW_PREVIOUS,   // the source shifted by one, with the first element that is read repeated
  GP_VIEW_DISCARD,    // an output that keeps nothing
  GP_VIEW_INDICES,    // the tuples of indices of `shape`
  GP_VIEW_TRANSPOSED, // the source with two axes swapped, which gives `shape`
  GP_VIEW_NUMBERS,    // a copy of numbers from Lua tables, which an operator reads at indices
} gp_view_kind;

// Numbers in the host's memory, which each launch sends to its device.
typedef struct {
  gp_type type;
  const void *elements;
} gp_host_table;

// A sequence that holds no data, and is computed inside the kernel that reads it.
struct gp_view {
  gp_view_kind kind;
  int source_count;
  const gp_sequence *const *source;
  const gp_expr *op;
  int64_t offset, length, step;
  gp_literal first, increment;
  bool has_last; // a range of floats ends in `last`, which its steps may miss by rounding
  double last;
  gp_shape shape;
  int swapped[2];                // the two axes, from 0
  gp_host_table numbers, as_f32; // the latter has elements only if the former are f64
  gp_device *device;             // NULL if it can be computed on any
  int part_count;                // values in each element, which is more than 1 for tuples
  int size;                      // views and vectors in the tree behind it, itself included
};

typedef enum {
  GP_EXPR_LITERAL,
  GP_EXPR_PLACEHOLDER, // the argument whose number is `arity`
  GP_EXPR_NAMED,       // `op` of the first `arity` arguments
  GP_EXPR_OPERATION,   // `op` of the operands
  GP_EXPR_TUPLE,       // the results of all the operands
  GP_EXPR_CALL,        // `callee`, with the results of all the operands as its arguments

  // These come only from compiled Lua functions.
  GP_EXPR_CLOSURE,  // `callee`, with the `operand` array as its upvalues
  GP_EXPR_CAPTURE,  // an upvalue that is a number or boolean
  GP_EXPR_LOOP,     // its operands are listed below; its one result only carries the loop's fault
  GP_EXPR_VARIABLE, // of a loop: inside it the current value, and after it the last one assigned
} gp_expr_kind;

// A loop's first operands are whether it is entered, whether it goes on after an iteration, and a
// limit. Only the two conditions' faults are reported, and a fault ends the loop. Unless the limit
// is a boolean, the first variable counts up by 1, and the loop also ends at the limit.
enum { GP_LOOP_ENTERS, GP_LOOP_CONTINUES, GP_LOOP_LIMIT, GP_LOOP_VARIABLES };

// Three operands follow for each variable: its node, its initial value and its next value. One that
// is its own initial value is live-out: it is assigned in the loop, and read only after it.
enum { GP_VARIABLE_SELF, GP_VARIABLE_INIT, GP_VARIABLE_NEXT, GP_VARIABLE_OPERANDS };

// How the user wrote a node, so that it prints the same way. GP_AS_TEXT prints as its `text` alone.
typedef enum { GP_AS_CALL, GP_AS_METHOD, GP_AS_SYMBOL, GP_AS_TEXT } gp_syntax;

struct gp_expr {
  gp_expr_kind kind;
  gp_syntax syntax;
  // See gp_syntax. Otherwise NULL, or the alias by which the user named `op`. In a compiled
  // function, the name of what is indexed, or the message of GP_OP_ASSERT.
  const char *text;
  gp_op op;            // one from the table, GP_OP_CAST, GP_OP_AT or GP_OP_LENGTH
  bool is_checked;     // the user wrote it as Lua's arithmetic, which the option `check` looks at
  bool is_from_luajit; // it comes from LuaJIT's bytecode, so whole_numbers.h applies
  bool is_cdata;       // LuaJIT would compute it in a 64-bit integer, and not in a float
  bool is_ordered;     // an AT whose first operand is its guard, and follows all earlier writes
  bool is_optional;    // an AT that does not fault outside its table
  // The highest placeholder that it reads. For a number it is 0, unless LuaJIT's function captured
  // it: it may then be the count of the arguments whose types decide whether it is a float.
  int arity;
  int result_count, operand_count;
  const gp_expr *const *operand;
  gp_device *device; // of a vector that it reads, if any
  int capture;       // if not 0, the number of the upvalue with its literal, table, callee or text
  int line;          // in a function's source, or 0
  const char *place; // the same in words, for a fault's message, or NULL
  union {
    bool tests_first; // of a loop: as in `while`, its last iteration only tests the condition
    gp_literal literal;
    gp_type cast_to; // for a NEW_LIST the type of its elements, or GP_NO_TYPE to infer that
    gp_op combiner;  // by which a WRITE is atomic, or GP_OP_STORE
    const gp_sequence *table; // what GP_OP_AT indexes, or GP_OP_LENGTH measures
    const gp_expr *callee;
  };
};

#endif
