// A quicksort that works on whole registers. It partitions without branches, and sorts each range
// that fits in 16 registers by a bitonic network.
#include "backend/cpu/simd/sort_loops.h"

#include "backend/cpu/simd/level.h"
#include "backend/cpu/simd/sort_lanes.h"

enum { MOST_REGISTERS = 16, BATCH = 4 }; // a partition reads a batch of registers at a time

// The registers of a network are an array, which stays out of memory only if its loops are
// unrolled.
#define FOR_UNROLLED _Pragma("GCC unroll 16") for

// In the network, word number k is in register k % count, at lane k / count. So most steps compare
// whole registers, and need no shuffle. This step puts each words k and k ^ mask in order. `bit` is
// the mask's highest.
GP_FOR_EACH_SIZE void order_pairs(lanes *v, int count, int mask, int bit, size_t size) {
  FOR_UNROLLED (int r = 0; r < count; r++) {
    int other = r ^ mask % count;
    if (other < r) continue;
    lanes a = v[r], b = bit < count ? v[other] : exchange_lanes(v[other], mask / count, size);
    lanes low = lesser(a, b, size), high = greater(a, b, size);
    if (bit < count) {
      v[r] = low;
      v[other] = high;
    } else {
      v[other] = exchange_lanes(choose_lanes(high, low, bit / count, size), mask / count, size);
      v[r] = choose_lanes(low, high, bit / count, size);
    }
  }
}

GP_FOR_EACH_SIZE void sort_in_registers(char *words, int64_t length, int count, size_t size) {
  int width = lanes_of(size), levels = __builtin_ctz((unsigned)(count * width));
  size_t bytes = (size_t)width * size;
  lanes v[MOST_REGISTERS];
  FOR_UNROLLED (int r = 0; r < count; r++) // more than half of the registers are needed
    v[r] = load_lanes(words + r * bytes, r < count / 2 ? width : length - (int64_t)r * width, size);
  FOR_UNROLLED (int level = 0; level < levels; level++) {
    order_pairs(v, count, (2 << level) - 1, 1 << level, size);
    FOR_UNROLLED (int step = level - 1; step >= 0; step--)
      order_pairs(v, count, 1 << step, 1 << step, size);
  }
  FOR_UNROLLED (int round = 0; round < __builtin_ctz((unsigned)count); round++) {
    lanes mixed[MOST_REGISTERS];
    FOR_UNROLLED (int r = 0; r < count; r++)
      mixed[r] = interleave(v[r / 2], v[r / 2 + count / 2], r % 2, size);
    FOR_UNROLLED (int r = 0; r < count; r++) v[r] = mixed[r];
  }
  FOR_UNROLLED (int r = 0; r < count; r++)
    store_lanes(words + r * bytes, v[r], r < count / 2 ? width : length - (int64_t)r * width, size);
}

GP_FOR_EACH_SIZE void sort_few(char *words, int64_t length, size_t size) {
  int64_t width = lanes_of(size);
  if (length > 8 * width) {
    sort_in_registers(words, length, 16, size);
  } else if (length > 4 * width) {
    sort_in_registers(words, length, 8, size);
  } else if (length > 2 * width) {
    sort_in_registers(words, length, 4, size);
  } else if (length > width) {
    sort_in_registers(words, length, 2, size);
  } else if (length > 1) {
    sort_in_registers(words, length, 1, size);
  }
}

// The room that a partition has not filled yet. Words below the pivot go to its front.
typedef struct {
  char *front, *back;
} gap;

GP_FOR_EACH_SIZE void put_lanes(gap *room, lanes v, lanes pivot, size_t size) {
  int64_t below = split_lanes(v, pivot, room->front, room->back, size);
  room->front += below * (int64_t)size;
  room->back += (below - lanes_of(size)) * (int64_t)size;
}

// Fills the room, which must be just as long, with words from elsewhere. Single words go first, so
// that the two stores of a register are either apart or at the same place.
GP_FOR_EACH_SIZE void fill_gap(gap *room, const char *words, int64_t count, int64_t pivot,
                               size_t size) {
  int64_t i = 0, width = lanes_of(size);
  for (; i < count % width; i++) {
    int64_t word = gp_word_at(words, i, size), step = word < pivot ? (int64_t)size : 0;
    gp_set_bits_at(room->front, 0, (uint64_t)word, size);
    gp_set_bits_at(room->back, -1, (uint64_t)word, size);
    room->front += step;
    room->back += step - (int64_t)size;
  }
  for (; i < count; i += width)
    put_lanes(room, load_lanes(words + i * (int64_t)size, width, size), each_lane(pivot, size),
              size);
}

// A batch from each end is set aside to make room. Each further batch is read from the end that has
// less room, so no word is overwritten before it is read.
GP_FOR_EACH_SIZE int64_t partition(char *words, int64_t count, int64_t pivot, size_t size) {
  int64_t bytes = lanes_of(size) * (int64_t)size, batch = BATCH * bytes;
  _Alignas(lanes) char aside[sizeof(lanes) * 3 * BATCH];
  gap room = {words, words + count * (int64_t)size}, unread = room;
  int64_t held = 0;
  if (unread.back - unread.front >= 2 * batch) {
    memcpy(aside, unread.front, (size_t)batch);
    memcpy(aside + batch, unread.back - batch, (size_t)batch);
    unread = (gap){unread.front + batch, unread.back - batch};
    held = 2 * batch;
  }
  lanes pivots = each_lane(pivot, size);
  while (held && unread.back - unread.front >= batch) {
    bool takes_front = unread.front - room.front <= batch;
    const char *from = takes_front ? unread.front : unread.back - batch;
    unread.front += takes_front ? batch : 0;
    unread.back -= takes_front ? 0 : batch;
    lanes v[BATCH];
    FOR_UNROLLED (int r = 0; r < BATCH; r++)
      v[r] = load_lanes(from + r * bytes, lanes_of(size), size);
    FOR_UNROLLED (int r = 0; r < BATCH; r++) put_lanes(&room, v[r], pivots, size);
  }
  int64_t rest = unread.back - unread.front;
  memcpy(aside + held, unread.front, (size_t)(held ? batch : rest));
  fill_gap(&room, aside, (held + rest) / (int64_t)size, pivot, size);
  return (room.front - words) / (int64_t)size;
}

static inline int64_t median_of_three(int64_t a, int64_t b, int64_t c) {
  int64_t low = a < b ? a : b, high = a < b ? b : a, capped = high < c ? high : c;
  return low < capped ? capped : low;
}

// The median of three medians of three, of words that are evenly spaced from a random start.
GP_FOR_EACH_SIZE int64_t choose_pivot(const char *words, int64_t count, uint64_t *seed,
                                      size_t size) {
  *seed = *seed * 6364136223846793005U + 1;
  int64_t step = count / 9, median[3];
  int64_t first = (int64_t)((unsigned __int128)*seed * (uint64_t)step >> 64);
  FOR_UNROLLED (int k = 0; k < 3; k++) {
    int64_t at = first + k * step;
    median[k] = median_of_three(gp_word_at(words, at, size), gp_word_at(words, at + 3 * step, size),
                                gp_word_at(words, at + 6 * step, size));
  }
  return median_of_three(median[0], median[1], median[2]);
}

// The longer side of each partition waits, so the ranges that wait are at most one for each
// halving.
GP_FOR_EACH_SIZE void quicksort(char *words, int64_t count, uint64_t seed, size_t size) {
  struct range {
    char *words;
    int64_t count;
  } waiting[64], at = {words, count};
  for (int depth = 0;; at = waiting[--depth]) {
    while (at.count > (int64_t)MOST_REGISTERS * lanes_of(size)) {
      int64_t pivot = choose_pivot(at.words, at.count, &seed, size);
      int64_t below = partition(at.words, at.count, pivot, size), skipped = below;
      if (below == 0) { // the pivot is the least word, so all its copies are finished
        skipped = pivot == gp_greatest_word(size) ? at.count
                                                  : partition(at.words, at.count, pivot + 1, size);
      }
      struct range low = {at.words, below};
      struct range high = {at.words + skipped * (int64_t)size, at.count - skipped};
      waiting[depth++] = low.count < high.count ? high : low;
      at = low.count < high.count ? low : high;
    }
    sort_few(at.words, at.count, size);
    if (depth == 0) return;
  }
}

#define DEFINE_LOOPS(N)                                                                            \
  static void sort_##N(void *words, int64_t count, uint64_t seed) {                                \
    quicksort(words, count, seed, (N) / 8);                                                        \
  }                                                                                                \
  static int64_t partition_##N(void *words, int64_t count, int64_t pivot) {                        \
    return partition(words, count, pivot, (N) / 8);                                                \
  }                                                                                                \
  static bool encode_##N(void *words, const void *keys, int64_t count, const gp_word_code *code) { \
    typedef int##N##_t word;                                                                       \
    word magnitude = (word)code->magnitude, flip = (word)code->flip, offset = (word)code->offset;  \
    word ties = 0;                                                                                 \
    _Pragma("omp simd reduction(+:ties)") for (int64_t i = 0; i < count; i++) {                    \
      word key = ((const word *)keys)[i], plain = key ^ (key >> ((N)-1) & magnitude);              \
      ties += (plain == -1) | ((key & magnitude) > magnitude - offset);                            \
      ((uint##N##_t *)words)[i] = (uint##N##_t)(plain ^ flip) - (uint##N##_t)offset;               \
    }                                                                                              \
    return ties && magnitude;                                                                      \
  }                                                                                                \
  static void decode_##N(void *words, int64_t count, const gp_word_code *code) {                   \
    typedef int##N##_t word;                                                                       \
    word magnitude = (word)code->magnitude, flip = (word)code->flip, offset = (word)code->offset;  \
    _Pragma("omp simd") for (int64_t i = 0; i < count; i++) {                                      \
      word plain = (word)(((uint##N##_t *)words)[i] + (uint##N##_t)offset) ^ flip;                 \
      ((word *)words)[i] = plain ^ (plain >> ((N)-1) & magnitude);                                 \
    }                                                                                              \
  }

DEFINE_LOOPS(32)
DEFINE_LOOPS(64)

const gp_sort_loops GP_AT_LEVEL(gp_sort_loops)[2] = {
    {sizeof(lanes) > 8, sort_32, partition_32, encode_32, decode_32},
    {sizeof(lanes) > 8, sort_64, partition_64, encode_64, decode_64}};
