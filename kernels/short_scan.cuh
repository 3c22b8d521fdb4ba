// A scan of at most THREADS * SHORT_ITEMS elements, which stay in the registers of one block. As a
// branch of the long scan's kernel, it made that up to 14% slower.

extern "C" __global__ void __launch_bounds__(THREADS) short_scan(const __grid_constant__ Params p) {
  follow_last_kernel();
  __shared__ Acc warp_total[WARPS];
  int lane = lane_index(), warp = warp_index();
  int first = (int)threadIdx.x * SHORT_ITEMS, count = (int)p.length - first;
  gp_u32 faults = 0;
  Inputs<IN_WIDTH, SHORT_ITEMS> inputs;
  Acc run[SHORT_ITEMS];
  inputs.fetch(p, first, count);
  inputs.transform(p, first, count, run, faults);
  build_run_tree(p, run);
  run[SHORT_ITEMS - 1] = build_lane_tree(p, run[SHORT_ITEMS - 1]);
  if (lane == 31) warp_total[warp] = run[SHORT_ITEMS - 1];
  __syncthreads();

  Acc node = build_lane_tree<WARPS>(p, lane < WARPS ? warp_total[lane] : Acc());
  Acc edge = extend_by_lanes<2 * WARPS>(p, Prefix::initial(p), node, warp + lane / 31).value;
  resolve_warp(p, run, {from_lane(edge, 0), warp == 0}, edge);
  FOR_UNROLLED (int i = 0; i < SHORT_ITEMS; i += OUT_WIDTH)
    write_outputs<OUT_WIDTH>(p, run + i, first + i, count - i, faults);
  report(p, faults);
}
