// A vector that is read elementwise becomes an input of the program, which kernels load in wide
// words. One that is read at a computed index becomes a table.
#include "compile/load.h"

#include "base/error.h"
#include "compile/effects/accesses.h"
#include "compile/shorthands.h"

gp_term gp_offset_at(gp_builder *builder, gp_position at) {
  gp_term offset = at.computed;
  if (!offset.id) {
    gp_term index = gp_index(builder);
    offset = gp_binary(builder, GP_OP_SUB, index, gp_immediate(builder, GP_I64, 1 + at.previous));
    if (at.previous)
      offset = gp_binary(builder, GP_OP_MAX, offset, gp_immediate(builder, GP_I64, 0));
  }
  if (at.elements.step != 1)
    offset = gp_binary(builder, GP_OP_MUL, offset, gp_i64_term(builder, at.elements.step));
  if (at.computed.id && at.elements.offset == 0) return offset;
  return gp_binary(builder, GP_OP_ADD, offset, gp_i64_term(builder, at.elements.offset));
}

bool gp_load_stored(gp_builder *builder, const gp_sequence *sequence, gp_position at,
                    gp_term *element) {
  if (!at.computed.id)
    return gp_add_input(builder, gp_span_within(sequence, at.elements), at.previous, element);
  gp_span span;
  int table;
  if (!gp_resolve(sequence, &span) || !gp_add_table(builder, span, &table)) return false;
  gp_id offset = at.checked_offset, length = at.checked_length;
  if (!offset) {
    offset = gp_cast(builder, gp_offset_at(builder, at), GP_U64).id;
    length = gp_emit_constant(builder, GP_U64, (gp_value){.i64 = span.length});
  }
  *element = (gp_term){.id = gp_emit(builder, GP_OP_AT, span.vector->type, offset, length, table)};
  return builder->program.kind != GP_KERNEL_FOR_EACH ||
         gp_note_table_read(builder, element->id, gp_span_within(sequence, at.elements));
}

bool gp_load_number(gp_builder *builder, const gp_view *numbers, gp_position at, gp_term *element) {
  bool is_f32 = builder->options.prefers_f32 && numbers->as_f32.elements;
  gp_host_table from = is_f32 ? numbers->as_f32 : numbers->numbers;
  int table;
  if (!gp_add_host_table(builder, from, numbers->length, &table)) return false;
  *element = (gp_term){
      .id = gp_emit(builder, GP_OP_AT, from.type, at.checked_offset, at.checked_length, table),
      .adapts = !is_f32};
  return true;
}

gp_term gp_load_range(gp_builder *builder, const gp_view *range, gp_position at) {
  gp_type type = gp_common_type(range->first.type, range->increment.type);
  gp_term offset = gp_offset_at(builder, at), distance = gp_cast(builder, offset, type);
  if (type != GP_I64 || range->increment.value.i64 != 1) {
    distance = gp_binary(builder, GP_OP_MUL, distance,
                         gp_cast(builder, gp_literal_term(range->increment), type));
  }
  gp_term element = gp_binary(builder, GP_OP_ADD,
                              gp_cast(builder, gp_literal_term(range->first), type), distance);
  if (!range->has_last) return element;
  gp_term is_last = gp_binary(builder, GP_OP_EQ, offset, gp_i64_term(builder, range->length - 1));
  return gp_choice(builder, is_last, gp_float_term(builder, type, range->last), element);
}

// As a u64, an offset below 0 is past the end too.
gp_id gp_check_offset(gp_builder *builder, gp_term offset, gp_fault_site site, gp_id *is_outside) {
  gp_id end = gp_emit_constant(builder, GP_U64, (gp_value){.i64 = site.length});
  return gp_check_offset_below(builder, offset, end, site, is_outside);
}

gp_id gp_check_offset_below(gp_builder *builder, gp_term offset, gp_id end, gp_fault_site site,
                            gp_id *is_outside) {
  gp_id checked = gp_cast(builder, offset, GP_U64).id;
  *is_outside = gp_emit(builder, GP_OP_LE, GP_BOOL, end, checked, 0);
  site.checks_index = true;
  return gp_merge_faults(builder, offset.fault, gp_fault_at(builder, *is_outside, site, checked));
}

bool gp_offset_of_index(gp_builder *builder, gp_term index, gp_term *offset) {
  // As everywhere else, a Lua float with a whole value is a good index.
  gp_value whole;
  if (!index.id && gp_literal_to(gp_literal_of(index), GP_I64, &whole)) {
    index.literal_type = GP_I64;
    index.literal_value = whole;
  }
  gp_type type = gp_term_type(builder, index);
  if (type == GP_BOOL || gp_is_float(type)) {
    return gp_fail("an index must be an integer, not %s; %s", gp_type_name(type),
                   type == GP_BOOL ? "to select by a mask, use copy_if or v[mask]"
                                   : "round it with floor");
  }
  *offset = gp_binary(builder, GP_OP_SUB, gp_cast(builder, index, GP_I64),
                      gp_immediate(builder, GP_I64, 1));
  return true;
}

bool gp_measure_indexed(const gp_sequence *sequence, int64_t *length) {
  return gp_measure(sequence, length) ||
         gp_fail("a sequence that is indexed: %s", gp_last_error()->message);
}

bool gp_check_bounds(gp_builder *builder, const gp_sequence *sequence, const char *name,
                     gp_term index, gp_checked_index *checked) {
  gp_term offset;
  int64_t length;
  if (!gp_offset_of_index(builder, index, &offset) || !gp_measure_indexed(sequence, &length))
    return false;
  gp_fault_site site = {GP_FAULT_INDEX, .is_unsigned = gp_term_type(builder, index) == GP_U64,
                        .length = length < 0 ? 0 : length, .name = name};
  checked->fault = gp_check_offset(builder, offset, site, &checked->is_outside);
  checked->at = gp_computed_position(offset, length);
  checked->sequence = sequence;
  if ((!sequence->view || sequence->view->kind == GP_VIEW_NUMBERS) && !builder->overflowed) {
    checked->at.checked_length = builder->program.code[checked->is_outside].argument[0];
    checked->at.checked_offset = builder->program.code[checked->is_outside].argument[1];
  }
  return true;
}
