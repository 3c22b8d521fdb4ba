// Pairwise order within a thread and within a warp.
//
// Both keep a Fenwick tree: position k (counted from 1) holds the total of the block that ends at k
// and is as long as k's lowest set bit. Then P(k) = P(k without that bit) op tree[k]. A value only
// ever flows to later positions, so whatever lies past the end cannot reach a result.
//
// Before a shuffle, whole warps call combine, even where one lane needs it. If it holds a loop,
// ptxas 13.0 may never join a lane that called it alone to the others again, and the shuffle hangs.

constexpr int WARPS = THREADS / 32;
#define COUNT_WORDS(field, T) +(sizeof(T) + 3) / 4
constexpr int ACC_WORDS = 0 EACH_PART(COUNT_WORDS);

// Each part has words of its own, as it has registers, so there is nothing to pack and no padding.
struct Words {
  gp_u32 word[ACC_WORDS];

  static DEVICE Words of(Acc value) {
    Words words;
    gp_u32 *next = words.word;
#define PUT_WORDS(field, T) put(next, value.field);
    EACH_PART(PUT_WORDS)
    return words;
  }
  DEVICE Acc value() const {
    Acc value;
    const gp_u32 *next = word;
#define GET_WORDS(field, T) get(next, value.field);
    EACH_PART(GET_WORDS)
    return value;
  }

  template <class T> static DEVICE void put(gp_u32 *&next, T part) {
    if (sizeof(T) < 4)
      *next = part;
    else
      memcpy(next, &part, sizeof part);
    next += (sizeof(T) + 3) / 4;
  }
  template <class T> static DEVICE void get(const gp_u32 *&next, T &part) {
    if (sizeof(T) < 4)
      part = *next;
    else
      memcpy(&part, next, sizeof part);
    next += (sizeof(T) + 3) / 4;
  }
};

// The value of lane `source` modulo 32.
DEVICE Acc from_lane(Acc value, int source) {
  Words words = Words::of(value);
  FOR_UNROLLED (int i = 0; i < ACC_WORDS; i++)
    words.word[i] = __shfl_sync(~0u, words.word[i], source);
  return words.value();
}

// P(k). It is empty for k = 0 without an init, since an operator need not have an identity.
struct Prefix {
  Acc value;
  bool empty;

  static DEVICE Prefix initial(const Params &p) { return {start(p), !HAS_INIT}; }
  DEVICE Prefix then(const Params &p, Acc block) const {
    Acc joined = combine(p, value, block);
    return {!HAS_INIT && empty ? block : joined, false};
  }
};

template <int N> DEVICE void build_run_tree(const Params &p, Acc (&run)[N]) {
  FOR_UNROLLED (int level = 0; level < log2_of(N); level++) {
    FOR_UNROLLED (int k = 1; k <= N; k++) {
      if (k % (2 << level) == 0) run[k - 1] = combine(p, run[k - 1 - (1 << level)], run[k - 1]);
    }
  }
}

// Turns a run's tree into its inclusive prefixes, all but the last: that one's block may reach
// back beyond the run.
template <int N> DEVICE void resolve_run_tree(const Params &p, Prefix before, Acc (&run)[N]) {
  FOR_UNROLLED (int k = 1; k < N; k++) {
    int rest = k & (k - 1);
    run[k - 1] = rest ? combine(p, run[rest - 1], run[k - 1]) : before.then(p, run[k - 1]).value;
  }
}

// The tree over the first LANES lanes' values; the last of those lanes gets the total.
template <int LANES = 32> DEVICE Acc build_lane_tree(const Params &p, Acc node) {
  FOR_UNROLLED (int level = 0; level < log2_of(LANES); level++) {
    Acc joined = combine(p, from_lane(node, lane_index() - (1 << level)), node);
    if ((lane_index() + 1) % (2 << level) == 0) node = joined;
  }
  return node;
}

// `prefix` extended by the first `count` values (fewer than LANES) of a lane tree.
template <int LANES = 32>
DEVICE Prefix extend_by_lanes(const Params &p, Prefix prefix, Acc node, int count) {
  FOR_UNROLLED (int level = log2_of(LANES) - 1; level >= 0; level--) {
    Prefix longer = prefix.then(p, from_lane(node, (count >> level << level) - 1));
    if (count >> level & 1) prefix = longer;
  }
  return prefix;
}

// Turns a run's inclusive prefixes into the scan's results.
template <int N> DEVICE void make_results(const Params &p, Acc before, Acc (&run)[N]) {
  if (!EXCLUSIVE) return;
  FOR_UNROLLED (int i = N - 1; i > 0; i--) run[i] = shift(p, run[i - 1], run[i]);
  run[0] = shift(p, before, run[0]);
}

// Turns the tree over a warp's runs into inclusive prefixes, given those at the warp's ends. Gives
// the prefix before the lane's run.
template <int N>
DEVICE Acc resolve_warp(const Params &p, Acc (&run)[N], Prefix start, const Acc &end) {
  int lane = lane_index();
  Prefix before = extend_by_lanes(p, start, run[N - 1], lane);
  resolve_run_tree(p, before, run);
  Acc after = from_lane(before.value, lane + 1);
  run[N - 1] = lane == 31 ? end : after;
  return before.value;
}

// Whether the tree node that ends at `end` is one of the blocks that `count` elements are cut into.
DEVICE bool is_leftover(int end, int count) { return (count & -(end & -end)) == end; }
