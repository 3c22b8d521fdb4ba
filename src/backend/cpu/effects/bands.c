// Adds terms to their bands, and rounds the totals.
#include "backend/cpu/effects/bands.h"

#include <stdatomic.h>

#include "backend/cpu/effects/operands.h"
#include "backend/cpu/sizes.h"
#include "base/host_memory.h"
#include "base/threads.h"
#include "common/float_sum.h"

enum {
  BAND_WIDTH = 50, // in exponents. That leaves 24 bits for the carries of f64 terms at its top
  HEADROOM = 12,   // of the middle band, above the first terms
};

__extension__ typedef unsigned __int128 wide_magnitude;

static size_t bytes_of_band(const gp_band_layout *layout) {
  return (size_t)layout->places * sizeof(gp_wide_integer);
}

gp_wide_integer *gp_band_of(const gp_band_layout *layout, gp_band_sums *sums, int band) {
  gp_wide_integer *known = sums->band[band];
  if (known) return known;
  gp_wide_integer *made = gp_allocate_on_host(bytes_of_band(layout));
  if (!made) return NULL;
  gp_parallel_clear(made, bytes_of_band(layout), NULL);
  if (atomic_compare_exchange_strong(&sums->band[band], &known, made)) return made;
  gp_free_on_host(made, bytes_of_band(layout));
  return known;
}

void gp_free_bands(const gp_band_layout *layout, gp_band_sums *sums) {
  for (int band = 0; band < GP_BANDS; band++) {
    if (sums->band[band]) gp_free_on_host(sums->band[band], bytes_of_band(layout));
  }
}

static gp_exponent_range range_of(const gp_band_layout *layout, int band) {
  int top = layout->top_exponent + (band - GP_MIDDLE_BAND) * BAND_WIDTH;
  return (gp_exponent_range){top - BAND_WIDTH + 1, top};
}

static bool add_to_band(gp_wide_integer *band, gp_term_run run, const uint64_t *low,
                        const uint64_t *high) {
  if (!band) return false;
#pragma GCC unroll 4
  for (size_t i = 0; i < run.count; i++) {
    __builtin_prefetch(band + run.upcoming[i], 1);
    gp_wide_integer *sum = band + run.offsets[i];
    if (__builtin_add_overflow(*sum, (gp_wide_integer)((wide_magnitude)high[i] << 64 | low[i]),
                               sum))
      return false;
  }
  return true;
}

bool gp_add_to_bands(gp_band_layout *layout, gp_band_sums *sums, gp_term_run run,
                     gp_exponent_range *seen) {
  _Alignas(GP_CACHE_LINE) uint64_t low[GP_MOST_BAND_TERMS], high[GP_MOST_BAND_TERMS];
  bool is_placed = layout->top_exponent != 0;
  gp_exponent_range own =
      layout->convert(low, high, run.terms, run.count, range_of(layout, GP_MIDDLE_BAND));
  if (own.least > own.greatest) return true;
  *seen = gp_join_ranges(*seen, own);
  // The first thread to come here places the bands for all.
  if (!is_placed)
    atomic_compare_exchange_strong(&layout->top_exponent, &(int){0}, own.greatest + HEADROOM);
  gp_float_format f = gp_format_of_size((int)layout->size);
  if (own.greatest == (int)gp_special_exponent(f) ||
      !gp_fit_one_window(f, (gp_u32)seen->least, (gp_u32)seen->greatest) ||
      own.least < range_of(layout, 0).least ||
      own.greatest > range_of(layout, GP_BANDS - 1).greatest)
    return false;
  // The middle band comes first, since its terms are ready.
  for (int k = 0; k < GP_BANDS; k++) {
    int band = (GP_MIDDLE_BAND + k) % GP_BANDS;
    gp_exponent_range taken = range_of(layout, band);
    if (own.greatest < taken.least || own.least > taken.greatest) continue;
    if (k > 0 || !is_placed) (void)layout->convert(low, high, run.terms, run.count, taken);
    if (!add_to_band(gp_band_of(layout, sums, band), run, low, high)) return false;
  }
  return true;
}

GP_INLINE wide_magnitude magnitude_of(gp_wide_integer sum) {
  wide_magnitude sign = (wide_magnitude)(sum >> 127);
  return ((wide_magnitude)sum ^ sign) - sign;
}

// Rounds a sum of the middle band by the processor's conversion, which is much the faster. Gives 0
// unless the result is a normal number.
GP_INLINE uint64_t round_quickly(gp_float_format f, gp_wide_integer sum, int bottom) {
  wide_magnitude size = magnitude_of(sum);
  // What does not fit an i64 is dropped, and only sets the lowest bit.
  int dropped = 64 - __builtin_clzll((uint64_t)(size >> 62) | 1);
  if (size >> 126) return 0;
  int64_t kept = (int64_t)(size >> dropped) | ((uint64_t)size << (64 - dropped) != 0);
  gp_value rounded = {0};
  if (f.bits == 32)
    rounded.f32 = (float)kept;
  else
    rounded.f64 = (double)kept;
  int special = (int)gp_special_exponent(f), fraction_bits = f.precision - 1;
  int shift = dropped + bottom - special / 2 - fraction_bits;
  int exponent = (int)(rounded.u64 >> fraction_bits) + shift;
  if (kept >> (f.precision + 1) == 0 || exponent <= 1 || exponent >= special) return 0;
  return (rounded.u64 + ((uint64_t)shift << fraction_bits)) | (uint64_t)(sum < 0) << (f.bits - 1);
}

// Adds the bands in the window that begins at the greatest exponent, and then the former value.
static bool round_in_window(const gp_band_totals *all, const gp_wide_integer *sum, uint64_t *bits) {
  gp_float_format f = gp_format_of_size((int)all->layout->size);
  gp_u32 greatest = (gp_u32)all->seen.greatest;
  gp_i192 total = gp_i192_of(0);
  for (int band = 0; band < GP_BANDS; band++) {
    if (!sum[band]) continue;
    wide_magnitude size = magnitude_of(sum[band]);
    int shift =
        f.window_bits - f.precision - (all->seen.greatest - range_of(all->layout, band).least);
    gp_i192 moved = gp_i192_shift((gp_i192){(gp_u64)size, (gp_u64)(size >> 64), 0}, shift);
    total = gp_i192_add(total, gp_i192_negate_if(moved, sum[band] < 0));
  }
  gp_float_parts former = gp_split_float(f, *bits);
  if (former.exponent == gp_special_exponent(f)) return true;
  bool is_zero = (total.low | total.middle | total.high) == 0;
  // -0 stays -0 unless terms have cancelled, which a sum does not show.
  if (former.significand == 0 && former.is_negative && is_zero) return false;
  if (former.significand != 0 && greatest != 0 &&
      !(gp_fit_one_window(f, former.exponent, greatest) &&
        gp_fit_one_window(f, former.exponent, (gp_u32)all->seen.least)))
    return false;
  if (!is_zero) *bits = gp_round_sum(f, total, greatest, *bits);
  return true;
}

// Adds up all the sets' sums for a place in one band. False if that overflows.
GP_INLINE bool join_sets(const gp_band_totals *all, int band, int64_t place, gp_wide_integer *sum) {
  *sum = 0;
  for (int set = 0; set < all->count; set++) {
    const gp_wide_integer *own = all->sums[set].band[band];
    if (own && __builtin_add_overflow(*sum, own[place], sum)) return false;
  }
  return true;
}

GP_FOR_EACH_SIZE bool round_places(const gp_band_totals *all, void *vector, int64_t first,
                                   int64_t end, size_t size) {
  gp_exponent_range middle = range_of(all->layout, GP_MIDDLE_BAND);
  bool has_other_bands = all->seen.least < middle.least || all->seen.greatest > middle.greatest;
  gp_wide_integer sum[GP_BANDS] = {0};
  for (int64_t place = first; place < end; place++) {
    uint64_t bits = gp_bits_at(vector, place, size), rounded = 0;
    bool is_plain = bits == 0;
    if (!join_sets(all, GP_MIDDLE_BAND, place, &sum[GP_MIDDLE_BAND])) return false;
    for (int band = 0; has_other_bands && band < GP_BANDS; band++) {
      if (band == GP_MIDDLE_BAND) continue;
      if (!join_sets(all, band, place, &sum[band])) return false;
      is_plain &= sum[band] == 0;
    }
    if (is_plain && sum[GP_MIDDLE_BAND] == 0) continue;
    if (is_plain)
      rounded = round_quickly(gp_format_of_size((int)size), sum[GP_MIDDLE_BAND], middle.least);
    if (!rounded && !round_in_window(all, sum, &bits)) return false;
    gp_set_bits_at(vector, place, rounded ? rounded : bits, size);
  }
  return true;
}

bool gp_round_bands(const gp_band_totals *totals, void *vector, int64_t first, int64_t end) {
  size_t size = totals->layout->size;
  gp_exponent_range seen = totals->seen;
  return (seen.least > seen.greatest ||
          gp_fit_one_window(gp_format_of_size((int)size), (gp_u32)seen.least,
                            (gp_u32)seen.greatest)) &&
         GP_WITH_FLOAT_SIZE(size, round_places, totals, vector, first, end);
}
