#include "compile/builder.h"

#include <string.h>

#include "base/error.h"

gp_builder *gp_begin_program(gp_context *context, gp_device *device, gp_kernel_kind kind) {
  gp_builder *builder = context->builder;
  builder->device = device;
  builder->overflowed = false;
  builder->depth = 0;
  builder->guard = 0;
  builder->capacity = 0;
  builder->in_order = false;
  builder->precondition = GP_OUTSIDE;
  builder->max_iterations = GP_DEFAULT_MAX_ITERATIONS;
  builder->walk.visits = 0;
  // Of a constant size, compilers would clear it with a string instruction that is slow to start.
  memset(&builder->program, 0, gp_program_size(&builder->program));
  builder->program.kind = (uint8_t)kind;
  builder->program.length = 1;
  return builder;
}

bool gp_descend(gp_builder *builder) {
  enum { MAX_DEPTH = 100 };
  if (builder->depth == MAX_DEPTH)
    return gp_fail("views and loops are nested more than %d deep", MAX_DEPTH);
  builder->depth++;
  return true;
}

// Equal numbers are kept apart while there is room: sharing makes a program depend on their values.
static int place_constant(gp_builder *builder, gp_value value) {
  int count = builder->program.constant_count;
  for (int k = GP_MAX_NUMBERS; k < count; k++) {
    if (builder->constant[k].u64 == value.u64) return k;
  }
  if (count == GP_MAX_CONSTANTS) {
    builder->overflowed = true;
    return 0;
  }
  builder->constant[count] = value;
  return builder->program.constant_count++;
}

gp_id gp_emit_constant(gp_builder *builder, gp_type type, gp_value value) {
  return gp_emit(builder, GP_OP_CONSTANT, type, place_constant(builder, value), 0, 0);
}

gp_term gp_declare_input(gp_builder *builder, gp_type type) {
  int number = builder->program.input_count++;
  builder->program.input[number].type = (uint8_t)type;
  return (gp_term){.id = gp_emit(builder, GP_OP_INPUT, type, number, 0, 0)};
}

static int find_span(const gp_span *known, int count, gp_span span) {
  int number = 0;
  while (number < count && !gp_same_span(known[number], span)) number++;
  return number;
}

// Otherwise equal spans are kept apart, or a + a would need another kernel than a + b.
bool gp_add_input(gp_builder *builder, gp_span span, bool previous, gp_term *term) {
  gp_program *program = &builder->program;
  int number =
      previous ? find_span(builder->input, program->input_count, span) : program->input_count;
  if (number == GP_MAX_INPUTS)
    return gp_fail("a call reads at most %d vectors in step", GP_MAX_INPUTS);
  if (number == program->input_count) {
    builder->input[number] = span;
    *term = gp_declare_input(builder, span.vector->type);
  }
  program->input[number].access |= (span.skip ? GP_STRIDED : 0) | (previous ? GP_LAGGED : 0);
  if (previous)
    *term = (gp_term){.id = gp_emit(builder, GP_OP_INPUT, span.vector->type, number, true, 0)};
  return true;
}

bool gp_add_table(gp_builder *builder, gp_span span, int *number) {
  if (!builder->device) builder->device = gp_device_of(span.vector);
  if (!gp_check_device(gp_device_of(span.vector), builder->device)) return false;
  *number = find_span(builder->table, builder->program.table_count, span);
  if (*number == GP_MAX_TABLES) return gp_fail("a call indexes at most %d vectors", GP_MAX_TABLES);
  if (*number == builder->program.table_count)
    builder->table[builder->program.table_count++] = span;
  return true;
}

// Cast here, so that the program is the same whether or not the value fits.
static gp_value cast_literal(gp_builder *builder, gp_literal literal, gp_type type) {
  gp_value value;
  if (gp_literal_to(literal, type, &value)) return value;
  gp_checkpoint mark = gp_checkpoint_of(builder);
  gp_instruction cast = {GP_OP_CAST, (uint8_t)type, {gp_emit_small(builder, literal.type, 0)}};
  value = gp_compute_on_host(&builder->program, &cast, (gp_value[3]){literal.value});
  gp_rewind(builder, mark);
  return value;
}

gp_id gp_emit_literal(gp_builder *builder, gp_literal literal, gp_type type) {
  return gp_emit_constant(builder, type, cast_literal(builder, literal, type));
}

gp_id gp_fault_if(gp_builder *builder, gp_id condition, gp_fault kind) {
  gp_id fault = gp_emit_small(builder, GP_U8, 2 << kind), none = gp_emit_small(builder, GP_U8, 0);
  return gp_emit(builder, GP_OP_WHERE, GP_U8, condition, fault, none);
}

void gp_guard_unless(gp_builder *builder, gp_id condition) {
  gp_id opposite =
      gp_emit(builder, GP_OP_BXOR, GP_BOOL, condition, gp_emit_small(builder, GP_BOOL, 1), 0);
  builder->guard = builder->guard
                       ? gp_emit(builder, GP_OP_BAND, GP_BOOL, builder->guard, opposite, 0)
                       : opposite;
}

void gp_add_result(gp_builder *builder, gp_routine_id routine, gp_term term, gp_type type) {
  gp_routine *target = &builder->program.routine[routine];
  gp_add_fault(builder, routine, term.fault);
  target->result[target->count++] = gp_cast(builder, term, type).id;
}
