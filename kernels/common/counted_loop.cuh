// Runs a counted loop for one element. It takes its iterations from a Loop's batches many at a
// time, so that an iteration neither counts towards the limit nor tests for the end.
//
// The generated code passes the loop's body as a lambda of an Iteration. Most iterations run in
// unrolled groups, which are speculative: a body may leave out the rare cases of an operation, and
// say that it has met one. Its group then runs again, an iteration at a time.
#ifndef GPUPRIM_KERNELS_COMMON_COUNTED_LOOP_CUH
#define GPUPRIM_KERNELS_COMMON_COUNTED_LOOP_CUH

#include "common/loop.cuh"
#include "common/pack.cuh"
#include "common/scalar_types.h"
#include "common/utility.cuh"

struct Iteration {
  gp_u32 first;    // the number of the group's first iteration
  int position;    // within the group; a constant once that is unrolled
  bool is_grouped; // likewise
  bool &has_met_rare_case;

  DEVICE gp_u32 number() const { return first + position; }
};

// The elements of a table that a loop reads one after another, from the offset `first` on. A group
// needs one address for them all.
template <class T, class Offset> struct Elements {
  const T *table;
  Offset first;

  DEVICE const T *address(const Iteration &at) const {
    return table + (Offset)(first + at.first) + at.position;
  }
  DEVICE T read(const Iteration &at) const { return *address(at); }
};

// The same, for a group that loads them in the widest words that it can.
template <class T, class Offset, int GROUP> struct WideElements : Elements<T, Offset> {
  static constexpr int WIDTH = smaller(GROUP, 16 / sizeof(T));
  Pack<T, WIDTH> pack;

  // A test of the sum would allow a few more cases, but takes more instructions.
  DEVICE bool is_aligned() const {
    return ((gp_u32)(gp_u64)this->table | (gp_u32)this->first * (gp_u32)sizeof(T)) % sizeof pack ==
           0;
  }

  DEVICE T read(const Iteration &at) {
    if (!at.is_grouped) return *this->address(at);
    if (at.position % WIDTH == 0) pack = Pack<T, WIDTH>::read(this->address(at));
    return pack[at.position % WIDTH];
  }
};

// False if it has met a rare case. The variables are then as they were.
template <int GROUP, class Body, class... Variable>
DEVICE bool run_group(gp_u32 first, Body body, Variable &...variable) {
  return [&](Variable... before) __attribute__((always_inline)) {
    bool has_met_rare_case = false;
    FOR_UNROLLED (int k = 0; k < GROUP; k++)
      body(Iteration{first, k, GROUP > 1, has_met_rare_case});
    if (has_met_rare_case) ((variable = before), ...);
    return !has_met_rare_case;
  }
  (variable...);
}

// Every group starts at a multiple of GROUP, so `is_aligned` holds for all if for the first. Once
// `has_faulted` is set, the loop ends with its batch rather than pass the limit. A short loop
// mostly fits its batch and its groups, and then meets as few tests as can be.
template <int GROUP, class Body, class... Variable>
DEVICE void run_counted(const gp_arguments &p, Loop &loop, gp_u32 count, bool is_aligned,
                        const bool &has_faulted, Body body, Variable &...variable) {
  gp_u32 next = 0, end = count <= loop.batch ? count : 0;
  loop.batch -= end;
  FOR_ROLLED (;;) {
    gp_u32 end_of_groups = is_aligned ? end / GROUP * GROUP : 0;
    FOR_ROLLED (; next < end_of_groups; next += GROUP) {
      if (!run_group<GROUP>(next, body, variable...)) break;
    }
    if (next == count) return;
    if (next == end) {
      end += loop.take<GROUP>(p, count - next, has_faulted);
      if (next == end) return;
    } else if constexpr (GROUP > 1) {
      bool unused;
      gp_u32 last = is_aligned ? min(end, next + GROUP) : end;
      FOR_ROLLED (; next < last; next++) body(Iteration{next, 0, false, unused});
    }
  }
}

#endif
