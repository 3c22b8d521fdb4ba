// A block's sort of unsigned integers, here called words. Each thread sorts ITEMS words in its
// registers, and then runs of them are merged in shared memory. It is not stable, so words that are
// equal must be interchangeable.
#ifndef GPUPRIM_KERNELS_BLOCK_WORD_SORT_CUH
#define GPUPRIM_KERNELS_BLOCK_WORD_SORT_CUH

#include "common/utility.cuh"

namespace word_sort {

constexpr int ITEMS = 16;

// Fills the slots that hold no element.
template <class Word> constexpr Word PADDING = ~Word(0);

// The block's words in shared memory. Thread t owns the ITEMS slots from t * ITEMS. A gap after
// every 128 bytes, or every thread's slots, puts the threads' first slots in different banks.
template <class Word> struct Slots {
  static constexpr unsigned GAP_EVERY = sizeof(Word) == 4 ? 32 : ITEMS;
  Word *words;

  static __host__ __device__ constexpr unsigned bytes(unsigned count) {
    return (count + count / GAP_EVERY) * sizeof(Word);
  }
  DEVICE Word &operator[](unsigned slot) const { return words[slot + slot / GAP_EVERY]; }
  DEVICE Word *own() const { return &(*this)[threadIdx.x * ITEMS]; }
};

// Batcher's odd-even merge sort, of each `width` words. That is a power of two, or above ITEMS.
template <class Word> DEVICE void sort_in_thread(Word (&word)[ITEMS], int width) {
  FOR_UNROLLED (int level = 0; level < log2_of(ITEMS); level++) {
    int run = 1 << level;
    if (run >= width) break;
    FOR_UNROLLED (int step = 0; step < log2_of(ITEMS); step++) {
      int distance = run >> step;
      FOR_UNROLLED (int i = 0; i < ITEMS; i++) {
        int j = i + distance;
        if (!distance || i / (2 * run) != j / (2 * run) || !(i & distance) != !step) continue;
        Word a = word[i], b = word[j];
        word[i] = b < a ? b : a;
        word[j] = b < a ? a : b;
      }
    }
  }
}

// Merges the sorted slots from `first` to `middle` with those from there to `end`. The whole block
// must call this. Each thread names the two runs that its own slots lie in, and finds where its
// share of the result starts in them by a binary search (the merge path method).
template <class Word> DEVICE void merge_runs(Slots<Word> slots, int first, int middle, int end) {
  int before = (int)threadIdx.x * ITEMS - first;
  bool takes_part = first < middle && middle < end && first + before < end;
  Word word[ITEMS] = {};
  if (takes_part) {
    int i = first + max(0, before - (end - middle)), high = min(first + before, middle);
    int both = first + before + middle; // the sum of the two positions
    while (i < high) {
      int probe = (i + high) >> 1;
      if (slots[both - 1 - probe] < slots[probe])
        high = probe;
      else
        i = probe + 1;
    }
    int j = both - i;
    Word a = i < middle ? slots[i] : PADDING<Word>, b = j < end ? slots[j] : PADDING<Word>;
    FOR_UNROLLED (int item = 0; item < ITEMS; item++) {
      bool takes_b = b < a;
      word[item] = takes_b ? b : a;
      int next = takes_b ? ++j : ++i;
      Word following = next < (takes_b ? end : middle) ? slots[next] : PADDING<Word>;
      a = takes_b ? a : following;
      b = takes_b ? following : b;
    }
  }
  __syncthreads();
  if (takes_part) {
    FOR_UNROLLED (int item = 0; item < ITEMS; item++) slots.own()[item] = word[item];
  }
  __syncthreads();
}

// Sorts rows of `length` words. They start every `width` slots, which is a power of two or a
// multiple of ITEMS, and take `count` slots together. `reach` saves rounds if it is less than the
// length: the words must then be in order already, apart from stretches of at most that many.
template <class Word>
DEVICE void sort_rows(Slots<Word> slots, int count, int width, int length, int reach) {
  int own = threadIdx.x * ITEMS, row = width > ITEMS ? own / width * width : own;
  if (own < count) {
    Word word[ITEMS];
    int within_row = width < ITEMS ? width - 1 : ITEMS - 1, left_in_row = length - (own - row);
    FOR_UNROLLED (int item = 0; item < ITEMS; item++)
      word[item] = (item & within_row) < left_in_row ? slots.own()[item] : PADDING<Word>;
    sort_in_thread(word, width);
    FOR_UNROLLED (int item = 0; item < ITEMS; item++) slots.own()[item] = word[item];
  }
  __syncthreads();

  // Once runs are as long as `reach`, a stretch lies in at most two. So it is enough to merge each
  // run with one neighbour, and then, in pairs that are shifted by a run, with the other.
  int row_end = min(row + width, count);
  for (int run = ITEMS, shift = 0; run < width;) {
    int first = row + ((own - row + shift) & -(2 * run)) - shift;
    merge_runs(slots, max(first, row), first + run, min(first + 2 * run, row_end));
    if (shift || 2 * run >= width) break;
    if (run >= reach)
      shift = run;
    else
      run *= 2;
  }
}

} // namespace word_sort

#endif
