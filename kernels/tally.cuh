// output[load(inputs[i], i)] += 1. Resident blocks count in shared memory if the bins fit there,
// and add their counts to the output at the end. The host starts enough blocks for 32 bits to do.

extern __shared__ gp_u32 counter[];

template <class Add> DEVICE void for_each_place(const Params &p, gp_u32 &faults, Add add) {
  constexpr int TILE = THREADS * ITEMS, STRIDE = THREADS * IN_WIDTH;
  for (gp_i64 tile = (gp_i64)blockIdx.x * TILE; tile < p.length; tile += (gp_i64)gridDim.x * TILE) {
    gp_i64 first = tile + threadIdx.x * IN_WIDTH;
    int count = count_from(p, tile, TILE) - (int)threadIdx.x * IN_WIDTH;
    Inputs<STRIDE> inputs;
    Entry entry[ITEMS];
    inputs.fetch(p, first, count);
    inputs.transform(p, first, count, entry, faults);
    FOR_UNROLLED (int item = 0; item < ITEMS; item++) {
      bool exists = item / IN_WIDTH * STRIDE + item % IN_WIDTH < count;
      if (exists && entry[item].PLACE_PART < (gp_u64)p.capacity) add(entry[item].PLACE_PART);
    }
  }
}

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    gpuprim_tally(const __grid_constant__ Params p) {
#define DECLARE_BINS(field, T, address, step)                                                      \
  unsigned long long *bin = (unsigned long long *)address;
  EACH_OUTPUT(DECLARE_BINS)
  gp_u32 faults = 0;
  if (p.capacity > GP_TALLY_COUNTERS) {
    for_each_place(p, faults, [&](gp_u64 place) { atomicAdd(bin + place, 1ULL); });
  } else {
    for (int k = threadIdx.x; k < p.capacity; k += THREADS) counter[k] = 0;
    __syncthreads();
    for_each_place(p, faults, [&](gp_u64 place) { atomicAdd(counter + (gp_u32)place, 1u); });
    __syncthreads();
    for (int k = threadIdx.x; k < p.capacity; k += THREADS) {
      if (counter[k]) atomicAdd(bin + k, (unsigned long long)counter[k]);
    }
  }
  report(p, faults);
}
