// Exact sums of floats, as 128-bit integers. Each place has one for each of five neighbouring
// bands of exponents, in whose fixed point a term is exact. The
// middle band lies around the first terms, and gets nearly all. The others are allocated when
// needed.
#ifndef GPUPRIM_BACKEND_CPU_EFFECTS_BANDS_H
#define GPUPRIM_BACKEND_CPU_EFFECTS_BANDS_H

#include "backend/cpu/simd/fixed_point_loops.h"
#include "base/types.h"

enum { GP_BANDS = 5, GP_MIDDLE_BAND = 2, GP_MOST_BAND_TERMS = 128 };

// What all the sums for one vector have in common.
typedef struct {
  size_t size; // of a float
  int64_t places;
  gp_fixed_point_loop *convert;
  _Atomic int top_exponent; // of the middle band; 0 until the first terms have come
} gp_band_layout;

// Several threads may add to these at once, if they add to different places.
typedef struct {
  gp_wide_integer *_Atomic band[GP_BANDS];
} gp_band_sums;

static inline gp_exponent_range gp_join_ranges(gp_exponent_range a, gp_exponent_range b) {
  return (gp_exponent_range){a.least < b.least ? a.least : b.least,
                             a.greatest > b.greatest ? a.greatest : b.greatest};
}

// Gives a band, which it allocates and clears if need be. NULL if there is no memory.
gp_wide_integer *gp_band_of(const gp_band_layout *layout, gp_band_sums *sums, int band);
void gp_free_bands(const gp_band_layout *layout, gp_band_sums *sums);

// Up to GP_MOST_BAND_TERMS terms. The sums at as many `upcoming` offsets are prefetched meanwhile.
typedef struct {
  const uint32_t *offsets, *upcoming;
  const void *terms;
  size_t count;
} gp_term_run;

// Adds the terms, and widens `seen` by their exponents. False if a term lies in no band, a sum
// overflows, or there is no memory.
bool gp_add_to_bands(gp_band_layout *layout, gp_band_sums *sums, gp_term_run run,
                     gp_exponent_range *seen);

// Several sets of sums, and the range of the exponents of all their terms.
typedef struct {
  const gp_band_layout *layout;
  const gp_band_sums *sums;
  int count;
  gp_exponent_range seen;
} gp_band_totals;

// Adds the totals of some places to a vector, and rounds each once. False if the two passes of
// common/float_sum.h might give other bits.
bool gp_round_bands(const gp_band_totals *totals, void *vector, int64_t first, int64_t end);

#endif
