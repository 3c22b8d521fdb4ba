// Expands a loop. Its variables start with the types of their first values, and the body is built
// again until no type widens. A Lua number stays untyped for as long as that goes on, so that
// `local sum = 0` takes the type of what is added to it.
#include <stdlib.h>

#include "base/error.h"
#include "compile/typing.h"

typedef struct {
  gp_term first, init; // before the loop: as given, and cast to the type found so far
  gp_term current, next;
  gp_type wanted;
} variable;

typedef struct {
  gp_builder *builder;
  const gp_expr *expr;
  gp_scope scope;
  int count;
  variable *variable;
  gp_term enters, goes_on, limit;
  bool counts;               // up to `limit`
  gp_id integer_limit;       // 0 if that is a float
  gp_id going, fault, start; // two more variables, and the loop's first instruction
} loop;

static const gp_expr *operand_of(const loop *l, int k, int role) {
  return l->expr->operand[GP_LOOP_VARIABLES + k * GP_VARIABLE_OPERANDS + role];
}

// It only brings a value out of the loop, and is not read inside.
static bool is_outlet(const loop *l, int k) {
  return operand_of(l, k, GP_VARIABLE_INIT) == operand_of(l, k, GP_VARIABLE_SELF);
}

static bool evaluate(const loop *l, const gp_expr *expr, gp_term *result) {
  gp_walk *walk = &l->builder->walk;
  if (!gp_walk_node(l->builder, expr, l->scope)) return false;
  walk->count.terms -= expr->result_count;
  *result = walk->term[walk->count.terms];
  return true;
}

static gp_id declare(const loop *l, gp_type type, gp_id init) {
  return gp_emit(l->builder, GP_OP_VARIABLE, type, init, 0, 0);
}

static gp_term without_fault(const loop *l, gp_term condition) {
  gp_term plain = gp_cast(l->builder, condition, GP_BOOL);
  plain.fault = 0;
  if (!condition.fault) return plain;
  gp_term is_sound = gp_binary(l->builder, GP_OP_EQ, (gp_term){.id = condition.fault},
                               gp_small(l->builder, GP_U8, 0));
  return gp_binary(l->builder, GP_OP_BAND, plain, is_sound);
}

static gp_id find_integer_limit(const loop *l) {
  gp_term bound[] = {l->variable[0].init, l->limit};
  gp_type type;
  if (!gp_common_type_of(l->builder, bound, 2, &type) || gp_is_float(type)) return 0;
  return gp_cast(l->builder, l->limit, type).id;
}

static bool open_loop(loop *l) {
  gp_builder *builder = l->builder;
  gp_term enters = without_fault(l, l->enters);
  if (builder->guard)
    enters = gp_binary(builder, GP_OP_BAND, enters, (gp_term){.id = builder->guard});
  l->integer_limit = l->counts ? find_integer_limit(l) : 0;
  l->fault =
      declare(l, GP_U8, l->enters.fault ? l->enters.fault : gp_emit_small(builder, GP_U8, 0));
  l->going = declare(l, GP_BOOL, enters.id);
  for (int k = 0; k < l->count; k++) {
    variable *v = &l->variable[k];
    v->current = v->init;
    if (is_outlet(l, k)) {
      v->current.id = declare(l, GP_BOOL, 0); // typed once the body is built
    } else {
      if (v->init.id) v->current.id = declare(l, gp_term_type(builder, v->init), v->init.id);
      if (!gp_remember(&builder->walk, operand_of(l, k, GP_VARIABLE_SELF), l->scope, &v->current))
        return false;
    }
  }
  l->start = gp_emit(builder, GP_OP_LOOP, GP_BOOL, l->going, l->expr->tests_first,
                     l->integer_limit ? l->variable[0].current.id : 0);
  return true;
}

static bool build_body(loop *l) {
  gp_id outer_guard = l->builder->guard;
  l->builder->guard = l->going;
  bool built = evaluate(l, l->expr->operand[GP_LOOP_CONTINUES], &l->goes_on);
  for (int k = 0; built && k < l->count; k++)
    built = evaluate(l, operand_of(l, k, GP_VARIABLE_NEXT), &l->variable[k].next);
  l->builder->guard = outer_guard;
  return built && gp_check_size(l->builder);
}

// Leaves in each `wanted` the type that the variable must take, or GP_NO_TYPE.
static bool find_wider_types(const loop *l, bool *settled) {
  bool widens = false, has_untyped = false;
  for (int pass = 0; pass < 2 && !widens; pass++) { // the second gives Lua numbers their own types
    for (int k = 0; k < l->count; k++) {
      variable *v = &l->variable[k];
      gp_type type = GP_NO_TYPE;
      bool is_untyped = !v->current.id && !v->next.id;
      if (!is_outlet(l, k) && is_untyped == (pass == 1)) {
        if (!gp_common_type_of(l->builder, (gp_term[]){v->current, v->next}, 2, &type))
          return false;
        if (v->current.id && type == gp_term_type(l->builder, v->current)) type = GP_NO_TYPE;
      }
      has_untyped |= is_untyped;
      widens |= type != GP_NO_TYPE;
      v->wanted = type;
    }
    if (!has_untyped) break;
  }
  *settled = !widens;
  return true;
}

static void assign(const loop *l, gp_id target, gp_id value) {
  gp_program *program = &l->builder->program;
  program->code[target].argument[1] = l->start;
  gp_emit(l->builder, GP_OP_ASSIGN, program->code[target].type, target, value, 0);
}

static bool close_loop(const loop *l) {
  gp_builder *builder = l->builder;
  gp_id going = gp_emit(builder, GP_OP_CAST, GP_BOOL, without_fault(l, l->goes_on).id, 0, 0),
        turn_gives = going;
  if (l->counts) {
    gp_term for_continues;
    if (!gp_apply_control(builder, GP_OP_FOR_CONTINUES,
                          (gp_term[]){l->variable[0].current, l->limit}, &for_continues))
      return false;
    going = gp_binary(builder, GP_OP_BAND, (gp_term){.id = going}, for_continues).id;
    if (!l->integer_limit) turn_gives = going;
  }
  for (int k = 0; k < l->count; k++) {
    variable *v = &l->variable[k];
    if (is_outlet(l, k) && !v->next.id) { // a Lua number, the same in every turn
      v->current = gp_literal_term(gp_literal_of(v->next));
      continue;
    }
    if (is_outlet(l, k))
      builder->program.code[v->current.id].type = (uint8_t)gp_term_type(builder, v->next);
    gp_type type = gp_term_type(builder, v->current);
    v->next = gp_cast(builder, v->next, type);
    // All are assigned at once, so one that takes another's value takes it from a copy.
    if (builder->program.code[v->next.id].op == GP_OP_VARIABLE)
      v->next.id = gp_emit(builder, GP_OP_CAST, type, v->next.id, 0, 0);
  }
  for (int k = 0; k < l->count; k++) {
    if (l->variable[k].current.id) assign(l, l->variable[k].current.id, l->variable[k].next.id);
  }
  assign(l, l->fault, l->goes_on.fault ? l->goes_on.fault : l->fault);
  assign(l, l->going, going);
  gp_emit(builder, GP_OP_REPEAT, GP_BOOL, l->start, turn_gives, l->integer_limit);
  return true;
}

static bool build_until_settled(loop *l) {
  gp_builder *builder = l->builder;
  gp_walk_counts before = builder->walk.count;
  for (;;) {
    gp_checkpoint mark = gp_checkpoint_of(builder);
    bool settled;
    if (!open_loop(l) || !build_body(l) || !find_wider_types(l, &settled)) return false;
    gp_forget(&builder->walk, before.memos);
    if (settled) return true;
    builder->walk.count = before;
    gp_rewind(builder, mark);
    for (variable *v = l->variable; v < l->variable + l->count; v++) {
      if (v->wanted != GP_NO_TYPE) v->init = gp_cast(builder, v->first, v->wanted);
    }
  }
}

static bool expand(loop *l) {
  gp_walk *walk = &l->builder->walk;
  if (!evaluate(l, l->expr->operand[GP_LOOP_ENTERS], &l->enters) ||
      !evaluate(l, l->expr->operand[GP_LOOP_LIMIT], &l->limit))
    return false;
  const gp_expr *limit = l->expr->operand[GP_LOOP_LIMIT];
  l->counts = l->count > 0 && (limit->kind != GP_EXPR_LITERAL || limit->literal.type != GP_BOOL);
  l->limit.fault = 0;
  for (int k = 0; k < l->count; k++) {
    variable *v = &l->variable[k];
    if (!is_outlet(l, k) && !evaluate(l, operand_of(l, k, GP_VARIABLE_INIT), &v->first))
      return false;
    v->first.fault = 0; // `enters` has the faults of all that came before
    v->init = v->first;
  }
  if (l->counts && !l->variable[0].first.id && gp_term_type(l->builder, l->limit) == GP_U64) {
    variable *counter = &l->variable[0]; // as an i64 it could not be compared with its limit
    gp_type type = gp_literal_type_beside(gp_literal_of(counter->first), GP_U64);
    counter->init = gp_cast(l->builder, counter->first, type);
  }
  if (!build_until_settled(l) || !close_loop(l)) return false;
  for (int k = 0; k < l->count; k++) {
    if (!gp_remember(walk, operand_of(l, k, GP_VARIABLE_SELF), l->scope, &l->variable[k].current))
      return false;
  }
  gp_term *result = &walk->term[walk->count.terms++];
  *result = (gp_term){.fault = l->fault, .literal_type = GP_BOOL};
  return gp_remember(walk, l->expr, l->scope, result);
}

bool gp_walk_loop(gp_builder *builder, const gp_expr *expr, gp_scope scope) {
  loop l = {.builder = builder, .expr = expr, .scope = scope};
  l.count = (expr->operand_count - GP_LOOP_VARIABLES) / GP_VARIABLE_OPERANDS;
  if (!gp_descend(builder)) return false;
  l.variable = calloc((size_t)l.count + 1, sizeof *l.variable);
  bool expanded = l.variable ? expand(&l) : gp_fail_host_memory();
  free(l.variable);
  builder->depth--;
  return expanded || gp_blame_line(expr->line);
}
