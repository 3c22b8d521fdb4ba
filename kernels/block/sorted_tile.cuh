// How a tile of keys becomes the words of word_sort.cuh, and how the sorted words become keys and
// values again. The words are made so that sorting them is a stable sort in the order of order.h.
//
// The tile's elements are numbered from 0, and `Places` says where they are. It has:
//   count              how many there are
//   slot(k)            the slot of element k, before the sort and after it; past the end, any slot
//   from(k)            its index in the arrays that are read
//   first              the index at which the sorted elements are written
//   goes_to_spare(k)   whether the element is written to the second of two buffers
#ifndef GPUPRIM_KERNELS_BLOCK_SORTED_TILE_CUH
#define GPUPRIM_KERNELS_BLOCK_SORTED_TILE_CUH

#include "block/word_sort.cuh"
#include "common/order.h"

namespace word_sort {

constexpr int NUMBER_BITS = 16; // enough for the number of any element of a tile

// Keys or values.
struct Column {
  const void *from;
  void *to[2];
  int size;
};

// One of a thread's elements, whose number in the tile is k.
struct Element {
  int item, k;
  bool exists;
};

// Each warp takes 32 * ITEMS elements, and its lanes take neighbouring ones. Those past the end of
// the tile are visited too, since a branch around each costs more than its work.
template <class Places, class Visit>
DEVICE void for_each_element(const Places &places, Visit visit) {
  int first = threadIdx.x / 32 * 32 * ITEMS + threadIdx.x % 32;
  // Otherwise the compiler keeps every element's addresses from one use to the next, and spills
  // them.
  asm volatile("" : "+r"(first));
  int left = places.count - first;
  if (left <= 0) return;
  FOR_UNROLLED (int item = 0; item < ITEMS; item++)
    visit(Element{item, first + item * 32, item * 32 < left});
}

template <class T, class Places, class Wide>
DEVICE void read_column(const Places &places, const void *from, Wide (&own)[ITEMS]) {
  for_each_element(places, [&](Element e) {
    const T *at = (const T *)from + places.from(e.k);
    if (e.exists) own[e.item] = *at;
  });
}

template <class T, class Places, class ValueOf>
DEVICE void write_column(const Places &places, const Column &column, ValueOf value_of) {
  T *result = (T *)column.to[0] + places.first, *spare = (T *)column.to[1] + places.first;
  for_each_element(places, [&](Element e) {
    T *at = (places.goes_to_spare(e.k) ? spare : result) + e.k, value = value_of(e);
    if (e.exists) *at = value;
  });
}

template <class Places, class Word>
DEVICE void set_slot(const Places &places, Slots<Word> slots, Element e, Word word) {
  Word &slot = slots[places.slot(e.k)];
  if (e.exists) slot = word;
}

// Words of the size of a key, for keys of 4 or 8 bytes that carry nothing along.
//
// Only floats tie without having the same bits: the zeros, and the NaNs. These get a range of words
// each, in which a word is the element's number, and they are read again after the sort. There is
// room for the ranges, since the NaNs need none of their own bit patterns.
template <class Bits> struct KeyWords {
  using Word = Bits;
  static constexpr bool ARE_NUMBERED = false;
  static constexpr Bits SIGN = Bits(1) << (8 * sizeof(Bits) - 1), RANGE = 1 << NUMBER_BITS;
  static constexpr Bits FIRST_ZERO = SIGN, AFTER_ZEROS = FIRST_ZERO + RANGE;

  static DEVICE Word from_float(gp_order order, Bits key, int k) {
    Bits size = key & ~SIGN, greatest = (Bits)order.greatest;
    Word word = (key ^ ~(Bits)order.flip) & SIGN ? FIRST_ZERO - size : AFTER_ZEROS + size;
    if (size == 0) word = FIRST_ZERO + k;
    return size > greatest ? AFTER_ZEROS + RANGE + greatest + k : word;
  }

  template <class Places>
  static DEVICE void load(gp_order order, const Column &keys, const Places &places,
                          Slots<Word> slots) {
    Bits key[ITEMS] = {};
    read_column<Bits>(places, keys.from, key);
    if (order.greatest != order.magnitude)
      for_each_element(places,
                       [&](Element e) { key[e.item] = from_float(order, key[e.item], e.k); });
    else
      for_each_element(places, [&](Element e) { key[e.item] ^= (Bits)order.flip; });
    for_each_element(places, [&](Element e) { set_slot(places, slots, e, key[e.item]); });
  }

  static DEVICE Bits size_in(Word word) {
    return word < FIRST_ZERO ? FIRST_ZERO - word : word - AFTER_ZEROS;
  }

  static DEVICE bool is_numbered(gp_order order, Word word) {
    return size_in(word) - 1 >= (Bits)order.greatest;
  }

  template <class Places>
  static DEVICE void to_floats(gp_order order, const Bits *unsorted, const Places &places,
                               Slots<Word> slots, Bits (&key)[ITEMS]) {
    bool has_numbered = false;
    for_each_element(places, [&](Element e) {
      Word word = key[e.item];
      has_numbered |= e.exists & is_numbered(order, word);
      key[e.item] = size_in(word) | ((word ^ (Bits)order.flip) & SIGN);
    });
    if (!has_numbered) return;
    for_each_element(places, [&](Element e) {
      Word word = slots[places.slot(e.k)];
      if (e.exists && is_numbered(order, word)) key[e.item] = unsorted[places.from(word % RANGE)];
    });
  }

  template <class Places>
  static DEVICE void store(gp_order order, const Column *keys, int, const Places &places,
                           Slots<Word> slots) {
    Bits key[ITEMS] = {};
    for_each_element(places, [&](Element e) { key[e.item] = slots[places.slot(e.k)]; });
    if (order.greatest != order.magnitude)
      to_floats(order, (const Bits *)keys->from, places, slots, key);
    else
      for_each_element(places, [&](Element e) { key[e.item] ^= (Bits)order.flip; });
    __syncthreads(); // a sort in place must have read its zeros and NaNs
    write_column<Bits>(places, *keys, [&](Element e) { return key[e.item]; });
  }
};

// Words that hold, from the highest bits down, an element's segment, its key's rank and its number.
// After the sort, the numbers say where each key and value comes from. Bits of 4 bytes also serve
// narrower keys.
template <class Bits, class WideWord> struct NumberedWords {
  using Word = WideWord;
  static constexpr bool ARE_NUMBERED = true;

  static DEVICE int number_in(Word word) { return int(word % (1 << NUMBER_BITS)); }

  template <class Places>
  static DEVICE void load(gp_order order, const Column &keys, const Places &places,
                          Slots<Word> slots) {
    Bits key[ITEMS] = {};
    if (keys.size == sizeof(Bits) || sizeof(Bits) == 8)
      read_column<Bits>(places, keys.from, key);
    else if (keys.size == 2)
      read_column<gp_u16>(places, keys.from, key);
    else
      read_column<gp_u8>(places, keys.from, key);
    for_each_element(places, [&](Element e) {
      Word rank = gp_rank_of(order, key[e.item], sizeof(Bits));
      set_slot(places, slots, e, rank << NUMBER_BITS | e.k);
    });
  }

  // After `load`, for a tile whose slots are its elements' numbers.
  template <class Places, class Segments>
  static DEVICE void add_segments(const Segments &segments, const Places &places,
                                  Slots<Word> slots) {
    for_each_element(places, [&](Element e) {
      slots[e.k] |= Word(segments.of(e.k)) << (8 * sizeof(Bits) + NUMBER_BITS);
    });
  }

  // A column passes through shared memory, so that global memory is accessed in order.
  template <class T, class Places>
  static DEVICE void move(const Column &column, const Places &places, const int (&source)[ITEMS],
                          T *staged) {
    T own[ITEMS] = {};
    read_column<T>(places, column.from, own);
    __syncthreads();
    for_each_element(places, [&](Element e) { staged[e.k] = own[e.item]; });
    __syncthreads();
    write_column<T>(places, column, [&](Element e) { return staged[source[e.item]]; });
  }

  template <class Places>
  static DEVICE void store(gp_order, const Column *columns, int count, const Places &places,
                           Slots<Word> slots) {
    int source[ITEMS] = {};
    for_each_element(places, [&](Element e) {
      int number = number_in(slots[places.slot(e.k)]);
      source[e.item] = e.exists ? number : 0;
    });
    FOR_ROLLED (const Column *column = columns; column < columns + count; column++) {
      if (column->size == 8)
        move(*column, places, source, (gp_u64 *)slots.words);
      else if (column->size == 4)
        move(*column, places, source, (gp_u32 *)slots.words);
      else if (sizeof(Bits) == 4 && column->size == 2)
        move(*column, places, source, (gp_u16 *)slots.words);
      else if (sizeof(Bits) == 4)
        move(*column, places, source, (gp_u8 *)slots.words);
    }
  }
};

} // namespace word_sort

#endif
