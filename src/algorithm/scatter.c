#include "algorithm/scatter.h"

#include "algorithm/accumulator.h"
#include "algorithm/launch.h"
#include "base/error.h"
#include "compile/expansion.h"
#include "compile/load.h"
#include "runtime/transfer.h"

typedef struct {
  gp_builder *builder;
  int64_t length;
  int count; // of the parts before the place
  gp_term part[GP_MAX_ARGUMENTS];
  gp_span out[GP_MAX_ARGUMENTS];
} placing;

static bool begin(placing *p, const gp_request *request, gp_kernel_kind kind) {
  gp_device *device = request->stream->device;
  const gp_argument *input = &request->input[0], *out = &request->out;
  gp_builder *builder = p->builder = gp_begin_program_for(request, kind);
  p->count = gp_part_count(input->sequence) - 1;
  if (!gp_measure_on(device, input->sequence, input->name, &p->length) ||
      !gp_measure_on(device, out->sequence, out->name, &builder->capacity))
    return false;
  if (!gp_find_storage(out->sequence, gp_forwards(builder->capacity), p->out) ||
      !gp_check_disjoint(p->out, gp_part_count(out->sequence)))
    return gp_blame(out->name);
  if (!gp_read(builder, input->sequence, gp_forwards(p->length), false, p->part))
    return gp_blame(input->name);
  gp_add_fault(builder, GP_LOAD, gp_take_faults(builder, p->part, p->count + 1));
  return true;
}

static bool finish(const placing *p, const gp_request *request, gp_type place_type) {
  gp_add_result(p->builder, GP_LOAD, p->part[p->count], place_type);
  return gp_launch(p->builder, request->stream, p->length, request->caller);
}

bool gp_scatter(const gp_request *request, bool in_order) {
  placing p;
  if (!begin(&p, request, GP_KERNEL_SCATTER)) return false;
  p.builder->in_order = in_order;
  if (!gp_check_result_count(p.count) || !gp_check_out_parts(&request->out, p.count)) return false;
  for (int k = 0, number = 0; k < p.count; k++) {
    if (!p.out[k].vector) continue;
    gp_type type = p.out[k].vector->type;
    p.builder->output[number] = p.out[k];
    gp_add_result(p.builder, GP_LOAD, p.part[k], type);
    gp_add_result(p.builder, GP_STORE, gp_parameter(p.builder, 0, number++, type), type);
  }
  return finish(&p, request, GP_U64);
}

static bool is_read(const gp_builder *builder, gp_span span) {
  bool found = false;
  for (int k = 0; k < builder->program.input_count; k++)
    found |= gp_overlap(builder->input[k], span);
  for (int k = 0; k < builder->program.table_count; k++)
    found |= gp_overlap(builder->table[k], span);
  return found;
}

bool gp_histogram(const gp_request *request, bool *is_done) {
  placing p;
  if (!begin(&p, request, GP_KERNEL_HISTOGRAM) ||
      !gp_expand(p.builder, request->transform, p.part, 1, GP_MAX_OPERATIONS, p.part))
    return false;
  gp_type type = request->out.sequence->view ? GP_BOOL : p.out[0].vector->type;
  *is_done = gp_type_size(type) >= 4 && !gp_is_float(type) && !is_read(p.builder, p.out[0]);
  if (!*is_done) return true;
  p.builder->output[0] = p.out[0];
  gp_add_result(p.builder, GP_STORE, gp_small(p.builder, type, 0), type); // declares the output
  return gp_clear(request->stream, p.out[0]) && finish(&p, request, GP_U32);
}
