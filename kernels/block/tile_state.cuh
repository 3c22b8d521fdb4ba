// What a scan's blocks tell each other through global memory: who has which tile, and the tiles'
// totals. Tiles are drawn by ticket, so a block only waits for tiles that a running block already
// holds, and scans that share a GPU cannot deadlock.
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

// The two are not read as one, so each needs its stamp.
DEVICE void read_shared_pair(const gp_u64 *slot, gp_u64 &first, gp_u64 &second) {
  asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(first), "=l"(second)
               : "l"(slot)
               : "memory");
}

constexpr int TILE = THREADS * ITEMS * GRAIN;
constexpr gp_u32 NO_TILE = ~0u;

// A selection's only tile has nobody to tell, and leaves the scratch as it is.
DEVICE bool is_lone_tile(const Params &p) { return SELECTS && p.tiles == 1; }

DEVICE gp_u64 *total_slot(const Params &p, gp_u32 tile) {
  return p.scratch + GP_SCRATCH_HEADER_WORDS + (gp_u64)tile * ACC_WORDS;
}

// The counter holds the last launch's stamp in its high half and the next tile in its low half.
struct Ticket {
  gp_u64 word;

  static DEVICE Ticket draw(const Params &p) { return {atomicAdd(p.scratch, 1ULL)}; }

  // With a block for each tile, each draws once; otherwise each draws until it comes up empty.
  static DEVICE bool one_each(const Params &p) { return p.tiles == gridDim.x; }
  static DEVICE gp_u32 tile_after(const Params &p, gp_u32 tile) {
    return tile == NO_TILE || one_each(p) ? NO_TILE : draw(p).redeem(p);
  }

  DEVICE gp_u32 stamp() const { return (gp_u32)(word >> 32) + 1; }

  // Gives the tile or NO_TILE.
  DEVICE gp_u32 redeem(const Params &p) const {
    gp_u32 tile = (gp_u32)word, tiles = p.tiles;
    if (tile + 1 == (one_each(p) ? tiles : tiles + gridDim.x)) rewind(p);
    return tile < tiles ? tile : NO_TILE;
  }

  // The launch's last ticket readies the counter. It also restamps one unused word, a different one
  // each launch, so that no old stamp survives until the stamps wrap around.
  DEVICE void rewind(const Params &p) const {
    write_shared_word(p.scratch, (gp_u64)stamp() << 32);
    gp_u64 *aged = total_slot(p, 0) + stamp() % (gp_u32)(p.scratch_words - GP_SCRATCH_HEADER_WORDS);
    if (aged >= total_slot(p, p.tiles)) write_shared_word(aged, (gp_u64)stamp() << 32);
  }
};

DEVICE void publish_total(const Params &p, gp_u32 tile, gp_u32 stamp, Acc total) {
  Words words = Words::of(total);
  FOR_UNROLLED (int i = 0; i < ACC_WORDS; i++) {
    write_shared_word(total_slot(p, tile) + i, (gp_u64)stamp << 32 | words.word[i]);
  }
}

// One look at a tile's total, which may not have been published yet.
struct Glimpse {
  gp_u64 word[ACC_WORDS];

  DEVICE void look(const gp_u64 *slot) {
    if (ACC_WORDS % 2 == 0) {
      FOR_UNROLLED (int i = 0; i + 1 < ACC_WORDS; i += 2)
        read_shared_pair(slot + i, word[i], word[i + 1]);
    } else {
      FOR_UNROLLED (int i = 0; i < ACC_WORDS; i++) word[i] = read_shared_word(slot + i);
    }
  }
  // Zero if it has been published.
  DEVICE gp_u32 differences(gp_u32 stamp) const {
    gp_u32 bits = 0;
    FOR_UNROLLED (int i = 0; i < ACC_WORDS; i++) bits |= (gp_u32)(word[i] >> 32) ^ stamp;
    return bits;
  }
  // No loop may run on a total that only stands in for another.
  DEVICE Acc total(bool is_wanted) const {
    if (HAS_LOOPS && !is_wanted) return Acc();
    Words words;
    FOR_UNROLLED (int i = 0; i < ACC_WORDS; i++) words.word[i] = (gp_u32)word[i];
    return words.value();
  }
};
