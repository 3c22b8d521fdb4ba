// A warp's work on its share of a selection's tile; scan.cuh runs this in place of tile.cuh.
//
// Shelving already moves the marked elements to the front of the shelf, so finishing is a plain
// copy to where the boundary's count says. With each goes the prefix before it, which is the fold
// of the segment that it ends. That needs no boundary either, except at the share's first mark. The
// end of the input counts as one more mark, which brings out the last segment and the total.
//
// The generated part also defines:
//   COUNT_PART     the accumulator's field that counts marks; an Entry's is 1 or 0
//   EACH_VALUE, EACH_PARKED   the other fields of an Acc and of an Entry, as (field, type)
//   EACH_KEPT, EACH_REJECTED, EACH_FOLDED, EACH_COUNT   the outputs, by gp_placement
//   REJECTS, FOLDS whether there are outputs of the second kind, and other parts in the accumulator

extern __shared__ uint4 parked[];

constexpr int SHARE = 32 * ITEMS;
using Count = decltype(Acc::COUNT_PART);

// The trees over what lies between a share's start and its first mark: the blocks of whole runs, by
// the bits of their number, and the tree of the run with the mark.
struct Lead {
  Acc runs[5], run[ITEMS];
  int length;
};

struct Shelf {
  // With a gap after every 32 slots, lanes that keep their whole runs write to different banks.
  static constexpr int SIZE = SHARE + (ITEMS + 7) / 8 * 8, ALL = (DEPTH - 1) * WARPS * SIZE;
  int number, lead_number;

  DEVICE Shelf(gp_u32 turn, int slot, int warp)
      : number(turn % (DEPTH - 1) * WARPS + warp), lead_number(slot * WARPS + warp) {}

  static DEVICE int place_of(int slot) { return slot + (slot >> 5); }

  template <class T> DEVICE T *take_column(char *&room) const {
    room += sizeof(T) * ALL;
    return (T *)room - ALL + number * SIZE;
  }
  DEVICE void put_if(bool wanted, int place, const Entry &entry) const {
    char *room = (char *)parked;
#define PUT_PARKED(field, T) store_shared_if(wanted, take_column<T>(room) + place, entry.field);
    EACH_PARKED(PUT_PARKED)
  }
  DEVICE Entry get(int place) const {
    char *room = (char *)parked;
    Entry entry = {};
#define GET_PARKED(field, T) entry.field = take_column<T>(room)[place];
    EACH_PARKED(GET_PARKED)
    return entry;
  }
  DEVICE Lead &lead() const {
    __shared__ Lead leads[FOLDS ? DEPTH * WARPS : 1];
    return leads[lead_number];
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

// The next tile's inputs, and the latest tile's run. That spends its first turn in registers:
// shelves for all turns would leave too little cache for the loads in flight.
struct TileInputs : Inputs<IN_WIDTH> {
  Entry held[ITEMS];
  gp_u32 marks;
  int first_slot;
};

DEVICE void fetch(const Params &p, TileInputs &inputs, gp_u32 tile) {
  Run own(p, tile);
  inputs.fetch(p, own.first, own.count);
}

// The operator only asks whether its right operand holds a mark, which `marks` tells more cheaply
// than counts would. That operand is the `length` elements of the run that end before `end`.
DEVICE Acc combine_in_run(const Params &p, Acc left, Acc right, gp_u32 marks, int end, int length) {
  right.COUNT_PART = marks & ~0u >> (32 - length) << (end - length);
  return combine(p, left, right);
}

DEVICE void keep_lead(Lead &lead, const Acc (&run)[ITEMS], Acc node, gp_u32 marks) {
  int lane = lane_index(), runs = __ffs(__ballot_sync(~0u, marks)) - 1;
#define KEEP_NODE(field, T) lead.runs[__ffs(lane + 1) - 1].field = node.field;
#define KEEP_ITEM(field, T) lead.run[i].field = run[i].field;
  if (runs > 0 && is_leftover(lane + 1, runs)) {
    EACH_VALUE(KEEP_NODE)
  }
  if (lane != runs) return;
  lead.length = lane * ITEMS + __ffs(marks) - 1;
  FOR_UNROLLED (int i = 0; i < ITEMS - 1; i++) {
    EACH_VALUE(KEEP_ITEM)
  }
}

// Moves a value out of its input's registers, by an operation that ptxas cannot drop. It would
// otherwise fetch into others and move those back, and so wait for the loads at once.
template <class T> DEVICE void detach(const Params &p, T &value) {
  if constexpr (sizeof value >= 4) {
    gp_u32 word[sizeof value / 4], zero = (gp_u32)((gp_u64)p.length >> 63);
    memcpy(word, &value, sizeof value);
    FOR_UNROLLED (int k = 0; k < sizeof value / 4; k++) word[k] ^= zero;
    memcpy(&value, word, sizeof value);
  }
}

// Gives lane 31 the share's total.
DEVICE Acc park(const Params &p, TileInputs &inputs, gp_u32 tile, gp_u32 next, Shelf shelf,
                gp_u32 &faults) {
  Run own(p, tile);
  Entry(&entry)[ITEMS] = inputs.held;
  inputs.transform(p, own.first, own.count, entry, faults);
  gp_u32 marks = 0;
  FOR_UNROLLED (int i = 0; i < ITEMS; i++) {
    if (entry[i].COUNT_PART) marks |= 1u << i;
  }
  if (own.count < ITEMS) marks = own.count < 0 ? 0 : marks % (1u << own.count) | 1u << own.count;
#define DETACH(field, T) detach(p, entry[i].field);
  FOR_UNROLLED (int i = 0; i < ITEMS; i++) {
    EACH_PARKED(DETACH)
  }

  Acc run[ITEMS]; // see tree.cuh
  FOR_UNROLLED (int k = 1; k <= ITEMS; k++) {
    run[k - 1] = entry[k - 1];
    FOR_UNROLLED (int level = 0; level < log2_of(ITEMS); level++) {
      int half = 1 << level;
      if (k % (2 * half) == 0)
        run[k - 1] = combine_in_run(p, run[k - 1 - half], run[k - 1], marks, k, half);
    }
  }
  run[ITEMS - 1].COUNT_PART = __popc(marks);
  Acc node = build_lane_tree(p, run[ITEMS - 1]);
  if (FOLDS) keep_lead(shelf.lead(), run, node, marks);
  Acc before = extend_by_lanes(p, {Acc(), false}, node, lane_index()).value;

  inputs.marks = marks;
  inputs.first_slot = (int)before.COUNT_PART;
  FOR_UNROLLED (int k = 0; k < ITEMS; k++) {
    int rest = k & (k - 1);
    if (k > 0)
      run[k - 1] = combine_in_run(p, rest ? run[rest - 1] : before, run[k - 1], marks, k, k - rest);
    (Acc &)entry[k] = k > 0 ? run[k - 1] : before;
  }
  fetch(p, inputs, next); // not sooner, or the shuffles would queue behind the loads
  return node;
}

DEVICE void shelve(const TileInputs &inputs, Shelf shelf) {
  int slot = inputs.first_slot, last_slot = SHARE - 1 - lane_index() * ITEMS;
  FOR_UNROLLED (int k = 0; k < ITEMS; k++) {
    bool is_marked = inputs.marks & 1u << k; // the others fill the shelf from its end
    shelf.put_if(is_marked || REJECTS,
                 Shelf::place_of(is_marked || !REJECTS ? slot : last_slot - k + slot),
                 inputs.held[k]);
    slot += is_marked;
  }
}

DEVICE void mend_first_mark(const Params &p, Shelf shelf, Acc prefix) {
  const Lead &lead = shelf.lead();
  int length = lead.length;
  for (int rest = length; rest;) {
    int bit = 31 - __clz(rest);
    rest ^= 1 << bit;
    const Acc *kept = bit < log2_of(ITEMS) ? &lead.run[(length - rest) % ITEMS - 1]
                                           : &lead.runs[bit - log2_of(ITEMS)];
    Acc block = {};
#define READ_KEPT(field, T) block.field = kept->field;
    EACH_VALUE(READ_KEPT)
    prefix = combine(p, prefix, block);
  }
  if (lane_index() != 0) return;
  Entry entry = shelf.get(0);
  (Acc &)entry = prefix;
  shelf.put_if(true, 0, entry);
}

// Calls write(true, out, place, offset) for `count` slots from `skipped` on. Slot j goes to
// `first` + j, which is that sum, and rows start at multiples of 32 there.
template <bool FROM_END, class Write>
DEVICE void copy_out(const Params &p, Shelf shelf, gp_i64 first, int skipped, int count,
                     gp_u32 &faults, Write write) {
  constexpr int ROWS = smaller(3, ITEMS);
  FOR_ROLLED (int start = -(int)(first & 31); start < skipped + count; start += 32 * ROWS) {
    int j = start + lane_index(), place = Shelf::place_of(FROM_END ? SHARE - 1 - j : j);
    Entry entry[ROWS] = {};
    FOR_UNROLLED (int row = 0; row < ROWS; row++) {
      if ((gp_u32)(j - skipped + row * 32) < count)
        entry[row] = shelf.get(place + row * (FROM_END ? -33 : 33));
    }
    FOR_UNROLLED (int row = 0; row < ROWS; row++) {
      gp_u32 fault = 0;
      bool wanted = (gp_u32)(j - skipped + row * 32) < count;
      write(wanted, store(p, entry[row], fault), first + j, row * 32);
      if (wanted) faults |= fault;
    }
  }
}

#define WRITE_PLACED(field, T, address, step)                                                      \
  store_global_if(wanted, address + place * step + offset * step, out.field);

DEVICE void write_kept(const Params &p, bool wanted, Out out, gp_i64 place, int offset) {
  EACH_KEPT(WRITE_PLACED);
}

DEVICE void write_folded(const Params &p, bool wanted, Out out, gp_i64 place, int offset) {
  EACH_FOLDED(WRITE_PLACED);
}

DEVICE void write_total(const Params &p, gp_i64 marked, gp_u32 &faults) {
  Entry total = {};
  total.COUNT_PART = (Count)marked;
  gp_u32 unused;
  Out out = store(p, total, unused);
  constexpr int wanted = true, place = 0, offset = 0;
  EACH_COUNT(WRITE_PLACED)
  if (marked > p.capacity || (REJECTS && p.length - marked > p.capacity))
    faults |= 2 << GP_FAULT_SHORT;
}

// The very first mark ends no segment, and the one for the end keeps no element.
DEVICE void write_edges(const Params &p, Shelf shelf, gp_i64 first, int kept, bool has_end,
                        gp_u32 &faults) {
  gp_u32 fault = 0;
  if (first == 0 && kept > 0) write_kept(p, true, store(p, shelf.get(0), fault), 0, 0);
  if (has_end && first + kept > 0) {
    write_folded(p, true, store(p, shelf.get(Shelf::place_of(kept)), fault), first + kept, -1);
    faults |= fault;
  }
}

// A share that does not fit the outputs is left out, since the end reports a fault.
DEVICE void finish(const Params &p, gp_u32 tile, Shelf shelf, const Acc *boundary, gp_u32 &faults) {
  int warp = warp_index(), elements = count_from(p, (gp_i64)tile * TILE, TILE) - warp * SHARE;
  if (elements < 0) return;
  gp_i64 first = boundary[warp].COUNT_PART;
  bool has_end = elements < SHARE;
  int kept = (int)(boundary[warp + 1].COUNT_PART - (Count)first) - has_end;
  if (has_end && lane_index() == 0) write_total(p, first + kept, faults);
  if (kept + has_end > 0 && first + kept <= p.capacity) {
    if (FOLDS) mend_first_mark(p, shelf, boundary[warp]);
    if (FOLDS && (first == 0 || has_end) && lane_index() == 0)
      write_edges(p, shelf, first, kept, has_end, faults);
    __syncwarp();
    int skipped = FOLDS && first == 0 && kept > 0;
    copy_out<false>(p, shelf, first, skipped, kept - skipped, faults,
                    [&](bool wanted, Out out, gp_i64 place, int offset) {
                      write_kept(p, wanted, out, place, offset);
                      write_folded(p, wanted, out, place, offset - 1);
                    });
  }
  first = (gp_i64)tile * TILE + warp * SHARE - first;
  int rejected = min(elements, SHARE) - kept;
  if (REJECTS && first + rejected <= p.capacity) {
    copy_out<true>(
        p, shelf, first, 0, rejected, faults,
        [&](bool wanted, Out out, gp_i64 place, int offset) { EACH_REJECTED(WRITE_PLACED) });
  }
  __syncwarp();
}
