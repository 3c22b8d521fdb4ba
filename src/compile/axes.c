// Each axis has a bounds check of its own, which the optimiser can drop or hoist like any other.
#include "compile/axes.h"

#include "compile/shorthands.h"

static bool is_by_axes(const gp_indexing *indexing) {
  return indexing->count == indexing->sequence->shape.axes;
}

static gp_border border_of(const gp_indexing *indexing) {
  return indexing->ignores_border || !is_by_axes(indexing) ? GP_BORDER_FAULTS
                                                           : indexing->sequence->shape.border;
}

// A shape without elements has nothing to clamp or wrap to.
static bool moves_inside(const gp_shape *shape, gp_border border) {
  bool has_elements = shape->extent[0] * gp_stride_of(shape, 0) > 0;
  return has_elements && (border == GP_BORDER_CLAMPS || border == GP_BORDER_WRAPS);
}

// Shapes of one size thus share their bounds checks and their offsets. The role is the number of
// axes after an extent's own, or for a stride minus their number. The stride of a row is its
// extent.
static gp_term shape_constant(gp_builder *builder, int role, int64_t value) {
  gp_shape_constants *all = &builder->shape_constants;
  role = role == -1 ? 0 : role;
  for (int k = 0; k < all->count; k++) {
    int number = all->known[k].number; // the builder may have been taken back since
    if (all->known[k].role == role && number < builder->program.constant_count &&
        builder->constant[number].i64 == value)
      return (gp_term){.id = gp_emit(builder, GP_OP_CONSTANT, GP_I64, number, 0, 0)};
  }
  gp_id id = gp_emit_constant(builder, GP_I64, (gp_value){.i64 = value});
  if (!builder->overflowed && all->count < (int)(sizeof all->known / sizeof *all->known)) {
    all->known[all->count].role = role;
    all->known[all->count++].number = builder->program.code[id].argument[0];
  }
  return (gp_term){.id = id};
}

static gp_term extent_of(gp_builder *builder, const gp_shape *shape, int axis) {
  return shape_constant(builder, shape->axes - 1 - axis, shape->extent[axis]);
}

// IDIV or MOD, which needs no check: by an extent of 0 it gives 0, and no element uses that.
static gp_term divide(gp_builder *builder, gp_op op, gp_term dividend, gp_term extent) {
  return (gp_term){
      .id = gp_emit(builder, op, gp_term_type(builder, extent), dividend.id, extent.id, 0),
      .fault = dividend.fault};
}

static gp_term move_inside(gp_builder *builder, gp_border border, gp_term offset, gp_term extent) {
  if (border == GP_BORDER_WRAPS) return divide(builder, GP_OP_MOD, offset, extent);
  offset = gp_binary(builder, GP_OP_MAX, offset, gp_immediate(builder, GP_I64, 0));
  return gp_binary(builder, GP_OP_MIN, offset,
                   gp_binary(builder, GP_OP_SUB, extent, gp_immediate(builder, GP_I64, 1)));
}

// Adds one axis to an offset, which has no instruction before the first. `later` axes follow it in
// memory.
static gp_term add_axis(gp_builder *builder, gp_term sum, gp_term offset, int64_t stride,
                        int later) {
  offset.fault = 0;
  if (later > 0)
    offset = gp_binary(builder, GP_OP_MUL, offset, shape_constant(builder, -later, stride));
  return sum.id ? gp_binary(builder, GP_OP_ADD, sum, offset) : offset;
}

// How many axes follow this one in the source.
static int later_in_source(const gp_view *transposed, int axis) {
  return transposed->shape.axes - 1 - gp_swapped_axis(transposed, axis);
}

// A transposed view is read straight from its source, which saves taking the offset apart again.
static bool check_axes(gp_builder *builder, const gp_indexing *indexing, gp_border border,
                       gp_checked_index *checked) {
  const gp_sequence *sequence = indexing->sequence;
  const gp_shape *shape = &sequence->shape;
  const gp_view *view = sequence->view;
  bool is_transposed = view && view->kind == GP_VIEW_TRANSPOSED;
  int64_t length;
  if (!gp_measure_indexed(sequence, &length)) return false;
  gp_term sum = {0}, is_outside = gp_bool_term(builder, false);
  checked->fault = 0;
  for (int axis = 0; axis < indexing->count; axis++) {
    gp_term offset, own = {0}, extent = extent_of(builder, shape, axis);
    if (!gp_offset_of_index(builder, indexing->index[axis], &offset)) return false;
    gp_fault_site site = {GP_FAULT_INDEX, .axis = (uint8_t)(shape->axes > 1 ? axis + 1 : 0),
                          .is_unsigned = gp_term_type(builder, indexing->index[axis]) == GP_U64,
                          .length = shape->extent[axis], .name = indexing->name};
    gp_id fault = offset.fault;
    if (moves_inside(shape, border)) {
      offset = move_inside(builder, border, offset, extent);
    } else {
      gp_id with_own = gp_check_offset_below(builder, offset, gp_cast(builder, extent, GP_U64).id,
                                             site, &own.id);
      if (border != GP_BORDER_NUMBER) fault = with_own;
      is_outside = gp_either(builder, is_outside, own);
    }
    checked->fault = gp_merge_faults(builder, checked->fault, fault);
    sum = is_transposed
              ? add_axis(builder, sum, offset, gp_source_stride(view, axis),
                         later_in_source(view, axis))
              : add_axis(builder, sum, offset, gp_stride_of(shape, axis), shape->axes - 1 - axis);
  }
  checked->sequence = is_transposed ? view->source[0] : sequence;
  checked->at = gp_computed_position(sum, length);
  checked->is_outside = is_outside.id;
  return true;
}

bool gp_check_indices(gp_builder *builder, const gp_indexing *indexing, gp_checked_index *checked) {
  return is_by_axes(indexing) ? check_axes(builder, indexing, border_of(indexing), checked)
                              : gp_check_bounds(builder, indexing->sequence, indexing->name,
                                                indexing->index[0], checked);
}

gp_term gp_apply_border(gp_builder *builder, const gp_indexing *indexing,
                        const gp_checked_index *checked, gp_term part) {
  const gp_shape *shape = &indexing->sequence->shape;
  gp_term is_outside = {.id = checked->is_outside};
  if (border_of(indexing) == GP_BORDER_NUMBER) {
    gp_term number = gp_literal_term((gp_literal){shape->border_type, shape->border_value});
    part =
        gp_choice(builder, is_outside, gp_cast(builder, number, gp_term_type(builder, part)), part);
  } else if (indexing->is_optional) {
    part.fault = gp_choose_fault(builder, is_outside.id, 0, part.fault);
    return part;
  }
  part.fault = gp_merge_faults(builder, checked->fault, part.fault);
  return part;
}

bool gp_is_inside(gp_builder *builder, const gp_indexing *indexing, gp_term *result) {
  const gp_shape *shape = &indexing->sequence->shape;
  gp_checked_index checked;
  if (shape->border == GP_BORDER_NUMBER) {
    *result = gp_bool_term(builder, true);
    return true;
  }
  if (!(shape->axes ? check_axes(builder, indexing, shape->border, &checked)
                    : gp_check_indices(builder, indexing, &checked)))
    return false;
  *result = gp_negation(builder, (gp_term){.id = checked.is_outside});
  return true;
}

// Takes an element's offset apart into one for each axis. The optimiser multiplies instead of
// dividing. A kernel that reads all the elements in order is told to take them in tiles.
static void split_offset(gp_builder *builder, const gp_shape *shape, gp_position at, gp_term *own) {
  gp_kernel_kind kind = builder->program.kind;
  if (!at.computed.id && at.elements.offset == 0 && at.elements.step == 1 &&
      (kind == GP_KERNEL_MAP || kind == GP_KERNEL_FOR_EACH)) {
    builder->program.is_tiled = true;
    builder->columns = shape->extent[shape->axes - 1];
  }
  gp_term rest = gp_cast(builder, gp_offset_at(builder, at), GP_U64); // which divides more quickly
  for (int axis = shape->axes - 1; axis > 0; axis--) {
    gp_term extent = gp_cast(builder, extent_of(builder, shape, axis), GP_U64);
    own[axis] = gp_cast(builder, divide(builder, GP_OP_MOD, rest, extent), GP_I64);
    rest = divide(builder, GP_OP_IDIV, rest, extent);
  }
  own[0] = gp_cast(builder, rest, GP_I64);
}

void gp_load_indices(gp_builder *builder, const gp_view *view, gp_position at, gp_term *index) {
  split_offset(builder, &view->shape, at, index);
  for (int axis = 0; axis < view->shape.axes; axis++)
    index[axis] = gp_binary(builder, GP_OP_ADD, index[axis], gp_immediate(builder, GP_I64, 1));
}

gp_position gp_transpose_position(gp_builder *builder, const gp_view *view, gp_position at) {
  gp_term offset[GP_MAX_AXES], sum = {0};
  split_offset(builder, &view->shape, at, offset);
  for (int axis = 0; axis < view->shape.axes; axis++)
    sum = add_axis(builder, sum, offset[axis], gp_source_stride(view, axis),
                   later_in_source(view, axis));
  return gp_computed_position(sum, view->shape.extent[0] * gp_stride_of(&view->shape, 0));
}
