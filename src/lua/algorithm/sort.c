// Passes vectors to the back ends' sort.
#include "lua/algorithm/sort.h"

#include "algorithm/operands.h"
#include "algorithm/sort.h"
#include "lua/algorithm/call.h"
#include "lua/vector/sequence.h"

// Leaves the span as it is if the argument is no sequence.
static bool resolve_if_given(lua_State *L, int index, const char *argument, int64_t length,
                             gp_span *span) {
  const gp_sequence *given = gpl_to_sequence(L, index);
  return !given || gp_resolve_again(given, argument, length, span);
}

static int sort(lua_State *L) {
  enum { UNSORTED = 1, KEYS, VALUES, DESCENDING, WITHIN }; // which may be left out
  gpl_call call = gpl_begin_call(L, UNSORTED, "seq", lua_gettop(L), 0);
  int64_t length = gpl_measure(L, UNSORTED, "seq");
  int64_t start_count = gpl_to_sequence(L, WITHIN) ? gpl_measure(L, WITHIN, "starts") : 0;
  gp_sort_request request = {.row_length =
                                 lua_isnumber(L, WITHIN) ? lua_tointeger(L, WITHIN) : length,
                             .descending = lua_toboolean(L, DESCENDING)};
  // A finalizer may have resized a vector since the rows were measured.
  if (length > 0 && length % request.row_length != 0) request.row_length = length;
  GPL_TRY(L, resolve_if_given(L, UNSORTED, "seq", length, &request.unsorted) &&
                 resolve_if_given(L, KEYS, "keys", length, &request.keys) &&
                 resolve_if_given(L, VALUES, "values", length, &request.values) &&
                 resolve_if_given(L, WITHIN, "starts", start_count, &request.starts) &&
                 gp_sort(call.stream, &request));
  return 0;
}

const gpl_function gpl_sort_internals[] = {{"sort", sort, 0}, {0}};
