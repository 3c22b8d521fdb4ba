// Reads the arguments of the internal scatter and histogram into requests.
#include "lua/algorithm/scatter.h"

#include "algorithm/scatter.h"
#include "lua/algorithm/request.h"
#include "lua/vector/sequence.h"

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

const gpl_function gpl_scatter_internals[] = {
    {"scatter", scatter, ANY_ORDER},
    {"scatter_in_order", scatter, IN_ORDER},
    {"histogram", histogram, 0},
    {0},
};
