// Bounds the turns of an operator's loop for one element. Turns are dealt out in bursts. Between
// bursts a loop looks whether another has run away, so a kernel of endless loops soon ends.
struct Turns {
  static constexpr gp_i64 BURST = 1024;
  gp_u32 burst;
  gp_i64 reserve;

  __device__ __forceinline__ explicit Turns(const gp_arguments &p) : reserve(p.max_turns) {
    deal();
  }

  __device__ __forceinline__ void deal() {
    burst = (gp_u32)(reserve < BURST ? reserve : BURST);
    reserve -= burst;
  }

  // False if the loop must stop.
  __device__ __forceinline__ bool allow(const gp_arguments &p) {
    if (burst > 0) return true;
    if (*p.stopped) return false;
    deal();
    if (burst > 0) return true;
    *p.stopped = 1;
    p.faults[GP_FAULT_RUNAWAY] = 1;
    *p.has_faulted = 1;
    return false;
  }
};
