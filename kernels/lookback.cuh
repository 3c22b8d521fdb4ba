// How a scan's blocks share out tiles and learn what came before each.
//
// Tiles are drawn by ticket, so a block only waits for tiles that a running block already holds, and
// scans that share a GPU cannot deadlock. Each tile's total is published in global memory, and each
// block folds all earlier totals itself: nothing waits on a chain of other blocks.
//
// Every published word carries the launch's stamp, so the scratch needs no clearing, and it readies
// itself for the next launch: the host passes nothing that changes from one launch to the next.

DEVICE void write_shared_word(gp_u64 *slot, gp_u64 word) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(slot), "l"(word) : "memory");
}

DEVICE gp_u64 read_shared_word(const gp_u64 *slot) {
  gp_u64 word;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(slot) : "memory");
  return word;
}

DEVICE gp_u64 *total_slot(const Params &p, gp_u32 tile) {
  return p.scratch + GP_SCRATCH_HEADER_WORDS + (gp_u64)tile * ACC_WORDS;
}

// The counter holds the last launch's stamp in its high half and the next tile in its low half.
struct Ticket {
  gp_u64 word;

  // For lane 0. Seeing one address for all lanes, the compiler would pool their draws, and wait for
  // the result on the spot.
  static DEVICE Ticket draw(const Params &p) {
    gp_u32 lane;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    return {atomicAdd(p.scratch + lane, 1ULL)};
  }
  DEVICE gp_u32 tile() const { return (gp_u32)word; }
  DEVICE gp_u32 stamp() const { return (gp_u32)(word >> 32) + 1; }

  // With a block for each tile, each draws once; otherwise each draws until it comes up empty.
  static DEVICE bool one_each(gp_u32 tiles) { return tiles == gridDim.x; }

  // The launch's last ticket rewinds the counter. It also restamps one unused word, a different one
  // each launch, so that no old stamp survives until the stamps wrap around.
  DEVICE void rewind_if_last(const Params &p, gp_u32 tiles) const {
    if (tile() + 1 != (one_each(tiles) ? tiles : tiles + gridDim.x)) return;
    write_shared_word(p.scratch, (gp_u64)stamp() << 32);
    gp_u64 *aged = total_slot(p, 0) + stamp() % (gp_u32)(p.scratch_words - GP_SCRATCH_HEADER_WORDS);
    if (aged >= total_slot(p, tiles)) write_shared_word(aged, (gp_u64)stamp() << 32);
  }
};

DEVICE void publish_total(const Params &p, gp_u32 tile, gp_u32 stamp, Acc total) {
  Words words = Words::of(total);
  UNROLL for (int i = 0; i < ACC_WORDS; i++) {
    write_shared_word(total_slot(p, tile) + i, (gp_u64)stamp << 32 | words.word[i]);
  }
}

// One look at a tile's total, which may not have been published yet.
struct Glimpse {
  gp_u64 word[ACC_WORDS];

  DEVICE void look(const Params &p, gp_u32 tile) {
    UNROLL for (int i = 0; i < ACC_WORDS; i++) word[i] = read_shared_word(total_slot(p, tile) + i);
  }
  DEVICE bool is_published(gp_u32 stamp) const {
    bool published = true;
    UNROLL for (int i = 0; i < ACC_WORDS; i++) published &= (gp_u32)(word[i] >> 32) == stamp;
    return published;
  }
  DEVICE Acc total() const {
    Words words;
    UNROLL for (int i = 0; i < ACC_WORDS; i++) words.word[i] = (gp_u32)word[i];
    return words.value();
  }
};

// A block's running fold of the tile totals, in shared memory: 32 tiles make a group, and 32 groups
// a span.
struct History {
  static constexpr int SPAN_BITS = 22;
  Acc group_total[64]; // a ring, long enough for the current span and one step beyond
  // Indexed by bit: the latest block of 2^bit spans, and the prefix that ends with it.
  Acc span_block[SPAN_BITS], span_prefix[SPAN_BITS];

  DEVICE Prefix after_spans(const Params &p, gp_u32 spans) const {
    return spans ? Prefix{span_prefix[__ffs(spans) - 1], false} : Prefix::initial(p);
  }

  DEVICE Acc group_tree(const Params &p, gp_u32 span) const {
    return build_lane_tree(p, group_total[span % 2 * 32 + lane_index()]);
  }

  // Writes only at a bit that is clear in `span`: what earlier spans left stays readable, and
  // closing the latest span again does no harm.
  DEVICE void close_span(const Params &p, gp_u32 span) {
    Acc block = group_tree(p, span);
    if (lane_index() == 31) {
      int bit = 0;
      for (; span >> bit & 1; bit++) block = combine(p, span_block[bit], block);
      span_prefix[bit] = after_spans(p, span >> bit << bit).then(p, block).value;
      span_block[bit] = block;
    }
    __syncwarp();
  }
};

// A thread's part in keeping the History.
struct Lookback {
  gp_u32 groups = 0; // how many the History has taken in
  Glimpse glimpse = {};

  DEVICE gp_u32 my_tile() const { return groups * 32 + threadIdx.x; }

  // Called early, so that this load does not queue behind a tile's.
  DEVICE void prepare(const Params &p, gp_u32 tile) {
    if (my_tile() <= tile) glimpse.look(p, my_tile());
  }

  // The whole block finds boundary[w], the prefix before warp w of `tile`; boundary[WARPS] is the
  // prefix after the tile. `warp_tree` is the tree over the tile's warps.
  DEVICE void find_boundaries(const Params &p, History &history, gp_u32 tile, gp_u32 stamp, const Acc *warp_tree, Acc *boundary) {
    int lane = lane_index(), warp = warp_index();
    for (;;) {
      if (my_tile() <= tile) {
        while (!glimpse.is_published(stamp)) glimpse.look(p, my_tile());
      }
      __syncwarp();
      Acc tile_tree = build_lane_tree(p, glimpse.total());
      if (lane == 31) history.group_total[(groups + warp) % 64] = tile_tree;
      __syncthreads();

      int passed = (int)min(tile / 32 - groups, (gp_u32)WARPS);
      bool arrived = passed < WARPS;
      if (warp == passed % WARPS) { // on arrival, the warp that holds the tile's own group
        gp_u32 complete = arrived ? (tile + 1) / 32 : groups + WARPS;
        if (complete / 32 > groups / 32) history.close_span(p, groups / 32);
        if (arrived) {
          gp_u32 tiles_before = tile + (lane == WARPS);
          Prefix prefix = history.after_spans(p, tiles_before / 1024);
          prefix = extend_by_lanes(p, prefix, history.group_tree(p, tile / 1024), tiles_before / 32 % 32);
          prefix = extend_by_lanes(p, prefix, tile_tree, tiles_before % 32);
          prefix = extend_by_lanes<WARPS>(p, prefix, warp_tree[lane % WARPS], lane % WARPS);
          if (lane <= WARPS) boundary[lane] = prefix.value;
        }
      }
      groups += passed;
      __syncthreads();
      if (arrived) return;
      prepare(p, tile);
    }
  }
};
