// Emits the instructions of one call's program, and gathers the numbers and
// vectors that go with it. A builder is large, so each Lua state has one, which
// every call reuses.
#ifndef GPUPRIM_COMPILE_BUILDER_H
#define GPUPRIM_COMPILE_BUILDER_H

#include "base/error.h"
#include "compile/effects/state.h"
#include "compile/walk.h"
#include "optimise/cache.h"
#include "runtime/span.h"

enum { GP_ASSOCIATIVE_SLOTS = 256 };

// The constants that hold the lengths and strides of shapes. Equal ones with the same role are
// shared.
typedef struct {
  int count;
  struct {
    int role, number;
  } known[4 * GP_MAX_AXES];
} gp_shape_constants;

// The nodes of Lua functions' numbers. Each is one constant for all its uses with one type, so that
// a helper that is inlined many times does not multiply its numbers.
typedef struct {
  int count;
  struct {
    const gp_expr *expr;
    int number; // of its latest constant, or -1
    gp_type type;
    bool is_capture; // or else it stands in the source, and equal ones are one
  } known[UINT8_MAX];
} gp_origins;

typedef struct {
  gp_context *context;
  gp_device *device;           // NULL until a vector decides it
  bool overflowed;             // there was no room for an instruction, a constant or a site
  bool may_gain_by_optimising; // it has a choice, a loop, a table or a division of integers
  gp_operator_options options;
  int depth; // of the views and loops being expanded
  // Both sides of a choice are computed, but a loop on the side that is not taken might never end.
  // So loops are entered, and ordered instructions run, only where this bool holds. 0 means
  // everywhere.
  gp_id guard;
  gp_fault_sites sites; // of the program
  gp_span input[GP_MAX_INPUTS], output[GP_MAX_OUTPUTS], table[GP_MAX_TABLES];
  gp_host_table host_table[GP_MAX_TABLES]; // for each table whose span has no vector
  int64_t columns;                         // if the program is tiled
  gp_lines lines;                          // if it is a fold along an axis
  gp_shape_constants shape_constants;
  gp_origins origins;
  // The tables before this one serve a for_each's sequence, which is read as it was before the
  // call. So its function shares none of them.
  int first_own_table;
  gp_lists lists;
  gp_accesses accesses;
  gp_value constant[GP_MAX_CONSTANTS];
  gp_program program;
  gp_walk walk;
  gp_fault_site site[GP_MAX_SITES];
  uint64_t associative[GP_ASSOCIATIVE_SLOTS]; // the verdicts on operators that were tried
  gp_optimiser_cache optimised;
} gp_builder;

// A point to which building can be taken back.
typedef struct {
  uint16_t length, constant_count, site_count;
} gp_checkpoint;

bool gp_new_builder(gp_builder **builder, gp_context *context);
void gp_free_builder(gp_builder *builder);

// Discards the previous program. `device` may be NULL.
void gp_begin_program(gp_builder *builder, gp_device *device, gp_kernel_kind kind);

static inline gp_checkpoint gp_checkpoint_of(const gp_builder *builder) {
  return (gp_checkpoint){builder->program.length, builder->program.constant_count,
                         (uint16_t)builder->sites.count};
}

static inline void gp_rewind(gp_builder *builder, gp_checkpoint mark) {
  builder->program.length = mark.length;
  builder->program.constant_count = mark.constant_count;
  for (int k = 0; k < builder->origins.count; k++) {
    if (builder->origins.known[k].number >= mark.constant_count)
      builder->origins.known[k].number = -1;
  }
  builder->sites.count = mark.site_count;
}

// Enters a view or a loop. Fails if that would ask too much of the C stack.
bool gp_descend(gp_builder *builder);
static inline void gp_ascend(gp_builder *builder) { builder->depth--; }

// These cannot fail: running out of room sets `overflowed`, which gp_check_size reports.
static inline gp_id gp_emit(gp_builder *builder, gp_op op, gp_type type, int a, int b, int c) {
  gp_program *program = &builder->program;
  if (program->length == GP_MAX_INSTRUCTIONS) {
    builder->overflowed = true;
    program->length--;
  }
  program->has_loops |= op == GP_OP_LOOP;
  builder->may_gain_by_optimising |= op == GP_OP_WHERE || op == GP_OP_LOOP || op == GP_OP_AT ||
                                     op == GP_OP_IDIV || op == GP_OP_MOD;
  program->code[program->length] =
      (gp_instruction){(uint8_t)op, (uint8_t)type, {(uint16_t)a, (uint16_t)b, (uint16_t)c}};
  return program->length++;
}

// An ordered instruction.
static inline gp_id gp_emit_ordered(gp_builder *builder, gp_instruction instruction) {
  gp_id id = gp_emit(builder, instruction.op, instruction.type, 0, 0, 0);
  builder->program.code[id] = instruction;
  builder->program.has_ordered = builder->may_gain_by_optimising = true;
  builder->program.has_reports |= instruction.op == GP_OP_REPORT;
  return id;
}

// A constant belongs to the job, so calls that differ only in its value share a kernel.
gp_id gp_emit_constant(gp_builder *builder, gp_type type, gp_value value);
gp_id gp_emit_literal(gp_builder *builder, gp_literal literal, gp_type type);

static inline bool gp_check_size(const gp_builder *builder) {
  return !builder->overflowed || gp_fail("the operator is too large");
}

// An immediate is a small integer that belongs to the program, so the kernel's compiler
// sees its value. Only 0 may have a float type.
static inline gp_id gp_emit_immediate(gp_builder *builder, gp_type type, int integer) {
  return gp_emit(builder, GP_OP_IMMEDIATE, type, integer, 0, 0);
}

static inline gp_term gp_immediate(gp_builder *builder, gp_type type, int integer) {
  return (gp_term){.id = gp_emit_immediate(builder, type, integer)};
}

// The element's index, from 1.
static inline gp_term gp_index(gp_builder *builder) {
  return (gp_term){.id = gp_emit(builder, GP_OP_INDEX, GP_I64, 0, 0, 0)};
}

// One part of an accumulator that a routine is given. Side 0 is the left one, and side 1 the right.
static inline gp_term gp_parameter(gp_builder *builder, int side, int part, gp_type type) {
  return (gp_term){.id = gp_emit(builder, GP_OP_PARAMETER, type, side * GP_MAX_PARTS + part, 0, 0)};
}

// An input with no vector behind it, for a program that is only shown.
gp_term gp_declare_input(gp_builder *builder, gp_type type);

// Reads element i of the span. With `previous` it reads element i - 1, or at the start element i.
bool gp_add_input(gp_builder *builder, gp_span span, bool previous, gp_term *term);

// Makes the span available to GP_OP_AT, as table `number`.
bool gp_add_table(gp_builder *builder, gp_span span, int *number);
bool gp_add_host_table(gp_builder *builder, gp_host_table table, int64_t length, int *number);

// The type of a float that no operand gives one.
static inline gp_type gp_default_float(const gp_builder *builder) {
  return builder->options.prefers_f32 ? GP_F32 : GP_F64;
}

static inline gp_type gp_term_type(const gp_builder *builder, gp_term term) {
  if (term.id) return (gp_type)builder->program.code[term.id].type;
  return term.literal_type == GP_F64 ? gp_default_float(builder) : (gp_type)term.literal_type;
}

// As gp_literal_type_beside, for a Lua value under the option `float`.
static inline gp_type gp_type_beside(const gp_builder *builder, gp_term number, gp_type other) {
  gp_type type = gp_literal_type_beside(gp_literal_of(number), other);
  return type == GP_F64 && other != GP_F64 ? gp_default_float(builder) : type;
}

// The fault of a Lua number that becomes 0 or infinite as an f32 follows any that the term has.
gp_id gp_check_f32_range(gp_builder *builder, gp_term number);

// For a term's `origin`. It gives 0 while the program has few constants, or if there is no room.
uint8_t gp_origin_of(gp_builder *builder, const gp_expr *number, bool is_capture);
gp_id gp_emit_shared_literal(gp_builder *builder, gp_term term, gp_type type);

static inline gp_term gp_cast(gp_builder *builder, gp_term term, gp_type type) {
  if (!term.id) {
    if (builder->options.check && type == GP_F32) term.fault = gp_check_f32_range(builder, term);
    term.id = term.origin ? gp_emit_shared_literal(builder, term, type)
                          : gp_emit_literal(builder, gp_literal_of(term), type);
  } else if (gp_term_type(builder, term) != type) {
    term.id = gp_emit(builder, GP_OP_CAST, type, term.id, 0, 0);
  }
  term.adapts = false;
  return term;
}

// A fault value is a u8 that the program computes beside a result, and that is nonzero where the
// result faults. The id 0 stands for none. This gives one that is `a` where that faults, and else
// `b`, so `a` must be the one that Lua would meet first.
static inline gp_id gp_merge_faults(gp_builder *builder, gp_id a, gp_id b) {
  if (!a || a == b) return b;
  return b ? gp_emit(builder, GP_OP_FIRST_FAULT, GP_U8, a, b, 0) : a;
}

// Makes faults name the kernel's element i as offset + 1 + i * step.
static inline void gp_number_elements(gp_builder *builder, int64_t offset, int64_t step) {
  builder->sites.numbering.first = offset + 1;
  builder->sites.numbering.step = (int8_t)step;
}

// Makes faults name no element, for a kernel whose order is not the user's.
static inline void gp_hide_elements(gp_builder *builder) {
  builder->sites.numbering.hides_inputs = builder->sites.numbering.hides_results = true;
}

// That of the node being expanded, or NULL.
const char *gp_current_place(const gp_builder *builder);

// Gives the new site's number. Without a place, it gets that of the node being expanded.
int gp_add_site(gp_builder *builder, gp_fault_site site);

// A fault value that names a new site where the condition holds. For a site that checks an index,
// `offset` is the value that it checks, on which the condition depends.
static inline gp_id gp_fault_at(gp_builder *builder, gp_id condition, gp_fault_site site,
                                gp_id offset) {
  return gp_emit(builder, GP_OP_FAULT, GP_U8, condition, gp_add_site(builder, site), offset);
}

static inline gp_id gp_fault_if(gp_builder *builder, gp_id condition, gp_fault_kind kind) {
  return gp_fault_at(builder, condition, (gp_fault_site){.kind = kind}, 0);
}

// Clears the terms' faults, and gives them merged.
static inline gp_id gp_take_faults(gp_builder *builder, gp_term *term, int count) {
  gp_id fault = 0;
  for (int k = 0; k < count; k++) {
    fault = gp_merge_faults(builder, fault, term[k].fault);
    term[k].fault = 0;
  }
  return fault;
}

// A bool that is true where the guard and the condition both hold, and the latter has not faulted.
gp_id gp_guard_with(gp_builder *builder, gp_term condition);

// Narrows the guard to where `condition` is false.
void gp_guard_unless(gp_builder *builder, gp_id condition);

static inline void gp_add_fault(gp_builder *builder, gp_routine_id routine, gp_id fault) {
  gp_id *merged = &builder->program.routine[routine].fault;
  *merged = gp_merge_faults(builder, *merged, fault);
}

// True where the condition holds and computing it did not fault.
gp_id gp_holds_without_fault(gp_builder *builder, gp_term condition);

// Gives the job, whose length is set, the program in an optimised form and that form's constants.
static inline bool gp_finish_program(gp_builder *builder, gp_job *job, gp_form form) {
  job->program = &builder->program;
  job->constant = builder->constant;
  return !builder->may_gain_by_optimising || gp_optimise_job(&builder->optimised, job, form);
}

// Appends a result, cast to `type`, and adds its fault to the routine's.
void gp_add_result(gp_builder *builder, gp_routine_id routine, gp_term term, gp_type type);

#endif
