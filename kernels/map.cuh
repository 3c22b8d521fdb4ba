// outputs[i] = load(inputs[i], i). Many small blocks keep more of the memory system busy than a few
// that loop. A thread reads all its elements before it writes any, so an output may be an input.

static_assert(IN_WIDTH == OUT_WIDTH, "a thread writes the elements it read");

extern "C" __global__ void __launch_bounds__(THREADS)
    gpuprim_map(const __grid_constant__ Params p) {
  follow_last_kernel();
  constexpr int STRIDE = THREADS * IN_WIDTH;
  gp_i64 tile = (gp_i64)blockIdx.x * (THREADS * ITEMS), first = tile + threadIdx.x * IN_WIDTH;
  int count = count_from(p, tile, THREADS * ITEMS) - (int)threadIdx.x * IN_WIDTH;
  gp_u32 faults = 0;
  if (HAS_LOOPS && count <= 0) return;

  Inputs<STRIDE> inputs;
  Acc values[ITEMS];
  inputs.fetch(p, first, count);
  inputs.transform(p, first, count, values, faults);
  FOR_UNROLLED (int row = 0; row < ITEMS / OUT_WIDTH; row++) {
    write_outputs<OUT_WIDTH>(p, values + row * OUT_WIDTH, first + row * STRIDE,
                             count - row * STRIDE, faults);
  }
  report(p, faults);
}
