// Passes vectors to the back ends' radix select.
#include "lua/algorithm/radix_select.h"

#include "algorithm/operands.h"
#include "algorithm/radix_select.h"
#include "lua/algorithm/call.h"
#include "lua/vector/sequence.h"

// Both functions take the keys, the number of rows, the length of each, `descending`, two vectors
// of the call's own, and the options.
enum { KEYS = 1, ROW_COUNT, ROW_LENGTH, DESCENDING, FIRST_VECTOR, SECOND_VECTOR, OPTIONS };

typedef bool search(gp_stream *stream, gp_rows_to_search rows, gp_span first, gp_span second);

static int run(lua_State *L, search *find) {
  gpl_call call = gpl_begin_call(L, FIRST_VECTOR, "out", OPTIONS, 0);
  gp_rows_to_search rows = {.count = lua_tointeger(L, ROW_COUNT), lua_toboolean(L, DESCENDING)};
  int64_t length = rows.count * lua_tointeger(L, ROW_LENGTH);
  int64_t first_length = gpl_measure(L, FIRST_VECTOR, "out");
  int64_t second_length = gpl_measure(L, SECOND_VECTOR, "out");
  gp_span first, second;
  GPL_TRY(L,
          gp_resolve_again(gpl_check_sequence(L, KEYS, "seq"), "seq", length, &rows.keys) &&
              gp_resolve_again(gpl_to_sequence(L, FIRST_VECTOR), "out", first_length, &first) &&
              gp_resolve_again(gpl_to_sequence(L, SECOND_VECTOR), "out", second_length, &second) &&
              find(call.stream, rows, first, second));
  return 0;
}

static int order_statistics(lua_State *L) { return run(L, gp_order_statistics); }
static int top_k(lua_State *L) { return run(L, gp_top_k); }

const gpl_function gpl_radix_select_internals[] = {
    {"order_statistics", order_statistics, 0}, {"top_k", top_k, 0}, {0}};
