// Finds the prefix before a tile. One warp of each block folds the totals of all earlier tiles
// itself, so nothing waits on a chain of other blocks. 32 tiles make a group, and 32 groups a span.

// The groups taken in at a time: as far as registers allow, more than all blocks draw in a turn.
constexpr int WINDOW = ACC_WORDS <= 4 ? 8 : ACC_WORDS <= 8 ? 4 : ACC_WORDS <= 16 ? 2 : 1;

// The fold so far, in shared memory.
struct History {
  static constexpr int SPAN_BITS = 22;
  alignas(16) Acc tile_tree[WINDOW * 32]; // over each group in the window
  Acc group_total[64];                    // a ring, with room for a span and a window beyond it
  // Indexed by bit: the latest block of 2^bit spans, and the prefix that ends with it.
  Acc span_block[SPAN_BITS], span_prefix[SPAN_BITS];

  DEVICE Prefix after_spans(const Params &p, gp_u32 spans) const {
    return spans ? Prefix{span_prefix[__ffs(spans) - 1], false} : Prefix::initial(p);
  }

  DEVICE Acc group_tree(const Params &p, gp_u32 span) const {
    return build_lane_tree(p, group_total[span % 2 * 32 + lane_index()]);
  }

  // Lanes take runs of tiles here, which needs fewer steps than a lane tree for each group.
  DEVICE void take_in(const Params &p, gp_u32 first_group, gp_u32 tile,
                      const Glimpse (&glimpse)[WINDOW]) {
    int lane = lane_index();
    FOR_UNROLLED (int row = 0; row < WINDOW; row++)
      tile_tree[row * 32 + lane] = glimpse[row].total((first_group + row) * 32 + lane <= tile);
    __syncwarp();
    Pack<Acc, WINDOW> pack = Pack<Acc, WINDOW>::read(tile_tree + lane * WINDOW);
    Acc run[WINDOW];
    FOR_UNROLLED (int i = 0; i < WINDOW; i++) run[i] = pack[i];
    build_run_tree(p, run);
    run[WINDOW - 1] = build_lane_tree<32 / WINDOW>(p, run[WINDOW - 1]);
    Pack<Acc, WINDOW>::of(run).write(tile_tree + lane * WINDOW);
    if ((lane + 1) % (32 / WINDOW) == 0)
      group_total[(first_group + lane * WINDOW / 32) % 64] = run[WINDOW - 1];
    __syncwarp();
  }

  // Writes only at a bit that is clear in `span`: what earlier spans left stays readable, and
  // closing the latest span again does no harm.
  DEVICE void close_span(const Params &p, gp_u32 span) {
    Acc block = from_lane(group_tree(p, span), 31);
    int bit = 0;
    for (; span >> bit & 1; bit++) block = combine(p, span_block[bit], block);
    Acc prefix = after_spans(p, span >> bit << bit).then(p, block).value;
    if (lane_index() == 0) {
      span_prefix[bit] = prefix;
      span_block[bit] = block;
    }
    __syncwarp();
  }

  // boundary[w] is the prefix before warp w of `tile`, and boundary[WARPS] the one after the tile.
  DEVICE void find_boundaries(const Params &p, gp_u32 tile, Acc own_group, const Acc *warp_tree,
                              Acc *boundary) const {
    int lane = lane_index();
    gp_u32 tiles_before = tile + (lane == WARPS);
    Prefix prefix = after_spans(p, tiles_before / 1024);
    prefix = extend_by_lanes(p, prefix, group_tree(p, tile / 1024), tiles_before / 32 % 32);
    prefix = extend_by_lanes(p, prefix, own_group, tiles_before % 32);
    prefix = extend_by_lanes<WARPS>(p, prefix, warp_tree[lane % WARPS], lane % WARPS);
    if (lane <= WARPS) boundary[lane] = prefix.value;
  }
};

// Keeps a History up to date.
struct Lookback {
  gp_u32 stamp;
  gp_u32 groups = 0; // the whole ones that were taken in; the window starts after them
  Glimpse glimpse[WINDOW] = {};

  // Asks for the window's totals, without waiting. The tile's own stands in for later ones.
  DEVICE void look(const Params &p, gp_u32 tile) {
    FOR_UNROLLED (int row = 0; row < WINDOW; row++)
      glimpse[row].look(total_slot(p, min((groups + row) * 32 + lane_index(), tile)));
  }

  DEVICE bool sees_all() const {
    gp_u32 differences = 0;
    FOR_UNROLLED (int row = 0; row < WINDOW; row++) differences |= glimpse[row].differences(stamp);
    return __all_sync(~0u, differences == 0);
  }

  // Follows a look for the same tile. Gives the lane tree over the tile's own group.
  DEVICE Acc catch_up(const Params &p, History &history, gp_u32 tile) {
    for (;; look(p, tile)) {
      if (!sees_all()) continue;
      history.take_in(p, groups, tile, glimpse);
      int passed = (int)min(tile / 32 - groups, (gp_u32)WINDOW);
      gp_u32 complete = passed < WINDOW ? (tile + 1) / 32 : groups + WINDOW;
      if (complete / 32 > groups / 32) history.close_span(p, groups / 32);
      groups += passed;
      if (passed < WINDOW) return history.tile_tree[passed * 32 + lane_index()];
    }
  }
};
