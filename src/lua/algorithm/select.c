// Reads the arguments of the internal selection into a request.
#include "lua/algorithm/select.h"

#include "algorithm/select.h"
#include "lua/algorithm/fold.h"
#include "lua/algorithm/request.h"
#include "lua/base/options.h"
#include "lua/vector/sequence.h"
#include "runtime/vector.h"

// The modes of select_marked.
enum { USES_ALL, IGNORES_UNMARKED };

static int select_marked(lua_State *L) {
  enum { MARKED = 1, COUNT, MARKS_FIRST, REJECTED, VALUES, OP, OPTIONS };
  gpl_call call = gpl_read_algorithm_options(L, OPTIONS, GPL_ALLOW(GPL_OUT) | GPL_FOLD_OPTIONS);
  gp_select_request request;
  request.out = gpl_check_out(L, &call);
  request.marked = gpl_check_sequence(L, MARKED, "seq");
  request.marks_first = lua_toboolean(L, MARKS_FIRST);
  request.ignores_unmarked = call.mode == IGNORES_UNMARKED;
  request.rejected = (gp_argument){gpl_to_sequence(L, REJECTED), "out"};
  request.count = gpl_check_sequence(L, COUNT, "count");
  request.values = lua_isnil(L, VALUES) ? (gp_source){0} : gpl_check_source(L, VALUES, "values");
  if (request.values.input_count > 0)
    gpl_read_partwise_combiner(L, &call, OP, &request.values, &request.combiner);
  request.call = gpl_prepare_call(L, &call, gp_device_of(gpl_check_span(L, COUNT, "count").vector));
  GPL_TRY(L, gp_select(&request));
  return 0;
}

const gpl_function gpl_select_internals[] = {
    {"select", select_marked, USES_ALL},
    {"select_segments", select_marked, IGNORES_UNMARKED},
    {0},
};
