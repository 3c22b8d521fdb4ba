// Runs one of an operator's loops for one element, and limits its iterations. They run in batches.
// Between batches the loop checks whether the launch must stop, so a kernel full of endless loops
// ends soon after one has reached the limit, and after an interrupt.
//
// The generated code passes the loop's body as a lambda:
// - body(true) runs a full iteration, and sets the variable `going` to whether another follows.
// - body(false) runs a speculative one. If the loop would end there, for any reason but a for
//   loop's limit, it returns false and changes no variable.
#ifndef GPUPRIM_KERNELS_COMMON_LOOP_CUH
#define GPUPRIM_KERNELS_COMMON_LOOP_CUH

#include "common/arguments.h"
#include "common/fault.cuh"
#include "common/scalar_types.h"
#include "common/stop.cuh"
#include "common/utility.cuh"

// The index of a for loop that counts up by 1, and its limit. The index is never above the limit.
template <class T> struct Counter {
  T &index;
  gp_u64 limit;

  DEVICE gp_u32 iterations_before_last(gp_u32 most) const {
    gp_u64 iterations = limit - (gp_u64)index;
    return iterations < most ? (gp_u32)iterations : most;
  }
};

// One copy serves all of a kernel's loops, which keeps it short.
static __device__ __noinline__ bool must_end_loop(const gp_arguments &p, bool is_at_limit,
                                                  gp_u32 site, gp_i64 element) {
  if (must_stop(p)) return true;
  if (!is_at_limit) return false;
  stop_launch(p);
  write_fault(p.faults, GP_FAULT_STOPS, site, element);
  return true;
}

struct Loop {
  static constexpr int UNROLLED = 8;
  gp_u32 batch; // the iterations left in the current batch
  gp_u32 later_batches;
  gp_u32 site; // these two say where a runaway is
  gp_i64 element;

  DEVICE Loop(const gp_arguments &p, gp_u32 site, gp_i64 element)
      : batch(p.first_batch), later_batches(p.later_batches), site(site), element(element) {
    __builtin_assume(batch > 0);
  }

  // Starts the next batch if this one is used up, or reports that there is none.
  DEVICE bool may_continue(const gp_arguments &p) { return batch > 0 || add_batch(p); }

  // Adds a batch, if there is one, to what is left of this one. False if the loop must end.
  DEVICE bool add_batch(const gp_arguments &p) {
    if (must_end_loop(p, batch == 0 && later_batches == 0, site, element)) return false;
    batch += later_batches > 0 ? GP_BATCH_ITERATIONS : 0;
    later_batches -= later_batches > 0;
    return true;
  }

  // For a counted loop: how many of the iterations that it wants it may run now. If that is not
  // all, it is a multiple of GROUP, unless the limit is that near.
  template <int GROUP> DEVICE gp_u32 take(const gp_arguments &p, gp_u32 wanted, bool has_faulted) {
    if (wanted > batch) {
      if (has_faulted || !add_batch(p)) return 0;
      if (wanted > batch) wanted = batch < GROUP ? batch : batch / GROUP * GROUP;
    }
    batch -= wanted;
    return wanted;
  }

  template <class Body> DEVICE void run(const gp_arguments &p, const bool &going, Body body) {
    for (; going && may_continue(p); batch--) body(true);
  }

  template <class Body> DEVICE void finish_batch(const bool &going, Body body) {
    do {
      body(true);
    } while ((--batch != 0) & going);
  }

  // For a short body, where counting and testing would cost as much as the work. Speculative
  // iterations need neither: the index follows from their number, and a full iteration always comes
  // after them, so values that only code after the loop reads are not computed in them.
  template <class T, class Body>
  DEVICE void run_unrolled(const gp_arguments &p, const bool &going, Counter<T> counter,
                           Body body) {
    while (going && may_continue(p)) {
      T first = counter.index;
      gp_u32 done = speculate(counter.iterations_before_last(batch - 1) / UNROLLED * UNROLLED,
                              counter.index, body);
      counter.index = (T)((gp_u64)first + done);
      batch -= done;
      finish_batch(going, body);
    }
  }

  // The same for a loop without a counter.
  template <class Body>
  DEVICE void run_unrolled(const gp_arguments &p, const bool &going, Body body) {
    gp_u32 unused = 0;
    run_unrolled(p, going, Counter<gp_u32>{unused, ~0ULL}, body);
  }

  // Runs up to `count` speculative iterations, and returns how many succeeded.
  template <class T, class Body> static DEVICE gp_u32 speculate(gp_u32 count, T &index, Body body) {
    gp_u64 first = index;
    FOR_ROLLED (gp_u32 done = 0; done < count; done += UNROLLED) {
      if (!speculate_from<0>(done, first, index, body)) return done;
    }
    return count;
  }

  // If iteration K of the unrolled group fails, adds K to `done`. Written in C++, that addition
  // would cost an instruction in each iteration that succeeds.
  template <int K, class T, class Body>
  static DEVICE bool speculate_from(gp_u32 &done, gp_u64 first, T &index, Body body) {
    index = (T)(first + (done + K));
    if (!body(false)) {
      asm volatile("add.u32 %0, %0, %1;" : "+r"(done) : "n"(K));
      return false;
    }
    if constexpr (K + 1 < UNROLLED) return speculate_from<K + 1>(done, first, index, body);
    return true;
  }
};

#endif
