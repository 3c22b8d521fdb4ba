// range, linspace, constant, zip, map, gather, reversed and strided. Each checks its arguments and
// creates a view; none computes an element.
#include "lua/vector/view.h"

#include <inttypes.h>
#include <math.h>

#include "base/limits.h"
#include "base/types.h"
#include "compile/expression.h"
#include "compile/view.h"
#include "lua/base/options.h"
#include "lua/base/values.h"
#include "lua/device/stream.h"
#include "lua/operator/node.h"
#include "lua/operator/operator.h"
#include "lua/vector/lists.h"
#include "lua/vector/sequence.h"
#include "runtime/devices.h"

// Returns the view on top of the stack, after inferring its types. A mistake in its operator or its
// indices is thus raised where the view is created, and not where it is first used.
static int return_checked(lua_State *L, const char *argument) {
  gp_type type[GP_MAX_ARGUMENTS];
  (void)gpl_find_types(L, -1, argument, type);
  return 1;
}

gp_device *gpl_read_view_device(lua_State *L, int index) {
  gpl_options options = {0};
  gpl_read_options(L, index, GPL_ALLOW(GPL_DEVICE), &options);
  return options.index[GPL_DEVICE] ? gpl_chosen_device(L, &options) : NULL;
}

static void push_range(lua_State *L, gp_view range) {
  if (range.length > GP_MAX_LENGTH)
    gpl_raise(L, "a view has at most %" PRId64 " elements", GP_MAX_LENGTH);
  gpl_push_view(L, range, 0, 0);
}

void gpl_push_counting(lua_State *L, int length, const char *argument, gp_device *device) {
  gp_view view = {
      .kind = GP_VIEW_RANGE, .length = gpl_check_length(L, length, argument), .device = device};
  view.first = view.increment = gp_integer_literal(1);
  push_range(L, view);
}

static double as_double(gp_literal number) {
  return number.type == GP_I64 ? (double)number.value.i64 : number.value.f64;
}

static gp_literal check_bound(lua_State *L, int index, const char *argument) {
  gp_literal bound;
  if (!gpl_is_number(L, index) || !gpl_to_literal(L, index, &bound) || !isfinite(as_double(bound)))
    gpl_raise_expected(L, index, argument, "a finite number");
  if (gpl_is_large_unsigned(L, index, bound))
    gpl_raise_expected(L, index, argument, "an integer below 2^63, or a float");
  return bound;
}

// These two give the length of a range. To avoid overflow, any greater than GP_MAX_LENGTH is given
// as GP_MAX_LENGTH + 1.
static int64_t count_integers(int64_t first, gp_literal last, int64_t step) {
  bool rises = step > 0;
  int64_t end = last.value.i64;
  if (last.type != GP_I64) {
    double whole = rises ? floor(last.value.f64) : ceil(last.value.f64);
    if (rises ? whole < -0x1p63 : whole >= 0x1p63) return 0;
    end = whole >= 0x1p63 ? INT64_MAX : whole < -0x1p63 ? INT64_MIN : (int64_t)whole;
  }
  int64_t low = rises ? first : end, high = rises ? end : first;
  if (high < low) return 0;
  uint64_t steps = ((uint64_t)high - (uint64_t)low) / (rises ? (uint64_t)step : -(uint64_t)step);
  return (steps < GP_MAX_LENGTH ? (int64_t)steps : GP_MAX_LENGTH) + 1;
}

// The quotient (last - first) / step is rounded differently from the elements, so it is only the
// first guess of a binary search among them. Rounding never reverses their order.
static int64_t count_floats(double first, double last, double step) {
  int64_t low = 0, high = GP_MAX_LENGTH + 1;
  int64_t k = (int64_t)fmin(fmax((last - first) / step, 0), (double)GP_MAX_LENGTH);
  for (bool is_guess = true; low < high; is_guess = false) {
    double element = first + (double)k * step; // as gp_load_range computes it
    bool passes = step > 0 ? element > last : element < last;
    if (passes) {
      high = k;
    } else {
      low = k + 1;
    }
    k = !is_guess ? low + (high - low) / 2 : passes ? high - 1 : low;
  }
  return low;
}

// The nearest float that does not pass `last`, which may be an integer that no float equals.
static double float_limit(gp_literal last, bool rises) {
  double limit = as_double(last);
  if (last.type != GP_I64) return limit;
  bool passes = limit >= 0x1p63 ? rises
                : rises         ? (int64_t)limit > last.value.i64
                                : (int64_t)limit < last.value.i64;
  return passes ? nextafter(limit, rises ? -INFINITY : INFINITY) : limit;
}

static int64_t count_steps(gp_literal first, gp_literal last, gp_literal step) {
  if (first.type == GP_I64 && step.type == GP_I64)
    return count_integers(first.value.i64, last, step.value.i64);
  return count_floats(as_double(first), float_limit(last, as_double(step) > 0), as_double(step));
}

// range(n) or range(first, last, [step]), and then the options. As in Lua's numeric `for`, the
// elements are floats if `first` or `step` is a float.
static int range(lua_State *L) {
  int given = lua_gettop(L) < 3 ? lua_gettop(L) : 3;
  while (given > 1 && (lua_isnil(L, given) || lua_istable(L, given))) given--;
  gp_device *device = gpl_read_view_device(L, lua_istable(L, given + 1) ? given + 1 : 4);
  if (given < 2) {
    gpl_push_counting(L, 1, "n", device);
    return 1;
  }
  gp_view view = {.kind = GP_VIEW_RANGE, .first = check_bound(L, 1, "first"), .device = device};
  view.increment = given == 3 ? check_bound(L, 3, "step") : gp_integer_literal(1);
  if (as_double(view.increment) == 0) gpl_raise_argument(L, "step", "it cannot be zero");
  view.length = count_steps(view.first, check_bound(L, 2, "last"), view.increment);
  push_range(L, view);
  return 1;
}

// The elements are computed as NumPy's are, and so have the same bits.
static int linspace(lua_State *L) {
  double first = as_double(check_bound(L, 1, "first")), last = as_double(check_bound(L, 2, "last"));
  gp_view view = {.kind = GP_VIEW_RANGE, .length = gpl_check_length(L, 3, "n")};
  view.device = gpl_read_view_device(L, 4);
  if (!isfinite(last - first))
    gpl_raise_argument(L, "last", "its distance from 'first' is too large for an f64");
  double step = view.length > 1 ? (last - first) / (double)(view.length - 1) : 0;
  view.first = (gp_literal){GP_F64, {.f64 = first}};
  view.increment = (gp_literal){GP_F64, {.f64 = step}};
  view.has_last = view.length > 1;
  view.last = last;
  push_range(L, view);
  return 1;
}

// A constant is a map of a range, whose operator ignores the index.
static int constant(lua_State *L) {
  gp_device *device = gpl_read_view_device(L, 3);
  const gp_expr *value = gpl_check_operand(L, 1, "value");
  GPL_TRY(L, gp_check_arity(value, 0) || gp_blame("value"));
  gpl_push_counting(L, 2, "n", device);
  gpl_push_view(L, (gp_view){.kind = GP_VIEW_MAP, .source_count = 1, .op = value}, lua_gettop(L),
                1);
  return return_checked(L, "value");
}

static int zip(lua_State *L) {
  int count = lua_gettop(L);
  if (count == 0) gpl_raise_expected(L, 1, "seq", "a vector");
  if (count > GP_MAX_ARGUMENTS) gpl_raise(L, "a zip has at most %d parts", GP_MAX_ARGUMENTS);
  gpl_push_view(L, (gp_view){.kind = GP_VIEW_ZIP, .source_count = count}, 1, 0);
  return 1;
}

static void check_subject(lua_State *L, int argument_count) {
  (void)gpl_measure(L, 1, "seq");
  gpl_check_argument_count(L, argument_count);
  lua_settop(L, argument_count);
}

static int map(lua_State *L) {
  check_subject(L, 2);
  const gp_expr *op = gpl_check_operator(L, 2, "op", gp_part_count(gpl_to_sequence(L, 1)));
  gpl_push_view(L, (gp_view){.kind = GP_VIEW_MAP, .source_count = 1, .op = op}, 1, 2);
  return return_checked(L, "op");
}

// Replaces the list that is argument 2 with a vector, on the device of argument 1.
static void upload_second(lua_State *L, gp_type type, const char *argument) {
  gp_device *device = gp_device_of_sequence(gpl_check_sequence(L, 1, "seq"));
  GPL_TRY(L, device || gp_default_device(gpl_context(L), &device));
  int top = lua_gettop(L);
  gpl_upload_list(L, 2, type, argument, device->main_stream);
  lua_replace(L, 2);
  lua_settop(L, top);
}

static bool is_list_of_booleans(lua_State *L, int index) {
  if (!lua_istable(L, index)) return false;
  bool starts_with_boolean = gpl_raw_get_at(L, index, 1) == LUA_TBOOLEAN;
  lua_pop(L, 1);
  return starts_with_boolean;
}

void gpl_absorb_mask(lua_State *L) {
  if (is_list_of_booleans(L, 2)) upload_second(L, GP_BOOL, "pred");
  if (!gpl_to_sequence(L, 2)) return;
  gp_type type[GP_MAX_ARGUMENTS];
  int64_t length = gpl_measure(L, 1, "seq");
  gpl_check_one_part(L, 2, "pred");
  (void)gpl_find_types(L, 2, "pred", type);
  if (type[0] != GP_BOOL)
    gpl_raise_argument(L, "pred", "expected bools, got a sequence of %s", gp_type_name(type[0]));
  if (!gp_check_length("pred", gpl_measure(L, 2, "pred"), length)) gpl_raise_last(L);
  int zipped = lua_gettop(L) + 1;
  gpl_push_view(L, (gp_view){.kind = GP_VIEW_ZIP, .source_count = 2}, 1, 0);
  gp_expr *last_part = &gpl_new_node(L, 0, 0)->expr;
  *last_part = gp_placeholder_expr(gp_part_count(gpl_to_sequence(L, zipped)));
  gpl_push_view(L, (gp_view){.kind = GP_VIEW_MAP, .source_count = 1, .op = last_part}, zipped,
                zipped + 1);
  lua_replace(L, 1);
  lua_settop(L, zipped - 1);
  lua_remove(L, 2);
}

static int gather(lua_State *L) {
  check_subject(L, 2);
  if (lua_istable(L, 2)) upload_second(L, GP_I64, "indices");
  (void)gpl_measure(L, 2, "indices");
  gpl_push_view(L, (gp_view){.kind = GP_VIEW_GATHER, .source_count = 2}, 1, 0);
  return return_checked(L, "indices");
}

static int reversed(lua_State *L) {
  check_subject(L, 1);
  gpl_push_view(L, (gp_view){.kind = GP_VIEW_STRIDED, .source_count = 1, .step = -1}, 1, 0);
  return 1;
}

static int strided(lua_State *L) {
  check_subject(L, 2);
  int64_t step = gpl_check_integer(L, 2, "step");
  if (step < 1) gpl_raise_expected(L, 2, "step", "at least 1 (reversed() runs backwards)");
  gpl_push_view(L, (gp_view){.kind = GP_VIEW_STRIDED, .source_count = 1, .step = step}, 1, 0);
  return 1;
}

void gpl_push_discard(lua_State *L) {
  static const gp_view discard = {
      .kind = GP_VIEW_DISCARD, .length = GP_ANY_LENGTH, .part_count = 1, .size = 1};
  gp_sequence *made = gpl_new_object(L, gpl_find_state(L), GPL_CLASS_SEQUENCE, sizeof *made, 0);
  made->view = &discard;
}

const gpl_function gpl_view_constructors[] = {
    {"range", range, 0}, {"linspace", linspace, 0}, {"constant", constant, 0}, {0}};

const gpl_function gpl_view_methods[] = {{"zip", zip, 0},         {"map", map, 0},
                                         {"gather", gather, 0},   {"reversed", reversed, 0},
                                         {"strided", strided, 0}, {0}};
