#include "lua/algorithm/select.h"

#include "algorithm/scatter.h"
#include "algorithm/select.h"
#include "lua/algorithm/fold.h"
#include "lua/vector/sequence.h"

static int select_marked(lua_State *L) {
  enum { MARKED = 1, COUNT, MARKS_FIRST, KEEPS_REJECTED, VALUES, OP, OPTIONS };
  gp_request request;
  gpl_call call = gpl_begin_request(L, &request, OPTIONS, GPL_ALLOW(GPL_OUT) | GPL_FOLD_OPTIONS);
  gp_selection selection = {gpl_check_sequence(L, MARKED, "seq"), lua_toboolean(L, MARKS_FIRST),
                            lua_toboolean(L, KEEPS_REJECTED),
                            gpl_check_sequence(L, COUNT, "count")};
  if (!lua_isnil(L, VALUES)) {
    gpl_add_input(L, &request, VALUES, "values");
    gpl_read_partwise_fold(L, &call, &request, OP);
  }
  gpl_choose_stream(L, &call, gp_device_of(gpl_check_span(L, COUNT, "count").vector));
  request.stream = call.stream;
  GPL_TRY(L, gp_select(&request, &selection));
  return 0;
}

enum { ANY_ORDER, IN_ORDER };

static int scatter(lua_State *L) {
  gp_request request;
  gpl_call call = gpl_begin_request(L, &request, 3, 0);
  gpl_add_input(L, &request, 1, "values");
  request.out = (gp_argument){gpl_check_sequence(L, 2, "dst"), "dst"};
  gpl_place_request(L, &call, &request);
  GPL_TRY(L, gp_scatter(&request, gpl_detail(L) == IN_ORDER));
  return 0;
}

static int tally(lua_State *L) {
  gp_request request;
  gpl_call call = gpl_begin_request(L, &request, 4, 0);
  gpl_add_input(L, &request, 1, "seq");
  gpl_set_transform(L, &request, 2, "bins");
  request.out = (gp_argument){gpl_check_sequence(L, 3, "out"), "out"};
  gpl_place_request(L, &call, &request);
  bool is_done;
  GPL_TRY(L, gp_histogram(&request, &is_done));
  lua_pushboolean(L, is_done);
  return 1;
}

const gpl_function gpl_placing_internals[] = {
    {"select", select_marked, 0},
    {"scatter", scatter, ANY_ORDER},
    {"scatter_in_order", scatter, IN_ORDER},
    {"histogram", tally, 0},
    {0},
};
