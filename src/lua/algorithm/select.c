// Reads the arguments of the internal selection, scatter and histogram into requests.
#include "lua/algorithm/select.h"

#include "algorithm/scatter.h"
#include "algorithm/select.h"
#include "lua/algorithm/fold.h"
#include "lua/algorithm/request.h"
#include "lua/base/options.h"
#include "lua/vector/sequence.h"
#include "runtime/vector.h"

static int select_marked(lua_State *L) {
  enum { MARKED = 1, COUNT, MARKS_FIRST, KEEPS_REJECTED, VALUES, OP, OPTIONS };
  gpl_call call = gpl_read_algorithm_options(L, OPTIONS, GPL_ALLOW(GPL_OUT) | GPL_FOLD_OPTIONS);
  gp_select_request request;
  request.out = gpl_check_out(L, &call);
  request.marked = gpl_check_sequence(L, MARKED, "seq");
  request.marks_first = lua_toboolean(L, MARKS_FIRST);
  request.keeps_rejected = lua_toboolean(L, KEEPS_REJECTED);
  request.count = gpl_check_sequence(L, COUNT, "count");
  request.values = lua_isnil(L, VALUES) ? (gp_source){0} : gpl_check_source(L, VALUES, "values");
  if (request.values.input_count > 0)
    gpl_read_partwise_combiner(L, &call, OP, &request.values, &request.combiner);
  request.call = gpl_prepare_call(L, &call, gp_device_of(gpl_check_span(L, COUNT, "count").vector));
  GPL_TRY(L, gp_select(&request));
  return 0;
}

// The modes of `scatter`. In order, the last of several values for one offset wins.
enum { ANY_ORDER, IN_ORDER };

static int scatter(lua_State *L) {
  gpl_call call = gpl_read_algorithm_options(L, 3, 0);
  gp_source values = gpl_check_source(L, 1, "values");
  gp_argument out = {gpl_check_sequence(L, 2, "dst"), "dst"};
  gp_scatter_request request = {
      gpl_prepare_call(L, &call, gpl_find_device(&values, out.sequence, NULL)), values.input[0],
      out, call.mode == IN_ORDER};
  GPL_TRY(L, gp_scatter(&request));
  return 0;
}

static int histogram(lua_State *L) {
  gpl_call call = gpl_read_algorithm_options(L, 4, 0);
  gp_source bins = gpl_check_source(L, 1, "seq");
  gpl_set_transform(L, &bins, 2, "bins");
  gp_argument out = {gpl_check_sequence(L, 3, "out"), "out"};
  gp_histogram_request request = {
      gpl_prepare_call(L, &call, gpl_find_device(&bins, out.sequence, NULL)), bins.input[0],
      bins.transform, out};
  bool is_done;
  GPL_TRY(L, gp_histogram(&request, &is_done));
  lua_pushboolean(L, is_done);
  return 1;
}

const gpl_function gpl_select_internals[] = {
    {"select", select_marked, 0},
    {"scatter", scatter, ANY_ORDER},
    {"scatter_in_order", scatter, IN_ORDER},
    {"histogram", histogram, 0},
    {0},
};
