// P(n) in one launch. Each block reduces a span, and the block that finishes last reduces the
// spans' totals in the same way. What is left over at each scale is one aligned block per set bit
// of n; those are kept by bit, and folded from the left at the end.

constexpr int PART = 32 * ITEMS; // what a warp reduces at a time
constexpr int SPAN = PARTS * PART;

// Gives lane 31 the total of 32 runs. If there are too few elements for that, keeps the leftovers.
template <int N> DEVICE Acc reduce_runs(const Params &p, Acc (&run)[N], int count, Acc *leftover) {
  int lane = lane_index();
  build_run_tree(p, run);
  if (count < 32 * N && lane == count / N) {
    FOR_UNROLLED (int k = 1; k < N; k++) {
      if (is_leftover(k, count % N)) leftover[log2_of(k & -k)] = run[k - 1];
    }
  }
  Acc node = build_lane_tree(p, run[N - 1]);
  if (count < 32 * N && is_leftover(lane + 1, count / N))
    leftover[log2_of(N) + __ffs(lane + 1) - 1] = node;
  return node;
}

// Reduces up to SPAN elements, of which read(offset, run) gets ITEMS. Thread 31 stores the total of
// a whole span.
template <class Read>
DEVICE void reduce_span(const Params &p, Read read, int count, Acc *total, Acc *leftover) {
  __shared__ Acc part_total[PARTS];
  constexpr int N = PARTS / 32;
  int lane = lane_index();
  FOR_ROLLED (int part = warp_index(); part * PART < count; part += WARPS) {
    Acc run[ITEMS];
    read(part * PART + lane * ITEMS, run);
    Acc node = reduce_runs(p, run, count - part * PART, leftover);
    if (lane == 31) part_total[part] = node;
  }
  __syncthreads();
  if (warp_index() == 0) {
    Acc run[N];
    FOR_UNROLLED (int i = 0; i < N; i++)
      run[i] = lane * N + i < count / PART ? part_total[lane * N + i] : Acc();
    Acc node = reduce_runs(p, run, count / PART, leftover + log2_of(PART));
    if (lane == 31 && count == SPAN) *total = node;
  }
}

// True in the one block that gets here last, which then sees what the others wrote. The counter
// wraps to zero, ready for the next launch.
DEVICE bool finishes_last(const Params &p) {
  __syncthreads();
  if (gridDim.x == 1) return true;
  bool last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicInc((gp_u32 *)p.scratch, gridDim.x - 1) == gridDim.x - 1;
    if (last) __threadfence();
  }
  return __syncthreads_or(last);
}

DEVICE void reduce_totals(const Params &p, Acc *totals, Acc *leftover) {
  for (int left = (int)(p.length / SPAN); left > 0; left /= SPAN) {
    leftover += log2_of(SPAN);
    for (int first = 0; first < left; first += SPAN) {
      int count = min(left - first, SPAN);
      auto read = [&](int offset, Acc(&run)[ITEMS]) {
        using Run = Pack<Acc, ITEMS>; // the scratch has room for whole runs
        Run pack = offset < count ? Run::read(totals + first + offset) : Run();
        FOR_UNROLLED (int i = 0; i < ITEMS; i++)
          run[i] = HAS_LOOPS && offset + i >= count ? Acc() : pack[i];
      };
      reduce_span(p, read, count, totals + first / SPAN, leftover);
      __syncthreads();
    }
  }
}

DEVICE void fold_leftovers(const Params &p, const Acc *leftover, Acc *block, gp_u32 &faults) {
  // Fetched side by side, since the fold would wait for each in turn.
  if (threadIdx.x < GP_LENGTH_BITS && p.length >> threadIdx.x & 1)
    block[threadIdx.x] = leftover[threadIdx.x];
  __syncthreads();
  if (threadIdx.x != 0) return;
  Prefix prefix = Prefix::initial(p);
  for (gp_i64 rest = p.length; rest;) {
    int bit = 63 - __clzll(rest);
    prefix = prefix.then(p, block[bit]);
    rest ^= 1LL << bit;
  }
  write_outputs<1>(p, &prefix.value, 0, 1, faults);
}

extern "C" __global__ void __launch_bounds__(THREADS, 4)
    gpuprim_reduce(const __grid_constant__ Params p) {
  follow_last_kernel();
  __shared__ Acc block[GP_LENGTH_BITS];
  Acc *totals = (Acc *)(p.scratch + GP_SCRATCH_HEADER_WORDS) + GP_LENGTH_BITS;
  Acc *leftover = p.length < SPAN ? block : totals - GP_LENGTH_BITS; // a lone block tells nobody
  gp_i64 first = (gp_i64)blockIdx.x * SPAN;
  int count = count_from(p, first, SPAN);
  gp_u32 faults = 0;

  auto read = [&](int offset, Acc(&run)[ITEMS]) {
    Inputs<IN_WIDTH> inputs;
    inputs.fetch(p, first + offset, count - offset);
    inputs.transform(p, first + offset, count - offset, run, faults);
  };
  reduce_span(p, read, count, totals + blockIdx.x, leftover);
  if (finishes_last(p)) {
    reduce_totals(p, totals, leftover);
    fold_leftovers(p, leftover, block, faults);
  }
  report(p, faults);
}
