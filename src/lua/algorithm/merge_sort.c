// Reads the arguments of the sort by a comparison into its request.
#include "lua/algorithm/merge_sort.h"

#include "algorithm/merge_sort.h"
#include "lua/algorithm/request.h"
#include "lua/operator/operator.h"
#include "lua/vector/sequence.h"

enum { PRECEDES = 1, FIRST_COLUMN };

static bool resolve_columns(lua_State *L, gp_merge_sort_request *request) {
  int64_t length = gpl_measure(L, FIRST_COLUMN, "seq");
  for (int k = 0, at = FIRST_COLUMN; k < request->count; k++, at += 2) {
    if (!gp_resolve_again(gpl_check_sequence(L, at, "seq"), "seq", length, &request->unsorted[k]) ||
        !gp_resolve_again(gpl_check_sequence(L, at + 1, "out"), "out", length, &request->sorted[k]))
      return false;
  }
  return true;
}

static int merge_sort(lua_State *L) {
  int options = lua_gettop(L);
  gp_merge_sort_request request = {.count = (options - FIRST_COLUMN) / 2};
  GPL_TRY(L, gp_check_result_count(request.count));
  gpl_call call = gpl_read_algorithm_options(L, options, 0);
  request.precedes = gpl_check_operator(L, PRECEDES, "comparison", 2 * request.count);
  gp_source source = gpl_check_source(L, FIRST_COLUMN, "seq");
  request.call = gpl_prepare_call(L, &call, gpl_find_device(&source, NULL, NULL));
  GPL_TRY(L, resolve_columns(L, &request) && gp_merge_sort(&request));
  return 0;
}

const gpl_function gpl_merge_sort_internals[] = {{"merge_sort", merge_sort, 0}, {0}};
