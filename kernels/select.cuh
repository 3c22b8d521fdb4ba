// A warp's work on its share of a selection's tile; scan.cuh runs this in place of tile.cuh.
//
// Parking already moves the marked elements to the front of the shelf, so finishing is a plain copy
// to where the boundary's count says. With each goes the prefix before it, which is the fold of the
// segment that it ends. That needs no boundary either, except at the share's first mark. The end of
// the input counts as one more mark, which brings out the last segment and the total.
//
// The generated part also defines:
//   COUNT_PART     the accumulator's field that counts marks; an Entry's is 1 or 0
//   EACH_PARKED    the other fields of an Entry, as (field, type)
//   EACH_KEPT, EACH_REJECTED, EACH_FOLDED, EACH_COUNT   the outputs, by gp_placement
//   REJECTS, FOLDS whether there are outputs of the second kind, and other parts in the accumulator

extern __shared__ uint4 parked[];

constexpr int SHARE = 32 * ITEMS;
using Count = decltype(Acc::COUNT_PART);

// What lies between the share's start and its first mark: one aligned block per set bit of
// `length`.
struct Lead {
  Acc block[log2_of(SHARE)];
  int length;
};

struct Shelf {
  // With a gap after every 32 slots, lanes that keep their whole runs write to different banks.
  static constexpr int SIZE = SHARE + (ITEMS + 7) / 8 * 8, ALL = DEPTH * WARPS * SIZE;
  int number;

  DEVICE Shelf(int slot, int warp) : number(slot * WARPS + warp) {}

  template <class T> DEVICE T &take_from_column(char *&room, gp_u32 slot) const {
    room += sizeof(T) * ALL;
    return ((T *)room - ALL)[number * SIZE + slot + slot / 32];
  }
  DEVICE void put(gp_u32 slot, const Entry &entry) const {
    char *room = (char *)parked;
#define PUT_PARKED(field, T) take_from_column<T>(room, slot) = entry.field;
    EACH_PARKED(PUT_PARKED)
  }
  DEVICE Entry get(gp_u32 slot) const {
    char *room = (char *)parked;
    Entry entry = {};
#define GET_PARKED(field, T) entry.field = take_from_column<T>(room, slot);
    EACH_PARKED(GET_PARKED)
    return entry;
  }
  DEVICE Lead &lead() const {
    __shared__ Lead leads[FOLDS ? DEPTH * WARPS : 1];
    return leads[number];
  }
};

// Where this thread's run starts, and how many of the tile's elements exist from there.
struct Run {
  gp_i64 first;
  int count;

  DEVICE Run(const Params &p, gp_u32 tile) {
    first = (gp_i64)tile * TILE + threadIdx.x * ITEMS;
    count = (tile == NO_TILE ? 0 : count_from(p, (gp_i64)tile * TILE, TILE)) - threadIdx.x * ITEMS;
  }
};

using TileInputs = Inputs<IN_WIDTH>;

DEVICE void fetch(const Params &p, TileInputs &inputs, gp_u32 tile) {
  Run own(p, tile);
  inputs.fetch(p, own.first, own.count);
}

// Builds the run's tree and the lanes', and gives this lane's node.
DEVICE Acc build_trees(const Params &p, Acc (&run)[ITEMS], gp_u32 marks, Shelf shelf) {
  if (!FOLDS) {
    run[0].COUNT_PART = __popc(marks);
    return build_lane_tree(p, run[0]);
  }
  int first_mark = marks ? lane_index() * ITEMS + __ffs(marks) - 1 : SHARE;
  int length = __shfl_sync(~0u, first_mark, __ffs(__ballot_sync(~0u, marks)) - 1);
  if (lane_index() == 0) shelf.lead().length = length;
  return reduce_runs(p, run, length, shelf.lead().block);
}

// Gives lane 31 the share's total.
DEVICE Acc park(const Params &p, TileInputs &inputs, gp_u32 tile, gp_u32 next, Shelf shelf,
                gp_u32 &faults) {
  Run own(p, tile);
  Entry entry[ITEMS];
  inputs.transform(p, own.first, own.count, entry, faults);
  gp_u32 marks = 0;
  FOR_UNROLLED (int i = 0; i < ITEMS; i++) marks |= (gp_u32)entry[i].COUNT_PART << i;
  if (own.count < ITEMS) marks = own.count < 0 ? 0 : marks % (1u << own.count) | 1u << own.count;
  fetch(p, inputs, next);

  Acc run[ITEMS];
  FOR_UNROLLED (int i = 0; i < ITEMS; i++) {
    run[i] = entry[i];
    run[i].COUNT_PART = marks >> i & 1;
  }
  Acc node = build_trees(p, run, marks, shelf);
  Prefix before = extend_by_lanes(p, {Acc(), false}, node, lane_index());
  if (FOLDS) resolve_run_tree(p, before, run);
  gp_u32 slot = before.value.COUNT_PART, last_slot = SHARE - 1 - lane_index() * ITEMS;
  FOR_UNROLLED (int i = 0; i < ITEMS; i++) {
    bool is_marked = marks >> i & 1;
    (Acc &)entry[i] = i ? run[i - 1] : before.value;
    // The others fill the shelf from its end.
    if (is_marked || REJECTS) shelf.put(is_marked ? slot : last_slot - i + slot, entry[i]);
    slot += is_marked;
  }
  return node;
}

DEVICE void mend_first_mark(const Params &p, Shelf shelf, Acc boundary) {
  const Lead &lead = shelf.lead();
  if (lane_index() == 0) {
    Entry entry = shelf.get(0);
    for (int rest = lead.length; rest;) {
      int bit = 31 - __clz(rest);
      boundary = combine(p, boundary, lead.block[bit]);
      rest ^= 1 << bit;
    }
    (Acc &)entry = boundary;
    shelf.put(0, entry);
  }
  __syncwarp();
}

// Calls write(out, j) for j below `count`, in rows that are aligned if j goes to place `first` + j.
template <bool FROM_END, class Write>
DEVICE void copy_out(const Params &p, Shelf shelf, gp_i64 first, int count, gp_u32 &faults,
                     Write write) {
  constexpr int ROWS = smaller(4, ITEMS);
#pragma unroll 1
  for (int start = -(int)(first & 31); start < count; start += 32 * ROWS) {
    Entry entry[ROWS];
    FOR_UNROLLED (int row = 0; row < ROWS; row++) {
      gp_u32 j = start + row * 32 + lane_index();
      if (j < count) entry[row] = shelf.get(FROM_END ? SHARE - 1 - j : j);
    }
    FOR_UNROLLED (int row = 0; row < ROWS; row++) {
      int j = start + row * 32 + lane_index();
      gp_u32 fault = 0;
      if ((gp_u32)j < count) write(store(p, entry[row], fault), j);
      faults |= fault;
    }
  }
}

// How many of a share's elements fit in the outputs from place `first` on, or -1.
DEVICE int room_from(const Params &p, gp_i64 first) {
  return (int)max(min(p.capacity - first, (gp_i64)SHARE), -1LL);
}

#define WRITE_PLACED(field, T, address, step) (address + first * step)[j * step] = out.field;

DEVICE void write_total(const Params &p, gp_i64 marked, gp_u32 &faults) {
  Entry total = {};
  total.COUNT_PART = (Count)marked;
  gp_u32 unused;
  Out out = store(p, total, unused);
  constexpr int first = 0, j = 0;
  EACH_COUNT(WRITE_PLACED)
  if (marked > p.capacity || (REJECTS && p.length - marked > p.capacity))
    faults |= 2 << GP_FAULT_SHORT;
}

DEVICE void finish(const Params &p, gp_u32 tile, Shelf shelf, const Acc *boundary, gp_u32 &faults) {
  int warp = warp_index();
  gp_i64 first = boundary[warp].COUNT_PART;
  int marks = (int)(boundary[warp + 1].COUNT_PART - (Count)first);
  int elements = count_from(p, (gp_i64)tile * TILE, TILE) - warp * SHARE;
  if (elements < 0) return;
  int kept = marks - (elements < SHARE), room = room_from(p, first), fitting = min(kept, room);
  if (FOLDS && marks > 0) mend_first_mark(p, shelf, boundary[warp]);
  copy_out<false>(p, shelf, first, FOLDS ? marks : max(fitting, 0), faults, [&](Out out, int j) {
    if (!FOLDS || j < fitting) {
      EACH_KEPT(WRITE_PLACED)
    }
    if (--j < room && (j >= 0 || first > 0)) {
      EACH_FOLDED(WRITE_PLACED)
    }
  });
  if (elements < SHARE && lane_index() == 0) write_total(p, first + kept, faults);
  if (REJECTS) {
    first = (gp_i64)tile * TILE + warp * SHARE - first;
    int rejected = max(min(min(elements, SHARE) - kept, room_from(p, first)), 0);
    copy_out<true>(p, shelf, first, rejected, faults,
                   [&](Out out, int j) { EACH_REJECTED(WRITE_PLACED) });
  }
  __syncwarp();
}
