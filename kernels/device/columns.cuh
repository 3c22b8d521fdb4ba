// Scans and reductions along any axis but the last; block/line_fold.cuh has the method. Adjacent
// lanes take adjacent columns, so their accesses are coalesced. A column's team has TEAM threads,
// which the Tuning gives, and which are all in different warps.
//
// Along 8192 columns on an H200, teams of 16 in blocks of 512 threads spilled registers and were
// 12% slower than teams of 8. So were runs of 8 elements, by 3%.
#ifndef GPUPRIM_KERNELS_DEVICE_COLUMNS_CUH
#define GPUPRIM_KERNELS_DEVICE_COLUMNS_CUH

#include "block/line_fold.cuh"
#include "block/tree.cuh"
#include "common/pass.h"
#include "common/program.cuh"
#include "common/scalar_types.h"
#include "common/shared_memory.h"
#include "common/stop.cuh"
#include "common/utility.cuh"

template <class Program, class Tuning> struct ColumnTeam {
  using Params = KernelParams<Program>;
  using Acc = typename Program::Acc;
  using Prefix = ::Prefix<Program>;
  using Items = StridedItems<Program, Tuning>;
  static constexpr int N = Tuning::ITEMS, size = Tuning::TEAM, COLUMNS = Tuning::THREADS / size;
  static constexpr int SHARED_BYTES = GP_TEAM_SLOTS(size, COLUMNS) * sizeof(Acc);

  Items items;
  WarpTotals<Program, size, COLUMNS> totals;
  gp_piece piece;
  gp_i64 first_team;
  // Where the thread's run starts, and how much of its piece is left from there: in the step that
  // is being folded, and in the one that is being fetched.
  struct {
    gp_i64 first;
    int count;
  } current, fetched;
  int member;

  DEVICE explicit ColumnTeam(const Params &) : member(threadIdx.x / COLUMNS) {}

  static DEVICE bool must_skip(const Params &p) { return block_must_skip(p); }

  static DEVICE gp_i64 team_count(const Params &p) {
    return p.pass.lines.outer * p.pass.pieces * p.pass.lines.inner;
  }

  DEVICE bool begin(const Params &p, gp_i64 block) {
    gp_i64 inner = p.pass.lines.inner, teams = team_count(p),
           before = block * COLUMNS * p.pass.batch;
    if (before >= teams) return false;
    first_team = before + threadIdx.x % COLUMNS;
    gp_i64 team = min(first_team, teams - 1), outer = team / inner, column = team - outer * inner;
    int number = 0;
    if (p.pass.pieces > 1) {
      number = (int)(outer % p.pass.pieces);
      outer /= p.pass.pieces;
    }
    piece = gp_piece_of(&p.pass, outer, number);
    if (piece.before != GP_NO_TOTAL) piece.before += column;
    if (piece.total != GP_NO_TOTAL) piece.total += column;
    fetched = {piece.first + column + member * N * inner,
               first_team < teams ? piece.length - member * N : 0};
    return true;
  }

  // Only the last pass of a reduction asks for the line, and that has one team for each.
  DEVICE gp_i64 line(const Params &p, int step) const {
    return first_team + (size == 1 && p.pass.batch > 1 ? step * COLUMNS : 0);
  }
  DEVICE bool exists(const Params &p, int step) const { return line(p, step) < team_count(p); }

  DEVICE void fetch(const Params &p, int step) {
    const gp_lines &lines = p.pass.lines;
    if (step > 0 && size == 1 && p.pass.batch > 1) {
      gp_i64 next = line(p, step), outer = lines.outer > 1 ? next / lines.inner : 0;
      fetched = {next + outer * (lines.length - 1) * lines.inner,
                 exists(p, step) ? piece.length : 0};
    } else if (step > 0) {
      fetched = {fetched.first + size * N * lines.inner, fetched.count - size * N};
    }
    items.fetch(p, fetched.first, lines.inner, fetched.count);
  }

  DEVICE void load(const Params &p, int, Acc (&run)[N]) {
    current = fetched;
    // No result depends on the zeros. But with them the run has registers of its own, and the
    // next step's loads need not wait for those: 15% for a scan on an H200.
    items.template load<(size > 1)>(p, current.first, p.pass.lines.inner, current.count, run);
  }

  DEVICE void store(const Params &p, int, const Acc (&run)[N]) const {
    Items::store(p, current.first, p.pass.lines.inner, current.count, run);
  }

  DEVICE Acc share(const Params &p, Acc total) {
    extern __shared__ __align__(16) unsigned char dynamic_shared[];
    return totals.share(p, (Acc *)dynamic_shared, member, threadIdx.x % COLUMNS, total, true);
  }

  DEVICE Prefix extend(const Params &p, Prefix prefix, int count) const {
    return extend_by_run(p, prefix, totals.tree, count);
  }

  DEVICE Acc next(const Params &p, Prefix start, Prefix) const {
    return extend(p, start, member + 1).value;
  }
};

template <class Program, class Tuning>
using ReduceColumnsKernel = LineKernel<Program, Tuning, ColumnTeam<Program, Tuning>, false>;

template <class Program, class Tuning>
using ScanColumnsKernel = LineKernel<Program, Tuning, ColumnTeam<Program, Tuning>, true>;

#endif
