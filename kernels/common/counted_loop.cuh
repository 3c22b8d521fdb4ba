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

// The elements of a table that a loop reads one after another.
template <class T> struct Elements {
  const T *start;
  DEVICE T read(const Iteration &at) const { return (start + at.first)[at.position]; }
};

// The same, for a group that loads them in the widest words that it can.
template <class T, int GROUP> struct WideElements : Elements<T> {
  static constexpr int WIDTH = smaller(GROUP, 16 / sizeof(T));
  Pack<T, WIDTH> pack;

  DEVICE bool is_aligned() const { return Pack<T, WIDTH>::misalignment(this->start) == 0; }

  DEVICE T read(const Iteration &at) {
    if (!at.is_grouped) return Elements<T>::read(at);
    if (at.position % WIDTH == 0) pack = Pack<T, WIDTH>::read(this->start + at.first + at.position);
    return pack[at.position % WIDTH];
  }
};

// False if it has met a rare case. The variables are then as they were.
template <int GROUP, class Body, class... Variable>
DEVICE bool run_group(gp_u32 first, Body body, Variable &...variable) {
  return [&](Variable... before) __attribute__((always_inline)) {
    bool has_met_rare_case = false;
    FOR_UNROLLED (int k = 0; k < GROUP; k++) body(Iteration{first, k, true, has_met_rare_case});
    if (has_met_rare_case) ((variable = before), ...);
    return !has_met_rare_case;
  }(variable...);
}

// Every group starts at a multiple of GROUP, so `is_aligned` holds for all if for the first. Once
// `has_faulted` is set, the loop ends with its batch rather than pass the limit.
template <int GROUP, class Body, class... Variable>
DEVICE void run_counted(const gp_arguments &p, Loop &loop, gp_u32 count, bool is_aligned,
                        const gp_boolean &has_faulted, Body body, Variable &...variable) {
  gp_u32 done = 0, end = 0;
  do {
    if (done == end) end += loop.take<GROUP>(p, count - done, has_faulted);
    if (done == end) return;
    if constexpr (GROUP > 1) {
      FOR_ROLLED (; is_aligned && done + GROUP <= end; done += GROUP) {
        if (!run_group<GROUP>(done, body, variable...)) break;
      }
    }
    gp_u32 last = GROUP > 1 && is_aligned ? min(end, done + GROUP) : end;
    bool unused;
    FOR_ROLLED (; done < last; done++) body(Iteration{done, 0, false, unused});
  } while (done < count);
}

#endif
