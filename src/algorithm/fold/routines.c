// After the user's values, the accumulator may have two more parts.
//
// A status, if the operator can fault. Kernels also combine values that no result depends on, such
// as the padding past the end. A fault is therefore carried in the accumulator, and reported only
// if it reaches a stored result. Padding has a status of 0, and no loop runs on it.
//
// Head flags, if there are keys. An accumulator stands for a run of elements, and its flags tell
// whether a segment starts within that run, so that what lies to its left drops out, and whether
// one starts at its last element. A selection keeps a count of the segments' starts in their place.
#include "algorithm/fold/routines.h"

#include "base/error.h"
#include "compile/expansion.h"
#include "compile/typing.h"

enum { STARTS_WITHIN = 1, STARTS_AT_END = 2 };

// An accumulator: the values, then the status, then the head flags.
typedef struct {
  gp_term part[GP_MAX_PARTS];
} parts;

// What the routines are built from: the fold, and which parts its accumulator has.
typedef struct {
  const gp_fold *fold;
  gp_builder *builder;
  gp_fold_variant variant;
  int count;         // of all its parts
  int status, flags; // where those two are, or 0 if they are not needed
  gp_type flags_type;
  gp_term marked; // for a selection: whether a segment starts at the element
} layout;

static gp_term byte(const layout *acc, int value) {
  return gp_immediate(acc->builder, GP_U8, value);
}

static gp_term byte_test(const layout *acc, gp_op comparison, gp_term term, int value) {
  return gp_binary(acc->builder, comparison, term, byte(acc, value));
}

static gp_term status_of(const layout *acc, gp_id fault) {
  return fault ? byte_test(acc, GP_OP_MAX, (gp_term){.id = fault}, GP_NO_FAULT)
               : byte(acc, GP_NO_FAULT);
}

static void add_parameters(const layout *acc, int side, parts *all) {
  gp_value_parameters(acc->fold, side, all->part);
  for (int k = acc->fold->values.count; k < acc->count; k++)
    all->part[k] = gp_parameter(acc->builder, side, k, k == acc->flags ? acc->flags_type : GP_U8);
}

// Replaces the values and the status of `otherwise` with those of `yes`, where the condition holds.
static void choose(const layout *acc, gp_term condition, const parts *yes, parts *otherwise) {
  for (int k = 0; k < (acc->flags ? acc->flags : acc->count); k++)
    otherwise->part[k] = gp_choice(acc->builder, condition, yes->part[k], otherwise->part[k]);
}

static void set_results(const layout *acc, gp_routine_id routine, const parts *results) {
  for (int k = 0; k < acc->count; k++) {
    gp_term result = results->part[k];
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): all `count` parts are set
    gp_add_result(acc->builder, routine, result, gp_term_type(acc->builder, result));
  }
}

// The values and the status of left op right, which is not needed where `skipped` holds.
static bool combine(const layout *acc, const parts *left, const parts *right, gp_id skipped,
                    parts *result) {
  gp_builder *builder = acc->builder;
  gp_term left_is_valid = {0}, right_is_valid = {0};
  if (acc->status) {
    left_is_valid = byte_test(acc, GP_OP_EQ, left->part[acc->status], GP_NO_FAULT);
    right_is_valid = byte_test(acc, GP_OP_EQ, right->part[acc->status], GP_NO_FAULT);
    builder->guard = gp_binary(builder, GP_OP_BAND, left_is_valid, right_is_valid).id;
    if (skipped) gp_guard_unless(builder, skipped);
  }
  if (!gp_apply_combine(acc->fold, left->part, right->part, result->part)) return false;
  builder->guard = 0;
  if (!acc->status) return true;
  gp_term status = status_of(acc, gp_take_faults(builder, result->part, acc->fold->values.count));
  status = gp_choice(builder, right_is_valid, status, right->part[acc->status]);
  result->part[acc->status] = gp_choice(builder, left_is_valid, status, left->part[acc->status]);
  return true;
}

static bool build_combine(const layout *acc) {
  parts left, right, result;
  add_parameters(acc, 0, &left);
  add_parameters(acc, 1, &right);
  gp_term restarts = {0};
  if (acc->flags)
    restarts = gp_binary(acc->builder, GP_OP_NE, right.part[acc->flags],
                         gp_immediate(acc->builder, acc->flags_type, 0));
  if (!combine(acc, &left, &right, restarts.id, &result)) return false;
  if (acc->flags) choose(acc, restarts, &right, &result);
  if (acc->marked.id) {
    result.part[acc->flags] =
        gp_binary(acc->builder, GP_OP_ADD, left.part[acc->flags], right.part[acc->flags]);
  } else if (acc->flags) {
    gp_term inherited = byte_test(acc, GP_OP_BAND, left.part[acc->flags], STARTS_WITHIN);
    result.part[acc->flags] = gp_binary(acc->builder, GP_OP_BOR, inherited, right.part[acc->flags]);
  }
  set_results(acc, GP_COMBINE, &result);
  return true;
}

// Each routine needs instructions of its own for the init.
static bool load_init(const layout *acc, parts *init) {
  if (!gp_expand_init(acc->fold, init->part)) return false;
  gp_id fault = gp_take_faults(acc->builder, init->part, acc->fold->values.count);
  if (acc->status) init->part[acc->status] = status_of(acc, fault);
  if (acc->flags) init->part[acc->flags] = byte(acc, 0);
  return true;
}

static bool find_segment_start(const layout *acc, gp_term *starts) {
  gp_builder *builder = acc->builder;
  const gp_sequence *keys = acc->variant.keys;
  gp_progression elements = acc->fold->values.elements;
  gp_term key[GP_MAX_ARGUMENTS], previous[GP_MAX_ARGUMENTS];
  int64_t length;
  if (!gp_measure_on(builder->device, keys, "keys", &length) ||
      !gp_check_length("keys", length, elements.length))
    return false;
  if (!gp_read(builder, keys, elements, false, key)) return gp_blame("keys");
  if (acc->variant.keys_are_marks)
    previous[0] = gp_immediate(builder, GP_BOOL, 0);
  else if (!gp_read(builder, keys, elements, true, previous))
    return gp_blame("keys");
  // Without an init, nothing lies before the first segment.
  *starts = gp_immediate(builder, GP_BOOL, 0);
  if (acc->variant.has_init) {
    gp_term index = gp_index(builder);
    *starts = gp_binary(builder, GP_OP_EQ, index, gp_immediate(builder, GP_I64, 1));
  }
  for (int k = 0; k < gp_part_count(keys); k++) {
    *starts =
        gp_binary(builder, GP_OP_BOR, *starts, gp_binary(builder, GP_OP_NE, key[k], previous[k]));
  }
  gp_add_fault(builder, GP_LOAD, gp_take_faults(builder, starts, 1));
  return true;
}

static bool build_load(const layout *acc) {
  gp_builder *builder = acc->builder;
  parts loaded;
  for (int k = 0; k < acc->fold->values.count; k++)
    loaded.part[k] = gp_cast(builder, acc->fold->values.term[k], acc->fold->type[k]);
  gp_add_fault(builder, GP_LOAD, gp_take_faults(builder, loaded.part, acc->fold->values.count));
  if (acc->status) loaded.part[acc->status] = byte(acc, GP_NO_FAULT);
  if (acc->flags) {
    gp_term starts = acc->marked;
    if (!starts.id && !find_segment_start(acc, &starts)) return false;
    loaded.part[acc->flags] =
        acc->marked.id
            ? gp_cast(builder, starts, acc->flags_type)
            : gp_choice(builder, starts, byte(acc, STARTS_WITHIN | STARTS_AT_END), byte(acc, 0));
    if (acc->variant.has_init) {
      parts init, started;
      gp_term continues = gp_binary(builder, GP_OP_BXOR, starts, gp_immediate(builder, GP_BOOL, 1));
      if (!load_init(acc, &init) || !combine(acc, &init, &loaded, continues.id, &started))
        return false;
      choose(acc, starts, &started, &loaded);
    }
  }
  set_results(acc, GP_LOAD, &loaded);
  return true;
}

// An exclusive scan gives the init wherever a segment starts.
static bool build_shift(const layout *acc) {
  parts before, init;
  add_parameters(acc, 0, &before);
  if (!load_init(acc, &init)) return false;
  gp_term at_end =
      byte_test(acc, GP_OP_BAND, gp_parameter(acc->builder, 1, acc->flags, GP_U8), STARTS_AT_END);
  choose(acc, byte_test(acc, GP_OP_NE, at_end, 0), &init, &before);
  set_results(acc, GP_SHIFT, &before);
  return true;
}

static layout lay_out(const gp_fold *fold, bool has_flags, gp_type flags_type) {
  layout acc = {.fold = fold,
                .builder = fold->builder,
                .count = fold->values.count,
                .flags_type = flags_type};
  acc.status = fold->can_fault ? acc.count++ : 0;
  acc.flags = has_flags ? acc.count++ : 0;
  return acc;
}

bool gp_build_segment_fold(const gp_fold *fold, gp_term marked, gp_type count_type) {
  layout acc = lay_out(fold, true, count_type);
  acc.marked = marked;
  acc.variant.has_init = fold->combiner->init_count > 0;
  if (acc.status)
    gp_add_fault(acc.builder, GP_STORE, gp_parameter(acc.builder, 0, acc.status, GP_U8).id);
  return build_load(&acc) && build_combine(&acc);
}

static bool build_start(const layout *acc) {
  parts init;
  if (!load_init(acc, &init)) return false;
  set_results(acc, GP_START, &init);
  return true;
}

static void build_store(const layout *acc) {
  parts stored;
  add_parameters(acc, 0, &stored);
  for (int k = 0; k < acc->fold->values.count; k++)
    gp_add_output(acc->builder, &acc->fold->values, k, stored.part[k]);
  if (acc->status) gp_add_fault(acc->builder, GP_STORE, stored.part[acc->status].id);
}

bool gp_build_fold(const gp_fold *fold, gp_fold_variant variant) {
  layout acc = lay_out(fold, variant.keys != NULL, GP_U8);
  acc.variant = variant;
  acc.builder->program.exclusive = variant.exclusive;
  if (!build_load(&acc) || (!fold->has_combine && !build_combine(&acc)) ||
      (acc.flags && variant.exclusive && !build_shift(&acc)) ||
      (variant.has_init && !build_start(&acc)))
    return false;
  build_store(&acc);
  return true;
}
