// Pack: a few adjacent values, kept as raw bits and moved in words of up to 16 bytes. Since the
// bits are not unpacked until a value is asked for, nothing waits for a load before then.
#ifndef GPUPRIM_KERNELS_COMMON_PACK_CUH
#define GPUPRIM_KERNELS_COMMON_PACK_CUH

#include "common/scalar_types.h"
#include "common/utility.cuh"

// The widest word that divides a pack of this size.
template <int BYTES> struct Bits { using Type = uint4; };
template <> struct Bits<8> { using Type = uint2; };
template <> struct Bits<4> { using Type = gp_u32; };
template <> struct Bits<2> { using Type = gp_u16; };
template <> struct Bits<1> { using Type = gp_u8; };

template <class T, int N> struct Pack {
  static constexpr int BYTES = sizeof(T) * N;
  using Word = typename Bits<BYTES>::Type;
  static constexpr int WORDS = BYTES / sizeof(Word);
  Word word[WORDS];

  static DEVICE Pack of(const T *values) {
    Pack pack;
    memcpy(pack.word, values, BYTES);
    return pack;
  }
  static DEVICE Pack read(const T *from) {
    Pack pack;
    FOR_UNROLLED (int i = 0; i < WORDS; i++) pack.word[i] = ((const Word *)from)[i];
    return pack;
  }
  DEVICE void write(T *to) const {
    FOR_UNROLLED (int i = 0; i < WORDS; i++) ((Word *)to)[i] = word[i];
  }
  DEVICE T operator[](int i) const {
    T values[N];
    memcpy(values, word, BYTES);
    return values[i];
  }

  // The rest is for packs of one word.
  static constexpr int REGISTERS = (BYTES + 3) / 4;

  // The same as operator[], but faster for unsigned bytes. A dot product extracts one in a single
  // instruction, which runs on a unit that is otherwise idle.
  DEVICE T element(int i) const {
    if constexpr (sizeof(T) > 1 || T(-1) < 0 || N < 4) {
      return (*this)[i];
    } else {
      gp_u32 bits[REGISTERS];
      memcpy(bits, word, BYTES);
      gp_u32 value = __dp4a(bits[i / 4], 1u << i % 4 * 8, 0u);
      __builtin_assume(value < 256);
      return value;
    }
  }

  // How many values `address` lies beyond the nearest aligned address at or below it.
  static DEVICE int misalignment(const T *address) {
    return (gp_u32)(gp_u64)address / sizeof(T) % N;
  }

  // The values from `skipped` on, followed by the first of `next`.
  DEVICE Pack shifted(Pack next, int skipped) const {
    gp_u32 bits[2 * REGISTERS] = {}, bytes = skipped * sizeof(T);
    memcpy(bits, word, BYTES);
    memcpy((char *)bits + BYTES, next.word, BYTES);
    FOR_UNROLLED (int step = REGISTERS / 2; step > 0; step /= 2) {
      FOR_UNROLLED (int i = 0; i < REGISTERS + step; i++)
        bits[i] = bytes & 4 * step ? bits[i + step] : bits[i];
    }
    FOR_UNROLLED (int i = 0; sizeof(T) < 4 && i < REGISTERS; i++)
      bits[i] = __funnelshift_r(bits[i], bits[i + 1], 8 * bytes);
    return of((const T *)bits);
  }

  DEVICE Pack unless(bool condition, Pack other) const { return condition ? other : *this; }

  DEVICE Pack from_lane(int source) const {
    gp_u32 bits[REGISTERS] = {};
    memcpy(bits, word, BYTES);
    FOR_UNROLLED (int i = 0; i < REGISTERS; i++) bits[i] = __shfl_sync(~0u, bits[i], source);
    return of((const T *)bits);
  }

  // Reads only the values from `begin` up to but excluding `end`, and leaves the others zero. The
  // rolled loop shifts each value in, since a variable index would put the pack on the stack.
  static DEVICE Pack read_some(const T *from, int begin, int end) {
    if constexpr (N <= 4) {
      T values[N];
      FOR_UNROLLED (int i = 0; i < N; i++) values[i] = i >= begin && i < end ? from[i] : T();
      return of(values);
    }
    Pack pack = {};
    FOR_ROLLED (int i = 0; i < N; i++) {
      // Declared outside the loop, this took a register, which made unaligned u8 scans 4% slower on
      // an H200.
      Pack next = {};
      T value = i >= begin && i < end ? from[i] : T();
      memcpy(next.word, &value, sizeof value);
      pack = pack.shifted(next, 1);
    }
    return pack;
  }

  // One store to global memory. The compiler would split a plain one, and may not join it again.
  DEVICE void write_whole(T *to) const { __stwb((Word *)to, word[0]); }

  // Writes the first `count` values one by one.
  DEVICE void write_some(T *to, int count) const {
    if constexpr (N <= 4) {
      FOR_UNROLLED (int i = 0; i < N; i++) {
        if (i < count) to[i] = (*this)[i];
      }
    } else {
      Pack rest = *this;
      FOR_ROLLED (int i = 0; i < min(count, N); i++, rest = rest.shifted(rest, 1)) to[i] = rest[0];
    }
  }

  // A whole warp writes ROWS * 32 adjacent packs to an address that may be unaligned. own[r]
  // belongs at index first + r * 32 * N. Each aligned word is put together from two lanes' packs.
  // That leaves N values at the two ends, of which the first N lanes write one each.
  template <int ROWS>
  static DEVICE void write_shifted(const Pack (&own)[ROWS], T *vector, gp_i64 first) {
    int lane = lane_index(), head = (N - misalignment(vector)) % N, source = lane < head ? 0 : 31;
    T *to = vector + first;
    FOR_UNROLLED (int row = 0; row < ROWS; row++) {
      bool has_next = row + 1 < ROWS;
      Pack next = own[row].unless(lane == 0, own[row + has_next]).from_lane(lane + 1);
      Pack aligned = own[row].shifted(next, head);
      if (has_next || lane < 31) aligned.write_whole(to + row * 32 * N + head);
    }
    Pack end = own[ROWS - 1].unless(lane == 0, own[0]).from_lane(source);
    int index = (lane < head ? 0 : (32 * ROWS - 1) * N) - lane * (N - 1);
    if (lane < N) to[index] = end.shifted(end, lane)[0];
  }
};

#endif
