// Around the user's values the accumulator may have two more parts.
//
// Status. Kernels also combine values that no result depends on, such as what lies past the end.
// Carried in the accumulator, a fault counts only if a stored result depends on it. A status of 0
// marks a value that is not real, on which no loop runs.
//
// Marks. With keys, these tell whether a segment starts within a block, so that what is to its
// left drops out, and whether one starts at the block's last element. A selection counts the starts
// there instead.
#include "algorithm/fold.h"

#include "base/error.h"
#include "compile/load.h"
#include "compile/typing.h"

enum { STARTS_WITHIN = 1, STARTS_AT_END = 2 };

// An accumulator: the values, then the status, then the marks.
typedef struct {
  gp_term part[GP_MAX_PARTS];
} parts;

typedef struct {
  gp_fold fold;
  gp_builder *builder;
  int status, marks, count; // where those two are, or 0 if they are not needed
  gp_type marks_type;
  gp_term marked; // for a selection: whether a segment starts
} plan;

static gp_term byte(const plan *p, int value) { return gp_small(p->builder, GP_U8, value); }

static gp_term byte_test(const plan *p, gp_op comparison, gp_term term, int value) {
  return gp_binary(p->builder, comparison, term, byte(p, value));
}

static gp_term status_of(const plan *p, gp_id fault) {
  return fault ? byte_test(p, GP_OP_MAX, (gp_term){.id = fault}, GP_NO_FAULT)
               : byte(p, GP_NO_FAULT);
}

static void add_parameters(const plan *p, int side, parts *all) {
  gp_value_parameters(&p->fold, side, all->part);
  for (int k = p->fold.values.count; k < p->count; k++)
    all->part[k] = gp_parameter(p->builder, side, k, k == p->marks ? p->marks_type : GP_U8);
}

// Chooses the values and the status.
static void choose(const plan *p, gp_term condition, const parts *yes, parts *otherwise) {
  for (int k = 0; k < (p->marks ? p->marks : p->count); k++)
    otherwise->part[k] = gp_choice(p->builder, condition, yes->part[k], otherwise->part[k]);
}

static void set_results(const plan *p, gp_routine_id routine, const parts *results) {
  for (int k = 0; k < p->count; k++) {
    gp_term result = results->part[k];
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): all `count` parts are set
    gp_add_result(p->builder, routine, result, gp_term_type(p->builder, result));
  }
}

// The values and the status of left op right, which is not needed where `skipped` holds.
static bool combine(const plan *p, const parts *left, const parts *right, gp_id skipped,
                    parts *result) {
  gp_builder *builder = p->builder;
  gp_term left_is_sound = {0}, right_is_sound = {0};
  if (p->status) {
    left_is_sound = byte_test(p, GP_OP_EQ, left->part[p->status], GP_NO_FAULT);
    right_is_sound = byte_test(p, GP_OP_EQ, right->part[p->status], GP_NO_FAULT);
    builder->guard = gp_binary(builder, GP_OP_BAND, left_is_sound, right_is_sound).id;
    if (skipped) gp_guard_unless(builder, skipped);
  }
  if (!gp_apply_combine(&p->fold, left->part, right->part, result->part)) return false;
  builder->guard = 0;
  if (!p->status) return true;
  gp_term status = status_of(p, gp_take_faults(builder, result->part, p->fold.values.count));
  status = gp_choice(builder, right_is_sound, status, right->part[p->status]);
  result->part[p->status] = gp_choice(builder, left_is_sound, status, left->part[p->status]);
  return true;
}

static bool build_combine(const plan *p) {
  parts left, right, result;
  add_parameters(p, 0, &left);
  add_parameters(p, 1, &right);
  gp_term restarts = {0};
  if (p->marks)
    restarts = gp_binary(p->builder, GP_OP_NE, right.part[p->marks],
                         gp_small(p->builder, p->marks_type, 0));
  if (!combine(p, &left, &right, restarts.id, &result)) return false;
  if (p->marks) choose(p, restarts, &right, &result);
  if (p->marked.id) {
    result.part[p->marks] =
        gp_binary(p->builder, GP_OP_ADD, left.part[p->marks], right.part[p->marks]);
  } else if (p->marks) {
    gp_term inherited = byte_test(p, GP_OP_BAND, left.part[p->marks], STARTS_WITHIN);
    result.part[p->marks] = gp_binary(p->builder, GP_OP_BOR, inherited, right.part[p->marks]);
  }
  set_results(p, GP_COMBINE, &result);
  return true;
}

// Each routine needs instructions of its own for the init.
static bool load_init(const plan *p, parts *init) {
  if (!gp_expand_init(&p->fold, init->part)) return false;
  gp_id fault = gp_take_faults(p->builder, init->part, p->fold.values.count);
  if (p->status) init->part[p->status] = status_of(p, fault);
  if (p->marks) init->part[p->marks] = byte(p, 0);
  return true;
}

static bool find_segment_start(const plan *p, gp_term *starts) {
  gp_builder *builder = p->builder;
  const gp_sequence *keys = p->fold.request->keys;
  gp_progression elements = p->fold.values.elements;
  gp_term key[GP_MAX_ARGUMENTS], previous[GP_MAX_ARGUMENTS];
  int64_t length;
  if (!gp_measure_on(builder->device, keys, "keys", &length) ||
      !gp_check_length("keys", length, elements.length))
    return false;
  if (!gp_read(builder, keys, elements, false, key) ||
      !gp_read(builder, keys, elements, true, previous))
    return gp_blame("keys");
  // Without an init, nothing lies before the first segment.
  *starts = gp_small(builder, GP_BOOL, 0);
  if (p->fold.has_init) {
    gp_term index = {.id = gp_emit(builder, GP_OP_INDEX, GP_I64, 0, 0, 0)};
    *starts = gp_binary(builder, GP_OP_EQ, index, gp_small(builder, GP_I64, 1));
  }
  for (int k = 0; k < gp_part_count(keys); k++) {
    *starts =
        gp_binary(builder, GP_OP_BOR, *starts, gp_binary(builder, GP_OP_NE, key[k], previous[k]));
  }
  gp_add_fault(builder, GP_LOAD, gp_take_faults(builder, starts, 1));
  return true;
}

static bool build_load(const plan *p) {
  gp_builder *builder = p->builder;
  parts loaded;
  for (int k = 0; k < p->fold.values.count; k++)
    loaded.part[k] = gp_cast(builder, p->fold.values.term[k], p->fold.type[k]);
  gp_add_fault(builder, GP_LOAD, gp_take_faults(builder, loaded.part, p->fold.values.count));
  if (p->status) loaded.part[p->status] = byte(p, GP_NO_FAULT);
  if (p->marks) {
    gp_term starts = p->marked;
    if (!starts.id && !find_segment_start(p, &starts)) return false;
    loaded.part[p->marks] =
        p->marked.id
            ? gp_cast(builder, starts, p->marks_type)
            : gp_choice(builder, starts, byte(p, STARTS_WITHIN | STARTS_AT_END), byte(p, 0));
    if (p->fold.has_init) {
      parts init, started;
      gp_term continues = gp_binary(builder, GP_OP_BXOR, starts, gp_small(builder, GP_BOOL, 1));
      if (!load_init(p, &init) || !combine(p, &init, &loaded, continues.id, &started)) return false;
      choose(p, starts, &started, &loaded);
    }
  }
  set_results(p, GP_LOAD, &loaded);
  return true;
}

// An exclusive scan gives the init wherever a segment starts.
static bool build_shift(const plan *p) {
  parts before, init;
  add_parameters(p, 0, &before);
  if (!load_init(p, &init)) return false;
  gp_term at_end =
      byte_test(p, GP_OP_BAND, gp_parameter(p->builder, 1, p->marks, GP_U8), STARTS_AT_END);
  choose(p, byte_test(p, GP_OP_NE, at_end, 0), &init, &before);
  set_results(p, GP_SHIFT, &before);
  return true;
}

static void arrange_parts(plan *p, bool has_marks, gp_type marks_type, gp_term marked) {
  p->builder = p->fold.builder;
  p->count = p->fold.values.count;
  p->status = p->fold.can_fault ? p->count++ : 0;
  p->marks = has_marks ? p->count++ : 0;
  p->marks_type = marks_type;
  p->marked = marked;
}

bool gp_build_segment_fold(const gp_fold *fold, gp_term marked, gp_type count_type) {
  plan p = {.fold = *fold};
  arrange_parts(&p, true, count_type, marked);
  if (p.status) gp_add_fault(p.builder, GP_STORE, gp_parameter(p.builder, 0, p.status, GP_U8).id);
  return build_load(&p) && build_combine(&p);
}

static bool build(plan *p, const gp_request *request, gp_kernel_kind kind) {
  if (!gp_begin_fold(&p->fold, request, kind)) return false;
  arrange_parts(p, request->keys, GP_U8, (gp_term){0});
  if (request->exclusive && !p->fold.has_init)
    return gp_fail("option 'init' is required, because the operator has no known identity");
  p->builder->program.exclusive = request->exclusive;
  if (!build_load(p) || (!p->fold.has_combine && !build_combine(p)) ||
      (p->marks && request->exclusive && !build_shift(p)))
    return false;
  if (p->fold.has_init) {
    parts init;
    if (!load_init(p, &init)) return false;
    set_results(p, GP_START, &init);
  }
  parts stored;
  add_parameters(p, 0, &stored);
  for (int k = 0; k < p->fold.values.count; k++)
    gp_add_output(request, p->builder, &p->fold.values, k, stored.part[k]);
  if (p->status) gp_add_fault(p->builder, GP_STORE, stored.part[p->status].id);
  return true;
}

bool gp_scan(const gp_request *request) {
  plan p;
  return build(&p, request, GP_KERNEL_SCAN) && gp_run_request(request, p.builder, &p.fold.values);
}

bool gp_reduce(const gp_request *request) {
  plan p;
  if (!build(&p, request, GP_KERNEL_REDUCE)) return false;
  if (p.fold.values.elements.length > 0 || p.fold.has_init)
    return gp_run_request(request, p.builder, &p.fold.values);
  return !request->out.sequence || gp_fail("option 'init' is required to fill 'out', because the "
                                           "input is empty and the operator has no known identity");
}
