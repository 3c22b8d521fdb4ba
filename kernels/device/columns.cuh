// Scans and reductions along any axis but the last; block/line_fold.cuh has the method. Adjacent
// lanes take adjacent columns, so their accesses are coalesced. A column's team has TEAM threads,
// which the Tuning gives, and which are all in different warps.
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
  static constexpr int SHARED_BYTES = GP_COLUMN_SLOTS(Tuning::THREADS, size) * sizeof(Acc);

  Items items;
  Acc tree[size]; // over the members' totals
  gp_piece piece;
  gp_i64 line;
  int member;
  int side; // of the shared memory. Steps alternate, so that one barrier is enough for each
  bool exists;

  DEVICE explicit ColumnTeam(const Params &) : member(threadIdx.x / COLUMNS), side(0) {}

  static DEVICE bool must_skip(const Params &p) { return block_must_skip(p); }

  DEVICE bool begin(const Params &p, gp_i64 block) {
    gp_i64 inner = p.pass.lines.inner, teams = p.pass.lines.outer * p.pass.pieces * inner;
    if (block * COLUMNS >= teams) return false;
    gp_i64 team = block * COLUMNS + threadIdx.x % COLUMNS;
    exists = team < teams;
    if (!exists) team = 0;
    gp_i64 outer = team / inner, column = team - outer * inner;
    int number = 0;
    if (p.pass.pieces > 1) {
      number = (int)(outer % p.pass.pieces);
      outer /= p.pass.pieces;
    }
    piece = gp_piece_of(&p.pass, outer, number);
    piece.first += column + member * N * inner;
    if (piece.before != GP_NO_TOTAL) piece.before += column;
    if (piece.total != GP_NO_TOTAL) piece.total += column;
    piece.length = exists ? piece.length - member * N : 0;
    line = outer * inner + column;
    return true;
  }

  DEVICE gp_i64 first_item(const Params &p, int step) const {
    return piece.first + step * size * N * p.pass.lines.inner;
  }
  DEVICE int item_count(int step) const { return piece.length - step * size * N; }

  DEVICE void fetch(const Params &p, int step) {
    items.fetch(p, first_item(p, step), p.pass.lines.inner, item_count(step));
  }
  DEVICE void load(const Params &p, int step, Acc (&run)[N]) const {
    items.load(p, first_item(p, step), p.pass.lines.inner, item_count(step), run);
  }
  DEVICE void store(const Params &p, int step, const Acc (&run)[N]) const {
    Items::store(p, first_item(p, step), p.pass.lines.inner, item_count(step), run);
  }

  DEVICE Acc share(const Params &p, Acc total) {
    if constexpr (size == 1) return total;
    extern __shared__ __align__(16) unsigned char dynamic_shared[];
    Acc *totals = (Acc *)dynamic_shared + side * Tuning::THREADS;
    side ^= 1;
    totals[threadIdx.x] = total;
    __syncthreads();
    FOR_UNROLLED (int k = 0; k < size; k++) tree[k] = totals[k * COLUMNS + threadIdx.x % COLUMNS];
    build_run_tree(p, tree);
    return tree[size - 1];
  }

  DEVICE Prefix extend(const Params &p, Prefix prefix, int count) const {
    return extend_by_run(p, prefix, tree, count);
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
