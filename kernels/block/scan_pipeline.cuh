// A scan in pairwise order that reads and writes each element once.
//
// Resident blocks work in turns, and each tile passes through a block like this:
//
//   turn -2         the clerk draws its ticket
//   turn -1         the workers fetch it
//   turn 0          they park its tree in shared memory
//   turn 1          the clerk publishes its total, and the workers shelve what they held back
//   turn DEPTH - 2  the scout looks at the earlier tiles' totals, which have had time to arrive
//   turn DEPTH - 1  the scout folds those into the tile's boundaries
//   turn DEPTH      the workers finish and store it, and park another in its place
//
// The clerk and the scout are a warp each, beyond the THREADS workers. They take every wait on
// other blocks, so the workers only ever wait for memory.

static_assert(DEPTH >= 3, "a total is published before its boundaries are found");
constexpr int BLOCK_THREADS = THREADS + GP_SCAN_HELPER_THREADS;

// What is written in one turn is read in the next, from the other side.
struct Board {
  Acc warp_tree[DEPTH][WARPS], boundary[2][WARPS + 1];
  gp_u32 drawn[2], first_tile, stamp;
};

// Every warp keeps its own copy.
struct Turn {
  gp_u32 tile[DEPTH + 2]; // tile[k] is finished k turns from now
  gp_u32 number = 0;
  int slot = 0, side = 0;

  DEVICE explicit Turn(const Board &board) {
    FOR_UNROLLED (int k = 0; k <= DEPTH; k++) tile[k] = NO_TILE;
    tile[DEPTH + 1] = board.first_tile;
  }

  // Tickets only rise, so after a turn without a tile there are no more.
  DEVICE bool is_last() const { return tile[0] != NO_TILE && tile[1] == NO_TILE; }

  // Where tile[k] is parked.
  DEVICE int slot_of(int k) const { return slot + k < DEPTH ? slot + k : slot + k - DEPTH; }

  // Unlike __syncthreads, this barrier may be reached from different places by different warps.
  DEVICE void advance(const Board &board) {
    asm volatile("barrier.sync 1, %0;" ::"n"(BLOCK_THREADS) : "memory");
    number++;
    slot = slot_of(1);
    side ^= 1;
    FOR_UNROLLED (int k = 0; k <= DEPTH; k++) tile[k] = tile[k + 1];
    tile[DEPTH + 1] = board.drawn[side];
  }
};

DEVICE void run_clerk(const Params &p, Board &board) {
  int lane = lane_index();
  for (Turn turn(board); !turn.is_last(); turn.advance(board)) {
    if (turn.tile[DEPTH - 1] != NO_TILE) {
      Acc *tree = board.warp_tree[turn.slot_of(DEPTH - 1)];
      Acc node = build_lane_tree<WARPS>(p, lane < WARPS ? tree[lane] : Acc());
      if (lane == WARPS - 1 && !is_lone_tile(p))
        publish_total(p, turn.tile[DEPTH - 1], board.stamp, node);
      if (lane < WARPS) tree[lane] = node;
    }
    if (lane == 0) board.drawn[turn.side ^ 1] = Ticket::tile_after(p, turn.tile[DEPTH + 1]);
  }
}

DEVICE void run_scout(const Params &p, Board &board) {
  __shared__ History history;
  // No loop runs on zeros, as it might on whatever the memory held.
  if (HAS_LOOPS) history.group_total[lane_index()] = history.group_total[lane_index() + 32] = Acc();
  Lookback lookback = {board.stamp};
  for (Turn turn(board); !turn.is_last(); turn.advance(board)) {
    gp_u32 tile = turn.tile[1];
    Acc own_group = tile != NO_TILE ? lookback.catch_up(p, history, tile) : Acc();
    if (turn.tile[2] != NO_TILE) lookback.look(p, turn.tile[2]);
    if (tile != NO_TILE) {
      history.find_boundaries(p, tile, own_group, board.warp_tree[turn.slot_of(1)],
                              board.boundary[turn.side ^ 1]);
    }
  }
}

// With no earlier tiles, the boundaries follow from the tile's own tree.
DEVICE void run_lone_scout(const Params &p, Board &board) {
  int lane = lane_index();
  for (Turn turn(board); !turn.is_last(); turn.advance(board)) {
    if (turn.tile[1] == NO_TILE) continue;
    Acc node = lane < WARPS ? board.warp_tree[turn.slot_of(1)][lane] : Acc();
    Prefix prefix = extend_by_lanes<2 * WARPS>(p, Prefix::initial(p), node, min(lane, WARPS));
    if (lane <= WARPS) board.boundary[turn.side ^ 1][lane] = prefix.value;
  }
}

DEVICE void run_worker(const Params &p, Board &board) {
  int warp = warp_index();
  gp_u32 faults = 0;
  TileInputs inputs = {};
  for (Turn turn(board);; turn.advance(board)) {
    Shelf shelf(turn.number, turn.slot, warp);
    if (turn.tile[0] != NO_TILE) finish(p, turn.tile[0], shelf, board.boundary[turn.side], faults);
    if (turn.is_last()) break;
    if (turn.tile[DEPTH - 1] != NO_TILE) shelve(inputs, shelf);
    // The first turn parks no tile, but fetches one. A fetch of its own would compile slower.
    if (turn.tile[DEPTH] != NO_TILE || turn.tile[DEPTH + 1] != NO_TILE) {
      Acc total = park(p, inputs, turn.tile[DEPTH], turn.tile[DEPTH + 1], shelf, faults);
      if (lane_index() == 31) board.warp_tree[turn.slot][warp] = total;
    }
  }
  report(p, faults);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, 1)
    gpuprim_scan(const __grid_constant__ Params p) {
  follow_last_kernel();
  __shared__ Board board;
  if (threadIdx.x == 0 && is_lone_tile(p)) {
    board.stamp = board.first_tile = 0;

  } else if (threadIdx.x == 0) {
    Ticket ticket = Ticket::draw(p);
    board.stamp = ticket.stamp();
    board.first_tile = ticket.redeem(p);
  }
  __syncthreads();
  if (board.first_tile == NO_TILE) return;
  int warp = warp_index();
  if (warp < WARPS) {
    run_worker(p, board);
  } else if (warp == WARPS && is_lone_tile(p)) {
    run_lone_scout(p, board);
  } else if (warp == WARPS) {
    run_scout(p, board);
  } else {
    run_clerk(p, board);
  }
}
