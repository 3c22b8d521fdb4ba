#include "algorithm/select.h"

#include <inttypes.h>

#include "algorithm/fold.h"
#include "algorithm/launch.h"
#include "base/error.h"
#include "compile/load.h"
#include "compile/typing.h"

typedef struct {
  int64_t length, capacity;
  int kept_count, out_count;
  gp_span out[GP_MAX_OUTPUTS]; // the last is the count's
} extent;

static bool find_count(const gp_request *request, const gp_sequence *count, extent *e) {
  int64_t length;
  gp_span *span = &e->out[e->out_count];
  if (!gp_measure_on(request->stream->device, count, "count", &length)) return false;
  if (count->view || length != 1 || !gp_resolve(count, span) || span->vector->type == GP_BOOL ||
      gp_is_float(span->vector->type))
    return gp_fail("argument 'count': expected a vector of one integer");
  gp_value unused;
  return gp_literal_to(gp_integer_literal(e->length), span->vector->type, &unused) ||
         gp_fail("argument 'count': %s cannot count up to %" PRId64,
                 gp_type_name(span->vector->type), e->length);
}

static bool measure(const gp_request *request, const gp_selection *selection, extent *e) {
  const gp_device *device = request->stream->device;
  const gp_sequence *out = request->out.sequence;
  if (!gp_measure_on(device, selection->marked, "seq", &e->length) ||
      !gp_measure_on(device, out, "out", &e->capacity))
    return false;
  if (e->capacity == GP_ANY_LENGTH) e->capacity = e->length;
  e->kept_count = gp_part_count(selection->marked) - 1;
  e->out_count = e->kept_count * (1 + selection->keeps_rejected) +
                 (request->input_count ? gp_value_count(request) : 0);
  if (!gp_check_result_count(e->out_count) || !gp_check_out_parts(&request->out, e->out_count))
    return false;
  if (!gp_find_storage(out, gp_forwards(e->capacity), e->out)) return gp_blame("out");
  return find_count(request, selection->count, e) &&
         (gp_check_disjoint(e->out, e->out_count + 1) || gp_blame("out"));
}

static bool read_marked(gp_builder *builder, const gp_selection *selection, const extent *e,
                        gp_term *part) {
  if (!gp_read(builder, selection->marked, gp_forwards(e->length), false, part)) return false;
  gp_add_fault(builder, GP_LOAD, gp_take_faults(builder, part, e->kept_count + 1));
  part[0] = gp_cast(builder, part[0], GP_BOOL);
  if (selection->marks_first) {
    gp_term index = {.id = gp_emit(builder, GP_OP_INDEX, GP_I64, 0, 0, 0)};
    part[0] = gp_binary(builder, GP_OP_BOR, part[0],
                        gp_binary(builder, GP_OP_EQ, index, gp_small(builder, GP_I64, 1)));
  }
  return true;
}

static void build_count(gp_builder *builder, gp_term marked, gp_type type) {
  gp_term left = gp_parameter(builder, 0, 0, type), right = gp_parameter(builder, 1, 0, type);
  gp_add_result(builder, GP_LOAD, marked, type);
  gp_add_result(builder, GP_COMBINE, gp_binary(builder, GP_OP_ADD, left, right), type);
}

// Makes an output of one of load's results, unless it is discarded.
static void place(gp_builder *builder, gp_span out, int part, gp_placement placement) {
  if (!out.vector) return;
  gp_program *program = &builder->program;
  int number = program->routine[GP_STORE].count;
  gp_type type = gp_result_type(program, &program->routine[GP_LOAD], part);
  builder->output[number] = out;
  program->placement[number] = (uint8_t)placement;
  gp_add_result(builder, GP_STORE, gp_parameter(builder, 0, part, type), out.vector->type);
}

static void place_all(gp_builder *builder, const gp_selection *selection, const extent *e,
                      const gp_term *kept) {
  const gp_routine *load = &builder->program.routine[GP_LOAD];
  place(builder, e->out[e->out_count], load->count - 1, GP_PLACE_COUNT);
  for (int k = 0; k < e->kept_count; k++) {
    gp_span rejected = selection->keeps_rejected ? e->out[e->kept_count + k] : (gp_span){0};
    if (!e->out[k].vector && !rejected.vector) continue;
    gp_add_result(builder, GP_LOAD, kept[k], gp_term_type(builder, kept[k]));
    place(builder, e->out[k], load->count - 1, GP_PLACE_KEPT);
    place(builder, rejected, load->count - 1, GP_PLACE_REJECTED);
  }
  for (int k = e->kept_count; !selection->keeps_rejected && k < e->out_count; k++)
    place(builder, e->out[k], k - e->kept_count, GP_PLACE_FOLDED);
}

bool gp_select(gp_request *request, const gp_selection *selection) {
  extent e;
  gp_fold fold;
  gp_term part[GP_MAX_ARGUMENTS];
  if (!measure(request, selection, &e)) return false;
  gp_type count_type = e.length < UINT32_MAX ? GP_U32 : GP_U64; // a kernel marks the end too
  if (request->input_count == 0) {
    fold.builder = gp_begin_program_for(request, GP_KERNEL_SELECT);
    if (!read_marked(fold.builder, selection, &e, part)) return false;
    build_count(fold.builder, part[0], count_type);
  } else {
    request->out_spans = e.out + e.kept_count;
    bool began = gp_begin_fold(&fold, request, GP_KERNEL_SELECT);
    request->out_spans = NULL;
    if (!began || !gp_check_length(request->input[0].name, fold.values.elements.length, e.length) ||
        !read_marked(fold.builder, selection, &e, part) ||
        !gp_build_segment_fold(&fold, part[0], count_type))
      return false;
  }
  place_all(fold.builder, selection, &e, part + 1);
  fold.builder->capacity = e.capacity;
  return gp_launch(fold.builder, request->stream, e.length, request->caller);
}
