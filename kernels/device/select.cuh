// A selection: stream compaction, partition and reduction by key, as a worker for ScanPipeline. The
// program marks some elements, and the scan counts the marks to find where each element goes.
//
// A warp compacts its marked elements as it stages them, so finishing a tile is a plain copy to the
// offset that the count gives. In a reduction by key, a mark starts a segment. Each marked element
// is staged with the prefix before it, which is the total of the segment that ends there. Only the
// segment that ends at a warp's first mark needs anything from earlier warps. The end of the input
// counts as one more mark, which brings out the last segment and the count.
//
// The Program also has:
//   Count           the Field of Acc that counts marks. In an Entry it is 1 or 0
//   ValueFields     a List of the other fields of Acc, which only a reduction by key has
//   StagedFields    a List of the other fields of Entry
//   KeptOutputs, RejectedOutputs   Lists of the outputs for marked elements, and for the others
//   FoldedOutputs, CountOutputs    Lists of the outputs for segments' totals, and for the count
//   REJECTS, FOLDS  whether there are any RejectedOutputs, and any ValueFields
//
// A tile spends its first step in registers, which saves one stage of shared memory, and a thread
// takes at most 64 bytes of an input. These alternatives were measured on an H100 for reduce_by_key
// of 2^27 elements in segments of 4, as multiples of CUB's time:
//
//                                                                          i32   i64
//   Three stages in shared memory and none in registers: little L1 cache   0.98  1.06
//   The same, with the next tile fetched before the shuffles               1.01  1.15
//   128 bytes a thread                                                           1.05
//
// Prefetching into the L2 cache made it slower.
#ifndef GPUPRIM_KERNELS_DEVICE_SELECT_CUH
#define GPUPRIM_KERNELS_DEVICE_SELECT_CUH

#include "block/access.cuh"
#include "block/scan_pipeline.cuh"
#include "block/tile_state.cuh"
#include "block/tree.cuh"
#include "common/arguments.h"
#include "common/fault.cuh"
#include "common/predicated_store.cuh"
#include "common/program.cuh"
#include "common/scalar_types.h"
#include "common/shared_memory.h"
#include "common/utility.cuh"

template <class Program, class Tuning, class = typename Program::ValueFields,
          class = typename Program::StagedFields>
struct SelectWorker;

template <class Program, class Tuning, class... Value, class... Staged>
struct SelectWorker<Program, Tuning, List<Value...>, List<Staged...>> {
  using Params = KernelParams<Program>;
  using Acc = typename Program::Acc;
  using Entry = typename Program::Entry;
  using Out = typename Program::Out;
  using Count = typename Program::Count::Type;
  static constexpr auto COUNT = Program::Count::MEMBER;
  static constexpr int ITEMS = Tuning::ITEMS, STAGES = Tuning::STAGES, WARPS = Tuning::THREADS / 32;
  static constexpr int WARP_ITEMS = 32 * ITEMS, TILE = WARPS * WARP_ITEMS;
  static constexpr bool REJECTS = Program::REJECTS, FOLDS = Program::FOLDS;
  static constexpr bool SHORTCUTS_SINGLE_TILE = true;

  // The tree nodes that cover a warp's elements before its first mark. Those elements continue a
  // segment from earlier warps, and pairwise order adds the nodes to its prefix one at a time.
  struct OpenSegment {
    GP_OPEN_SEGMENT_SHARED(GP_AS_MEMBER, ITEMS)
  };

  using OpenSegments = OpenSegment[FOLDS ? STAGES * WARPS : 1];

  // A warp's part of one staged tile, with an array for each field. Marked elements fill its slots
  // from the front, and rejected ones from the back.
  struct WarpTile {
    static constexpr int SIZE = GP_SELECT_SLOTS(ITEMS), ALL = (STAGES - 1) * WARPS * SIZE;
    int number, segment_number;

    DEVICE WarpTile(gp_u32 step, int slot, int warp)
        : number(step % (STAGES - 1) * WARPS + warp), segment_number(slot * WARPS + warp) {}

    static DEVICE int index_of(int slot) { return slot + (slot >> 5); }

    // Returns this warp's part of the array that starts at `next`, and moves `next` past the array.
    template <class T> DEVICE T *take_column(char *&next) const {
      next += sizeof(T) * ALL;
      return (T *)next - ALL + number * SIZE;
    }
    DEVICE void put_if(bool wanted, int index, const Entry &entry) const {
      char *next = (char *)staged_tiles;
      (store_shared_if(wanted, take_column<typename Staged::Type>(next) + index,
                       entry.*Staged::MEMBER),
       ...);
    }
    DEVICE Entry get(int index) const {
      char *next = (char *)staged_tiles;
      Entry entry = {};
      ((entry.*Staged::MEMBER = take_column<typename Staged::Type>(next)[index]), ...);
      return entry;
    }
    DEVICE OpenSegment &open_segment() const {
      __shared__ OpenSegments segments;
      return segments[segment_number];
    }
  };

  static constexpr int STATIC_BYTES = FOLDS ? GP_SHARED_ROOM(sizeof(OpenSegments)) : 0;
  static constexpr int DYNAMIC_BYTES = WarpTile::ALL * (0 + ... + sizeof(typename Staged::Type));

  // Where this thread's run starts, and how many of the tile's elements exist from there on.
  struct Run {
    gp_i64 first;
    int count;

    DEVICE Run(const Params &p, gp_u32 tile) {
      first = (gp_i64)tile * TILE + threadIdx.x * ITEMS;
      count =
          (tile == NO_TILE ? 0 : count_from(p, (gp_i64)tile * TILE, TILE)) - threadIdx.x * ITEMS;
    }
  };

  // The next tile's inputs, and this thread's run of the latest tile, which is held for one step.
  // Shared memory for that step too would leave too little L1 cache for the loads in flight.
  struct Registers : InputLoader<Program, Tuning, Tuning::IN_WIDTH> {
    Entry held[ITEMS];
    gp_u32 marks;   // bit k is set if held[k] is marked
    int first_slot; // the number of marks in earlier lanes
  };

  static DEVICE void fetch(const Params &p, Registers &inputs, gp_u32 tile) {
    Run own(p, tile);
    inputs.fetch(p, own.first, own.count);
  }

  // Combines within a run, where `right` covers the `length` elements before position `end`. The
  // operator only tests whether that operand has a mark, which bits tell more cheaply than counts.
  static DEVICE Acc combine_in_run(const Params &p, Acc left, Acc right, gp_u32 marks, int end,
                                   int length) {
    right.*COUNT = marks & ~0u >> (32 - length) << (end - length);
    return Program::combine(p, left, right);
  }

  static DEVICE void save_open_segment(OpenSegment &segment, const Acc (&run)[ITEMS], Acc node,
                                       gp_u32 marks) {
    int lane = lane_index(), runs = __ffs(__ballot_sync(~0u, marks)) - 1;
    if (runs > 0 && is_in_prefix(lane + 1, runs))
      ((segment.runs[__ffs(lane + 1) - 1].*Value::MEMBER = node.*Value::MEMBER), ...);
    if (lane != runs) return;
    segment.length = lane * ITEMS + __ffs(marks) - 1;
    FOR_UNROLLED (int i = 0; i < ITEMS - 1; i++)
      ((segment.run[i].*Value::MEMBER = run[i].*Value::MEMBER), ...);
  }

  // Moves a value out of its input's registers, by an XOR with a zero that ptxas cannot see.
  // Otherwise ptxas fetches the next tile into other registers and moves those back, which makes
  // the thread wait for the loads at once.
  template <class T> static DEVICE void force_copy(const Params &p, T &value) {
    if constexpr (sizeof value >= 4) {
      gp_u32 word[sizeof value / 4], zero = (gp_u32)((gp_u64)p.length >> 63);
      memcpy(word, &value, sizeof value);
      FOR_UNROLLED (int k = 0; k < sizeof value / 4; k++) word[k] ^= zero;
      memcpy(&value, word, sizeof value);
    }
  }

  // Leaves each of the run's entries in registers, with the warp's prefix before it as its Acc.
  static DEVICE Acc stage(const Params &p, Registers &inputs, gp_u32 tile, gp_u32 next,
                          WarpTile warp_tile) {
    Run own(p, tile);
    Entry(&entry)[ITEMS] = inputs.held;
    inputs.transform(p, own.first, own.count, entry);
    gp_u32 marks = 0;
    FOR_UNROLLED (int i = 0; i < ITEMS; i++) {
      if (entry[i].*COUNT) marks |= 1u << i;
    }
    if (own.count < ITEMS) marks = own.count < 0 ? 0 : marks % (1u << own.count) | 1u << own.count;
    FOR_UNROLLED (int i = 0; i < ITEMS; i++) (force_copy(p, entry[i].*Staged::MEMBER), ...);

    // The up-sweep, as in build_run_tree.
    Acc run[ITEMS];
    FOR_UNROLLED (int k = 1; k <= ITEMS; k++) {
      run[k - 1] = entry[k - 1];
      FOR_UNROLLED (int level = 0; level < log2_of(ITEMS); level++) {
        int half = 1 << level;
        if (k % (2 * half) == 0)
          run[k - 1] = combine_in_run(p, run[k - 1 - half], run[k - 1], marks, k, half);
      }
    }
    run[ITEMS - 1].*COUNT = __popc(marks);
    Acc node = build_lane_tree(p, run[ITEMS - 1]);
    if (FOLDS) save_open_segment(warp_tile.open_segment(), run, node, marks);
    Acc before = extend_by_lanes(p, {Acc(), false}, node, lane_index()).value;

    // The down-sweep.
    inputs.marks = marks;
    inputs.first_slot = (int)(before.*COUNT);
    FOR_UNROLLED (int k = 0; k < ITEMS; k++) {
      int rest = k & (k - 1);
      if (k > 0)
        run[k - 1] =
            combine_in_run(p, rest ? run[rest - 1] : before, run[k - 1], marks, k, k - rest);
      (Acc &)entry[k] = k > 0 ? run[k - 1] : before;
    }
    fetch(p, inputs, next); // not sooner, or the shuffles would queue behind the loads
    return node;
  }

  static DEVICE void stage_held(const Registers &inputs, WarpTile warp_tile) {
    int slot = inputs.first_slot, last_slot = WARP_ITEMS - 1 - lane_index() * ITEMS;
    FOR_UNROLLED (int k = 0; k < ITEMS; k++) {
      bool is_marked = inputs.marks & 1u << k;
      warp_tile.put_if(is_marked || REJECTS,
                       WarpTile::index_of(is_marked || !REJECTS ? slot : last_slot - k + slot),
                       inputs.held[k]);
      slot += is_marked;
    }
  }

  // Puts the total of the segment that ends at the warp's first mark into slot 0. `prefix` is that
  // segment's total before the warp.
  static DEVICE void close_open_segment(const Params &p, WarpTile warp_tile, Acc prefix) {
    const OpenSegment &segment = warp_tile.open_segment();
    int length = segment.length;
    for (int rest = length; rest;) {
      int bit = 31 - __clz(rest);
      rest ^= 1 << bit;
      const Acc *saved = bit < log2_of(ITEMS) ? &segment.run[(length - rest) % ITEMS - 1]
                                              : &segment.runs[bit - log2_of(ITEMS)];
      Acc node = {};
      ((node.*Value::MEMBER = saved->*Value::MEMBER), ...);
      prefix = Program::combine(p, prefix, node);
    }
    if (lane_index() != 0) return;
    Entry entry = warp_tile.get(0);
    (Acc &)entry = prefix;
    warp_tile.put_if(true, 0, entry);
  }

  // Copies `count` slots, from slot `skipped` on, so that slot j goes to output index first + j.
  // It calls write(wanted, out, index, offset), which must store `out` at index + offset if wanted.
  // The warp's stores start at multiples of 32 elements.
  template <bool FROM_BACK, class Write>
  static DEVICE void copy_out(const Params &p, WarpTile warp_tile, gp_i64 first, int skipped,
                              int count, Write write) {
    constexpr int ROWS = smaller(3, ITEMS);
    FOR_ROLLED (int start = -(int)(first & 31); start < skipped + count; start += 32 * ROWS) {
      int j = start + lane_index(), index = WarpTile::index_of(FROM_BACK ? WARP_ITEMS - 1 - j : j);
      Entry entry[ROWS] = {};
      FOR_UNROLLED (int row = 0; row < ROWS; row++) {
        if ((gp_u32)(j - skipped + row * 32) < count)
          entry[row] = warp_tile.get(index + row * (FROM_BACK ? -33 : 33));
      }
      gp_u32 fault[ROWS] = {};
      FOR_UNROLLED (int row = 0; row < ROWS; row++) {
        bool wanted = (gp_u32)(j - skipped + row * 32) < count;
        write(wanted, Program::store(p, entry[row], fault[row]), first + j, row * 32);
        if (!wanted) fault[row] = 0;
      }
      if constexpr (Program::STORE_CAN_FAULT) // in the total of the segment before the slot
        check_results(p, fault, [&](int row) { return first + (j + row * 32 - 1); });
    }
  }

  // Stores at index + offset. The offset is a constant, which becomes part of the instruction.
  template <class... Output>
  static DEVICE void write_if(List<Output...>, const Params &p, bool wanted, Out out, gp_i64 index,
                              int offset) {
    (store_global_if(wanted,
                     Output::address(p) + index * Output::step(p) + offset * Output::step(p),
                     out.*Output::MEMBER),
     ...);
  }
  using Kept = typename Program::KeptOutputs;
  using Rejected = typename Program::RejectedOutputs;
  using Folded = typename Program::FoldedOutputs;

  static DEVICE void write_count(const Params &p, gp_i64 marked) {
    Entry total = {};
    total.*COUNT = (Count)marked;
    gp_u32 unused;
    write_if(typename Program::CountOutputs(), p, true, Program::store(p, total, unused), 0, 0);
    if (marked > p.capacity || (REJECTS && p.length - marked > p.rejected_capacity))
      write_fault(p.faults, GP_FAULT_OVERALL, GP_FAULT_TOO_SHORT);
  }

  // The two marks that have only half the usual outputs: the input's very first mark ends no
  // segment, and the one for the end of the input has no element to keep.
  static DEVICE void write_edges(const Params &p, WarpTile warp_tile, gp_i64 first, int kept,
                                 bool has_end) {
    gp_u32 fault = 0;
    if (first == 0 && kept > 0)
      write_if(Kept(), p, true, Program::store(p, warp_tile.get(0), fault), 0, 0);
    if (has_end && first + kept > 0) {
      write_if(Folded(), p, true, Program::store(p, warp_tile.get(WarpTile::index_of(kept)), fault),
               first + kept, -1);
      if constexpr (Program::STORE_CAN_FAULT) {
        if (fault > GP_NO_FAULT) report_spoiled(p, fault, first + kept - 1);
      }
    }
  }

  // A warp whose elements do not fit the outputs writes none. write_count reports that as a fault.
  static DEVICE void finish(const Params &p, gp_u32 tile, WarpTile warp_tile, const Acc *boundary) {
    int warp = warp_index();
    int elements = count_from(p, (gp_i64)tile * TILE, TILE) - warp * WARP_ITEMS;
    if (elements < 0) return;
    gp_i64 first = boundary[warp].*COUNT;
    bool has_end = elements < WARP_ITEMS;
    int kept = (int)(boundary[warp + 1].*COUNT - (Count)first) - has_end;
    if (has_end && lane_index() == 0) write_count(p, first + kept);
    if (kept + has_end > 0 && first + kept <= p.capacity) {
      if (FOLDS) close_open_segment(p, warp_tile, boundary[warp]);
      if (FOLDS && (first == 0 || has_end) && lane_index() == 0)
        write_edges(p, warp_tile, first, kept, has_end);
      __syncwarp();
      int skipped = FOLDS && first == 0 && kept > 0;
      copy_out<false>(p, warp_tile, first, skipped, kept - skipped,
                      [&](bool wanted, Out out, gp_i64 index, int offset) {
                        write_if(Kept(), p, wanted, out, index, offset);
                        write_if(Folded(), p, wanted, out, index, offset - 1);
                      });
    }
    first = (gp_i64)tile * TILE + warp * WARP_ITEMS - first;
    int rejected = min(elements, WARP_ITEMS) - kept;
    if (REJECTS && first + rejected <= p.rejected_capacity) {
      copy_out<true>(p, warp_tile, first, 0, rejected,
                     [&](bool wanted, Out out, gp_i64 index, int offset) {
                       write_if(Rejected(), p, wanted, out, index, offset);
                     });
    }
    __syncwarp();
  }
};

template <class Program, class Tuning>
using SelectKernel = ScanPipeline<Program, Tuning, SelectWorker<Program, Tuning>>;

#endif
