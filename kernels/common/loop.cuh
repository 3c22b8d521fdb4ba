// Runs an operator's loop for one element, and bounds its turns. Turns are dealt out in bursts.
// Between bursts a loop looks whether another has run away, so a kernel of endless loops soon ends.
//
// A turn is a function. turn(true) runs it and sets `going`. turn(false) is a trial, which gives
// false and changes nothing if the turn would be the last for any reason but a for loop's limit.

// The index of a for loop that counts by 1, while it is no greater than its limit.
template <class T> struct Counter {
  T &index;
  gp_u64 limit;

  __device__ __forceinline__ gp_u32 turns_before_last(gp_u32 most) const {
    gp_u64 turns = limit - (gp_u64)index;
    return turns < most ? (gp_u32)turns : most;
  }
};

struct Turns {
  static constexpr int UNROLLED = 8;
  gp_u32 burst, later_bursts;

  __device__ __forceinline__ explicit Turns(const gp_arguments &p)
      : burst(p.first_burst), later_bursts(p.later_bursts) {
    __builtin_assume(burst > 0);
  }

  // False if the loop must stop.
  __device__ __forceinline__ bool allow(const gp_arguments &p) {
    if (burst > 0) return true;
    if (*p.stopped) return false;
    if (later_bursts > 0) {
      later_bursts--;
      burst = GP_BURST;
      return true;
    }
    *p.stopped = 1;
    p.faults[GP_FAULT_RUNAWAY] = 1;
    *p.has_faulted = 1;
    return false;
  }

  template <class Turn>
  __device__ __forceinline__ void run(const gp_arguments &p, const gp_boolean &going, Turn turn) {
    while (going && allow(p)) finish_burst(going, turn);
  }

  template <class Turn>
  __device__ __forceinline__ void finish_burst(const gp_boolean &going, Turn turn) {
    do {
      turn(true);
    } while ((--burst != 0) & going);
  }

  // For a short turn, whose bookkeeping would cost as much as its work. Trials need none of it: a
  // full turn follows them, so what they leave for after the loop is never computed, and the index
  // follows from their count.
  template <class T, class Turn>
  __device__ __forceinline__ void skim(const gp_arguments &p, const gp_boolean &going,
                                       Counter<T> counter, Turn turn) {
    while (going && allow(p)) {
      T first = counter.index;
      gp_u32 done = run_trials(counter.turns_before_last(burst - 1) / UNROLLED * UNROLLED,
                               counter.index, turn);
      counter.index = (T)((gp_u64)first + done);
      burst -= done;
      finish_burst(going, turn);
    }
  }

  template <class Turn>
  __device__ __forceinline__ void skim(const gp_arguments &p, const gp_boolean &going, Turn turn) {
    gp_u32 unused = 0;
    skim(p, going, Counter<gp_u32>{unused, ~0ULL}, turn);
  }

  // Gives how many succeeded.
  template <class T, class Turn>
  static __device__ __forceinline__ gp_u32 run_trials(gp_u32 count, T &index, Turn turn) {
    gp_u64 first = index;
#pragma unroll 1
    for (gp_u32 done = 0; done < count; done += UNROLLED) {
      if (!run_trials_from<0>(done, first, index, turn)) return done;
    }
    return count;
  }

  // If trial K fails, adds K to `done`. Written in C++, that would cost an instruction in each
  // trial that succeeds.
  template <int K, class T, class Turn>
  static __device__ __forceinline__ bool run_trials_from(gp_u32 &done, gp_u64 first, T &index,
                                                         Turn turn) {
    index = (T)(first + (done + K));
    if (!turn(false)) {
      asm volatile("add.u32 %0, %0, %1;" : "+r"(done) : "n"(K));
      return false;
    }
    if constexpr (K + 1 < UNROLLED) return run_trials_from<K + 1>(done, first, index, turn);
    return true;
  }
};
