#include "compile/load.h"

#include "base/error.h"
#include "compile/expansion.h"
#include "compile/typing.h"

// Element `step` of `elements`, where `step` is a term or else follows the kernel's index.
typedef struct {
  gp_progression elements;
  bool previous;
  gp_term step;
} position;

static gp_term integer(gp_builder *builder, int64_t value) {
  return (gp_term){.id = gp_emit_constant(builder, GP_I64, (gp_value){.i64 = value})};
}

// The element's offset in its sequence, as an i64.
static gp_term offset_at(gp_builder *builder, position at) {
  gp_term offset = at.step;
  if (!offset.id) {
    gp_term index = {.id = gp_emit(builder, GP_OP_INDEX, GP_I64, 0, 0, 0)};
    offset = gp_binary(builder, GP_OP_SUB, index, gp_small(builder, GP_I64, 1 + at.previous));
    if (at.previous) offset = gp_binary(builder, GP_OP_MAX, offset, gp_small(builder, GP_I64, 0));
  }
  if (at.elements.step != 1)
    offset = gp_binary(builder, GP_OP_MUL, offset, integer(builder, at.elements.step));
  if (at.step.id && at.elements.offset == 0) return offset;
  return gp_binary(builder, GP_OP_ADD, offset, integer(builder, at.elements.offset));
}

static bool read_stored(gp_builder *builder, const gp_sequence *sequence, position at,
                        gp_term *part) {
  if (!at.step.id)
    return gp_add_input(builder, gp_span_within(sequence, at.elements), at.previous, part);
  gp_span span;
  int table;
  if (!gp_resolve(sequence, &span) || !gp_add_table(builder, span, &table)) return false;
  gp_id offset = gp_cast(builder, offset_at(builder, at), GP_U64).id;
  gp_id length = gp_emit_constant(builder, GP_U64, (gp_value){.i64 = span.length});
  *part = (gp_term){.id = gp_emit(builder, GP_OP_AT, span.vector->type, offset, length, table)};
  return true;
}

static gp_term read_range(gp_builder *builder, const gp_view *range, position at) {
  gp_type type = gp_common_type(range->first.type, range->increment.type);
  gp_term distance = gp_cast(builder, offset_at(builder, at), type);
  if (type != GP_I64 || range->increment.value.i64 != 1) {
    distance = gp_binary(builder, GP_OP_MUL, distance,
                         gp_cast(builder, gp_literal_term(range->increment), type));
  }
  return gp_binary(builder, GP_OP_ADD, gp_cast(builder, gp_literal_term(range->first), type),
                   distance);
}

static bool read(gp_builder *builder, const gp_sequence *sequence, position at, gp_term *part);

// An element is computed whole, so a fault in one part of its source is a fault in all its parts.
static bool read_map(gp_builder *builder, const gp_view *map, position at, gp_term *part) {
  gp_term term[GP_MAX_ARGUMENTS];
  int count = gp_part_count(map->source[0]);
  if (!read(builder, map->source[0], at, term)) return false;
  gp_id fault = gp_take_faults(builder, term, count);
  if (!gp_expand(builder, map->op, term, count, GP_MAX_OPERATIONS, part)) return false;
  for (int k = 0; k < map->part_count; k++) {
    part[k] = gp_cast(builder, part[k], gp_term_type(builder, part[k]));
    part[k].fault = gp_merge_faults(builder, fault, part[k].fault);
  }
  return true;
}

static bool read_previous(gp_builder *builder, const gp_sequence *source, position at,
                          gp_term *part) {
  if (at.step.id || at.previous || at.elements.offset != 0 || at.elements.step != 1)
    return gp_fail("a view of previous elements can only be read in step, from its start");
  at.previous = true;
  return read(builder, source, at, part);
}

static bool read_view(gp_builder *builder, const gp_view *view, position at, gp_term *part) {
  gp_term index = {0};
  switch (view->kind) {
  case GP_VIEW_DISCARD: return gp_fail("gp.discard can only be written to");
  case GP_VIEW_RANGE: *part = read_range(builder, view, at); return true;
  case GP_VIEW_MAP: return read_map(builder, view, at, part);
  case GP_VIEW_PREVIOUS: return read_previous(builder, view->source[0], at, part);
  case GP_VIEW_GATHER:
    if (gp_part_count(view->source[1]) != 1) return gp_fail("an index is one value, not a tuple");
    return read(builder, view->source[1], at, &index) &&
           gp_read_at(builder, view->source[0], index, part);
  case GP_VIEW_ZIP:
    for (int k = 0; k < view->source_count; part += gp_part_count(view->source[k++])) {
      if (!read(builder, view->source[k], at, part)) return false;
    }
    return true;
  default:
    at.elements = gp_within_source(view, at.elements);
    return read(builder, view->source[0], at, part);
  }
}

static bool read(gp_builder *builder, const gp_sequence *sequence, position at, gp_term *part) {
  if (!sequence->view) return read_stored(builder, sequence, at, part);
  if (!gp_descend(builder)) return false;
  bool done = read_view(builder, sequence->view, at, part);
  builder->depth--;
  return done && gp_check_size(builder);
}

bool gp_read(gp_builder *builder, const gp_sequence *sequence, gp_progression elements,
             bool previous, gp_term *part) {
  if (!sequence->view)
    return gp_add_input(builder, gp_span_within(sequence, elements), previous, part);
  return read(builder, sequence, (position){.elements = elements, .previous = previous}, part);
}

bool gp_read_at(gp_builder *builder, const gp_sequence *sequence, gp_term index, gp_term *part) {
  // As everywhere else, a Lua float with a whole value is a good index.
  gp_value whole;
  if (!index.id && gp_literal_to(gp_literal_of(index), GP_I64, &whole)) {
    index.literal_type = GP_I64;
    index.literal_value = whole;
  }
  gp_type type = gp_term_type(builder, index);
  if (type == GP_BOOL || gp_is_float(type)) {
    return gp_fail("an index must be an integer, not %s; round it with floor", gp_type_name(type));
  }
  int64_t length;
  if (!gp_measure(sequence, &length))
    return gp_fail("a sequence that is indexed: %s", gp_last_error()->message);
  gp_term offset =
      gp_binary(builder, GP_OP_SUB, gp_cast(builder, index, GP_I64), gp_small(builder, GP_I64, 1));
  // As a u64, an offset below 0 is past the end too.
  gp_id end = gp_emit_constant(builder, GP_U64, (gp_value){.i64 = length < 0 ? 0 : length});
  gp_id outside = gp_emit(builder, GP_OP_LE, GP_BOOL, end, gp_cast(builder, offset, GP_U64).id, 0);
  gp_id fault =
      gp_merge_faults(builder, offset.fault, gp_fault_if(builder, outside, GP_FAULT_INDEX));

  gp_id outer_guard = builder->guard;
  if (sequence->view) gp_guard_unless(builder, outside);
  bool done =
      read(builder, sequence, (position){gp_forwards(length), false, {.id = offset.id}}, part);
  builder->guard = outer_guard;
  for (int k = 0; done && k < gp_part_count(sequence); k++)
    part[k].fault = gp_merge_faults(builder, fault, part[k].fault);
  return done;
}

bool gp_find_types(gp_context *context, const gp_sequence *sequence, gp_type *type) {
  gp_builder *builder = gp_begin_program(context, gp_device_of_sequence(sequence), GP_KERNEL_MAP);
  gp_term part[GP_MAX_ARGUMENTS] = {{0}};
  int64_t length;
  if (!gp_measure(sequence, &length) ||
      !gp_read(builder, sequence, gp_forwards(length), false, part))
    return false;
  for (int k = 0; k < gp_part_count(sequence); k++) type[k] = gp_term_type(builder, part[k]);
  return true;
}
