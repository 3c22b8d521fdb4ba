// output[load(inputs[i], i)] += 1. Resident blocks count in shared memory if the bins fit there,
// and add their counts to the output at the end. The host starts enough blocks for 32 bits to do.

extern __shared__ gp_u32 counter[];

template <int BYTES> struct Unsigned { using Type = unsigned long long; };
template <> struct Unsigned<4> { using Type = unsigned; };

constexpr int TILE = THREADS * ITEMS, STRIDE = THREADS * IN_WIDTH;

template <class Add>
DEVICE void add_tile(const Params &p, gp_i64 first, int count, gp_u32 &faults, Add add) {
  Inputs<STRIDE> inputs;
  Entry entry[ITEMS];
  inputs.fetch(p, first, count);
  inputs.transform(p, first, count, entry, faults);
  FOR_UNROLLED (int item = 0; item < ITEMS; item++) {
    bool exists = item / IN_WIDTH * STRIDE + item % IN_WIDTH < count;
    if (exists && entry[item].PLACE_PART < (gp_u32)p.capacity) add(entry[item].PLACE_PART);
  }
}

// Whole tiles have code of their own, without the tests for the end.
template <class Add> DEVICE void for_each_place(const Params &p, gp_u32 &faults, Add add) {
  int own = threadIdx.x * IN_WIDTH;
  gp_i64 tile = (gp_i64)blockIdx.x * TILE;
  for (; tile + TILE <= p.length; tile += (gp_i64)gridDim.x * TILE)
    add_tile(p, tile + own, TILE, faults, add);
  if (tile < p.length) add_tile(p, tile + own, (int)(p.length - tile) - own, faults, add);
}

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    gpuprim_tally(const __grid_constant__ Params p) {
  follow_last_kernel();
#define DECLARE_BINS(field, T, address, step) auto *bin = (Unsigned<sizeof(T)>::Type *)address;
  EACH_OUTPUT(DECLARE_BINS)
  gp_u32 faults = 0;
  if (p.capacity > GP_TALLY_COUNTERS) {
    for_each_place(p, faults, [&](gp_u32 place) { atomicAdd(bin + place, 1); });
  } else {
    for (int k = threadIdx.x; k < p.capacity; k += THREADS) counter[k] = 0;
    __syncthreads();
    for_each_place(p, faults, [&](gp_u32 place) { atomicAdd(counter + place, 1); });
    __syncthreads();
    for (int k = threadIdx.x; k < p.capacity; k += THREADS) {
      if (counter[k]) atomicAdd(bin + k, counter[k]);
    }
  }
  report(p, faults);
}
