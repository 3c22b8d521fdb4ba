// Builds the program for one call, and gathers the numbers and vectors that go with it. A context
// has one builder, which each call reuses.
#ifndef GPUPRIM_CORE_BUILDER_H
#define GPUPRIM_CORE_BUILDER_H

#include "base/error.h"
#include "compile/walk.h"

enum { GP_CHECKED_SLOTS = 256 };

typedef struct gp_builder {
  gp_device *device; // NULL until a vector decides it
  bool overflowed;
  int depth;                    // of the views and loops being expanded
  gp_id guard;                  // loops run only where this bool holds; 0 for everywhere
  int64_t max_iterations;       // of one loop for one element
  int64_t capacity;             // as in gp_arguments
  bool in_order;                // as in gp_job
  gp_precondition precondition; // of the program's checks
  gp_span input[GP_MAX_INPUTS], output[GP_MAX_OUTPUTS], table[GP_MAX_TABLES];
  gp_value constant[GP_MAX_CONSTANTS];
  gp_program program;
  gp_walk walk;
  uint64_t checked[GP_CHECKED_SLOTS]; // hashes of operators that compile/associativity.c has passed
} gp_builder;

// A point to which building can be taken back.
typedef struct {
  uint16_t length, constant_count;
} gp_checkpoint;

gp_builder *gp_begin_program(gp_context *context, gp_device *device, gp_kernel_kind kind);

static inline gp_checkpoint gp_checkpoint_of(const gp_builder *builder) {
  return (gp_checkpoint){builder->program.length, builder->program.constant_count};
}

static inline void gp_rewind(gp_builder *builder, gp_checkpoint mark) {
  builder->program.length = mark.length;
  builder->program.constant_count = mark.constant_count;
}

// Raises `depth`, unless that would ask too much of the C stack.
bool gp_descend(gp_builder *builder);

// These cannot fail: running out of room sets `overflowed`, which gp_check_size reports.
static inline gp_id gp_emit(gp_builder *builder, gp_op op, gp_type type, int a, int b, int c) {
  gp_program *program = &builder->program;
  if (program->length == GP_MAX_INSTRUCTIONS) {
    builder->overflowed = true;
    program->length--;
  }
  program->has_loops |= op == GP_OP_LOOP;
  program->code[program->length] =
      (gp_instruction){(uint8_t)op, (uint8_t)type, {(uint16_t)a, (uint16_t)b, (uint16_t)c}};
  return program->length++;
}

gp_id gp_emit_constant(gp_builder *builder, gp_type type, gp_value value);
gp_id gp_emit_literal(gp_builder *builder, gp_literal literal, gp_type type);

static inline bool gp_check_size(const gp_builder *builder) {
  return !builder->overflowed || gp_fail("the operator is too large");
}

static inline gp_id gp_emit_small(gp_builder *builder, gp_type type, int integer) {
  return gp_emit(builder, GP_OP_SMALL, type, integer, 0, 0);
}

static inline gp_term gp_small(gp_builder *builder, gp_type type, int integer) {
  return (gp_term){.id = gp_emit_small(builder, type, integer)};
}

gp_term gp_declare_input(gp_builder *builder, gp_type type);

// With `previous`, reads the element before the kernel's own, or for the first that itself.
bool gp_add_input(gp_builder *builder, gp_span span, bool previous, gp_term *term);
bool gp_add_table(gp_builder *builder, gp_span span, int *number);

static inline gp_type gp_term_type(const gp_builder *builder, gp_term term) {
  return term.id ? (gp_type)builder->program.code[term.id].type : term.literal_type;
}

static inline gp_term gp_cast(gp_builder *builder, gp_term term, gp_type type) {
  if (!term.id) {
    term.id = gp_emit_literal(builder, gp_literal_of(term), type);
  } else if (gp_term_type(builder, term) != type) {
    term.id = gp_emit(builder, GP_OP_CAST, type, term.id, 0, 0);
  }
  return term;
}

static inline gp_id gp_merge_faults(gp_builder *builder, gp_id a, gp_id b) {
  if (!a || a == b) return b;
  return b ? gp_emit(builder, GP_OP_MAX, GP_U8, a, b, 0) : a;
}

gp_id gp_fault_if(gp_builder *builder, gp_id condition, gp_fault kind);

// Clears the terms' faults, and gives them merged.
static inline gp_id gp_take_faults(gp_builder *builder, gp_term *term, int count) {
  gp_id fault = 0;
  for (int k = 0; k < count; k++) {
    fault = gp_merge_faults(builder, fault, term[k].fault);
    term[k].fault = 0;
  }
  return fault;
}

// Narrows the guard to where `condition` is false.
void gp_guard_unless(gp_builder *builder, gp_id condition);

static inline void gp_add_fault(gp_builder *builder, gp_routine_id routine, gp_id fault) {
  gp_id *merged = &builder->program.routine[routine].fault;
  *merged = gp_merge_faults(builder, *merged, fault);
}

// Appends a result, cast to `type`, and adds its fault to the routine's.
void gp_add_result(gp_builder *builder, gp_routine_id routine, gp_term term, gp_type type);

#endif
