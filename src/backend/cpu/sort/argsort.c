// Sorts words of 8 bytes, which have a key's rank in their high bits and its position in the low
// ones. The positions break ties, which makes the sort stable.
//
// If the ranks do not fit, the words hold only the highest bits in which they differ. Each stretch
// of words that agree in those is then sorted again, in the same way.
#include "backend/cpu/sort/argsort.h"

#include "backend/cpu/blocks.h"
#include "backend/cpu/sizes.h"
#include "base/integers.h"

typedef struct {
  const gp_sort_job *row;
  int64_t *words;
  int position_bits;
  bool has_positions; // if not, each word's position is its own
  // A word holds (rank - least) >> shift.
  _Atomic uint64_t least, greatest, varying_bits;
  int shift;
  int64_t first_position;
} stretch;

static inline int64_t position_at(const stretch *s, int64_t i) {
  return s->has_positions ? s->words[i] & (((int64_t)1 << s->position_bits) - 1) : i;
}

GP_FOR_EACH_SIZE uint64_t rank_at(gp_order order, const void *keys, int64_t position, size_t size) {
  return gp_rank_of(order, gp_bits_at(keys, position, size), size);
}

GP_FOR_EACH_SIZE void survey(stretch *s, int64_t first, int64_t end, size_t size) {
  gp_order order = s->row->order;
  const void *keys = s->row->unsorted_keys;
  uint64_t any = rank_at(order, keys, position_at(s, 0), size);
  uint64_t least = any, greatest = any, varying_bits = 0;
  for (int64_t i = first; i < end; i++) {
    uint64_t rank = rank_at(order, keys, position_at(s, i), size);
    least = rank < least ? rank : least;
    greatest = rank > greatest ? rank : greatest;
    varying_bits |= rank ^ any;
  }
  s->varying_bits |= varying_bits;
  for (uint64_t seen = s->least; least < seen;)
    if (atomic_compare_exchange_weak(&s->least, &seen, least)) break;
  for (uint64_t seen = s->greatest; greatest > seen;)
    if (atomic_compare_exchange_weak(&s->greatest, &seen, greatest)) break;
}

static void survey_range(void *data, int64_t first, int64_t end) {
  stretch *s = data;
  GP_WITH_SIZE(s->row->key_size, survey, s, first, end);
}

GP_FOR_EACH_SIZE void make_words(const stretch *shared, int64_t first, int64_t end, size_t size) {
  stretch s = {.words = shared->words, shared->position_bits, shared->has_positions};
  gp_order order = shared->row->order;
  const void *keys = shared->row->unsorted_keys;
  uint64_t least = shared->least;
  int shift = shared->shift;
  for (int64_t i = first; i < end; i++) {
    int64_t position = position_at(&s, i);
    uint64_t high_bits = (rank_at(order, keys, position, size) - least) >> shift;
    s.words[i] = (int64_t)(high_bits << s.position_bits) | position;
  }
}

static void make_words_in_range(void *data, int64_t first, int64_t end) {
  const stretch *s = data;
  GP_WITH_SIZE(s->row->key_size, make_words, s, first, end);
}

// Returns whether the words hold all that tells the ranks apart.
static bool sort_by_high_bits(const gp_sorter *sorter, stretch *s, int64_t count) {
  int room = 63 - s->position_bits; // words are signed
  if (8 * (int)s->row->key_size > room) {
    atomic_init(&s->least, UINT64_MAX);
    gp_visit_ranges(sorter, survey_range, s, count);
    if (!s->varying_bits && s->has_positions) return true;
    int excess = gp_bit_length(s->greatest - s->least) - room;
    s->shift = excess > 0 ? excess : 0;
  }
  gp_visit_ranges(sorter, make_words_in_range, s, count);
  gp_quicksort(sorter, s->words, count, sizeof *s->words);
  return s->varying_bits % ((uint64_t)1 << s->shift) == 0;
}

// NOLINTNEXTLINE(misc-no-recursion): each level settles as many bits as a word has room for
static void sort_stretch(const gp_sorter *sorter, stretch *s, int64_t count) {
  if (sort_by_high_bits(sorter, s, count)) return;
  int64_t *words = s->words, next_look = GP_CHUNK;
  int bits = s->position_bits;
  if (sorter->interrupt && gp_is_interrupted(sorter->interrupt)) return;
  for (int64_t first = 0, end = 1; first < count; first = end++) {
    while (end < count && (words[end] ^ words[first]) >> bits == 0) end++;
    if (end - first > 1)
      sort_stretch(sorter, &(stretch){s->row, words + first, bits, .has_positions = true},
                   end - first);
    if (end < next_look) continue;
    if (gp_sorter_must_stop(sorter)) return;
    next_look = end + GP_CHUNK;
  }
}

static void keep_positions(void *data, int64_t first, int64_t end) {
  const stretch *s = data;
  int64_t *words = s->words, added = s->first_position;
  int64_t mask = ((int64_t)1 << s->position_bits) - 1;
#pragma omp simd
  for (int64_t i = first; i < end; i++) words[i] = (words[i] & mask) + added;
}

void gp_argsort(const gp_sorter *sorter, const gp_sort_job *row, int64_t *order,
                int64_t first_position) {
  stretch whole = {row, order, gp_bit_length((uint64_t)row->length - 1),
                   .first_position = first_position};
  sort_stretch(sorter, &whole, row->length);
  gp_visit_ranges(sorter, keep_positions, &whole, row->length);
}
