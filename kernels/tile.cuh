// A warp's work on its share of a scan's tile: fetch it, park its tree, and finish it.

extern __shared__ uint4 parked[];

// One part of the accumulators on a Shelf.
template <class T> struct Column {
  static constexpr int GRAIN = smaller(ITEMS, 16 / sizeof(T));
  T *first; // of all the parked tiles
  gp_u32 base;

  // Permutes the 16-byte grains within each run, so that rows and runs both avoid bank conflicts.
  static DEVICE gp_u32 permute(gp_u32 item) {
    return item ^ (item / GRAIN / 8 % (ITEMS / GRAIN) * GRAIN);
  }

  // The place of item lane * N + offset. The permutation distributes over their disjoint bits, so
  // what comes of a constant offset is constant and takes no register.
  template <int N> DEVICE T *place(gp_u32 offset) const {
    gp_u32 mine = base + permute(lane_index() * N), shift = permute(offset);
    return first + (mine ^ shift % ITEMS) + shift / ITEMS * ITEMS;
  }

  template <int N> DEVICE void put(const Acc (&values)[ITEMS], T Acc::*part) const {
    constexpr int STEP = smaller(N, GRAIN);
    FOR_UNROLLED (int i = 0; i < ITEMS; i += STEP) {
      T grain[STEP];
      FOR_UNROLLED (int j = 0; j < STEP; j++) grain[j] = values[i + j].*part;
      Pack<T, STEP>::of(grain).write(place<N>(i / N * 32 * N + i % N));
    }
  }
  template <int N> DEVICE void get(Acc (&values)[ITEMS], T Acc::*part) const {
    constexpr int STEP = smaller(N, GRAIN);
    FOR_UNROLLED (int i = 0; i < ITEMS; i += STEP) {
      Pack<T, STEP> grain = Pack<T, STEP>::read(place<N>(i / N * 32 * N + i % N));
      FOR_UNROLLED (int j = 0; j < STEP; j++) values[i + j].*part = grain[j];
    }
  }
};

// A warp's share of a parked tile. Memory is accessed in rows across the warp but each lane scans a
// run of neighbours; passing through here turns one arrangement into the other. Parts lie apart, so
// that a small one takes little room.
struct Shelf {
  gp_u32 base;

  DEVICE Shelf(gp_u32, int slot, int warp) : base(slot * TILE + warp * 32 * ITEMS) {}

  template <class T> DEVICE Column<T> take_column(char *&room) const {
    room += sizeof(T) * DEPTH * TILE;
    return {(T *)room - DEPTH * TILE, base};
  }

  // In rows of N neighbours for each lane; with N = ITEMS that is one run each.
  template <int N> DEVICE void put(const Acc (&values)[ITEMS]) const {
    char *room = (char *)parked;
#define PUT_COLUMN(field, T) take_column<T>(room).put<N>(values, &Acc::field);
    EACH_PART(PUT_COLUMN)
  }
  template <int N> DEVICE void get(Acc (&values)[ITEMS]) const {
    char *room = (char *)parked;
#define GET_COLUMN(field, T) take_column<T>(room).get<N>(values, &Acc::field);
    EACH_PART(GET_COLUMN)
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
    count = (tile == NO_TILE ? 0 : count_from(p, (gp_i64)tile * TILE, TILE)) - offset;
  }
};

using TileInputs = Inputs<Rows<IN_WIDTH>::STRIDE>;

DEVICE void fetch(const Params &p, TileInputs &inputs, gp_u32 tile) {
  Rows<IN_WIDTH> rows(p, tile);
  inputs.fetch(p, rows.first, rows.count);
}

// Leaves the tree over the warp's elements on the shelf, and gives lane 31 their total. The next
// tile is fetched as soon as the inputs' registers are free, so that loads are always in flight.
DEVICE Acc park(const Params &p, TileInputs &inputs, gp_u32 tile, gp_u32 next, Shelf shelf,
                gp_u32 &faults) {
  Rows<IN_WIDTH> rows(p, tile);
  Acc run[ITEMS];
  inputs.transform(p, rows.first, rows.count, run, faults);
  if (IN_WIDTH < ITEMS) shelf.put<IN_WIDTH>(run);
  __syncwarp();
  fetch(p, inputs, next);
  if (IN_WIDTH < ITEMS) shelf.get<ITEMS>(run);
  build_run_tree(p, run);
  run[ITEMS - 1] = build_lane_tree(p, run[ITEMS - 1]);
  shelf.put<ITEMS>(run);
  return run[ITEMS - 1];
}

DEVICE void shelve(const TileInputs &, Shelf) {} // only a selection holds anything back

// Turns the tree over a warp's runs into the scan's results, given the prefixes at the warp's ends.
template <int N>
DEVICE void resolve_warp(const Params &p, Acc (&run)[N], Prefix start, const Acc &end) {
  int lane = lane_index();
  Prefix before = extend_by_lanes(p, start, run[N - 1], lane);
  resolve_run_tree(p, before, run);
  Acc after = from_lane(before.value, lane + 1);
  run[N - 1] = lane == 31 ? end : after;
  if (EXCLUSIVE) {
    FOR_UNROLLED (int i = N - 1; i > 0; i--) run[i] = shift(p, run[i - 1], run[i]);
    run[0] = shift(p, before.value, run[0]);
  }
}

DEVICE void finish(const Params &p, gp_u32 tile, Shelf shelf, const Acc *boundary, gp_u32 &faults) {
  int warp = warp_index();
  Acc run[ITEMS];
  shelf.get<ITEMS>(run);
  resolve_warp(p, run, {boundary[warp], tile == 0 && warp == 0}, boundary[warp + 1]);
  shelf.put<ITEMS>(run);
  __syncwarp();

  Rows<OUT_WIDTH> rows(p, tile);
  shelf.get<OUT_WIDTH>(run);
  FOR_UNROLLED (int row = 0; row < rows.COUNT; row++) {
    write_outputs<OUT_WIDTH>(p, run + row * OUT_WIDTH, rows.first + row * rows.STRIDE,
                             rows.count - row * rows.STRIDE, faults);
  }
  __syncwarp();
}
