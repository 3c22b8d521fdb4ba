// Until the program ends, a read keeps its guard as the fourth argument of its GP_OP_AT.
#include "compile/effects/accesses.h"

void gp_begin_accesses(gp_builder *builder, int64_t max_iterations) {
  gp_accesses *all = &builder->accesses;
  all->count = 0;
  all->written_tables = 0;
  all->repeats = 1;
  all->max_iterations = max_iterations;
  all->terms = 0;
  builder->guard = gp_emit_immediate(builder, GP_BOOL, true);
  (void)gp_emit_immediate(builder, GP_BOOL, false);
}

static bool add_access(gp_accesses *all, gp_access added) {
  for (const gp_access *known = all->access; known < all->access + all->count; known++) {
    if (known->op == added.op && known->table == added.table &&
        gp_same_span(known->elements, added.elements))
      return true;
  }
  if (all->count == GP_MAX_ACCESSES)
    return gp_fail("a call indexes at most %d views of vectors", GP_MAX_ACCESSES);
  all->access[all->count++] = added;
  return true;
}

bool gp_note_table_read(gp_builder *builder, gp_id read, gp_span elements) {
  gp_instruction *at = &builder->program.code[read];
  at->argument[3] = builder->guard;
  return add_access(&builder->accesses, (gp_access){elements, GP_OP_AT, .table = at->argument[2]});
}

bool gp_note_table_write(gp_builder *builder, gp_access write) {
  gp_mark_table_written(builder, write.table);
  return add_access(&builder->accesses, write);
}

bool gp_is_written(const gp_builder *builder, gp_span elements) {
  const gp_accesses *all = &builder->accesses;
  for (const gp_access *access = all->access; access < all->access + all->count; access++) {
    if (access->op != GP_OP_AT && gp_overlap(access->elements, elements)) return true;
  }
  return false;
}

static bool refuse_other_use(const gp_access *atomic, const gp_access *other) {
  const char *use = other->op == GP_OP_AT      ? "read it"
                    : other->op == GP_OP_STORE ? "assign to it"
                                               : "change it by another of gp.atomic's functions";
  return gp_fail(
      "%s%sthe call combines into %s%.60s%s by gp.atomic.%s, so it cannot also %s; do that "
      "in another call",
      atomic->place ? atomic->place : "", atomic->place ? ": " : "", atomic->name ? "'" : "",
      atomic->name ? atomic->name : "a vector", atomic->name ? "'" : "",
      gp_operations[gp_combiner_of(atomic->op)].name, use);
}

bool gp_end_accesses(gp_builder *builder) {
  const gp_access *first = builder->accesses.access, *end = first + builder->accesses.count;
  uint64_t changing_tables = 0;
  for (const gp_access *write = first; write < end; write++) {
    for (const gp_access *other = first; write->op != GP_OP_AT && other < end; other++) {
      if (other->op == write->op || !gp_overlap(write->elements, other->elements)) continue;
      if (write->op != GP_OP_STORE) return refuse_other_use(write, other);
      changing_tables |= UINT64_C(1) << other->table;
    }
  }
  gp_program *program = &builder->program;
  for (gp_instruction *at = program->code + 1; at < program->code + program->length; at++) {
    if (at->op != GP_OP_AT) continue;
    uint16_t offset = at->argument[0], length = at->argument[1], table = at->argument[2];
    if (changing_tables >> table & 1)
      *at =
          (gp_instruction){GP_OP_ORDERED_READ, at->type, {at->argument[3], offset, length, table}};
    else
      at->argument[3] = 0;
  }
  return true;
}
