// Moves elements between memory and registers, 16 bytes at a time where that is possible.
//
// A kernel's source is scalar.h, arguments.h, chain.cuh, turns.cuh, the generated part, this file
// and the files of its shape, joined by src/codegen/source.c. The generated part defines:
//   THREADS, ITEMS          threads of a block that handle elements, and how many each at a time
//   IN_WIDTH, OUT_WIDTH     neighbouring elements in one access; 1 for unaligned vectors
//   PARTS                   how many warps' worth of runs make up a reduction's span
//   Params, In, Acc, Out    the arguments; one element of the inputs, accumulator and outputs
//   Entry                   what load gives: an Acc, with further parts in a selection
//   EACH_INPUT, EACH_OUTPUT lists of (field, type, address, step); a strided one has a width of 1
//   EACH_LAGGED_INPUT       the inputs whose previous element is read too
//   EACH_PART               the accumulator's (field, type)
// and the program's routines: load, combine, start, shift and store.

#define DEVICE __device__ __forceinline__
#define FOR_UNROLLED _Pragma("unroll") for

__host__ __device__ constexpr int smaller(int a, int b) { return a < b ? a : b; }
__host__ __device__ constexpr int log2_of(int n) { return n > 1 ? 1 + log2_of(n / 2) : 0; }

template <int BYTES> struct Bits { using Type = uint4; };
template <> struct Bits<8> { using Type = uint2; };
template <> struct Bits<4> { using Type = gp_u32; };
template <> struct Bits<2> { using Type = gp_u16; };
template <> struct Bits<1> { using Type = gp_u8; };

// N neighbouring values as raw bits, so that nothing waits for a load until a value is asked for.
template <class T, int N> struct Pack {
  using Word = typename Bits<sizeof(T) * N>::Type;
  static constexpr int WORDS = sizeof(T) * N / sizeof(Word);
  Word word[WORDS];

  static DEVICE Pack of(const T *values) {
    Pack pack;
    memcpy(pack.word, values, sizeof pack.word);
    return pack;
  }
  static DEVICE Pack read(const T *from) {
    Pack pack;
    FOR_UNROLLED (int i = 0; i < WORDS; i++) pack.word[i] = ((const Word *)from)[i];
    return pack;
  }
  static DEVICE Pack read_some(const T *from, int count) {
    T values[N];
    FOR_UNROLLED (int i = 0; i < N; i++) values[i] = i < count ? from[i] : T();
    return of(values);
  }
  DEVICE void write(T *to) const {
    FOR_UNROLLED (int i = 0; i < WORDS; i++) ((Word *)to)[i] = word[i];
  }
  DEVICE T operator[](int i) const {
    T values[N];
    memcpy(values, word, sizeof values);
    return values[i];
  }
};

// How many of the `most` elements from `first` on exist.
DEVICE int count_from(const Params &p, gp_i64 first, int most) {
  return p.length - first < most ? (int)(p.length - first) : most;
}

// A thread's N elements of each input, in rows of IN_WIDTH that start STRIDE elements apart.
// `first` is the index of the first; `count` elements exist from there on.
template <int STRIDE, int N = ITEMS> struct Inputs {
  static constexpr int ROWS = N / IN_WIDTH;
  static constexpr int RUNS = STRIDE == IN_WIDTH ? 1 : ROWS; // of neighbours
#define DECLARE(field, T, address, step) Pack<T, IN_WIDTH> field[ROWS];
#define DECLARE_BEFORE(field, T, address, step) T field##_before[RUNS];
  EACH_INPUT(DECLARE)
  EACH_LAGGED_INPUT(DECLARE_BEFORE)

  DEVICE void fetch(const Params &p, gp_i64 first, int count) {
#define READ(field, T, address, step)                                                              \
  field[row] = Pack<T, IN_WIDTH>::read(address + first * step + row * STRIDE * step);
#define READ_SOME(field, T, address, step)                                                         \
  field[row] = Pack<T, IN_WIDTH>::read_some(address + first * step + row * STRIDE * step,          \
                                            count - row * STRIDE);
#define READ_BEFORE(field, T, address, step)                                                       \
  field##_before[row] =                                                                            \
      row * STRIDE < count                                                                         \
          ? (address + first * step)[(row * STRIDE - (row > 0 || first > 0)) * step]               \
          : T();
    if (count >= (ROWS - 1) * STRIDE + IN_WIDTH) {
      FOR_UNROLLED (int row = 0; row < ROWS; row++) {
        EACH_INPUT(READ)
      }
    } else {
      FOR_UNROLLED (int row = 0; row < ROWS; row++) {
        EACH_INPUT(READ_SOME)
      }
    }
    FOR_UNROLLED (int row = 0; row < RUNS; row++) {
      EACH_LAGGED_INPUT(READ_BEFORE)
    }
  }

  // Values past the end are arbitrary, their faults do not count, and no loop runs on them.
  DEVICE void transform(const Params &p, gp_i64 first, int count, Entry *values,
                        gp_u32 &faults) const {
    FOR_UNROLLED (int item = 0; item < N; item++) {
      int offset = item / IN_WIDTH * STRIDE + item % IN_WIDTH;
      In in;
#define PICK(field, T, address, step) in.field = field[item / IN_WIDTH][item % IN_WIDTH];
#define PICK_PREVIOUS(field, T, address, step)                                                     \
  in.field##_previous = item % (N / RUNS) ? field[(item - 1) / IN_WIDTH][(item - 1) % IN_WIDTH]    \
                                          : field##_before[item / IN_WIDTH];
      EACH_INPUT(PICK)
      EACH_LAGGED_INPUT(PICK_PREVIOUS)
      gp_u32 fault = 0;
      values[item] = HAS_LOOPS && offset >= count ? Entry() : load(p, in, first + offset, fault);
      if (offset < count) faults |= fault;
    }
  }
};

// Stores up to WIDTH neighbouring results, the first at index `first`.
template <int WIDTH>
DEVICE void write_outputs(const Params &p, const Entry *values, gp_i64 first, int count,
                          gp_u32 &faults) {
  Out out[WIDTH];
  FOR_UNROLLED (int i = 0; i < WIDTH; i++) {
    gp_u32 fault = 0;
    out[i] = store(p, values[i], fault);
    if (i < count) faults |= fault;
  }
#define WRITE(field, T, address, step)                                                             \
  {                                                                                                \
    T column[WIDTH];                                                                               \
    FOR_UNROLLED (int i = 0; i < WIDTH; i++) column[i] = out[i].field;                             \
    Pack<T, WIDTH>::of(column).write(address + first * step);                                      \
  }
#define WRITE_ONE(field, T, address, step) (address)[first + i] = out[i].field;
  if (count >= WIDTH) {
    EACH_OUTPUT(WRITE)
  } else {
    FOR_UNROLLED (int i = 0; i < WIDTH - 1; i++) {
      if (i < count) {
        EACH_OUTPUT(WRITE_ONE)
      }
    }
  }
}

DEVICE void report(const Params &p, gp_u32 faults) {
  for (faults >>= 1; faults; faults &= faults - 1) {
    p.faults[__ffs(faults) - 1] = 1;
    *p.has_faulted = 1;
  }
}
