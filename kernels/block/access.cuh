// Moves elements between memory and registers, 16 bytes at a time where that is possible.
//
// A kernel's source is scalar.h, arguments.h, chain.cuh, turns.cuh, the generated part, pack.cuh,
// this file and the files of its shape, joined by src/backend/cuda/codegen/source.c. The generated
// part defines:
//   THREADS, ITEMS          threads of a block that handle elements, and how many each at a time
//   GRAIN                   1, unless a scan's items are groups of that many; see grains.cuh
//   IN_WIDTH, OUT_WIDTH     neighbouring elements in one access; 1 for strided vectors
//   SHIFTS_IN, SHIFTS_OUT   whether such accesses may be unaligned
//   PARTS                   how many warps' worth of runs make up a reduction's span
//   Params, In, Acc, Out    the arguments; one element of the inputs, accumulator and outputs
//   Entry                   what load gives: an Acc, with further parts in a selection
//   EACH_INPUT, EACH_OUTPUT lists of (field, type, address, step); a strided one has a width of 1
//   EACH_LAGGED_INPUT       the inputs whose previous element is read too
//   EACH_PART               the accumulator's (field, type)
// and the program's routines: load, combine, start, shift and store.

// How many of the `most` elements from `first` on exist.
DEVICE int count_from(const Params &p, gp_i64 first, int most) {
  return p.length - first < most ? (int)(p.length - first) : most;
}

// A thread's ROWS rows of one input, which start STRIDE elements apart. If those may be unaligned,
// it holds the aligned words that they lie in.
template <class T, int ROWS, int STRIDE, bool SHIFTS> struct InputRows {
  using Row = Pack<T, IN_WIDTH>;
  static constexpr int EACH = SHIFTS && STRIDE > IN_WIDTH ? 2 : 1; // neighbours share a word
  static constexpr int WORDS = EACH * ROWS + (SHIFTS && EACH == 1);
  Row word[WORDS];

  static DEVICE int offset_of(int k) { return k / EACH * STRIDE + k % EACH * IN_WIDTH; }
  static DEVICE int lead_of(const T *vector) { return SHIFTS ? Row::misalignment(vector) : 0; }

  static DEVICE bool is_inside(gp_i64 first, int count) {
    return count >= offset_of(WORDS - 1) + IN_WIDTH && (!SHIFTS || first > 0);
  }

  DEVICE void fetch_inside(const T *vector, gp_i64 step, gp_i64 first) {
    const T *from = vector + first * step - lead_of(vector);
    FOR_UNROLLED (int k = 0; k < WORDS; k++) word[k] = Row::read(from + offset_of(k) * step);
  }

  // Only a vector's first and last word can lie partly outside it.
  DEVICE void fetch_anywhere(const T *vector, gp_i64 step, gp_i64 first, int count, gp_i64 length) {
    int lead = lead_of(vector), rest = (int)(length + lead) & IN_WIDTH - 1;
    const T *from = vector + first * step - lead;
    bool has_head = SHIFTS && first == 0;
    Row tail = {};
    if (rest > 0 && count > 0 && length >= rest && count + lead < offset_of(WORDS - 1) + IN_WIDTH)
      tail = Row::read_some(vector + length - rest, 0, rest);
    FOR_UNROLLED (int k = 0; k < WORDS; k++) {
      word[k] = tail;
      if (offset_of(k) + IN_WIDTH <= count + lead && (k > 0 || !has_head))
        word[k] = Row::read(from + offset_of(k) * step);
    }
    if (has_head) word[0] = Row::read_some(from, lead, count + lead);
  }

  DEVICE Row row(const T *vector, int k) const {
    if constexpr (SHIFTS) return word[EACH * k].shifted(word[EACH * k + 1], lead_of(vector));
    return word[k];
  }
};

// A thread's N elements of each input, in rows of IN_WIDTH that start STRIDE elements apart.
// `first` is the index of the first; `count` elements exist from there on.
template <int STRIDE, int N = ITEMS, bool SHIFTS = SHIFTS_IN> struct Inputs {
  static constexpr int ROWS = N / IN_WIDTH;
  static constexpr int RUNS = STRIDE == IN_WIDTH ? 1 : ROWS; // of neighbours
#define DECLARE(field, T, address, step) InputRows<T, ROWS, STRIDE, SHIFTS> field;
#define DECLARE_BEFORE(field, T, address, step) T field##_before[RUNS];
  EACH_INPUT(DECLARE)
  EACH_LAGGED_INPUT(DECLARE_BEFORE)

  // Without SKIPS_TESTS there is no second path for threads far from the ends, which compiles
  // sooner.
  template <bool SKIPS_TESTS = true> DEVICE void fetch(const Params &p, gp_i64 first, int count) {
#define FETCH_INSIDE(field, T, address, step) field.fetch_inside(address, step, first);
#define FETCH_ANYWHERE(field, T, address, step)                                                    \
  field.fetch_anywhere(address, step, first, reach, p.length);
#define FETCH_BEFORE(field, T, address, step)                                                      \
  field##_before[row] =                                                                            \
      row * STRIDE < count                                                                         \
          ? (address + first * step)[(row * STRIDE - (row > 0 || first > 0)) * step]               \
          : T();
    // A word may reach beyond a tile, so what counts is the vector's end.
    int reach = SHIFTS && count > 0 ? count_from(p, first, ROWS * STRIDE + IN_WIDTH) : count;
    if (SKIPS_TESTS && (ROWS > 1 || SHIFTS) &&
        InputRows<gp_u8, ROWS, STRIDE, SHIFTS>::is_inside(first, reach)) {
      EACH_INPUT(FETCH_INSIDE)
    } else {
      EACH_INPUT(FETCH_ANYWHERE)
    }
    FOR_UNROLLED (int row = 0; row < RUNS; row++) {
      EACH_LAGGED_INPUT(FETCH_BEFORE)
    }
  }

  // Values past the end are arbitrary, their faults do not count, and no loop runs on them.
  DEVICE void transform(const Params &p, gp_i64 first, int count, Entry *values,
                        gp_u32 &faults) const {
    In in;
    FOR_UNROLLED (int row = 0; row < ROWS; row++) {
#define ALIGN(field, T, address, step) Pack<T, IN_WIDTH> field##_row = field.row(address, row);
      EACH_INPUT(ALIGN)
      FOR_UNROLLED (int i = 0; i < IN_WIDTH; i++) {
        int item = row * IN_WIDTH + i, offset = row * STRIDE + i;
#define PICK(field, T, address, step) in.field = field##_row.element(i);
#define PICK_PREVIOUS(field, T, address, step)                                                     \
  in.field##_previous = item % (N / RUNS) ? in.field : field##_before[row];
        EACH_LAGGED_INPUT(PICK_PREVIOUS)
        EACH_INPUT(PICK)
        gp_u32 fault = 0;
        values[item] = HAS_LOOPS && offset >= count ? Entry() : load(p, in, first + offset, fault);
        if (offset < count) faults |= fault;
      }
    }
  }
};

#define PACK_OUTPUT(field, T)                                                                      \
  Pack<T, WIDTH> pack[ROWS];                                                                       \
  FOR_UNROLLED (int row = 0; row < ROWS; row++) {                                                  \
    T column[WIDTH];                                                                               \
    FOR_UNROLLED (int i = 0; i < WIDTH; i++) column[i] = out[row * WIDTH + i].field;               \
    pack[row] = Pack<T, WIDTH>::of(column);                                                        \
  }

template <int N>
DEVICE void make_outputs(const Params &p, const Entry *values, int count, Out (&out)[N],
                         gp_u32 &faults) {
  FOR_UNROLLED (int i = 0; i < N; i++) {
    gp_u32 fault = 0;
    out[i] = store(p, values[i], fault);
    if (i < count) faults |= fault;
  }
}

// Stores up to WIDTH neighbouring results, the first at index `first`.
template <int WIDTH>
DEVICE void write_outputs(const Params &p, const Entry *values, gp_i64 first, int count,
                          gp_u32 &faults) {
  constexpr int ROWS = 1;
  Out out[WIDTH];
  make_outputs(p, values, count, out, faults);
#define WRITE(field, T, address, step)                                                             \
  {                                                                                                \
    PACK_OUTPUT(field, T)                                                                          \
    if (count >= WIDTH && (WIDTH == 1 || !SHIFTS_OUT)) {                                           \
      pack->write_whole(address + first * step);                                                   \
    } else if (WIDTH > 1) {                                                                        \
      pack->write_some(address + first, count);                                                    \
    }                                                                                              \
  }
  EACH_OUTPUT(WRITE)
}

// A whole warp stores ROWS whole rows that follow each other. Each lane has OUT_WIDTH results of a
// row, and its first is at index `first`.
template <int ROWS>
DEVICE void write_rows(const Params &p, const Entry *values, gp_i64 first, gp_u32 &faults) {
  constexpr int WIDTH = OUT_WIDTH;
  Out out[ROWS * WIDTH];
  make_outputs(p, values, ROWS * WIDTH, out, faults);
#define WRITE_ROWS(field, T, address, step)                                                        \
  {                                                                                                \
    PACK_OUTPUT(field, T)                                                                          \
    if constexpr (SHIFTS_OUT) Pack<T, WIDTH>::write_shifted(pack, address, first);                 \
    FOR_UNROLLED (int row = 0; !SHIFTS_OUT && row < ROWS; row++)                                   \
      pack[row].write_whole(address + first * step + row * 32 * WIDTH * step);                     \
  }
  EACH_OUTPUT(WRITE_ROWS)
}

DEVICE void report(const Params &p, gp_u32 faults) {
  for (faults >>= 1; faults; faults &= faults - 1) {
    p.faults[__ffs(faults) - 1] = 1;
    *p.has_faulted = 1;
  }
}
