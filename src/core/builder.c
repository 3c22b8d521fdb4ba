#include "core/builder.h"

#include <string.h>

#include "core/error.h"

gp_builder *gp_begin_program(gp_context *context, gp_device *device, gp_shape shape) {
  gp_builder *builder = context->builder;
  builder->device = device;
  builder->overflowed = false;
  memset(&builder->program, 0, offsetof(gp_program, code));
  builder->program.shape = (uint8_t)shape;
  builder->program.length = 1;
  return builder;
}

gp_id gp_emit(gp_builder *builder, gp_op op, gp_type type, int a, int b, int c) {
  gp_program *program = &builder->program;
  if (program->length == GP_MAX_INSTRUCTIONS) {
    builder->overflowed = true;
    program->length--;
  }
  program->code[program->length] =
      (gp_instruction){(uint8_t)op, (uint8_t)type, {(uint16_t)a, (uint16_t)b, (uint16_t)c}};
  return program->length++;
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
  builder->program.input_type[number] = (uint8_t)type;
  return (gp_term){.id = gp_emit(builder, GP_OP_INPUT, type, number, 0, 0)};
}

gp_term gp_add_input(gp_builder *builder, gp_span span) {
  builder->input[builder->program.input_count] = span;
  return gp_declare_input(builder, span.vector->type);
}

bool gp_check_size(const gp_builder *builder) {
  return !builder->overflowed || gp_fail("the operator is too large");
}

bool gp_add_table(gp_builder *builder, const gp_sequence *sequence, int *number) {
  gp_span span;
  if (!gp_resolve(sequence, &span)) return gp_fail("in 'at': %s", gp_last_error()->message);
  gp_device *device = gp_device_of(span.vector);
  if (builder->device && builder->device != device) {
    return gp_fail(
        "devices are mixed: 'at' reads a vector on %s, but the call runs on %s (move it with :to)",
        device->name, builder->device->name);
  }
  builder->device = device;
  for (*number = 0; *number < builder->program.table_count; ++*number) {
    const gp_span *known = &builder->table[*number];
    if (known->vector == span.vector && known->offset == span.offset &&
        known->length == span.length)
      return true;
  }
  if (*number == GP_MAX_TABLES)
    return gp_fail("a call reads at most %d vectors with 'at'", GP_MAX_TABLES);
  builder->table[builder->program.table_count++] = span;
  return true;
}

gp_term gp_cast(gp_builder *builder, gp_term term, gp_type type) {
  if (!term.id) {
    gp_value value;
    if (gp_literal_to(term.literal, type, &value))
      return (gp_term){.id = gp_emit_constant(builder, type, value)};
    term.id = gp_emit_constant(builder, term.literal.type, term.literal.value);
  }
  if (gp_term_type(builder, term) != type)
    term.id = gp_emit(builder, GP_OP_CAST, type, term.id, 0, 0);
  return term;
}

gp_id gp_merge_faults(gp_builder *builder, gp_id a, gp_id b) {
  if (!a || a == b) return b;
  return b ? gp_emit(builder, GP_OP_MAX, GP_U8, a, b, 0) : a;
}

void gp_add_result(gp_builder *builder, gp_routine_id routine, gp_term term, gp_type type) {
  gp_routine *target = &builder->program.routine[routine];
  target->fault = gp_merge_faults(builder, target->fault, term.fault);
  target->result[target->count++] = gp_cast(builder, term, type).id;
}
