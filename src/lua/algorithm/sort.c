// Passes vectors to the back ends' sort and merge.
#include "lua/algorithm/sort.h"

#include "algorithm/operands.h"
#include "algorithm/sort.h"
#include "compile/view.h"
#include "lua/algorithm/call.h"
#include "lua/vector/sequence.h"
#include "runtime/span.h"

// Finds a vector's elements, and checks its length once more. The caller in Lua has checked the
// arguments, but a finalizer may have freed or resized a vector since.
static bool resolve(const gp_sequence *sequence, const char *argument, int64_t length,
                    gp_span *span) {
  return (gp_resolve(sequence, span) || gp_blame(argument)) &&
         gp_check_length(argument, span->length, length);
}

static int sort(lua_State *L) {
  enum { UNSORTED = 1, KEYS, VALUES, DESCENDING, OPTIONS };
  gpl_call call = gpl_begin_call(L, KEYS, "keys", OPTIONS, 0);
  int64_t length = gpl_measure(L, KEYS, "keys");
  const gp_sequence *carried = gpl_to_sequence(L, VALUES);
  gp_span unsorted, keys, values = {0};
  GPL_TRY(L, resolve(gpl_check_sequence(L, UNSORTED, "seq"), "seq", length, &unsorted) &&
                 resolve(gpl_to_sequence(L, KEYS), "keys", length, &keys) &&
                 (!carried || resolve(carried, "values", length, &values)) &&
                 gp_sort(call.stream, unsorted, keys, values, lua_toboolean(L, DESCENDING)));
  return 0;
}

// internal.merge takes these three arguments for each column, and then `descending`
// and the options.
enum { MERGED = 1, FROM_A, FROM_B, COLUMN_ARGUMENTS = FROM_B };

static bool resolve_columns(lua_State *L, gp_merged_columns *columns) {
  int64_t a_length = gpl_measure(L, FROM_A, "a"), b_length = gpl_measure(L, FROM_B, "b");
  for (int k = 0, at = 0; k < columns->count; k++, at += COLUMN_ARGUMENTS) {
    if (!resolve(gpl_check_sequence(L, at + FROM_A, "a"), "a", a_length, &columns->a[k]) ||
        !resolve(gpl_check_sequence(L, at + FROM_B, "b"), "b", b_length, &columns->b[k]) ||
        !resolve(gpl_check_sequence(L, at + MERGED, "out"), "out", a_length + b_length,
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

const gpl_function gpl_sort_internals[] = {{"sort", sort, 0}, {"merge", merge, 0}, {0}};
