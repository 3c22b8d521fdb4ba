// outputs[i] = load(inputs[i], i). Many small blocks keep more of the memory system busy than a few
// that loop. A thread reads all its elements before it writes any, so an output may be an input.

static_assert(IN_WIDTH == OUT_WIDTH, "a thread writes the elements it read");

#define COUNT_ONE(field, T, address, step) +1
constexpr int OUTPUTS = 0 EACH_OUTPUT(COUNT_ONE);

// A zero that waits for all the loads. A swap would otherwise store where a load is still under
// way, which makes it three times slower.
template <class Loaded> DEVICE gp_u32 zero_after(const Params &p, const Loaded &inputs) {
  gp_u32 seen = 0;
#define SEE(field, T, address, step) seen |= inputs.field.row(address, row)[0] != T();
  FOR_UNROLLED (int row = 0; row < Loaded::ROWS; row++) {
    EACH_INPUT(SEE)
  }
  return seen & (gp_u32)((gp_u64)p.length >> 63);
}

extern "C" __global__ void __launch_bounds__(THREADS)
    gpuprim_map(const __grid_constant__ Params p) {
  follow_last_kernel();
  // Shifted rows are cheaper to write if they follow each other.
  constexpr int ROWS = ITEMS / IN_WIDTH, STRIDE = (SHIFTS_OUT ? 32 : THREADS) * IN_WIDTH;
  int share = SHIFTS_OUT ? warp_index() * 32 * ITEMS : 0;
  int own = share + (SHIFTS_OUT ? lane_index() : (int)threadIdx.x) * IN_WIDTH;
  gp_i64 tile = (gp_i64)blockIdx.x * (THREADS * ITEMS), first = tile + own;
  int in_tile = count_from(p, tile, THREADS * ITEMS), count = in_tile - own;
  gp_u32 faults = 0;
  if (HAS_LOOPS && count <= 0) return;

  Inputs<STRIDE> inputs;
  Acc values[ITEMS];
  inputs.fetch(p, first, count);
  inputs.transform(p, first, count, values, faults);
  if (OUTPUTS > 1) first += zero_after(p, inputs);
  if (SHIFTS_OUT && in_tile - share >= 32 * ITEMS) {
    write_rows<ROWS>(p, values, first, faults);
  } else {
    FOR_UNROLLED (int row = 0; row < ROWS; row++) {
      write_outputs<OUT_WIDTH>(p, values + row * OUT_WIDTH, first + row * STRIDE,
                               count - row * STRIDE, faults);
    }
  }
  report(p, faults);
}
