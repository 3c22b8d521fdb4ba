// A scan or reduction of each line of a shape, in the pairwise order that the line would have
// alone. A team of threads walks along a piece of a line. In each step, every member takes a run of
// ITEMS. The totals of the steps are combined as in a binary counter. Lines that need only one step
// come in batches, since finding them would take longer than folding them.
//
// device/rows.cuh and device/columns.cuh each have a Team, which knows where the elements lie and
// how its members talk to each other:
//   begin                starts on the lines of a block, if the pass has so many
//   piece, member, size  the team's gp_piece, the thread's position in the team, and the members
//   line, exists         the number of a step's line, and whether there is such a line
//   must_skip            as in stop.cuh, for all the threads that work together
//   fetch, load          start reading a step, and give the thread's run of it
//   share                takes each member's total, and gives the step's
//   extend, next         after that: a prefix with the totals of the first members, and the prefix
//                        that the next member has
//   store                writes the thread's run of results
#ifndef GPUPRIM_KERNELS_BLOCK_LINE_FOLD_CUH
#define GPUPRIM_KERNELS_BLOCK_LINE_FOLD_CUH

#include "block/access.cuh"
#include "block/tree.cuh"
#include "common/dependent_launch.cuh"
#include "common/pass.h"
#include "common/program.cuh"
#include "common/scalar_types.h"
#include "common/utility.cuh"

// A thread's ITEMS elements of a step, which lie `stride` apart. The first `count` of them exist.
// They are read one by one, so a line may start anywhere.
template <class Program, class Tuning, class = typename Program::Inputs,
          class = typename Program::LaggedInputs>
struct StridedItems;

template <class Program, class Tuning, class... Input, class... LaggedInput>
struct StridedItems<Program, Tuning, List<Input...>, List<LaggedInput...>> {
  using Params = KernelParams<Program>;
  using Acc = typename Program::Acc;
  using Single = InputLoader<Program, Tuning, 1, 1>;
  static constexpr int N = Tuning::ITEMS;
  typename Program::In in[N];

  static DEVICE Acc *totals(const Params &p) { return (Acc *)p.pass.workspace; }
  static DEVICE bool are_totals(const Params &p) { return p.pass.kind == GP_FOLD_TOTALS; }

  // A total is read in whole words, so its padding is written too. Otherwise compute-sanitizer
  // would report a read of uninitialised memory.
  static DEVICE void write_total(const Params &p, gp_i64 index, Acc total) {
    if constexpr (Program::ACC_HAS_PADDING) {
      volatile gp_u32 *words = (gp_u32 *)(totals(p) + index);
      FOR_ROLLED (int k = 0; k < (int)sizeof(Acc) / 4; k++) words[k] = 0;
    }
    totals(p)[index] = total;
  }

  DEVICE void fetch(const Params &p, gp_i64 first, gp_i64 stride, int count) {
    if (are_totals(p)) return;
    FOR_UNROLLED (int i = 0; i < N; i++) {
      gp_i64 index = first + i * stride;
      in[i] = {};
      if (i >= count) continue;
      ((in[i].*Input::MEMBER = Input::address(p)[index * Input::step(p)]), ...);
      ((in[i].*LaggedInput::PREVIOUS =
            Single::template element_before<LaggedInput>(p, index, 1, 0)),
       ...);
    }
  }

  // Past the end the values are arbitrary, unless PADS_WITH_ZEROS.
  template <bool PADS_WITH_ZEROS = false>
  DEVICE void load(const Params &p, gp_i64 first, gp_i64 stride, int count,
                   Acc (&values)[N]) const {
    if (are_totals(p)) {
      FOR_UNROLLED (int i = 0; i < N; i++)
        values[i] = i < count ? totals(p)[first + i * stride] : Acc();
      return;
    }
    gp_u32 faulty = 0; // a bit for each item
    FOR_UNROLLED (int i = 0; i < N; i++) {
      gp_u32 fault = 0;
      bool exists = i < count;
      values[i] = (PADS_WITH_ZEROS || Program::HAS_LOOPS) && !exists
                      ? Acc()
                      : Program::load(p, in[i], exists ? first + i * stride : 0, fault);
      faulty |= (exists && fault) << i;
    }
    Single::report_if(faulty, p, first + (__ffs(faulty) - 1) * stride, 1);
  }

  static DEVICE void store(const Params &p, gp_i64 first, gp_i64 stride, int count,
                           const Acc (&values)[N]) {
    if (are_totals(p)) {
      FOR_UNROLLED (int i = 0; i < N; i++) {
        if (i < count) totals(p)[first + i * stride] = values[i];
      }
      return;
    }
    FOR_UNROLLED (int i = 0; i < N; i++) {
      if (i < count)
        OutputWriter<Program, Tuning, 1>::write_row(p, values + i, first + i * stride, 1);
    }
  }
};

// `prefix` extended by the first `count` values (fewer than N) of a run's tree.
template <class Program, class Acc, int N>
DEVICE Prefix<Program> extend_by_run(const KernelParams<Program> &p, Prefix<Program> prefix,
                                     const Acc (&run)[N], int count) {
  FOR_UNROLLED (int level = log2_of(N) - 1; level >= 0; level--) {
    Acc node = run[(1 << level) - 1];
    FOR_UNROLLED (int end = 3 << level; end < N; end += 2 << level) {
      if (count >= end) node = run[end - 1];
    }
    Prefix<Program> longer = prefix.then(p, node);
    if (count >> level & 1) prefix = longer;
  }
  return prefix;
}

// For a team of TEAM warps. Each gives a total for each of the team's COLUMNS columns, and gets the
// tree over those. Steps alternate between two sides of the shared memory, so one barrier is
// enough.
template <class Program, int TEAM, int COLUMNS> struct WarpTotals {
  using Acc = typename Program::Acc;
  Acc tree[TEAM];
  int side = 0;

  DEVICE Acc share(const KernelParams<Program> &p, Acc *shared, int warp, int column, Acc total,
                   bool has_total) {
    if constexpr (TEAM == 1) return total;
    Acc *totals = shared + side * TEAM * COLUMNS + column;
    side ^= 1;
    if (has_total) totals[warp * COLUMNS] = total;
    __syncthreads();
    FOR_UNROLLED (int k = 0; k < TEAM; k++) tree[k] = totals[k * COLUMNS];
    build_run_tree(p, tree);
    return tree[TEAM - 1];
  }
};

// The length of the longest piece in the pass. All teams that work together take that many steps.
DEVICE int longest_piece(const gp_arguments &p) { return gp_piece_of(&p.pass, 0, 0).length; }

template <class Program, class Tuning, class Team, bool SCANS> struct LineKernel {
  using Params = KernelParams<Program>;
  using Acc = typename Program::Acc;
  using Prefix = ::Prefix<Program>;
  using Items = StridedItems<Program, Tuning>;
  static constexpr int BLOCK_THREADS = Tuning::THREADS, MIN_BLOCKS = Tuning::MIN_BLOCKS;
  static constexpr int N = Tuning::ITEMS, TILE = BLOCK_THREADS * N;
  static constexpr int STATIC_BYTES = 0, DYNAMIC_BYTES = Team::SHARED_BYTES;

  // Adds the total of a step to the counter, which has a partial total for each set bit of `step`.
  // Leaves the partial total that it became in `total`, and gives the prefix after the step.
  static DEVICE Prefix count_step(const Params &p, Acc *partial, int step, bool is_last,
                                  Prefix start, Prefix before, Acc &total) {
    int bit = 0;
    FOR_ROLLED (; step >> bit & 1; bit++) total = Program::combine(p, partial[bit], total);
    if (!is_last) partial[bit] = total;
    if (bit > 0) before = start;
    FOR_ROLLED (int rest = bit > 0 ? step >> bit << bit : 0; rest; rest ^= 1 << (31 - __clz(rest)))
      before = before.then(p, partial[31 - __clz(rest)]);
    return before.then(p, total);
  }

  static DEVICE void scan_step(const Params &p, Team &team, int step, Acc (&run)[N], Prefix current,
                               Acc after) {
    Prefix before = team.extend(p, current, team.member);
    Acc next = team.next(p, current, before);
    resolve_run_tree(p, before, run);
    run[N - 1] = team.member + 1 == team.size ? after : next;
    if (!Items::are_totals(p)) make_results(p, before.value, run);
    team.store(p, step, run);
  }

  // A reduction's last step, of `count` elements. The member in whose run they end has the result.
  static DEVICE void finish(const Params &p, Team &team, int step, const Acc (&run)[N], int count,
                            Prefix current, Prefix after) {
    int owner = 0;
    if (count < team.size * N) {
      owner = count / N;
      after = extend_by_run(p, team.extend(p, current, owner), run, count % N);
    }
    if (!team.exists(p, step) || team.member != owner) return;
    if (team.piece.total != GP_NO_TOTAL)
      Items::write_total(p, team.piece.total, after.value);
    else
      OutputWriter<Program, Tuning, 1>::write_row(p, &after.value, team.line(p, step), 1);
  }

  static DEVICE bool fold_piece(const Params &p, Team &team, int longest) {
    const gp_piece &piece = team.piece;
    bool only_totals = p.pass.kind == GP_TOTAL_PIECES;
    bool knows_end = SCANS && p.pass.kind == GP_FINISH_PIECES && piece.total != GP_NO_TOTAL;
    Prefix start = Prefix::initial(p);
    if (piece.before != GP_NO_TOTAL) start = {Items::totals(p)[piece.before], false};
    Prefix current = start;
    Acc partial[GP_PIECE_BITS];
    team.fetch(p, 0);
    bool is_batch = p.pass.batch > 1;
    FOR_ROLLED (int step = 0, rest = longest;; step++) {
      if (Team::must_skip(p)) return false;
      bool is_last = rest <= team.size * N,
           continues = is_batch ? step + 1 < p.pass.batch : !is_last;
      Acc run[N];
      team.load(p, step, run);
      if (continues) team.fetch(p, step + 1);
      build_run_tree(p, run);
      Acc total = team.share(p, run[N - 1]);
      Prefix after = count_step(p, partial, is_batch ? 0 : step, is_last, start, current, total);
      // A whole piece's total may have been combined with earlier ones before it joined a prefix.
      if (is_last && knows_end) after.value = Items::totals(p)[piece.total];
      if (only_totals) {
        if (is_last && team.exists(p, step) && team.member == 0)
          Items::write_total(p, piece.total, total);
      } else if constexpr (SCANS) {
        scan_step(p, team, step, run, current, after.value);
      } else if (is_last) {
        finish(p, team, step, run, rest, current, after);
      }
      if (!continues) return true;
      if (!is_batch) current = after, rest -= team.size * N;
    }
  }

  static DEVICE void run(const Params &p) {
    wait_for_previous_kernel();
    Team team(p);
    int longest = longest_piece(p);
    FOR_ROLLED (gp_i64 block = blockIdx.x; team.begin(p, block); block += gridDim.x) {
      if (!fold_piece(p, team, longest)) return;
    }
  }
};

#endif
