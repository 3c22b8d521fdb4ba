// Reads the arguments of the internal scatter and histogram into requests.
#include "lua/algorithm/scatter.h"

#include "algorithm/scatter.h"
#include "lua/algorithm/request.h"
#include "lua/vector/sequence.h"

// The first argument of `scatter_by`, for each gp_scatter_mode.
static const char *const modes[] = {"any", "last", "hash", "pairwise add", "add", "min",
                                    "max", "band", "bor",  "bxor",         NULL};

// The modes of `scatter`. In order, the last of several values for one offset wins.
enum { ANY_ORDER, IN_ORDER, HAS_MODE };

static int scatter(lua_State *L) {
  int first = gpl_mode(L) == HAS_MODE ? 2 : 1;
  gp_scatter_mode mode =
      first == 2 ? (gp_scatter_mode)luaL_checkoption(L, 1, NULL, modes) : GP_SCATTER_ANY;
  gpl_call call = gpl_read_algorithm_options(L, first + 2, 0);
  gp_source values = gpl_check_source(L, first, "values");
  gp_argument out = {gpl_check_sequence(L, first + 1, "dst"), "dst"};
  gp_scatter_request request = {
      gpl_prepare_call(L, &call, gpl_find_device(&values, out.sequence, NULL)), values.input[0],
      out, mode, call.mode == IN_ORDER};
  GPL_TRY(L, gp_scatter(&request));
  return 0;
}

static int can_fault(lua_State *L) {
  gpl_call call = gpl_read_algorithm_options(L, 2, GPL_ALLOW(GPL_DEVICE));
  gp_source values = gpl_check_source(L, 1, "values");
  gp_call prepared = gpl_prepare_call(L, &call, gpl_find_device(&values, NULL, NULL));
  bool found;
  GPL_TRY(L, gp_can_fault(&prepared, values.input[0], &found));
  lua_pushboolean(L, found);
  return 1;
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
    {"scatter", scatter, ANY_ORDER},   {"scatter_in_order", scatter, IN_ORDER},
    {"scatter_by", scatter, HAS_MODE}, {"can_fault", can_fault, 0},
    {"histogram", histogram, 0},       {0},
};
