// Guesses, without knowing a call's numbers, which integers will turn out to be small. Nothing
// relies on a guess: it only decides what the optimiser assumes, and the host tests that.
#ifndef GPUPRIM_OPTIMISE_MAGNITUDES_H
#define GPUPRIM_OPTIMISE_MAGNITUDES_H

#include "optimise/optimiser.h"

// A magnitude is a set of these.
enum {
  // The length and the call's numbers bound it on that side, whatever the data.
  GP_HAS_LEAST = 1,
  GP_HAS_MOST = 2,
  GP_BOUNDED = GP_HAS_LEAST | GP_HAS_MOST,
  GP_TIGHT = 4,         // some element can be expected to reach those bounds
  GP_MAYBE_HASH = 8,    // it comes from a product or a mask, so it may well need all 64 bits
  GP_FROM_32_BITS = 16, // it is any 32-bit integer, or 1 less
};

// Sets the magnitude of each integer of `from`.
void gp_guess_magnitudes(const gp_optimiser *o, uint16_t *magnitude);

static inline bool gp_is_bounded(unsigned magnitude) {
  return (magnitude & GP_BOUNDED) == GP_BOUNDED;
}

static inline bool gp_seems_small(unsigned magnitude) {
  return gp_is_bounded(magnitude) && !(magnitude & GP_MAYBE_HASH);
}

#endif
