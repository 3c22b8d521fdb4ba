// Keeps the old instructions aside, in one allocation with the maps.
#include "compile/effects/rewrite.h"

#include <stdlib.h>
#include <string.h>

bool gp_begin_rewrite(gp_rewrite *rewrite, gp_builder *builder) {
  gp_id length = builder->program.length;
  gp_instruction *old = calloc(length, sizeof *old + 3 * sizeof(gp_id));
  if (!old) return gp_fail_host_memory();
  memcpy(old, builder->program.code, length * sizeof *old);
  gp_id *map = (gp_id *)(old + length), *notes = map + length;
  *rewrite = (gp_rewrite){builder, length, old, map, {notes, notes + length}};
  builder->program.length = 1;
  return true;
}

// A variable comes before its loop, so it learns the loop's new position from its assignment.
void gp_copy_old(gp_rewrite *rewrite, gp_id id) {
  gp_instruction *code = rewrite->builder->program.code;
  const gp_instruction *old = &rewrite->old[id];
  gp_instruction copy = gp_renumber(*old, rewrite->map);
  rewrite->map[id] = gp_emit(rewrite->builder, copy.op, copy.type, 0, 0, 0);
  code[rewrite->map[id]] = copy;
  if (old->op == GP_OP_ASSIGN)
    code[copy.argument[0]].argument[1] = rewrite->map[rewrite->old[old->argument[0]].argument[1]];
}

bool gp_end_rewrite(gp_rewrite *rewrite) {
  gp_renumber_routine(&rewrite->builder->program.routine[GP_LOAD], rewrite->map);
  free(rewrite->old);
  return gp_check_size(rewrite->builder);
}
