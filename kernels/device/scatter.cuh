// outputs[place] = load(inputs[i], i), where PLACE_PART names the field that holds the place.
// Neighbouring lanes take neighbouring elements, so that places in order make whole accesses.

static_assert(IN_WIDTH == 1, "a row is one element");

extern "C" __global__ void __launch_bounds__(THREADS)
    gpuprim_scatter(const __grid_constant__ Params p) {
  follow_last_kernel();
  gp_i64 tile = (gp_i64)blockIdx.x * (THREADS * ITEMS), first = tile + threadIdx.x;
  int count = count_from(p, tile, THREADS * ITEMS) - (int)threadIdx.x;
  gp_u32 faults = 0;
  if (HAS_LOOPS && count <= 0) return;

  Inputs<THREADS> inputs;
  Entry entry[ITEMS];
  inputs.fetch(p, first, count);
  inputs.transform(p, first, count, entry, faults);
  FOR_UNROLLED (int row = 0; row < ITEMS; row++) {
    gp_u64 place = entry[row].PLACE_PART;
    if (row * THREADS < count && place < (gp_u64)p.capacity)
      write_outputs<1>(p, entry + row, place, 1, faults);
  }
  report(p, faults);
}
