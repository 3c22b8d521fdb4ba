// Where a scan's tiles are parked, and what tile.cuh and grains.cuh both do with them.

extern __shared__ uint4 parked[];

// One part of the accumulators on a Shelf.
template <class T> struct Column {
  static constexpr int WORD = smaller(ITEMS, 16 / sizeof(T));
  T *first; // of all the parked tiles
  gp_u32 base;

  // Permutes the 16-byte words within each run, so that rows and runs both avoid bank conflicts.
  static DEVICE gp_u32 permute(gp_u32 item) {
    return item ^ (item / WORD / 8 % (ITEMS / WORD) * WORD);
  }

  // The place of item lane * N + offset. The permutation distributes over their disjoint bits, so
  // what comes of a constant offset is constant and takes no register.
  template <int N> DEVICE T *place(gp_u32 offset) const {
    gp_u32 mine = base + permute(lane_index() * N), shift = permute(offset);
    return first + (mine ^ shift % ITEMS) + shift / ITEMS * ITEMS;
  }

  DEVICE T &at(gp_u32 item) const { return first[base + permute(item)]; }

  template <int N> DEVICE void put(const Acc (&values)[ITEMS], T Acc::*part) const {
    constexpr int STEP = smaller(N, WORD);
    FOR_UNROLLED (int i = 0; i < ITEMS; i += STEP) {
      T word[STEP];
      FOR_UNROLLED (int j = 0; j < STEP; j++) word[j] = values[i + j].*part;
      Pack<T, STEP>::of(word).write(place<N>(i / N * 32 * N + i % N));
    }
  }
  template <int N> DEVICE void get(Acc (&values)[ITEMS], T Acc::*part) const {
    constexpr int STEP = smaller(N, WORD);
    FOR_UNROLLED (int i = 0; i < ITEMS; i += STEP) {
      Pack<T, STEP> word = Pack<T, STEP>::read(place<N>(i / N * 32 * N + i % N));
      FOR_UNROLLED (int j = 0; j < STEP; j++) values[i + j].*part = word[j];
    }
  }
};

// A warp's share of a parked tile. Memory is accessed in rows across the warp but each lane scans a
// run of neighbours; passing through here turns one arrangement into the other. Parts lie apart, so
// that a small one takes little room.
struct Shelf {
  static constexpr int ALL = DEPTH * THREADS * ITEMS;
  gp_u32 base;

  DEVICE Shelf(gp_u32, int slot, int warp) : base((slot * WARPS + warp) * 32 * ITEMS) {}

  template <class T> DEVICE Column<T> take_column(char *&room) const {
    room += sizeof(T) * ALL;
    return {(T *)room - ALL, base};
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

  DEVICE void put_at(int item, Acc value) const {
    char *room = (char *)parked;
#define PUT_ONE(field, T) take_column<T>(room).at(item) = value.field;
    EACH_PART(PUT_ONE)
  }
  DEVICE Acc at(int item) const {
    char *room = (char *)parked;
    Acc value;
#define GET_ONE(field, T) value.field = take_column<T>(room).at(item);
    EACH_PART(GET_ONE)
    return value;
  }
};

// Where this thread's first row of WIDTH elements starts in a tile, and how many exist from there.
template <int WIDTH> struct Rows {
  static constexpr int STRIDE = 32 * WIDTH, COUNT = ITEMS * GRAIN / WIDTH;
  gp_i64 first;
  int count, in_share; // the second counts from the warp's start

  DEVICE Rows(const Params &p, gp_u32 tile) {
    int share = warp_index() * COUNT * STRIDE, own = lane_index() * WIDTH;
    first = (gp_i64)tile * TILE + (share + own);
    in_share = (tile == NO_TILE ? 0 : count_from(p, (gp_i64)tile * TILE, TILE)) - share;
    count = in_share - own;
  }

  DEVICE bool is_whole() const { return in_share >= COUNT * STRIDE; }
};

using TileInputs = Inputs<Rows<IN_WIDTH>::STRIDE, ITEMS * GRAIN>;

DEVICE void fetch(const Params &p, TileInputs &inputs, gp_u32 tile) {
  Rows<IN_WIDTH> rows(p, tile);
  inputs.fetch(p, rows.first, rows.count);
}

DEVICE void shelve(const TileInputs &, Shelf) {} // only a selection holds anything back

// Leaves the tree over the warp's runs on the shelf, and gives lane 31 their total.
DEVICE Acc park_tree(const Params &p, Acc (&run)[ITEMS], Shelf shelf) {
  build_run_tree(p, run);
  run[ITEMS - 1] = build_lane_tree(p, run[ITEMS - 1]);
  shelf.put<ITEMS>(run);
  return run[ITEMS - 1];
}
