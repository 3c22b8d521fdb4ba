// How a tile of keys becomes the words of word_sort.cuh, and how the sorted words become keys and
// values again. The words are made so that sorting them is a stable sort in the order of order.h.
//
// `Places` says where the tile's elements are. It has:
//   slots             how many slots are in use, with any padding between rows
//   has(slot)         whether an element is in the slot
//   from(slot)        that element's index in the arrays that are read
//   to(slot)          the index to which the slot's element is written after the sort
//   buffer(slot)      in which of two buffers
#ifndef GPUPRIM_KERNELS_BLOCK_SORTED_TILE_CUH
#define GPUPRIM_KERNELS_BLOCK_SORTED_TILE_CUH

#include "block/word_sort.cuh"
#include "common/order.h"

namespace word_sort {

constexpr int SLOT_BITS = 16;

// Keys or values.
struct Column {
  const void *from;
  void *to[2];
  int size;
};

// In memory accesses, each warp has 32 * ITEMS slots, and its lanes take neighbouring ones.
DEVICE int first_strided_slot() { return threadIdx.x / 32 * 32 * ITEMS + threadIdx.x % 32; }

template <class Places, class Visit> DEVICE void for_each_slot(const Places &places, Visit visit) {
  if ((int)threadIdx.x / 32 * 32 * ITEMS >= places.slots) return;
  int first = first_strided_slot();
  // Otherwise the compiler keeps every slot's addresses from one use to the next, and spills them.
  asm volatile("" : "+r"(first));
  FOR_UNROLLED (int item = 0; item < ITEMS; item++) visit(item, first + item * 32);
}

template <class T, class Places, class Element>
DEVICE void read_column(const Places &places, const void *from, Element (&element)[ITEMS]) {
  for_each_slot(places, [&](int item, int slot) {
    element[item] = places.has(slot) ? ((const T *)from)[places.from(slot)] : 0;
  });
}

template <class T, class Places>
DEVICE void write_element(const Places &places, const Column &column, int slot, T element) {
  if (!places.has(slot)) return;
  ((T *)(places.buffer(slot) ? column.to[1] : column.to[0]))[places.to(slot)] = element;
}

// Words of the size of a key, for keys of 4 or 8 bytes that carry nothing along.
//
// Only floats tie without having the same bits: the zeros, and the NaNs. These get a range of words
// each, in which they are numbered by their slots, and are read again after the sort. There is room
// for the ranges, since the NaNs need none of their own bit patterns.
template <class Bits> struct KeyWords {
  using Word = Bits;
  using Key = Bits;
  static constexpr bool HAS_SLOTS = false;
  static constexpr Bits SIGN = Bits(1) << (8 * sizeof(Bits) - 1), RANGE = 1 << SLOT_BITS;
  static constexpr Bits FIRST_ZERO = SIGN, AFTER_ZEROS = FIRST_ZERO + RANGE;

  static DEVICE Word from_float(gp_order order, Bits key, int slot) {
    Bits size = key & ~SIGN, greatest = (Bits)order.greatest;
    Bits number = (key ^ ~(Bits)order.flip) & SIGN ? FIRST_ZERO - size : AFTER_ZEROS + size;
    if (size == 0) number = FIRST_ZERO + slot;
    return size > greatest ? AFTER_ZEROS + RANGE + greatest + slot : number;
  }

  template <class Places, class SegmentOf>
  static DEVICE void load(gp_order order, const Column &keys, const Places &places,
                          Slots<Word> slots, SegmentOf) {
    Bits key[ITEMS] = {};
    read_column<Bits>(places, keys.from, key);
    bool is_float = order.greatest != order.magnitude;
    for_each_slot(places, [&](int item, int slot) {
      Word word = is_float ? from_float(order, key[item], slot) : key[item] ^ (Bits)order.flip;
      slots.strided(first_strided_slot(), item) = places.has(slot) ? word : PADDING<Word>;
    });
  }

  template <class Places>
  static DEVICE void store(gp_order order, const Column *keys, int, const Places &places,
                           Slots<Word> slots) {
    Bits key[ITEMS] = {};
    bool is_float = order.greatest != order.magnitude;
    for_each_slot(places, [&](int item, int) {
      Word word = slots.strided(first_strided_slot(), item);
      Bits size = word < FIRST_ZERO ? FIRST_ZERO - word : word - AFTER_ZEROS;
      key[item] = is_float ? size | ((word ^ (Bits)order.flip) & SIGN) : word ^ (Bits)order.flip;
      bool was_numbered = is_float && size - 1 >= (Bits)order.greatest && word != PADDING<Word>;
      if (was_numbered && places.has(first_strided_slot() + item * 32))
        key[item] = ((const Bits *)keys->from)[places.from(int(word % RANGE))];
    });
    __syncthreads(); // a sort in place must have read its zeros and NaNs
    for_each_slot(places,
                  [&](int item, int slot) { write_element(places, *keys, slot, key[item]); });
  }
};

// Words that hold, from the highest bits down, a key's segment, its rank and its slot. After the
// sort, the slots say where each key and value comes from. A Key of 4 bytes serves narrower ones.
template <class Bits, class WideWord> struct SlotWords {
  using Word = WideWord;
  using Key = Bits;
  static constexpr bool HAS_SLOTS = true;

  template <class Places, class SegmentOf>
  static DEVICE void load(gp_order order, const Column &keys, const Places &places,
                          Slots<Word> slots, SegmentOf segment_of) {
    Bits key[ITEMS] = {};
    if (keys.size == sizeof(Bits) || sizeof(Bits) == 8)
      read_column<Bits>(places, keys.from, key);
    else if (keys.size == 2)
      read_column<gp_u16>(places, keys.from, key);
    else
      read_column<gp_u8>(places, keys.from, key);
    for_each_slot(places, [&](int item, int slot) {
      Word rank = gp_rank_of(order, key[item], sizeof(Bits));
      Word word = (Word(segment_of(slot)) << 8 * sizeof(Bits) | rank) << SLOT_BITS | slot;
      slots.strided(first_strided_slot(), item) = places.has(slot) ? word : PADDING<Word>;
    });
  }

  // A column passes through shared memory, so that global memory is accessed in order.
  template <class T, class Places>
  static DEVICE void move(const Column &column, const Places &places, const int (&source)[ITEMS],
                          T *staged) {
    T element[ITEMS] = {};
    read_column<T>(places, column.from, element);
    __syncthreads();
    for_each_slot(places, [&](int item, int slot) { staged[slot] = element[item]; });
    __syncthreads();
    for_each_slot(places, [&](int item, int slot) {
      if (places.has(slot)) write_element(places, column, slot, staged[source[item]]);
    });
  }

  static DEVICE int slot_of(Word word) { return int(word % (1 << SLOT_BITS)); }

  template <class Places>
  static DEVICE void store(gp_order, const Column *columns, int count, const Places &places,
                           Slots<Word> slots) {
    int source[ITEMS] = {};
    for_each_slot(places, [&](int item, int) {
      source[item] = slot_of(slots.strided(first_strided_slot(), item));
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
