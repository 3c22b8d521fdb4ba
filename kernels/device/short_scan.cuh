// A scan of at most MOST_TILES tiles, which compiles much sooner than scan.cuh's. A block keeps its
// tile in registers while it waits for the totals of all earlier tiles, one in each thread.

static_assert(MOST_TILES <= THREADS && MOST_TILES % 32 == 0, "whole warps hold the totals");

// Gives the prefix before `tiles` tiles, which are those before this block's, or one more.
DEVICE Prefix look_back(const Params &p, gp_u32 tile, gp_u32 stamp, gp_u32 tiles) {
  __shared__ Acc tile_tree[MOST_TILES];
  int lane = lane_index();
  if (warp_index() * 32 <= tile) {
    Glimpse glimpse;
    do glimpse.look(total_slot(p, min(threadIdx.x, tile)));
    while (!__all_sync(~0u, glimpse.differences(stamp) == 0));
    tile_tree[threadIdx.x] = build_lane_tree(p, glimpse.total(threadIdx.x <= tile));
  }
  __syncthreads();
  Acc groups = build_lane_tree<WARPS>(p, lane * 32 <= tile ? tile_tree[lane * 32 + 31] : Acc());
  Prefix prefix = extend_by_lanes<2 * WARPS>(p, Prefix::initial(p), groups, tiles / 32);
  return extend_by_lanes(p, prefix, tile_tree[tile / 32 * 32 + lane], tiles % 32);
}

extern "C" __global__ void __launch_bounds__(THREADS)
    gpuprim_scan(const __grid_constant__ Params p) {
  follow_last_kernel();
  __shared__ Acc warp_total[WARPS];
  __shared__ gp_u32 drawn_tile, stamp;
  gp_u32 tile = 0, faults = 0;
  if (gridDim.x > 1) {
    if (threadIdx.x == 0) {
      Ticket ticket = Ticket::draw(p);
      stamp = ticket.stamp();
      drawn_tile = ticket.redeem(p);
    }
    __syncthreads();
    tile = drawn_tile;
  }

  int lane = lane_index(), warp = warp_index();
  int first = (int)(tile * TILE + threadIdx.x * ITEMS), count = (int)p.length - first;
  Inputs<IN_WIDTH> inputs;
  Acc run[ITEMS];
  inputs.fetch<false>(p, first, count);
  inputs.transform(p, first, count, run, faults);
  build_run_tree(p, run);
  run[ITEMS - 1] = build_lane_tree(p, run[ITEMS - 1]);
  if (lane == 31) warp_total[warp] = run[ITEMS - 1];
  __syncthreads();

  // Lane 31 finds the prefix after the warp, and the others the one before it.
  Acc node = build_lane_tree<WARPS>(p, lane * 32 < blockDim.x ? warp_total[lane] : Acc());
  Prefix edge = Prefix::initial(p);
  int warps = warp + lane / 31;
  if (gridDim.x > 1) {
    if (threadIdx.x == WARPS - 1) publish_total(p, tile, stamp, node);
    edge = look_back(p, tile, stamp, tile + warps / WARPS);
    warps %= WARPS;
  }
  Acc value = extend_by_lanes<2 * WARPS>(p, edge, node, warps).value;
  Prefix start = {from_lane(value, 0), tile == 0 && warp == 0};
  make_results(p, resolve_warp(p, run, start, value), run);
  FOR_UNROLLED (int i = 0; i < ITEMS; i += OUT_WIDTH)
    write_outputs<OUT_WIDTH>(p, run + i, first + i, count - i, faults);
  report(p, faults);
}
