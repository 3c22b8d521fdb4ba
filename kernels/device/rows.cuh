// Scans and reductions along the last axis; block/line_fold.cuh has the method. A warp
// walks along one row, or takes as many short ones as fit in one step. For long rows the Tuning's
// TEAM is not 1, and all the warps of a block share a row. A warp to each row of 8192 was 15%
// slower on an H200, since the last ones ran long after the others.
//
// The elements of a step are adjacent in memory. The warp reads them in that order, and passes them
// through shared memory to the lanes whose runs they are in. That also serves a few long columns,
// such as those of points with three coordinates: they are INTERLEAVED, and a warp takes them
// together.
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

template <class Program, class Tuning, bool INTERLEAVED> struct RowTeam {
  using Params = KernelParams<Program>;
  using Acc = typename Program::Acc;
  using Prefix = ::Prefix<Program>;
  using Items = StridedItems<Program, Tuning>;
  static constexpr int N = Tuning::ITEMS, WARPS = Tuning::THREADS / 32, TEAM = Tuning::TEAM,
                       STEP = 32 * N;
  static constexpr int SHARED_BYTES =
      (WARPS * GP_ROW_SLOTS(N) + GP_TEAM_SLOTS(TEAM, 1)) * sizeof(Acc);
  static_assert(TEAM == 1 || TEAM == WARPS, "a team's barrier is the block's");

  Items items;
  WarpTotals<Program, TEAM, 1> totals;
  Acc *tile, node;
  gp_piece piece; // for short rows, `first` is that of the warp's first row
  gp_i64 first_row;
  int levels, lanes;      // a row has lanes = 2^levels of each warp
  int warp, size, member; // `warp` counts within the team
  int rows, elements;     // how many the warp's teams have in all
  int span;               // the elements of one step
  int row_step, run_step; // how far a step moves a lane: to another row, or along its row
  int stride;             // between the elements of a run
  int own;                // where the lane's run starts in the warp's part of a step

  static DEVICE Acc *shared() {
    extern __shared__ __align__(16) unsigned char dynamic_shared[];
    return (Acc *)dynamic_shared;
  }

  DEVICE explicit RowTeam(const Params &p) {
    tile = shared() + GP_TEAM_SLOTS(TEAM, 1) + warp_index() * GP_ROW_SLOTS(N);
    levels = TEAM > 1 ? 5 : p.pass.team_bits;
    lanes = 1 << levels;
    warp = TEAM > 1 ? warp_index() : 0;
    size = lanes * TEAM;
    member = threadIdx.x & size - 1;
  }

  static DEVICE bool must_skip(const Params &p) {
    return TEAM > 1 ? block_must_skip(p) : warp_must_skip(p);
  }

  // Lanes beyond the last column repeat its work, and store nothing.
  DEVICE void interleave(const Params &p) {
    rows = stride = (int)p.pass.lines.inner;
    int column = min(lane_index() >> levels, rows - 1);
    if (piece.before != GP_NO_TOTAL) piece.before += column;
    if (piece.total != GP_NO_TOTAL) piece.total += column;
    first_row *= stride;
    elements = piece.length * stride;
    run_step = lanes * N;
    span = run_step * stride;
    own = column + member * N * stride;
  }

  DEVICE bool begin(const Params &p, gp_i64 block) {
    int number = 0, teams = INTERLEAVED ? 1 : 32 >> levels,
        batch = TEAM > 1 || INTERLEAVED ? 1 : p.pass.batch;
    first_row = TEAM > 1 ? block : (block * WARPS + warp_index()) * (teams * batch);
    if (p.pass.pieces > 1) {
      number = (int)(first_row % p.pass.pieces);
      first_row /= p.pass.pieces;
    }
    if (first_row >= p.pass.lines.outer) return false;
    rows = (int)min(p.pass.lines.outer - first_row, (gp_i64)(teams * batch));
    piece = gp_piece_of(&p.pass, first_row, number);
    elements = rows * piece.length - warp * STEP;
    span = TEAM > 1 ? TEAM * STEP : min(teams * piece.length, STEP);
    row_step = batch > 1 ? teams : 0;
    run_step = batch > 1 ? 0 : TEAM * STEP;
    own = (lane_index() >> levels) * piece.length + (lane_index() & lanes - 1) * N;
    stride = 1;
    if (INTERLEAVED) interleave(p);
    return true;
  }

  DEVICE int row(int step) const { return step * row_step + (lane_index() >> levels); }
  DEVICE gp_i64 line(const Params &, int step) const { return first_row + row(step); }
  DEVICE bool exists(const Params &, int step) const { return row(step) < rows; }

  // With a gap after every 32 slots, the lanes' runs start in different banks. A team's runs are
  // aligned, so none has a gap inside.
  DEVICE Acc &slot(int item) const {
    int index = own + item * stride;
    return tile[index + ((TEAM > 1 ? own : index) >> 5)];
  }

  DEVICE gp_i64 first_item(int step) const {
    return piece.first + (step * span + warp * STEP + lane_index());
  }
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
      run[i] = Program::HAS_LOOPS && i >= run_count(step) ? Acc() : slot(i);
  }

  DEVICE Acc share(const Params &p, Acc total) {
    if constexpr (TEAM > 1) {
      node = build_lane_tree(p, total);
      return totals.share(p, shared(), warp, 0, node, lane_index() == 31);
    }
    node = total;
    FOR_ROLLED (int distance = 1; distance < size; distance *= 2) {
      Acc joined = Program::combine(p, from_lane<Program>(node, lane_index() - distance), node);
      if ((member + 1 & 2 * distance - 1) == 0) node = joined;
    }
    return from_lane<Program>(node, lane_index() | size - 1);
  }

  // In a team of warps, only the warp of member `count` gets the right prefix.
  DEVICE Prefix extend(const Params &p, Prefix prefix, int count) const {
    if constexpr (TEAM > 1)
      return extend_by_lanes(p, extend_by_run(p, prefix, totals.tree, warp), node, count & 31);
    FOR_ROLLED (int distance = size / 2; distance > 0; distance /= 2) {
      Prefix longer =
          prefix.then(p, from_lane<Program>(node, lane_index() - member + (count & -distance) - 1));
      if (count & distance) prefix = longer;
    }
    return prefix;
  }

  DEVICE Acc next(const Params &p, Prefix start, Prefix own_prefix) const {
    Acc of_next_warp = extend_by_run(p, start, totals.tree, warp + 1).value;
    Acc of_next_lane = from_lane<Program>(own_prefix.value, lane_index() + 1);
    return TEAM > 1 && lane_index() == 31 ? of_next_warp : of_next_lane;
  }

  DEVICE void store(const Params &p, int step, Acc (&run)[N]) {
    __syncwarp();
    FOR_UNROLLED (int i = 0; i < N; i++) {
      if (TEAM > 1 || i < run_count(step)) slot(i) = run[i];
    }
    __syncwarp();
    FOR_UNROLLED (int i = 0; i < N; i++) run[i] = tile[33 * i + lane_index()];
    Items::store(p, first_item(step), 32, item_count(step), run);
  }
};

template <class Program, class Tuning>
using ReduceRowsKernel = LineKernel<Program, Tuning, RowTeam<Program, Tuning, false>, false>;

template <class Program, class Tuning>
using ScanRowsKernel = LineKernel<Program, Tuning, RowTeam<Program, Tuning, false>, true>;

template <class Program, class Tuning>
using ReduceInterleavedKernel = LineKernel<Program, Tuning, RowTeam<Program, Tuning, true>, false>;

template <class Program, class Tuning>
using ScanInterleavedKernel = LineKernel<Program, Tuning, RowTeam<Program, Tuning, true>, true>;

#endif
