// Finds the memory behind a sequence that is written from the host, and converts values for it.
#include "lua/vector/target.h"

#include "lua/base/values.h"
#include "lua/vector/sequence.h"
#include "runtime/span.h"

static bool find_spans(gpl_target *target) {
  return (gp_find_storage(target->sequence, gp_forwards(target->length), target->span) &&
          gp_check_disjoint(target->span, target->count)) ||
         gp_blame(target->argument);
}

bool gpl_refresh_target(gpl_target *target) {
  int64_t length;
  if (!gp_measure(target->sequence, &length)) return gp_blame(target->argument);
  return gp_check_length(target->argument, length, target->length) && find_spans(target);
}

void gpl_check_target(lua_State *L, int index, const char *argument, gpl_target *target) {
  target->sequence = gpl_check_sequence(L, index, argument);
  target->length = gpl_length_of(L, target->sequence, argument);
  target->argument = argument;
  target->count = gp_part_count(target->sequence);
  if (!find_spans(target)) gpl_raise_last(L);
  for (int k = 0; k < target->count; k++)
    target->type[k] = target->span[k].vector ? target->span[k].vector->type : GP_NO_TYPE;
}

void gpl_check_target_value(lua_State *L, int index, const gpl_target *target, const char *argument,
                            int64_t position, gp_value *value) {
  bool is_list = target->count > 1 && lua_istable(L, index);
  if (is_list && gpl_raw_length(L, index) != (size_t)target->count) {
    gpl_raise_argument(L, argument, "the zip has %d parts, but the list has %zu", target->count,
                       gpl_raw_length(L, index));
  }
  for (int k = 0; k < target->count; k++) {
    if (target->type[k] == GP_NO_TYPE) continue;
    if (is_list) gpl_raw_get_at(L, index, k + 1);
    value[k] = gpl_check_element(L, is_list ? -1 : index, target->type[k], argument, position);
    if (is_list) lua_pop(L, 1);
  }
}
