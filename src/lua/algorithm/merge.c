// Passes vectors to the back ends' merge, which also runs set operations.
#include "lua/algorithm/merge.h"

#include "algorithm/merge.h"
#include "algorithm/operands.h"
#include "lua/algorithm/call.h"
#include "lua/vector/sequence.h"

// The arguments of internal.merge. The last three repeat for each column, and the options follow.
enum { DESCENDING = 1, KEEPS, COUNT, CAPACITY, MERGED, FROM_A, FROM_B };
enum { COLUMN_ARGUMENTS = FROM_B - CAPACITY };

// An argument that is false leaves the span without a vector.
static bool resolve(lua_State *L, int index, const char *argument, int64_t length, gp_span *span) {
  return !lua_toboolean(L, index) ||
         gp_resolve_again(gpl_check_sequence(L, index, argument), argument, length, span);
}

static bool resolve_all(lua_State *L, gp_merge_request *request) {
  int64_t a_length = gpl_measure(L, FROM_A, "a"), b_length = gpl_measure(L, FROM_B, "b");
  if (!request->keeps) request->capacity = a_length + b_length;
  for (int k = 0, at = 0; k < request->column_count; k++, at += COLUMN_ARGUMENTS) {
    if (!resolve(L, at + FROM_A, "a", a_length, &request->a[k]) ||
        !resolve(L, at + FROM_B, "b", b_length, &request->b[k]) ||
        !resolve(L, at + MERGED, "out", request->capacity, &request->merged[k]))
      return false;
  }
  return resolve(L, COUNT, "count", 1, &request->count);
}

static int merge(lua_State *L) {
  int options = lua_gettop(L);
  gp_merge_request request = {.column_count = (options - MERGED) / COLUMN_ARGUMENTS,
                              .descending = lua_toboolean(L, DESCENDING),
                              .keeps = (unsigned)lua_tointeger(L, KEEPS),
                              .capacity = lua_tointeger(L, CAPACITY)};
  _Static_assert((int)GP_MAX_RESULTS <= (int)GP_MAX_MERGED_COLUMNS, "each result is a column");
  GPL_TRY(L, gp_check_result_count(request.column_count));
  gpl_call call = gpl_begin_call(L, FROM_A, "a", options, 0);
  GPL_TRY(L, resolve_all(L, &request) && gp_merge(call.stream, &request, gpl_name(L)));
  return 0;
}

const gpl_function gpl_merge_internals[] = {{"merge", merge, 0}, {0}};
