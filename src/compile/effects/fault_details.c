// The details are ordinary values, which are chosen just as the fault is. Only the report needs
// them, so the optimiser moves them into a branch that no element takes unless it faults.
#include "compile/effects/fault_details.h"

#include <stdlib.h>

#include "compile/effects/rewrite.h"
#include "compile/shorthands.h"

enum { OFFSET, SITE, DETAIL_COUNT };
static const gp_type types[DETAIL_COUNT] = {GP_U64, GP_U32};

static bool depends_on_writes(const gp_program *program, bool *depends) {
  gp_id *last_use = malloc(program->length * sizeof *last_use);
  if (!last_use) return gp_fail_host_memory();
  gp_find_last_uses(program, &(gp_routine){.fault = program->routine[GP_LOAD].fault}, last_use);
  *depends = false;
  for (gp_id id = 1; id < program->length; id++) {
    gp_op op = program->code[id].op;
    *depends |= last_use[id] && (op == GP_OP_ORDERED_READ || gp_is_atomic(op));
  }
  free(last_use);
  return true;
}

// Of an old fault value, which may be the immediate 0.
static gp_id detail_of(const gp_rewrite *r, int k, gp_id fault) {
  return r->note[k][fault] ? r->note[k][fault] : gp_emit_immediate(r->builder, types[k], 0);
}

static gp_id is_no_fault(const gp_rewrite *r, gp_id fault) {
  gp_id none = gp_emit_immediate(r->builder, GP_U8, 0);
  return gp_emit(r->builder, GP_OP_EQ, GP_BOOL, r->map[fault], none, 0);
}

static gp_id is_fault(const gp_rewrite *r, gp_id fault) {
  return gp_negation(r->builder, (gp_term){.id = is_no_fault(r, fault)}).id;
}

static gp_id choose(const gp_rewrite *r, int k, gp_id condition, gp_id yes, gp_id no) {
  yes = detail_of(r, k, yes);
  return gp_emit(r->builder, GP_OP_WHERE, types[k], condition, yes, detail_of(r, k, no));
}

static gp_id compute_detail(const gp_rewrite *r, int k, const gp_instruction *fault) {
  const uint16_t *argument = fault->argument;
  switch (fault->op) {
  case GP_OP_FAULT:
    return k == SITE ? gp_emit_immediate(r->builder, GP_U32, argument[1]) : r->map[argument[2]];
  case GP_OP_FIRST_FAULT:
    return choose(r, k, is_no_fault(r, argument[0]), argument[1], argument[0]);
  case GP_OP_CHOOSE_FAULT: return choose(r, k, r->map[argument[0]], argument[1], argument[2]);
  default: return gp_emit(r->builder, GP_OP_VARIABLE, types[k], detail_of(r, k, argument[0]), 0, 0);
  }
}

#define EACH_FAULT_ASSIGNMENT(r, first, id)                                                        \
  for (gp_id id = first; (r)->old[id].op == GP_OP_ASSIGN; id++)                                    \
    if (gp_gives_fault(&(r)->old[(r)->old[id].argument[0]]))

// Before a loop's assignments, from `first` on. A counted loop goes on after a fault, so the
// variable for the fault that ends the loop, which is assigned first, keeps the details that it
// has.
static void assign_details(gp_rewrite *r, gp_id first) {
  gp_builder *builder = r->builder;
  EACH_FAULT_ASSIGNMENT(r, first, id) {
    gp_id variable = r->old[id].argument[0], next = r->old[id].argument[1];
    gp_id is_new = is_fault(r, next);
    if (id == first)
      is_new = gp_emit(builder, GP_OP_BAND, GP_BOOL, is_new, is_no_fault(r, variable), 0);
    for (int k = 0; k < DETAIL_COUNT; k++) r->note[k][id] = choose(r, k, is_new, next, variable);
  }
  EACH_FAULT_ASSIGNMENT(r, first, id) {
    gp_id variable = r->old[id].argument[0];
    for (int k = 0; k < DETAIL_COUNT; k++) {
      builder->program.code[r->note[k][variable]].argument[1] =
          r->map[r->old[variable].argument[1]];
      gp_emit(builder, GP_OP_ASSIGN, types[k], r->note[k][variable], r->note[k][id], 0);
    }
  }
}

static void report(const gp_rewrite *r, gp_id fault) {
  gp_builder *builder = r->builder;
  gp_instruction made = {GP_OP_REPORT, GP_BOOL, {is_fault(r, fault)}};
  for (int k = 0; k < DETAIL_COUNT; k++) made.argument[1 + k] = detail_of(r, k, fault);
  made.argument[3] = gp_index(builder).id;
  gp_emit_ordered(builder, made);
}

bool gp_carry_fault_details(gp_builder *builder) {
  gp_routine *load = &builder->program.routine[GP_LOAD];
  bool is_needed;
  gp_rewrite r;
  if (!depends_on_writes(&builder->program, &is_needed)) return false;
  if (!is_needed) return true;
  if (!gp_begin_rewrite(&r, builder)) return false;
  for (gp_id id = 1; id < r.length; id++) {
    if (r.old[id].op == GP_OP_ASSIGN && r.old[id - 1].op != GP_OP_ASSIGN) assign_details(&r, id);
    for (int k = 0; k < DETAIL_COUNT && gp_gives_fault(&r.old[id]); k++)
      r.note[k][id] = compute_detail(&r, k, &r.old[id]);
    gp_copy_old(&r, id);
  }
  report(&r, load->fault);
  load->fault = 0;
  return gp_end_rewrite(&r);
}
