// Combines values in pairwise order within a thread and within a warp. Every level of a scan or
// reduction uses that order, so the bits of a result do not depend on the tuning or the device.
//
// A thread's adjacent values are called a run. Both a run and a warp's lanes keep a Fenwick tree:
// position k (counted from 1) holds the total of the range that ends at k and is as long as k's
// lowest set bit. The prefix P(k) is then combine(P(k without that bit), tree[k]). A value only
// ever flows to later positions, so whatever lies past the end cannot reach a result.
//
// Before a shuffle, the whole warp calls combine, even where only one lane needs the result. If
// combine holds a loop, ptxas 13.0 may never reconverge a lane that called it alone, and the
// shuffle hangs.
#ifndef GPUPRIM_KERNELS_BLOCK_TREE_CUH
#define GPUPRIM_KERNELS_BLOCK_TREE_CUH

#include "common/program.cuh"
#include "common/scalar_types.h"
#include "common/utility.cuh"

// An accumulator as 32-bit words, for shuffles and for publishing. Each field has words of its own,
// just as it has registers of its own, so there is nothing to pack and no padding.
template <class Program, class = typename Program::Fields> struct Words;

template <class Program, class... Field> struct Words<Program, List<Field...>> {
  using Acc = typename Program::Acc;
  static constexpr int COUNT = (0 + ... + ((sizeof(typename Field::Type) + 3) / 4));
  gp_u32 word[COUNT];

  static DEVICE Words of(Acc value) {
    Words words;
    gp_u32 *next = words.word;
    (put(next, value.*Field::MEMBER), ...);
    return words;
  }
  DEVICE Acc value() const {
    Acc value;
    const gp_u32 *next = word;
    (get(next, value.*Field::MEMBER), ...);
    return value;
  }

  template <class T> static DEVICE void put(gp_u32 *&next, T field) {
    if (sizeof(T) < 4)
      *next = field;
    else
      memcpy(next, &field, sizeof field);
    next += (sizeof(T) + 3) / 4;
  }
  template <class T> static DEVICE void get(const gp_u32 *&next, T &field) {
    if (sizeof(T) < 4)
      field = *next;
    else
      memcpy(&field, next, sizeof field);
    next += (sizeof(T) + 3) / 4;
  }
};

// The value of lane `source` modulo 32.
template <class Program, class Acc> DEVICE Acc from_lane(Acc value, int source) {
  Words<Program> words = Words<Program>::of(value);
  FOR_UNROLLED (int i = 0; i < Words<Program>::COUNT; i++)
    words.word[i] = __shfl_sync(~0u, words.word[i], source);
  return words.value();
}

// P(k). It is empty for k = 0 without an init, since an operator need not have an identity.
template <class Program> struct Prefix {
  using Params = KernelParams<Program>;
  using Acc = typename Program::Acc;
  Acc value;
  bool empty;

  static DEVICE Prefix initial(const Params &p) { return {Program::start(p), !Program::HAS_INIT}; }

  // This prefix, extended by the total of the range that follows it.
  DEVICE Prefix then(const Params &p, Acc total) const {
    Acc joined = Program::combine(p, value, total);
    return {!Program::HAS_INIT && empty ? total : joined, false};
  }
};

// The up-sweep: replaces a run's values with their tree. N is a power of two.
template <class Program, class Acc, int N>
DEVICE void build_run_tree(const KernelParams<Program> &p, Acc (&run)[N]) {
  FOR_UNROLLED (int level = 0; level < log2_of(N); level++) {
    FOR_UNROLLED (int k = 1; k <= N; k++) {
      if (k % (2 << level) == 0)
        run[k - 1] = Program::combine(p, run[k - 1 - (1 << level)], run[k - 1]);
    }
  }
}

// The down-sweep: replaces a run's tree with its inclusive prefixes. It leaves the last position
// alone, since that one's range may start before the run.
template <class Program, class Acc, int N>
DEVICE void resolve_run_tree(const KernelParams<Program> &p, Prefix<Program> before,
                             Acc (&run)[N]) {
  FOR_UNROLLED (int k = 1; k < N; k++) {
    int rest = k & (k - 1);
    run[k - 1] =
        rest ? Program::combine(p, run[rest - 1], run[k - 1]) : before.then(p, run[k - 1]).value;
  }
}

// Builds a tree over each LANES adjacent lanes, and returns this lane's node. The last of those
// lanes gets their total.
template <int LANES = 32, class Program, class Acc>
DEVICE Acc build_lane_tree(const KernelParams<Program> &p, Acc node) {
  FOR_UNROLLED (int level = 0; level < log2_of(LANES); level++) {
    Acc joined = Program::combine(p, from_lane<Program>(node, lane_index() - (1 << level)), node);
    if ((lane_index() + 1) % (2 << level) == 0) node = joined;
  }
  return node;
}

// `prefix` extended by the first `count` values (fewer than LANES) of a tree over lanes.
template <int LANES = 32, class Program, class Acc>
DEVICE Prefix<Program> extend_by_lanes(const KernelParams<Program> &p, Prefix<Program> prefix,
                                       Acc node, int count) {
  FOR_UNROLLED (int level = log2_of(LANES) - 1; level >= 0; level--) {
    Prefix<Program> longer =
        prefix.then(p, from_lane<Program>(node, (count >> level << level) - 1));
    if (count >> level & 1) prefix = longer;
  }
  return prefix;
}

// Replaces a run's inclusive prefixes with the scan's results, which differ if it is exclusive.
template <class Program, class Acc, int N>
DEVICE void make_results(const KernelParams<Program> &p, Acc before, Acc (&run)[N]) {
  if (!Program::EXCLUSIVE) return;
  FOR_UNROLLED (int i = N - 1; i > 0; i--) run[i] = Program::shift(p, run[i - 1], run[i]);
  run[0] = Program::shift(p, before, run[0]);
}

// Replaces the tree over a warp's runs with inclusive prefixes, given the prefixes before and after
// the warp's values. Returns the prefix before this lane's run.
template <class Program, class Acc, int N>
DEVICE Acc resolve_warp(const KernelParams<Program> &p, Acc (&run)[N], Prefix<Program> start,
                        const Acc &end) {
  int lane = lane_index();
  Prefix<Program> before = extend_by_lanes(p, start, run[N - 1], lane);
  resolve_run_tree(p, before, run);
  Acc after = from_lane<Program>(before.value, lane + 1);
  run[N - 1] = lane == 31 ? end : after;
  return before.value;
}

// Whether the tree's node at position `end` is one of those that make up P(count). There is one
// such node for each set bit of `count`.
DEVICE bool is_in_prefix(int end, int count) { return (count & -(end & -end)) == end; }

#endif
