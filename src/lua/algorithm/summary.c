// Reads a pass of describe or plot from a table whose fields are named as the job's.
#include "lua/algorithm/summary.h"

#include <float.h>
#include <math.h>

#include "algorithm/operands.h"
#include "algorithm/statistics/summary.h"
#include "lua/algorithm/call.h"
#include "lua/base/values.h"
#include "lua/vector/sequence.h"

enum { ELEMENTS = 1, OUT, PASS, OPTIONS };

// A field that is missing is 0.
static gp_literal read_field(lua_State *L, int table, const char *name) {
  gp_literal literal = {GP_I64, {0}};
  if (gpl_get_field(L, table, name) != LUA_TNIL) (void)gpl_to_literal(L, -1, &literal);
  lua_pop(L, 1);
  return literal;
}

static int64_t read_integer(lua_State *L, int table, const char *name) {
  gp_literal literal = read_field(L, table, name);
  return literal.type == GP_F64 ? (int64_t)literal.value.f64 : literal.value.i64;
}

static double read_float(lua_State *L, const char *name) {
  gp_literal literal = read_field(L, PASS, name);
  return literal.type == GP_F64 ? literal.value.f64 : (double)literal.value.i64;
}

static gp_summary_axis read_axis(lua_State *L, const char *name) {
  gp_summary_axis axis = {0};
  if (gpl_get_field(L, PASS, name) == LUA_TTABLE)
    axis = (gp_summary_axis){read_integer(L, -1, "steps"), read_integer(L, -1, "cells"),
                             read_integer(L, -1, "unit"),  read_integer(L, -1, "overlap"),
                             read_integer(L, -1, "first"), read_integer(L, -1, "count")};
  lua_pop(L, 1);
  return axis;
}

static int summarise(lua_State *L) {
  gp_value greatest = {.f64 =
                           read_field(L, PASS, "counts_infinities").value.u8 ? HUGE_VAL : DBL_MAX};
  gp_summary_job job = {.kind = (gp_summary_kind)read_integer(L, PASS, "kind"),
                        .greatest_magnitude = greatest.u64,
                        .scale = read_float(L, "scale"),
                        .low = read_float(L, "low"),
                        .mean_offset = read_float(L, "mean_offset"),
                        .least = (gp_u64)read_integer(L, PASS, "least"),
                        .bins = read_integer(L, PASS, "bins"),
                        .span = read_float(L, "span"),
                        .bin_size = (gp_u64)read_integer(L, PASS, "bin_size"),
                        .rows = read_axis(L, "rows"),
                        .columns = read_axis(L, "columns")};
  int64_t length = read_integer(L, PASS, "length");
  gpl_call call = gpl_begin_call(L, OUT, "out", OPTIONS, 0);
  gp_span elements, out;
  GPL_TRY(L, gp_resolve_again(gpl_check_sequence(L, ELEMENTS, "seq"), "seq", length, &elements) &&
                 gp_resolve_again(gpl_to_sequence(L, OUT), "out", gp_summary_length(&job), &out) &&
                 gp_summarise(call.stream, &job, elements, out));
  return 0;
}

const gpl_function gpl_summary_internals[] = {{"summarise", summarise, 0}, {0}};
