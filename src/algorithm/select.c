// A selection is a scan that counts the marked elements. The count so far tells
// each element where in the output it goes.
#include "algorithm/select.h"

#include <inttypes.h>

#include "algorithm/fold/plain_loop.h"
#include "algorithm/fold/routines.h"
#include "base/error.h"
#include "compile/expansion.h"
#include "compile/typing.h"

// A request's sizes, and the spans of its outputs.
typedef struct {
  int64_t length, capacity, rejected_capacity; // of the input, `out` and `rejected`
  int kept_count, out_count; // the parts of a marked element, and of `out` and `rejected` together
  gp_span out[GP_MAX_OUTPUTS]; // the last is the count's
} operands;

static bool find_count(const gp_select_request *request, operands *o) {
  const gp_sequence *count = request->count;
  int64_t length;
  gp_span *span = &o->out[o->out_count];
  if (!gp_measure_on(request->call.stream->device, count, "count", &length)) return false;
  if (count->view || length != 1 || !gp_resolve(count, span) || span->vector->type == GP_BOOL ||
      gp_is_float(span->vector->type))
    return gp_fail("argument 'count': expected a vector of one integer");
  gp_value unused;
  return gp_literal_to(gp_integer_literal(o->length), span->vector->type, &unused) ||
         gp_fail("argument 'count': %s cannot count up to %" PRId64,
                 gp_type_name(span->vector->type), o->length);
}

static bool find_output(const gp_device *device, const gp_argument *out, int parts, int64_t length,
                        int64_t *capacity, gp_span *span) {
  if (!gp_measure_on(device, out->sequence, out->name, capacity) || !gp_check_out_parts(out, parts))
    return false;
  if (*capacity == GP_ANY_LENGTH) *capacity = length;
  return gp_find_storage(out->sequence, gp_forwards(*capacity), span) || gp_blame(out->name);
}

static bool measure(const gp_select_request *request, operands *o) {
  const gp_device *device = request->call.stream->device;
  if (!gp_measure_on(device, request->marked, "seq", &o->length)) return false;
  o->kept_count = gp_part_count(request->marked) - 1;
  o->rejected_capacity = o->length;
  int rejected_count = request->rejected.sequence ? o->kept_count : 0;
  int parts = o->kept_count + (request->values.input_count ? gp_value_count(&request->values) : 0);
  o->out_count = parts + rejected_count;
  return gp_check_result_count(o->out_count) &&
         find_output(device, &request->out, parts, o->length, &o->capacity, o->out) &&
         (!rejected_count || find_output(device, &request->rejected, rejected_count, o->length,
                                         &o->rejected_capacity, o->out + parts)) &&
         find_count(request, o) && (gp_check_disjoint(o->out, o->out_count + 1) || gp_blame("out"));
}

static bool read_marked(gp_builder *builder, const gp_select_request *request, const operands *o,
                        gp_term *part) {
  if (!gp_read(builder, request->marked, gp_forwards(o->length), false, part)) return false;
  gp_add_fault(builder, GP_LOAD, gp_take_faults(builder, part, o->kept_count + 1));
  part[0] = gp_cast(builder, part[0], GP_BOOL);
  if (request->marks_first) {
    gp_term index = gp_index(builder);
    part[0] = gp_binary(builder, GP_OP_BOR, part[0],
                        gp_binary(builder, GP_OP_EQ, index, gp_immediate(builder, GP_I64, 1)));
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

static void place_all(gp_builder *builder, const gp_select_request *request, const operands *o,
                      const gp_term *kept) {
  const gp_routine *load = &builder->program.routine[GP_LOAD];
  place(builder, o->out[o->out_count], load->count - 1, GP_PLACE_COUNT);
  for (int k = 0; k < o->kept_count; k++) {
    gp_span rejected = request->rejected.sequence ? o->out[o->kept_count + k] : (gp_span){0};
    if (!o->out[k].vector && !rejected.vector) continue;
    gp_add_result(builder, GP_LOAD, kept[k], gp_term_type(builder, kept[k]));
    place(builder, o->out[k], load->count - 1, GP_PLACE_KEPT);
    place(builder, rejected, load->count - 1, GP_PLACE_REJECTED);
  }
  for (int k = o->kept_count; !request->rejected.sequence && k < o->out_count; k++)
    place(builder, o->out[k], k - o->kept_count, GP_PLACE_FOLDED);
}

// `out` has a span for each value.
static bool begin_segment_fold(gp_fold *fold, const gp_call *call, const gp_source *values,
                               const gp_combiner *combiner, const gp_span *out) {
  gp_builder *builder = gp_begin_program_for(call, GP_KERNEL_SELECT);
  if (!gp_load_values(builder, values, (gp_argument){0}, false, &fold->values)) return false;
  fold->values.has_out = true;
  for (int k = 0; k < fold->values.count; k++) fold->values.out[k] = out[k];
  return gp_begin_fold(fold, builder, combiner, true);
}

static bool check_segment_fold(const gp_select_request *request, const gp_fold *fold) {
  return gp_check_against_loop(&(gp_loop_request){&request->call, &request->values, fold,
                                                  GP_SEGMENT_TOTALS, .marked = request->marked,
                                                  .skips_unmarked = request->ignores_unmarked});
}

// Begins the program, after any check against the plain loop.
static bool begin_checked_fold(const gp_select_request *request, const operands *o, gp_fold *fold) {
  const gp_span *out = o->out + o->kept_count;
  if (!begin_segment_fold(fold, &request->call, &request->values, &request->combiner, out) ||
      !gp_check_length(request->values.input[0].name, fold->values.elements.length, o->length))
    return false;
  return !fold->doubt ||
         (check_segment_fold(request, fold) &&
          begin_segment_fold(fold, &request->call, &request->values, &request->combiner, out));
}

bool gp_select(const gp_select_request *request) {
  operands o;
  gp_term part[GP_MAX_ARGUMENTS];
  if (!measure(request, &o)) return false;
  gp_type count_type =
      o.length < UINT32_MAX ? GP_U32 : GP_U64; // a kernel also counts the end as marked
  gp_builder *builder = request->call.builder;
  if (request->values.input_count == 0) {
    gp_begin_program_for(&request->call, GP_KERNEL_SELECT);
    if (!read_marked(builder, request, &o, part)) return false;
    build_count(builder, part[0], count_type);
  } else {
    gp_fold fold;
    if (!begin_checked_fold(request, &o, &fold) || !read_marked(builder, request, &o, part) ||
        !gp_build_segment_fold(&fold, part[0], count_type))
      return false;
  }
  place_all(builder, request, &o, part + 1);
  return gp_launch(&request->call,
                   (gp_launch_parameters){.length = o.length,
                                          .capacity = o.capacity,
                                          .rejected_capacity = o.rejected_capacity});
}

bool gp_find_segment_types(const gp_call *call, const gp_source *values,
                           const gp_combiner *combiner, const gp_sequence *out, gp_type *type) {
  gp_span span[GP_MAX_ARGUMENTS] = {{0}};
  gp_fold fold;
  if ((out && !gp_find_storage(out, gp_forwards(0), span)) ||
      !begin_segment_fold(&fold, call, values, combiner, span))
    return false;
  for (int k = 0; k < fold.values.count; k++) type[k] = fold.type[k];
  return true;
}
