// Applies the operator to an accumulator and an element, and compares what that gives with the
// prefix P in pairwise order, and with the fold's result.
#include "algorithm/fold/loop_step.h"

#include <float.h>
#include <math.h>

#include "compile/load.h"

// P(k) and P(k - 1) share all but a few dozen operations, each of which may round once.
enum { ROUNDINGS = 64 };

// An operator that amplifies errors, as the merging of two variances does, may lose this much more.
static const double F32_AMPLIFIED_ERROR = 1e-3, F64_AMPLIFIED_ERROR = 1e-6;

bool gp_read_piece(const gp_loop_check *c, gp_sequence from, gp_piece_element e, int shift,
                   gp_term *term) {
  gp_builder *builder = c->builder;
  gp_position at = {.elements = gp_forwards(c->piece), .previous = shift < 0};
  if (!e.is_own || shift > 0) {
    at.previous = false;
    at.computed =
        shift ? gp_binary(builder, GP_OP_ADD, e.offset, gp_i64_term(builder, shift)) : e.offset;
  }
  return gp_load_stored(builder, &from, at, term);
}

bool gp_read_kept(const gp_loop_check *c, gp_vector *from, gp_piece_element e, int shift,
                  gp_term *term) {
  return gp_read_piece(c, (gp_sequence){.vector = from}, e, shift, term);
}

// Whether the element is the first of its segment (-1), or the last (1).
static bool is_at_edge(gp_loop_check *c, gp_piece_element e, int side, gp_term *is_edge) {
  gp_builder *builder = c->builder;
  gp_term own, other;
  *is_edge =
      gp_binary(builder, GP_OP_EQ, e.offset, gp_i64_term(builder, side < 0 ? 0 : c->piece - 1));
  if (!gp_is_segmented(c)) return true;
  if (!gp_read_kept(c, &c->segment, e, 0, &own) || !gp_read_kept(c, &c->segment, e, side, &other))
    return false;
  *is_edge = gp_either(builder, *is_edge, gp_binary(builder, GP_OP_NE, own, other));
  return true;
}

// How far two values of part k may differ after so many roundings. A part that amplifies errors may
// hold nothing but those of the others, as the variance of equal numbers does.
static gp_term tolerance_for(const gp_loop_check *c, int k, double roundings) {
  gp_builder *builder = c->builder;
  gp_type type = c->fold.type[k];
  gp_rounding rounding = c->request->fold->rounding[k];
  bool is_f32 = rounding & GP_ROUNDED_TO_F32, amplifies = gp_may_amplify_errors(rounding);
  double roundoff = (is_f32 ? FLT_EPSILON : DBL_EPSILON) / 2, own = roundings * roundoff;
  if (amplifies) own += is_f32 ? F32_AMPLIFIED_ERROR : F64_AMPLIFIED_ERROR;
  gp_term tolerance = {0};
  for (int j = 0; j < c->count; j++) {
    if (j != k && !(amplifies && gp_part_rounds(c, j))) continue;
    gp_term share = gp_binary(builder, GP_OP_MUL, gp_cast(builder, c->part[j].own_peak, type),
                              gp_float_term(builder, type, j == k ? own : roundoff));
    tolerance = tolerance.id ? gp_binary(builder, GP_OP_MAX, tolerance, share) : share;
  }
  return tolerance;
}

// Whether two values of part k are equal, or differ by at most so many roundings.
static gp_term are_close(const gp_loop_check *c, int k, gp_term a, gp_term b, double roundings) {
  gp_builder *builder = c->builder;
  gp_term close = gp_binary(builder, GP_OP_EQ, a, b);
  if (!gp_is_float(c->fold.type[k])) return close;
  close =
      gp_either(builder, close, gp_both(builder, gp_nan_test(builder, a), gp_nan_test(builder, b)));
  if (!gp_part_rounds(c, k)) return close;
  gp_term distance = gp_absolute(builder, gp_binary(builder, GP_OP_SUB, a, b));
  return gp_either(builder, close,
                   gp_binary(builder, GP_OP_LE, distance, tolerance_for(c, k, roundings)));
}

// Whether no result depends on the accumulator after this element.
static bool is_unused(gp_loop_check *c, gp_piece_element e, gp_term *unused) {
  gp_builder *builder = c->builder;
  *unused = gp_bool_term(builder, false);
  if (c->request->results == GP_ALL_BUT_TOTALS) return is_at_edge(c, e, 1, unused);
  if (!c->request->skips_unmarked) return true;
  if (!gp_read_kept(c, &c->segment, e, 0, unused)) return false;
  *unused = gp_negation(builder, gp_cast(builder, *unused, GP_BOOL));
  return true;
}

// Replaces the accumulator before the element with the one after it.
static bool take_element(gp_loop_check *c, gp_piece_element e, gp_term unused, gp_term *acc) {
  gp_builder *builder = c->builder;
  gp_term value[GP_MAX_RESULTS], init[GP_MAX_RESULTS], starts;
  bool has_init = c->combiner.init_count > 0;
  if (!is_at_edge(c, e, -1, &starts) || (has_init && !gp_expand_init(&c->fold, init))) return false;
  for (int k = 0; k < c->count; k++) {
    if (!gp_read_piece(c, c->part[k].values, e, 0, &value[k])) return false;
    value[k] = gp_cast(builder, value[k], c->fold.type[k]);
    if (has_init) acc[k] = gp_choice(builder, starts, init[k], acc[k]);
  }
  gp_term skips = has_init ? unused : gp_either(builder, starts, unused);
  gp_id outer_guard = builder->guard;
  gp_guard_unless(builder, skips.id);
  if (!gp_apply_combine(&c->fold, acc, value, acc)) return false;
  builder->guard = outer_guard;
  for (int k = 0; k < c->count; k++) acc[k] = gp_choice(builder, skips, value[k], acc[k]);
  return true;
}

bool gp_read_prefix(gp_loop_check *c, gp_piece_element e) {
  for (int k = 0; k < c->count; k++) {
    gp_checked_part *p = &c->part[k];
    if (!gp_read_kept(c, &p->prefix, e, 0, &p->own_prefix) ||
        (gp_part_rounds(c, k) && !gp_read_kept(c, &p->peak, e, 0, &p->own_peak)))
      return false;
  }
  return true;
}

bool gp_take_step(gp_loop_check *c, gp_piece_element e, gp_term *acc, gp_id *fault,
                  gp_term *is_prefix) {
  gp_builder *builder = c->builder;
  gp_term unused;
  if (!is_unused(c, e, &unused) || !take_element(c, e, unused, acc)) return false;
  *fault = gp_take_faults(builder, acc, c->count);
  *is_prefix = gp_bool_term(builder, true);
  for (int k = 0; k < c->count; k++) {
    gp_term prefix = c->part[k].own_prefix;
    gp_term close = unused;
    if (c->request->fold->doubt != GP_DRIFTS)
      close = gp_either(builder, are_close(c, k, acc[k], prefix, ROUNDINGS), unused);
    acc[k] = gp_choice(builder, close, prefix, acc[k]);
    *is_prefix = gp_both(builder, *is_prefix, close);
  }
  return true;
}

static bool read_result(gp_loop_check *c, int k, gp_piece_element e, gp_term *result) {
  gp_checked_part *p = &c->part[k];
  if (c->request->results == GP_TOTAL)
    return gp_add_input(c->builder, gp_whole(&p->total), false, result);
  *result = p->own_prefix;
  if (!c->request->has_totals) return true;
  gp_span out = c->request->fold->values.out[k];
  return gp_read_piece(c, gp_slice_of(out.vector, out.offset, c->piece), e, 0, result);
}

bool gp_is_result_right(gp_loop_check *c, gp_piece_element e, const gp_term *acc, gp_term *right) {
  gp_builder *builder = c->builder;
  const gp_values *values = &c->request->fold->values;
  bool are_totals = c->request->results == GP_SEGMENT_TOTALS || c->request->results == GP_TOTAL;
  // On its way to a total the loop rounds by itself, and its errors add up like a random walk.
  double roundings = ROUNDINGS + (are_totals ? 4 * sqrt((double)c->length) : 0);
  *right = gp_bool_term(builder, true);
  if (c->offset + c->piece < c->length) return true;
  for (int k = 0; k < c->count; k++) {
    gp_term result;
    if (values->has_out && !values->out[k].vector) continue;
    if (!read_result(c, k, e, &result)) return false;
    gp_term close = are_close(c, k, acc[k], gp_cast(builder, result, c->fold.type[k]), roundings);
    gp_type stored = gp_output_type(values, k, gp_term_type(builder, result));
    gp_term is_stored_alike = gp_binary(builder, GP_OP_EQ, gp_cast(builder, acc[k], stored),
                                        gp_cast(builder, result, stored));
    *right = gp_both(builder, *right, gp_either(builder, close, is_stored_alike));
  }
  gp_term ends;
  if (!are_totals) return true;
  if (!is_at_edge(c, e, 1, &ends)) return false;
  *right = gp_either(builder, *right, gp_negation(builder, ends));
  return true;
}
