// Scans and reductions along the last axis; block/line_fold.cuh has the method. Each warp works
// alone. It walks along one long row, or takes as many short ones as fit in one step.
//
// The elements of a step are adjacent in memory. The warp reads them in that order, and passes them
// through shared memory to the lanes whose runs they are in.
#ifndef GPUPRIM_KERNELS_DEVICE_ROWS_CUH
#define GPUPRIM_KERNELS_DEVICE_ROWS_CUH

#include "block/line_fold.cuh"
#include "block/tree.cuh"
#include "common/pass.h"
#include "common/program.cuh"
#include "common/scalar_types.h"
#include "common/shared_memory.h"
#include "common/stop.cuh"
#include "common/utility.cuh"

template <class Program, class Tuning> struct RowTeam {
  using Params = KernelParams<Program>;
  using Acc = typename Program::Acc;
  using Prefix = ::Prefix<Program>;
  using Items = StridedItems<Program, Tuning>;
  static constexpr int N = Tuning::ITEMS, WARPS = Tuning::THREADS / 32, STEP = 32 * N;
  static constexpr int SHARED_BYTES = WARPS * GP_ROW_SLOTS(N) * sizeof(Acc);

  Items items;
  Acc *tile, node;
  gp_piece piece; // for short rows, `first` is that of the warp's first row
  gp_i64 first_row;
  int levels, size, member; // the team's size is 2^levels
  int rows, elements;       // how many the warp has in all
  int span;                 // the elements of one step
  int row_step, run_step;   // how far a step moves a lane: to another row, or along its row
  int own;                  // where the lane's run starts in a step

  DEVICE explicit RowTeam(const Params &p) {
    extern __shared__ __align__(16) unsigned char dynamic_shared[];
    tile = (Acc *)dynamic_shared + warp_index() * GP_ROW_SLOTS(N);
    levels = p.pass.team_bits;
    size = 1 << levels;
    member = lane_index() & size - 1;
  }

  static DEVICE bool must_skip(const Params &p) { return warp_must_skip(p); }

  DEVICE bool begin(const Params &p, gp_i64 block) {
    int number = 0, teams = 32 >> levels;
    first_row = (block * WARPS + warp_index()) * (teams * p.pass.batch);
    if (p.pass.pieces > 1) {
      number = (int)(first_row % p.pass.pieces);
      first_row /= p.pass.pieces;
    }
    if (first_row >= p.pass.lines.outer) return false;
    rows = (int)min(p.pass.lines.outer - first_row, (gp_i64)(teams * p.pass.batch));
    piece = gp_piece_of(&p.pass, first_row, number);
    elements = rows * piece.length;
    span = min(teams * piece.length, STEP);
    row_step = p.pass.batch > 1 ? teams : 0;
    run_step = p.pass.batch > 1 ? 0 : STEP;
    own = (lane_index() >> levels) * piece.length + member * N;
    return true;
  }

  DEVICE int row(int step) const { return step * row_step + (lane_index() >> levels); }
  DEVICE gp_i64 line(const Params &, int step) const { return first_row + row(step); }
  DEVICE bool exists(const Params &, int step) const { return row(step) < rows; }

  // With a gap after every 32 slots, the lanes' runs start in different banks.
  DEVICE Acc &slot(int index) const { return tile[index + (index >> 5)]; }

  DEVICE gp_i64 first_item(int step) const { return piece.first + (step * span + lane_index()); }
  DEVICE int item_count(int step) const {
    return min(elements - step * span, span) - lane_index() + 31 >> 5;
  }
  DEVICE int run_count(int step) const {
    return row(step) < rows ? piece.length - step * run_step - member * N : 0;
  }

  DEVICE void fetch(const Params &p, int step) {
    items.fetch(p, first_item(step), 32, item_count(step));
  }

  DEVICE void load(const Params &p, int step, Acc (&run)[N]) {
    items.load(p, first_item(step), 32, item_count(step), run);
    __syncwarp();
    FOR_UNROLLED (int i = 0; i < N; i++) tile[33 * i + lane_index()] = run[i];
    __syncwarp();
    FOR_UNROLLED (int i = 0; i < N; i++)
      run[i] = Program::HAS_LOOPS && i >= run_count(step) ? Acc() : slot(own + i);
  }

  DEVICE Acc share(const Params &p, Acc total) {
    node = total;
    FOR_ROLLED (int distance = 1; distance < size; distance *= 2) {
      Acc joined = Program::combine(p, from_lane<Program>(node, lane_index() - distance), node);
      if ((member + 1 & 2 * distance - 1) == 0) node = joined;
    }
    return from_lane<Program>(node, lane_index() | size - 1);
  }

  DEVICE Prefix extend(const Params &p, Prefix prefix, int count) const {
    FOR_ROLLED (int distance = size / 2; distance > 0; distance /= 2) {
      Prefix longer =
          prefix.then(p, from_lane<Program>(node, lane_index() - member + (count & -distance) - 1));
      if (count & distance) prefix = longer;
    }
    return prefix;
  }

  DEVICE Acc next(const Params &, Prefix, Prefix own_prefix) const {
    return from_lane<Program>(own_prefix.value, lane_index() + 1);
  }

  DEVICE void store(const Params &p, int step, Acc (&run)[N]) {
    __syncwarp();
    FOR_UNROLLED (int i = 0; i < N; i++) {
      if (i < run_count(step)) slot(own + i) = run[i];
    }
    __syncwarp();
    FOR_UNROLLED (int i = 0; i < N; i++) run[i] = tile[33 * i + lane_index()];
    Items::store(p, first_item(step), 32, item_count(step), run);
  }
};

template <class Program, class Tuning>
using ReduceRowsKernel = LineKernel<Program, Tuning, RowTeam<Program, Tuning>, false>;

template <class Program, class Tuning>
using ScanRowsKernel = LineKernel<Program, Tuning, RowTeam<Program, Tuning>, true>;

#endif
