// Passes vectors to the back ends' merge.
#include "lua/algorithm/merge.h"

#include "algorithm/merge.h"
#include "algorithm/operands.h"
#include "lua/algorithm/call.h"
#include "lua/vector/sequence.h"

// internal.merge takes these three arguments for each column, and then `descending`
// and the options.
enum { MERGED = 1, FROM_A, FROM_B, COLUMN_ARGUMENTS = FROM_B };

static bool resolve_columns(lua_State *L, gp_merged_columns *columns) {
  int64_t a_length = gpl_measure(L, FROM_A, "a"), b_length = gpl_measure(L, FROM_B, "b");
  for (int k = 0, at = 0; k < columns->count; k++, at += COLUMN_ARGUMENTS) {
    if (!gp_resolve_again(gpl_check_sequence(L, at + FROM_A, "a"), "a", a_length, &columns->a[k]) ||
        !gp_resolve_again(gpl_check_sequence(L, at + FROM_B, "b"), "b", b_length, &columns->b[k]) ||
        !gp_resolve_again(gpl_check_sequence(L, at + MERGED, "out"), "out", a_length + b_length,
                          &columns->merged[k]))
      return false;
  }
  return true;
}

static int merge(lua_State *L) {
  int options = lua_gettop(L);
  gp_merged_columns columns = {.count = (options - 2) / COLUMN_ARGUMENTS};
  _Static_assert((int)GP_MAX_RESULTS <= (int)GP_MAX_MERGED_COLUMNS, "each result is a column");
  GPL_TRY(L, gp_check_result_count(columns.count));
  gpl_call call = gpl_begin_call(L, MERGED, "out", options, 0);
  GPL_TRY(L, resolve_columns(L, &columns) &&
                 gp_merge(call.stream, &columns, lua_toboolean(L, options - 1), gpl_name(L)));
  return 0;
}

const gpl_function gpl_merge_internals[] = {{"merge", merge, 0}, {0}};
