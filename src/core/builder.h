// Builds the program for one call, and gathers the numbers and vectors that go with it. A context
// has one builder, so a call allocates nothing for this.
#ifndef GPUPRIM_CORE_BUILDER_H
#define GPUPRIM_CORE_BUILDER_H

#include "core/expression.h"

// A value of the program being built.
typedef struct {
  gp_id id;    // 0 for a Lua number, which has no type until it meets an operand
  gp_id fault; // 0 if computing it cannot fault
  gp_literal literal;
} gp_term;

// Calls and tuples are not operations, but take room while an operator is expanded.
enum { GP_MAX_NODES = 4 * GP_MAX_OPERATIONS, GP_MEMO_SLOTS = 16384 };

// The arguments that placeholders stand for. Serial numbers are never reused.
typedef struct {
  uint64_t serial;
  int first; // on the stack of terms
} gp_scope;

typedef struct {
  const gp_expr *expr;
  gp_scope scope;
  int next_operand, first_term;
} gp_frame;

typedef struct {
  const gp_expr *expr;
  uint64_t scope;
  gp_term term;
} gp_memo;

typedef struct gp_builder {
  gp_device *device; // NULL until a table decides it
  bool overflowed;
  gp_span input[GP_MAX_ARGUMENTS], output[GP_MAX_RESULTS], table[GP_MAX_TABLES];
  gp_value constant[GP_MAX_CONSTANTS];
  gp_program program;

  // For core/expansion.c.
  uint64_t last_serial;
  gp_literal number[GP_MAX_NUMBERS];
  gp_frame frame[GP_MAX_NODES];
  gp_term term[GP_MAX_NODES + GP_MAX_PARTS + GP_MAX_ARGUMENTS];
  gp_memo memo[GP_MEMO_SLOTS];
} gp_builder;

gp_builder *gp_begin_program(gp_context *context, gp_device *device, gp_shape shape);

// These cannot fail: running out of room sets `overflowed`, which gp_check_size reports.
gp_id gp_emit(gp_builder *builder, gp_op op, gp_type type, int a, int b, int c);
gp_id gp_emit_constant(gp_builder *builder, gp_type type, gp_value value);
gp_term gp_declare_input(gp_builder *builder, gp_type type);
gp_term gp_add_input(gp_builder *builder, gp_span span);
bool gp_check_size(const gp_builder *builder);

static inline gp_id gp_emit_small(gp_builder *builder, gp_type type, int integer) {
  return gp_emit(builder, GP_OP_SMALL, type, integer, 0, 0);
}

bool gp_add_table(gp_builder *builder, const gp_sequence *sequence, int *number);

static inline gp_type gp_term_type(const gp_builder *builder, gp_term term) {
  return term.id ? (gp_type)builder->program.code[term.id].type : term.literal.type;
}

gp_term gp_cast(gp_builder *builder, gp_term term, gp_type type);
gp_id gp_merge_faults(gp_builder *builder, gp_id a, gp_id b);

// Appends a result, cast to `type`, and adds its fault to the routine's.
void gp_add_result(gp_builder *builder, gp_routine_id routine, gp_term term, gp_type type);

#endif
