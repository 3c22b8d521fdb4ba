// The keys become words in place, which are sorted and then become keys again.
//
// That is not stable, which shows only where floats tie although their bits differ: among the
// zeros, and among the NaNs. So if there is a -0 or a NaN, those keys are first copied aside in
// their order. After the sort they overwrite the two stretches where they have come to lie.
#include "backend/cpu/sort/sort_keys.h"

#include "backend/cpu/blocks.h"
#include "backend/cpu/simd/sort_words.h"

typedef struct {
  const gp_sort_job *row;
  const gp_sort_loops *loops;
  gp_word_code code;
  _Atomic bool has_ties;
} coding;

// For floats, the offset is the number of negative NaNs. It makes their words wrap around, so that
// they follow the positive ones.
static gp_word_code code_for(gp_order order, size_t size) {
  bool is_float = order.greatest != order.magnitude;
  return (gp_word_code){is_float ? (int64_t)order.magnitude : 0,
                        (int64_t)(order.flip ^ 1ULL << (8 * size - 1)),
                        (int64_t)(order.magnitude - order.greatest)};
}

static void encode_range(void *data, int64_t first, int64_t end) {
  coding *c = data;
  size_t at = (size_t)first * c->row->key_size;
  if (c->loops->encode((char *)c->row->keys + at, (const char *)c->row->unsorted_keys + at,
                       end - first, &c->code))
    atomic_store_explicit(&c->has_ties, true, memory_order_relaxed);
}

static void decode_range(void *data, int64_t first, int64_t end) {
  const coding *c = data;
  c->loops->decode((char *)c->row->keys + (size_t)first * c->row->key_size, end - first, &c->code);
}

static int64_t first_zero(const coding *c) { return -1 - c->code.offset; } // the other follows it
static int64_t first_nan(const coding *c) { return c->code.magnitude - 2 * c->code.offset + 1; }

// Returns how many zeros and NaNs it has copied to `ties`.
GP_FOR_EACH_SIZE int64_t save_ties(const gp_sorter *sorter, const coding *c, void *ties,
                                   size_t size) {
  const void *words = c->row->keys;
  int64_t saved = 0, zero = first_zero(c), nan = first_nan(c), length = c->row->length;
  for (int64_t chunk = 0; chunk < gp_chunk_count(length); chunk++) {
    if (chunk > 0 && gp_sorter_must_stop(sorter)) break;
    for (int64_t i = chunk * GP_CHUNK, end = gp_chunk_end(chunk, length); i < end; i++) {
      int64_t word = gp_word_at(words, i, size);
      gp_set_bits_at(ties, saved, (uint64_t)word, size);
      saved += ((uint64_t)word - (uint64_t)zero < 2) | (word >= nan);
    }
  }
  return saved;
}

// How many of the sorted words are below this one.
GP_FOR_EACH_SIZE int64_t count_below(const gp_sort_job *row, int64_t word, size_t size) {
  int64_t low = 0;
  for (int64_t high = row->length; low < high;) {
    int64_t middle = (low + high) / 2;
    if (gp_word_at(row->keys, middle, size) < word) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

GP_FOR_EACH_SIZE void sort_with_ties(const gp_sorter *sorter, const coding *c, void *ties,
                                     size_t size) {
  int64_t count = save_ties(sorter, c, ties, size), nan = first_nan(c);
  gp_quicksort(sorter, c->row->keys, c->row->length, size);
  int64_t next[2] = {count_below(c->row, first_zero(c), size), count_below(c->row, nan, size)};
  for (int64_t i = 0; i < count; i++) {
    if (i % GP_CHUNK == 0 && gp_sorter_must_stop(sorter)) return;
    int64_t word = gp_word_at(ties, i, size), at = next[word >= nan]++;
    // Only another thread that writes the keys meanwhile could make this fail.
    if (at < c->row->length) gp_set_bits_at(c->row->keys, at, (uint64_t)word, size);
  }
}

void gp_sort_keys(const gp_sorter *sorter, const gp_sort_job *row, void *room) {
  size_t size = row->key_size;
  coding c = {row, &sorter->loops[size == 8], code_for(row->order, size), false};
  bool keys_are_words = !c.code.magnitude && !c.code.flip;
  if (!keys_are_words || row->keys != row->unsorted_keys)
    gp_visit_ranges(sorter, encode_range, &c, row->length);
  if (!c.has_ties) {
    gp_quicksort(sorter, row->keys, row->length, size);
  } else if (size == 4) {
    sort_with_ties(sorter, &c, room, 4);
  } else {
    sort_with_ties(sorter, &c, room, 8);
  }
  if (!keys_are_words) gp_visit_ranges(sorter, decode_range, &c, row->length);
}
