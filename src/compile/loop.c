// Declares a loop's variables, widens their types, and assigns them at the end of the body.
#include "compile/loop.h"

#include "compile/control.h"
#include "compile/typing.h"

void gp_prepare_loop(gp_loop *loop) {
  // `enters` carries the faults of all that comes before the loop, but for those of `check`.
  bool check = loop->builder->options.check;
  if (check)
    loop->enters.fault = gp_merge_faults(loop->builder, loop->enters.fault, loop->limit.fault);
  loop->limit.fault = 0;
  for (gp_loop_variable *v = loop->variable; v < loop->variable + loop->count; v++) {
    if (!check) v->given.fault = 0;
    v->init = v->given;
  }
  gp_loop_variable *counter = &loop->variable[0];
  if (loop->is_counted && !counter->given.id &&
      gp_term_type(loop->builder, loop->limit) == GP_U64) {
    // As an i64, the counter could not be compared with its limit.
    gp_type type = gp_literal_type_beside(gp_literal_of(counter->given), GP_U64);
    counter->init = gp_cast(loop->builder, counter->given, type);
  }
}

static gp_id declare(gp_builder *builder, gp_type type, gp_id init) {
  return gp_emit(builder, GP_OP_VARIABLE, type, init, 0, 0);
}

static gp_id or_no_fault(gp_builder *builder, gp_id fault) {
  return fault ? fault : gp_emit_immediate(builder, GP_U8, 0);
}

static gp_id declare_fault(gp_builder *builder, gp_id init, int site) {
  return gp_emit(builder, GP_OP_VARIABLE, GP_U8, or_no_fault(builder, init), 0, site);
}

static gp_id find_integer_limit(const gp_loop *loop) {
  gp_term bound[] = {loop->variable[0].init, loop->limit};
  gp_type type;
  if (!gp_common_type_of(loop->builder, bound, 2, &type) || gp_is_float(type)) return 0;
  return gp_cast(loop->builder, loop->limit, type).id;
}

int64_t gp_most_iterations(const gp_loop *loop) {
  const gp_term first = loop->variable[0].given;
  bool is_known = loop->is_counted && !first.id && first.literal_type == GP_I64 &&
                  !loop->limit.id && loop->limit.literal_type == GP_I64;
  uint64_t distance = loop->limit.literal_value.u64 - first.literal_value.u64;
  return is_known && distance < GP_MAX_LENGTH ? (int64_t)distance + 1 : GP_MAX_LENGTH;
}

void gp_open_loop(gp_loop *loop) {
  gp_builder *builder = loop->builder;
  gp_id enters = gp_guard_with(builder, loop->enters);
  loop->integer_limit = loop->is_counted ? find_integer_limit(loop) : 0;
  int site = gp_add_site(builder, (gp_fault_site){GP_FAULT_RUNAWAY, .place = loop->place});
  loop->fault = declare_fault(builder, loop->enters.fault, site);
  loop->active = gp_emit(builder, GP_OP_VARIABLE, GP_BOOL, enters, 0, site);
  for (gp_loop_variable *v = loop->variable; v < loop->variable + loop->count; v++) {
    v->current = v->init;
    v->current.adapts = false;
    if (v->is_live_out) {
      v->current.id = declare(builder, GP_BOOL, 0); // it gets its type when the loop is closed
    } else if (v->init.id) {
      v->current.id = declare(builder, gp_term_type(builder, v->init), v->init.id);
    }
    v->fault =
        builder->options.check && v->current.id ? declare_fault(builder, v->init.fault, site) : 0;
    v->current.fault = v->fault;
  }
  loop->start = gp_emit(builder, GP_OP_LOOP, GP_BOOL, loop->active, loop->tests_first,
                        loop->integer_limit ? loop->variable[0].current.id : 0);
}

// Variables that have only ever been Lua numbers get their own types in a second pass, once no
// other variable widens.
bool gp_find_wider_types(const gp_loop *loop, bool *has_wider) {
  bool has_untyped = false;
  *has_wider = false;
  for (int pass = 0; pass < 2 && !*has_wider; pass++) {
    for (gp_loop_variable *v = loop->variable; v < loop->variable + loop->count; v++) {
      gp_type type = GP_NO_TYPE;
      bool is_untyped = !v->current.id && !v->next.id;
      if (!v->is_live_out && is_untyped == (pass == 1)) {
        if (!gp_common_type_of(loop->builder, (gp_term[]){v->current, v->next}, 2, &type))
          return false;
        if (v->current.id && type == gp_term_type(loop->builder, v->current)) type = GP_NO_TYPE;
      }
      has_untyped |= is_untyped;
      *has_wider |= type != GP_NO_TYPE;
      v->wider = type;
    }
    if (!has_untyped) break;
  }
  return true;
}

void gp_widen_variables(const gp_loop *loop) {
  for (gp_loop_variable *v = loop->variable; v < loop->variable + loop->count; v++) {
    if (v->wider != GP_NO_TYPE) v->init = gp_cast(loop->builder, v->given, v->wider);
  }
}

static void cast_next_value(gp_builder *builder, gp_loop_variable *v) {
  if (v->is_live_out && !v->next.id) { // a Lua number, the same in every iteration
    v->current = gp_literal_term(gp_literal_of(v->next));
    return;
  }
  if (v->is_live_out)
    builder->program.code[v->current.id].type = (uint8_t)gp_term_type(builder, v->next);
  gp_type type = gp_term_type(builder, v->current);
  v->next = gp_cast(builder, v->next, type);
  // All are assigned at once, so one that takes another's value takes it from a copy.
  if (builder->program.code[v->next.id].op == GP_OP_VARIABLE)
    v->next.id = gp_emit(builder, GP_OP_CAST, type, v->next.id, 0, 0);
  if (v->fault) {
    gp_id own = or_no_fault(builder, v->next.fault); // copied for the same reason
    v->next.fault = gp_emit(builder, GP_OP_CHOOSE_FAULT, GP_U8,
                            gp_emit_immediate(builder, GP_BOOL, true), own, own);
  }
}

static void assign(const gp_loop *loop, gp_id target, gp_id value) {
  gp_program *program = &loop->builder->program;
  program->code[target].argument[1] = loop->start;
  gp_emit(loop->builder, GP_OP_ASSIGN, program->code[target].type, target, value, 0);
}

bool gp_close_loop(const gp_loop *loop) {
  gp_builder *builder = loop->builder;
  gp_id active =
      gp_emit(builder, GP_OP_CAST, GP_BOOL, gp_holds_without_fault(builder, loop->continues), 0, 0);
  // This leaves an integer counter aside, which a back end may test in its own way.
  gp_id repeats = active;
  if (loop->is_counted) {
    gp_term is_below_limit;
    if (!gp_apply_control(builder, GP_OP_FOR_CONTINUES,
                          (gp_term[]){loop->variable[0].current, loop->limit}, &is_below_limit))
      return false;
    active = gp_binary(builder, GP_OP_BAND, (gp_term){.id = active}, is_below_limit).id;
    if (!loop->integer_limit) repeats = active;
  }
  for (int k = 0; k < loop->count; k++) cast_next_value(builder, &loop->variable[k]);
  // This goes first, since it may take the fault of a variable.
  assign(loop, loop->fault, loop->continues.fault ? loop->continues.fault : loop->fault);
  for (const gp_loop_variable *v = loop->variable; v < loop->variable + loop->count; v++) {
    if (v->current.id) assign(loop, v->current.id, v->next.id);
    if (v->current.id && v->fault) assign(loop, v->fault, v->next.fault);
  }

  assign(loop, loop->active, active);
  gp_emit(builder, GP_OP_REPEAT, GP_BOOL, loop->start, repeats, loop->integer_limit);
  return true;
}
