// Passes vectors to the back ends' sort.
#include "lua/algorithm/sort.h"

#include "algorithm/operands.h"
#include "algorithm/sort.h"
#include "lua/algorithm/call.h"
#include "lua/vector/sequence.h"

static int sort(lua_State *L) {
  enum { UNSORTED = 1, KEYS, VALUES, DESCENDING, OPTIONS };
  gpl_call call = gpl_begin_call(L, KEYS, "keys", OPTIONS, 0);
  int64_t length = gpl_measure(L, KEYS, "keys");
  const gp_sequence *carried = gpl_to_sequence(L, VALUES);
  gp_span unsorted, keys, values = {0};
  GPL_TRY(L, gp_resolve_again(gpl_check_sequence(L, UNSORTED, "seq"), "seq", length, &unsorted) &&
                 gp_resolve_again(gpl_to_sequence(L, KEYS), "keys", length, &keys) &&
                 (!carried || gp_resolve_again(carried, "values", length, &values)) &&
                 gp_sort(call.stream, unsorted, keys, values, lua_toboolean(L, DESCENDING)));
  return 0;
}

const gpl_function gpl_sort_internals[] = {{"sort", sort, 0}, {0}};
