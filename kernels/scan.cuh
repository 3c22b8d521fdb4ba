// A scan in pairwise order that reads and writes each element once.
//
// Resident blocks work in turns. In a turn a block reads a fresh tile, publishes its total and parks
// its tree in shared memory. DEPTH turns later the totals of all earlier tiles have arrived, so the
// tile is finished without waiting, while the loads of another are in flight.

constexpr int TILE = THREADS * ITEMS;
constexpr gp_u32 NO_TILE = ~0u;

extern __shared__ uint4 parked[];

// A warp's share of a parked tile. Memory is accessed in rows across the warp but each lane scans a
// run of neighbours; passing through here turns one arrangement into the other.
struct Shelf {
  static constexpr int GRAIN = sizeof(Acc) < 16 ? smaller(ITEMS, 16 / sizeof(Acc)) : 1;
  gp_u32 base;

  // Permutes the 16-byte grains within each run, so that rows and runs both avoid bank conflicts.
  static DEVICE gp_u32 permute(gp_u32 item) { return item ^ (item / GRAIN / 8 % (ITEMS / GRAIN) * GRAIN); }

  // The place of item lane * N + offset. The permutation distributes over their disjoint bits, so
  // what comes of a constant offset is constant and takes no register.
  template <int N> DEVICE Acc *place(gp_u32 offset) const {
    gp_u32 mine = base + permute(lane_index() * N), shift = permute(offset);
    return (Acc *)parked + (mine ^ shift % ITEMS) + shift / ITEMS * ITEMS;
  }

  // In rows of N neighbours for each lane; with N = ITEMS that is one run each.
  template <int N> DEVICE void put(const Acc (&values)[ITEMS]) const {
    constexpr int STEP = smaller(N, GRAIN);
    UNROLL for (int i = 0; i < ITEMS; i += STEP) Pack<Acc, STEP>::of(values + i).write(place<N>(i / N * 32 * N + i % N));
  }
  template <int N> DEVICE void get(Acc (&values)[ITEMS]) const {
    constexpr int STEP = smaller(N, GRAIN);
    UNROLL for (int i = 0; i < ITEMS; i += STEP) {
      Pack<Acc, STEP> pack = Pack<Acc, STEP>::read(place<N>(i / N * 32 * N + i % N));
      UNROLL for (int j = 0; j < STEP; j++) values[i + j] = pack[j];
    }
  }
};

// Where this thread's first row of WIDTH elements starts in a tile, and how many exist from there.
template <int WIDTH> struct Rows {
  static constexpr int STRIDE = 32 * WIDTH, COUNT = ITEMS / WIDTH;
  gp_i64 first;
  int count;

  DEVICE Rows(const Params &p, gp_u32 tile) {
    int offset = warp_index() * 32 * ITEMS + lane_index() * WIDTH;
    first = (gp_i64)tile * TILE + offset;
    count = count_from(p, (gp_i64)tile * TILE, TILE) - offset;
  }
};

using TileInputs = Inputs<Rows<IN_WIDTH>::STRIDE>;

// Leaves the tree over the warp's elements on the shelf, and gives lane 31 their total.
DEVICE Acc park(const Params &p, const TileInputs &inputs, gp_u32 tile, Shelf shelf, gp_u32 &faults) {
  Rows<IN_WIDTH> rows(p, tile);
  Acc run[ITEMS];
  inputs.transform(p, rows.first, rows.count, run, faults);
  if (IN_WIDTH < ITEMS) {
    shelf.put<IN_WIDTH>(run);
    __syncwarp();
    shelf.get<ITEMS>(run);
  }
  build_run_tree(p, run);
  run[ITEMS - 1] = build_lane_tree(p, run[ITEMS - 1]);
  shelf.put<ITEMS>(run);
  return run[ITEMS - 1];
}

DEVICE void finish(const Params &p, gp_u32 tile, Shelf shelf, const Acc *boundary, gp_u32 &faults) {
  int lane = lane_index(), warp = warp_index();
  Acc run[ITEMS];
  shelf.get<ITEMS>(run);
  Prefix before = extend_by_lanes(p, {boundary[warp], tile == 0 && warp == 0}, run[ITEMS - 1], lane);
  resolve_run_tree(p, before, run);
  if (EXCLUSIVE) {
    UNROLL for (int i = ITEMS - 1; i > 0; i--) run[i] = run[i - 1];
    run[0] = before.value;
  } else {
    Acc after = from_lane(before.value, lane + 1);
    run[ITEMS - 1] = lane == 31 ? boundary[warp + 1] : after;
  }
  shelf.put<ITEMS>(run);
  __syncwarp();

  Rows<OUT_WIDTH> rows(p, tile);
  shelf.get<OUT_WIDTH>(run);
  UNROLL for (int row = 0; row < rows.COUNT; row++) {
    write_outputs<OUT_WIDTH>(p, run + row * OUT_WIDTH, rows.first + row * rows.STRIDE, rows.count - row * rows.STRIDE, faults);
  }
  __syncwarp();
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM) gpuprim_scan(const __grid_constant__ Params p) {
  __shared__ Acc warp_tree[DEPTH][WARPS], boundary[WARPS + 1];
  __shared__ History history;
  __shared__ Ticket next;
  const gp_u32 tiles = (gp_u32)((p.length + TILE - 1) / TILE);
  const int lane = lane_index(), warp = warp_index();

  if (threadIdx.x == 0) {
    next = Ticket::draw(p);
    next.rewind_if_last(p, tiles);
  }
  __syncthreads();
  const gp_u32 stamp = next.stamp();
  if (next.tile() >= tiles) return;

  Lookback lookback;
  gp_u32 held[DEPTH], faults = 0;
  UNROLL for (int i = 0; i < DEPTH; i++) held[i] = NO_TILE;
  for (int slot = 0;; slot = slot + 1 == DEPTH ? 0 : slot + 1) {
    const gp_u32 fresh = next.tile(), old = held[0];
    const bool starts = fresh < tiles, finishes = old < tiles;
    const bool draws = threadIdx.x == 0 && starts && !Ticket::one_each(tiles);
    const Shelf shelf = {(gp_u32)(slot * TILE + warp * 32 * ITEMS)};

    // Everything that takes long to arrive is asked for first.
    Ticket drawn = {NO_TILE};
    TileInputs inputs;
    if (finishes) lookback.prepare(p, old);
    if (draws) drawn = Ticket::draw(p);
    if (starts) {
      Rows<IN_WIDTH> rows(p, fresh);
      inputs.fetch(p, rows.first, rows.count);
    }

    if (finishes) {
      lookback.find_boundaries(p, history, old, stamp, warp_tree[slot], boundary);
      finish(p, old, shelf, boundary, faults);
      if (held[1] >= tiles) break; // tickets only rise, so none of the later turns drew a tile
    } else {
      __syncthreads(); // all have read `next`
    }

    if (starts) {
      Acc total = park(p, inputs, fresh, shelf, faults);
      if (lane == 31) warp_tree[slot][warp] = total;
    }
    if (threadIdx.x == 0) next = drawn;
    if (draws) drawn.rewind_if_last(p, tiles);
    __syncthreads();
    if (starts && warp == 0) {
      Acc node = build_lane_tree<WARPS>(p, lane < WARPS ? warp_tree[slot][lane] : Acc());
      if (lane == WARPS - 1) publish_total(p, fresh, stamp, node);
      if (lane < WARPS) warp_tree[slot][lane] = node;
    }
    UNROLL for (int i = 0; i + 1 < DEPTH; i++) held[i] = held[i + 1];
    held[DEPTH - 1] = fresh;
  }
  report(p, faults);
}
