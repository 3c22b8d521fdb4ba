// What the quicksort does with a register of words, for each level of vector instructions. At the
// baseline a register holds one word. `size` is a word's, and is a constant 4 or 8.
//
//   lanes_of(size)                 how many words a register holds
//   each_lane(word, size)          a register with that word in each lane
//   load_lanes(at, count, size)    up to `count` words, with the greatest word in the other lanes
//   store_lanes(at, v, count, size)
//   lesser, greater(a, b, size)
//   exchange_lanes(v, mask, size)  lane k gets lane k ^ mask
//   choose_lanes(a, b, bit, size)  b in the lanes whose number has that bit, and a in the others
//   interleave(a, b, half, size)   the lanes of that half (0 or 1) of a and b, by turns
//   split_lanes(v, pivot, front, back, size)
//       stores the words below the pivot at `front`, and the others so that they end at `back`.
//       Returns how many are below. It may write a whole register at both places.
#ifndef GPUPRIM_BACKEND_CPU_SIMD_SORT_LANES_H
#define GPUPRIM_BACKEND_CPU_SIMD_SORT_LANES_H

#include "backend/cpu/simd/sort_words.h"

#ifdef __AVX2__
#include <immintrin.h>

// For each mask of 8 lanes, the order that puts its lanes first: a lane's number in each 4 bits.
#define SET_BELOW(mask, k) __builtin_popcount((mask) & ((1U << (k)) - 1))
#define PLACE(mask, k)                                                                             \
  ((mask) >> (k)&1 ? SET_BELOW(mask, k) : SET_BELOW(mask, 8) + (k)-SET_BELOW(mask, k))
#define LANE(mask, k) (uint32_t)(k) << 4 * PLACE(mask, k)
#define ORDER(m)                                                                                   \
  (LANE(m, 1) | LANE(m, 2) | LANE(m, 3) | LANE(m, 4) | LANE(m, 5) | LANE(m, 6) | LANE(m, 7))
#define ORDERS_4(m) ORDER(m), ORDER((m) + 1), ORDER((m) + 2), ORDER((m) + 3)
#define ORDERS_16(m) ORDERS_4(m), ORDERS_4((m) + 4), ORDERS_4((m) + 8), ORDERS_4((m) + 12)
#define ORDERS_64(m) ORDERS_16(m), ORDERS_16((m) + 16), ORDERS_16((m) + 32), ORDERS_16((m) + 48)
static const uint32_t SPLITTING_ORDER[256] = {ORDERS_64(0), ORDERS_64(64), ORDERS_64(128),
                                              ORDERS_64(192)};
#endif

#if defined(__AVX512F__)

typedef __m512i lanes;

GP_FOR_EACH_SIZE int lanes_of(size_t size) { return 64 / (int)size; }

GP_FOR_EACH_SIZE lanes each_lane(int64_t word, size_t size) {
  return size == 4 ? _mm512_set1_epi32((int32_t)word) : _mm512_set1_epi64(word);
}

GP_FOR_EACH_SIZE __mmask16 first_lanes(int64_t count, size_t size) {
  int64_t within = count < 0 ? 0 : count > lanes_of(size) ? lanes_of(size) : count;
  return (__mmask16)((1U << within * (int64_t)size / 4) - 1); // a bit for each 4 bytes
}

GP_FOR_EACH_SIZE lanes load_lanes(const char *at, int64_t count, size_t size) {
  return _mm512_mask_loadu_epi32(each_lane(gp_greatest_word(size), size), first_lanes(count, size),
                                 at);
}

GP_FOR_EACH_SIZE void store_lanes(char *at, lanes v, int64_t count, size_t size) {
  _mm512_mask_storeu_epi32(at, first_lanes(count, size), v);
}

GP_FOR_EACH_SIZE lanes lesser(lanes a, lanes b, size_t size) {
  return size == 4 ? _mm512_min_epi32(a, b) : _mm512_min_epi64(a, b);
}

GP_FOR_EACH_SIZE lanes greater(lanes a, lanes b, size_t size) {
  return size == 4 ? _mm512_max_epi32(a, b) : _mm512_max_epi64(a, b);
}

GP_FOR_EACH_SIZE lanes exchange_lanes(lanes v, int mask, size_t size) {
  __v16si numbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return _mm512_permutexvar_epi32((lanes)(numbers ^ mask * (int)size / 4), v);
}

GP_FOR_EACH_SIZE lanes choose_lanes(lanes a, lanes b, int bit, size_t size) {
  __mmask16 has_bit = bit == 1 ? 0xaaaa : bit == 2 ? 0xcccc : bit == 4 ? 0xf0f0 : 0xff00;
  return size == 4 ? _mm512_mask_mov_epi32(a, has_bit, b)
                   : _mm512_mask_mov_epi64(a, (__mmask8)has_bit, b);
}

GP_FOR_EACH_SIZE lanes interleave(lanes a, lanes b, int half, size_t size) {
  __v16si narrow = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
  __v8di wide = {0, 8, 1, 9, 2, 10, 3, 11};
  return size == 4 ? _mm512_permutex2var_epi32(a, (lanes)(narrow + 8 * half), b)
                   : _mm512_permutex2var_epi64(a, (lanes)(wide + 4LL * half), b);
}

// The words are packed in a register, since packing straight to memory is slow on AMD's Zen 4.
GP_FOR_EACH_SIZE int64_t split_lanes(lanes v, lanes pivot, char *front, char *back, size_t size) {
  if (size == 4) {
    __mmask16 is_below = _mm512_cmplt_epi32_mask(v, pivot);
    int64_t below = __builtin_popcount(is_below);
    _mm512_storeu_si512(front, _mm512_mask_compress_epi32(v, is_below, v));
    _mm512_mask_storeu_epi32(back - 64 + 4 * below, (__mmask16)(0xffff >> below),
                             _mm512_mask_compress_epi32(v, _knot_mask16(is_below), v));
    return below;
  }
  __mmask8 is_below = _mm512_cmplt_epi64_mask(v, pivot);
  lanes order = _mm512_srlv_epi64(_mm512_set1_epi32((int)SPLITTING_ORDER[is_below]),
                                  (lanes)(__v8di){0, 4, 8, 12, 16, 20, 24, 28});
  v = _mm512_permutexvar_epi64(order, v);
  _mm512_storeu_si512(front, v);
  _mm512_storeu_si512(back - sizeof v, v);
  return __builtin_popcount(is_below);
}

#elif defined(__AVX2__)

typedef __m256i lanes;

GP_FOR_EACH_SIZE int lanes_of(size_t size) { return 32 / (int)size; }

GP_FOR_EACH_SIZE lanes each_lane(int64_t word, size_t size) {
  return size == 4 ? _mm256_set1_epi32((int32_t)word) : _mm256_set1_epi64x(word);
}

GP_FOR_EACH_SIZE __v8si lane_numbers(void) { return (__v8si){0, 1, 2, 3, 4, 5, 6, 7}; }

GP_FOR_EACH_SIZE lanes first_lanes(int64_t count, size_t size) {
  return (lanes)(lane_numbers() < (int)count * (int)size / 4);
}

GP_FOR_EACH_SIZE lanes load_lanes(const char *at, int64_t count, size_t size) {
  lanes padding = each_lane(gp_greatest_word(size), size), is_there = first_lanes(count, size);
  if (count >= lanes_of(size)) return _mm256_loadu_si256((const lanes *)at);
  return _mm256_blendv_epi8(padding, _mm256_maskload_epi32((const int *)at, is_there), is_there);
}

GP_FOR_EACH_SIZE void store_lanes(char *at, lanes v, int64_t count, size_t size) {
  if (count >= lanes_of(size)) {
    _mm256_storeu_si256((lanes *)at, v);
  } else if (count > 0) {
    _mm256_maskstore_epi32((int *)at, first_lanes(count, size), v);
  }
}

GP_FOR_EACH_SIZE lanes lesser(lanes a, lanes b, size_t size) {
  return size == 4 ? _mm256_min_epi32(a, b) : _mm256_blendv_epi8(a, b, _mm256_cmpgt_epi64(a, b));
}

GP_FOR_EACH_SIZE lanes greater(lanes a, lanes b, size_t size) {
  return size == 4 ? _mm256_max_epi32(a, b) : _mm256_blendv_epi8(b, a, _mm256_cmpgt_epi64(a, b));
}

GP_FOR_EACH_SIZE lanes exchange_lanes(lanes v, int mask, size_t size) {
  return _mm256_permutevar8x32_epi32(v, (lanes)(lane_numbers() ^ mask * (int)size / 4));
}

GP_FOR_EACH_SIZE lanes choose_lanes(lanes a, lanes b, int bit, size_t size) {
  int stride = bit * (int)size / 4;
  return stride == 1   ? _mm256_blend_epi32(a, b, 0xaa)
         : stride == 2 ? _mm256_blend_epi32(a, b, 0xcc)
                       : _mm256_blend_epi32(a, b, 0xf0);
}

GP_FOR_EACH_SIZE lanes interleave(lanes a, lanes b, int half, size_t size) {
  lanes low = size == 4 ? _mm256_unpacklo_epi32(a, b) : _mm256_unpacklo_epi64(a, b);
  lanes high = size == 4 ? _mm256_unpackhi_epi32(a, b) : _mm256_unpackhi_epi64(a, b);
  return half ? _mm256_permute2x128_si256(low, high, 0x31)
              : _mm256_permute2x128_si256(low, high, 0x20);
}

GP_FOR_EACH_SIZE int64_t split_lanes(lanes v, lanes pivot, char *front, char *back, size_t size) {
  lanes below = size == 4 ? _mm256_cmpgt_epi32(pivot, v) : _mm256_cmpgt_epi64(pivot, v);
  unsigned is_below = (unsigned)_mm256_movemask_ps((__m256)below); // a bit for each 4 bytes
  lanes order = _mm256_srlv_epi32(_mm256_set1_epi32((int)SPLITTING_ORDER[is_below]),
                                  (lanes)(lane_numbers() * 4));
  v = _mm256_permutevar8x32_epi32(v, order);
  _mm256_storeu_si256((lanes *)front, v);
  _mm256_storeu_si256((lanes *)(back - sizeof v), v);
  return (unsigned)__builtin_popcount(is_below) / (size / 4);
}

#else

typedef int64_t lanes;

GP_FOR_EACH_SIZE int lanes_of(size_t size) { return (void)size, 1; }
GP_FOR_EACH_SIZE lanes each_lane(int64_t word, size_t size) { return (void)size, word; }

GP_FOR_EACH_SIZE lanes load_lanes(const char *at, int64_t count, size_t size) {
  return count > 0 ? gp_word_at(at, 0, size) : gp_greatest_word(size);
}

GP_FOR_EACH_SIZE void store_lanes(char *at, lanes v, int64_t count, size_t size) {
  if (count > 0) gp_set_bits_at(at, 0, (uint64_t)v, size);
}

GP_FOR_EACH_SIZE lanes lesser(lanes a, lanes b, size_t size) { return (void)size, a < b ? a : b; }
GP_FOR_EACH_SIZE lanes greater(lanes a, lanes b, size_t size) { return (void)size, a < b ? b : a; }

// With one lane, no word ever changes lanes.
#define exchange_lanes(v, mask, size) (v)
#define choose_lanes(a, b, bit, size) ((void)(b), (a))
#define interleave(a, b, half, size) ((half) ? (b) : (a))

GP_FOR_EACH_SIZE int64_t split_lanes(lanes v, lanes pivot, char *front, char *back, size_t size) {
  store_lanes(front, v, 1, size);
  store_lanes(back - size, v, 1, size);
  return v < pivot;
}

#endif

#endif
