#include "core/fold.h"

#include "core/error.h"
#include "core/expansion.h"
#include "core/typing.h"

typedef struct {
  const gp_request *request;
  gp_builder *builder;
  gp_values values;
  int init_count;
  gp_term init[GP_MAX_RESULTS];
  gp_type type[GP_MAX_RESULTS]; // of the accumulator's parts
  bool may_widen[GP_MAX_RESULTS];
} fold;

static gp_identity identity_of(const gp_expr *op) {
  bool is_in_table = op->kind == GP_EXPR_NAMED && op->op < GP_OPERATION_COUNT;
  return is_in_table ? gp_operations[op->op].identity : GP_NO_IDENTITY;
}

static bool check_part_count(const fold *f, const char *argument, int count) {
  return count == f->values.count ||
         gp_fail("argument '%s': it gives %d value%s, but the accumulator has %d", argument, count,
                 count == 1 ? "" : "s", f->values.count);
}

static bool expand_init(fold *f) {
  const gp_request *request = f->request;
  f->init_count = 0;
  if (request->init_count == 0) return true;
  int count = 0;
  for (int k = 0; k < request->init_count; k++) count += request->init[k]->result_count;
  if (!check_part_count(f, "init", count)) return false;
  for (int k = 0; k < request->init_count; k++) {
    if (!gp_expand(f->builder, request->init[k], NULL, 0, GP_MAX_COMBINE_OPERATIONS,
                   &f->init[f->init_count]))
      return gp_blame("init");
    f->init_count += request->init[k]->result_count;
  }
  return true;
}

static gp_type as_64_bits(gp_type type) { return type == GP_U64 ? GP_U64 : GP_I64; }

// The type a part starts with when neither `type` nor a typed init gives one.
static bool infer_type(const fold *f, int k, gp_type *type) {
  const gp_expr *op = f->request->combine;
  *type = gp_term_type(f->builder, f->values.term[k]);
  gp_type out = gp_output_type(f->request, k, *type);
  if (gp_is_float(out) == gp_is_float(*type)) {
    gp_type common = gp_common_type(*type, out);
    *type = common == GP_NO_TYPE ? as_64_bits(*type) : common;
  }
  bool is_total = f->builder->program.shape == GP_SHAPE_REDUCE && op->kind == GP_EXPR_NAMED &&
                  (op->op == GP_OP_ADD || op->op == GP_OP_MUL);
  if (is_total && !gp_is_float(*type)) *type = as_64_bits(*type);
  return f->init_count == 0 ||
         gp_join_types(*type, gp_literal_type_beside(f->init[k].literal, *type), type);
}

static bool choose_types(fold *f) {
  const gp_request *request = f->request;
  if (request->type_count > 0 && !check_part_count(f, "type", request->type_count)) return false;
  for (int k = 0; k < f->values.count; k++) {
    bool has_typed_init = f->init_count > 0 && f->init[k].id;
    f->may_widen[k] = request->type_count == 0 && !has_typed_init;
    if (request->type_count > 0) {
      f->type[k] = request->type[k];
    } else if (has_typed_init) {
      f->type[k] = gp_term_type(f->builder, f->init[k]);
    } else if (!infer_type(f, k, &f->type[k])) {
      return gp_blame("init");
    }
  }
  return true;
}

// Parameters are numbered by side and part; a part for faults may follow the others.
static gp_term parameter(const fold *f, int side, int part, gp_type type) {
  return (gp_term){
      .id = gp_emit(f->builder, GP_OP_PARAMETER, type, side * GP_MAX_PARTS + part, 0, 0)};
}

static bool expand_combine(fold *f, gp_term *result, bool *widened) {
  int count = f->values.count;
  gp_term argument[2 * GP_MAX_RESULTS];
  for (int k = 0; k < 2 * count; k++)
    argument[k] = parameter(f, k / count, k % count, f->type[k % count]);
  if (!gp_expand(f->builder, f->request->combine, argument, 2 * count, GP_MAX_COMBINE_OPERATIONS,
                 result))
    return false;
  *widened = false;
  for (int k = 0; k < count; k++) {
    if (!f->may_widen[k]) continue;
    gp_type before = f->type[k], given = gp_term_type(f->builder, result[k]);
    if (!result[k].id) given = gp_literal_type_beside(result[k].literal, before);
    if (!gp_join_types(before, given, &f->type[k])) return false;
    *widened |= f->type[k] != before;
  }
  return true;
}

// Types only widen, so this ends. Attempts with types that proved too narrow are taken back.
static bool build_combine(fold *f) {
  gp_program *program = &f->builder->program;
  uint16_t length = program->length, constant_count = program->constant_count;
  gp_term result[GP_MAX_RESULTS];
  if (!check_part_count(f, "op", f->request->combine->result_count)) return false;
  for (bool widened = true; widened;) {
    program->length = length;
    program->constant_count = constant_count;
    if (!expand_combine(f, result, &widened)) return gp_blame("op");
  }
  for (int k = 0; k < f->values.count; k++)
    gp_add_result(f->builder, GP_COMBINE, result[k], f->type[k]);
  return true;
}

static bool build_start(fold *f, bool wants_identity) {
  gp_identity identity = identity_of(f->request->combine);
  if (f->init_count == 0 && wants_identity && identity != GP_NO_IDENTITY) {
    gp_id value = gp_emit_constant(f->builder, f->type[0], gp_identity_value(identity, f->type[0]));
    f->init[f->init_count++] = (gp_term){.id = value};
  }
  for (int k = 0; k < f->init_count; k++) {
    gp_value unused;
    if (!f->init[k].id && !gp_literal_to(f->init[k].literal, f->type[k], &unused)) {
      return gp_fail("argument 'init': the value does not fit the accumulator's type, %s",
                     gp_type_name(f->type[k]));
    }
    gp_add_result(f->builder, GP_START, f->init[k], f->type[k]);
  }
  return true;
}

static void append_fault_part(gp_builder *builder, gp_routine *routine, gp_id fault) {
  routine->result[routine->count++] = fault ? fault : gp_emit_small(builder, GP_U8, 0);
}

// Kernels also combine values that no result depends on, such as what lies past the end. Carried in
// the accumulator, a fault counts only if a stored result depends on it.
static void carry_faults(const fold *f) {
  gp_builder *builder = f->builder;
  gp_routine *routine = builder->program.routine;
  if (!routine[GP_COMBINE].fault && !routine[GP_START].fault) return;
  gp_id left = parameter(f, 0, f->values.count, GP_U8).id,
        right = parameter(f, 1, f->values.count, GP_U8).id;
  gp_id inherited = gp_merge_faults(builder, left, right);
  append_fault_part(builder, &routine[GP_COMBINE],
                    gp_merge_faults(builder, inherited, routine[GP_COMBINE].fault));
  append_fault_part(builder, &routine[GP_LOAD], 0);
  if (f->init_count > 0) append_fault_part(builder, &routine[GP_START], routine[GP_START].fault);
  routine[GP_COMBINE].fault = routine[GP_START].fault = 0;
  routine[GP_STORE].fault = left;
}

static bool build(fold *f, const gp_request *request, gp_shape shape) {
  f->request = request;
  if (!gp_load_values(request, shape, &f->builder, &f->values) || !expand_init(f) ||
      !choose_types(f) || !build_combine(f))
    return false;
  if (!build_start(f, shape == GP_SHAPE_SCAN ? request->exclusive : f->values.length == 0))
    return false;
  for (int k = 0; k < f->values.count; k++) {
    gp_add_result(f->builder, GP_LOAD, f->values.term[k], f->type[k]);
    gp_add_result(f->builder, GP_STORE, parameter(f, 0, k, f->type[k]),
                  gp_output_type(request, k, f->type[k]));
  }
  carry_faults(f);
  return true;
}

bool gp_scan(const gp_request *request) {
  fold f;
  if (!build(&f, request, GP_SHAPE_SCAN)) return false;
  if (request->exclusive && f.init_count == 0)
    return gp_fail("option 'init' is required, because the operator has no known identity");
  f.builder->program.exclusive = request->exclusive;
  return gp_run_request(request, f.builder, f.values.length);
}

bool gp_reduce(const gp_request *request) {
  fold f;
  if (!build(&f, request, GP_SHAPE_REDUCE)) return false;
  if (f.values.length > 0 || f.init_count > 0)
    return gp_run_request(request, f.builder, f.values.length);
  return request->makes_outputs || gp_fail("option 'init' is required to fill 'out', because the "
                                           "input is empty and the operator has no known identity");
}
