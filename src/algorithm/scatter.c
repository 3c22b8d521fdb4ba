// Builds the programs of scatters and histograms, whose load routine ends with the offset.
#include "algorithm/scatter.h"

#include "base/error.h"
#include "compile/expansion.h"
#include "runtime/transfer.h"

typedef struct {
  gp_launch_parameters sizes;
  int count; // of the input's parts, less the last
  gp_term part[GP_MAX_ARGUMENTS];
  gp_span out[GP_MAX_ARGUMENTS];
} operands;

static bool load(gp_builder *builder, gp_argument input, gp_argument out, operands *o) {
  o->sizes = (gp_launch_parameters){0};
  o->count = gp_part_count(input.sequence) - 1;
  if (!gp_measure_on(builder->device, input.sequence, input.name, &o->sizes.length) ||
      !gp_measure_on(builder->device, out.sequence, out.name, &o->sizes.capacity))
    return false;
  if (!gp_find_storage(out.sequence, gp_forwards(o->sizes.capacity), o->out) ||
      !gp_check_disjoint(o->out, gp_part_count(out.sequence)))
    return gp_blame(out.name);
  if (!gp_read(builder, input.sequence, gp_forwards(o->sizes.length), false, o->part))
    return gp_blame(input.name);
  gp_add_fault(builder, GP_LOAD, gp_take_faults(builder, o->part, o->count + 1));
  return true;
}

static bool launch(const gp_call *call, const operands *o, gp_type offset_type) {
  gp_add_result(call->builder, GP_LOAD, o->part[o->count], offset_type);
  return gp_launch(call, o->sizes);
}

// Lua has chosen the mode by the lengths, but a finalizer may have resized a vector since.
static bool suits_mode(const operands *o, gp_scatter_mode mode, const gp_device *device) {
  switch (mode) {
  case GP_SCATTER_LAST: return o->sizes.length <= GP_LONGEST_SHORT_SCATTER;
  case GP_SCATTER_HASH: return o->sizes.length <= o->sizes.capacity / 2;
  case GP_SCATTER_PAIRWISE_ADD:
    return o->sizes.length <= (gp_is_cpu(device) ? UINT32_MAX : GP_LONGEST_SHORT_SCATTER);
  default: return true;
  }
}

bool gp_scatter(const gp_scatter_request *request) {
  gp_builder *builder = gp_begin_program_for(&request->call, GP_KERNEL_SCATTER);
  operands o;
  if (!load(builder, request->input, request->out, &o) || !gp_check_result_count(o.count) ||
      !gp_check_out_parts(&request->out, o.count))
    return false;
  if (!suits_mode(&o, request->mode, builder->device))
    return gp_fail("a vector was resized during the call");
  builder->program.scatter_mode = (uint8_t)request->mode;
  o.sizes.in_order = request->in_order;
  for (int k = 0, number = 0; k < o.count; k++) {
    if (!o.out[k].vector) continue;
    gp_type type = o.out[k].vector->type;
    builder->output[number] = o.out[k];
    gp_add_result(builder, GP_LOAD, o.part[k], type);
    gp_add_result(builder, GP_STORE, gp_parameter(builder, 0, number++, type), type);
  }
  return launch(&request->call, &o, GP_U64);
}

bool gp_can_fault(const gp_call *call, gp_argument input, bool *can_fault) {
  gp_builder *builder = gp_begin_program_for(call, GP_KERNEL_MAP);
  gp_term part[GP_MAX_ARGUMENTS];
  int64_t length;
  if (!gp_measure_on(builder->device, input.sequence, input.name, &length)) return false;
  if (!gp_read(builder, input.sequence, gp_forwards(length), false, part))
    return gp_blame(input.name);
  *can_fault =
      gp_take_faults(builder, part, gp_part_count(input.sequence)) || builder->program.has_loops;
  return true;
}

static bool is_read(const gp_builder *builder, gp_span span) {
  bool found = false;
  for (int k = 0; k < builder->program.input_count; k++)
    found |= gp_overlap(builder->input[k], span);
  for (int k = 0; k < builder->program.table_count; k++)
    found |= gp_overlap(builder->table[k], span);
  return found;
}

bool gp_histogram(const gp_histogram_request *request, bool *is_done) {
  gp_builder *builder = gp_begin_program_for(&request->call, GP_KERNEL_HISTOGRAM);
  operands o;
  if (!load(builder, request->input, request->out, &o) ||
      !gp_expand(builder, request->bin, o.part, 1, GP_MAX_OPERATIONS, o.part))
    return false;
  gp_type type = request->out.sequence->view ? GP_BOOL : o.out[0].vector->type;
  *is_done = gp_type_size(type) >= 4 && !gp_is_float(type) && !is_read(builder, o.out[0]);
  if (!*is_done) return true;
  builder->output[0] = o.out[0];
  gp_add_result(builder, GP_STORE, gp_immediate(builder, type, 0), type); // declares the output
  return gp_clear(request->call.stream, o.out[0]) && launch(&request->call, &o, GP_U32);
}
