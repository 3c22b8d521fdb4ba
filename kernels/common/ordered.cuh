// The ordered instructions of a program: reads and writes of memory that it changes. Each function
// takes that memory, and then the instruction's guard and other operands.
#ifndef GPUPRIM_KERNELS_COMMON_ORDERED_CUH
#define GPUPRIM_KERNELS_COMMON_ORDERED_CUH

#include "common/arguments.h"
#include "common/fault.cuh"
#include "common/float_sum.h"
#include "common/scalar_types.h"
#include "common/utility.cuh"

template <class T, class Offset>
DEVICE T read_or_zero(const T *table, bool, Offset offset, Offset length) {
  return offset < length ? table[offset] : T();
}

// Most kernels also run the elements past the end, for which a guard that was optimised may be
// wrong.
template <class T, int N> DEVICE T read_array_if(const T (&array)[N], bool guard, gp_u32 offset) {
  return guard && offset < N ? array[offset] : T();
}

template <class T, int N, class Value>
DEVICE T write_array_if(T (&array)[N], bool guard, gp_u32 offset, Value value) {
  if (guard && offset < N) array[offset] = value;
  return T();
}

template <class T, class Offset, class Value>
DEVICE T store_if(T *memory, bool guard, Offset offset, Value value) {
  if (guard) memory[offset] = value;
  return T();
}

template <class T, int N> DEVICE void clear_array(T (&array)[N]) {
  for (int k = 0; k < N; k++) array[k] = T();
}

template <class To, class From> DEVICE To with_bits_of(From value) {
  To same = To();
  memcpy(&same, &value, smaller(sizeof same, sizeof value));
  return same;
}

// The type that atomicCAS takes for a T. A narrower T is replaced within the word that holds it.
template <class T> struct AtomicWord { using Type = decltype(T() + 0U); };
template <> struct AtomicWord<gp_f32> { using Type = gp_u32; };
template <> struct AtomicWord<gp_f64> { using Type = gp_u64; };

// Only a kernel that uses this has the lock.
template <class T> __device__ gp_u32 lock_of_ends;

template <class T, class Combine>
__device__ __noinline__ T combine_in_turn(volatile T *address, Combine combine) {
  for (;;) {
    T former = *address;
    if ((T)combine(former) == former) return former;
    if (atomicCAS(&lock_of_ends<gp_u32>, 0, 1) != 0) continue;
    __threadfence();
    former = *address;
    *address = combine(former);
    __threadfence();
    atomicExch(&lock_of_ends<gp_u32>, 0);
    return former;
  }
}

// For what the GPU has no instruction. It writes nothing if the element would stay as it is. At
// either end of a table the word may hold other memory too, so there the threads take turns
// instead.
template <class T, class Combine>
DEVICE T combine_by_exchange(T *table, gp_u64 length, T *address, Combine combine) {
  using Word = typename AtomicWord<T>::Type;
  int offset = (gp_u64)address % sizeof(Word), shift = 8 * offset;
  Word *word = (Word *)((char *)address - offset);
  if constexpr (sizeof(T) < sizeof(Word)) {
    if ((T *)word < table || (T *)(word + 1) > table + length)
      return combine_in_turn(address, combine);
  }
  Word mask = ~Word() >> 8 * (sizeof(Word) - sizeof(T)) << shift;
  for (Word seen = *(volatile Word *)word;;) {
    T former = with_bits_of<T>(seen >> shift);
    Word wanted = (seen & ~mask) | with_bits_of<Word>((T)combine(former)) << shift;
    Word found = wanted == seen ? seen : atomicCAS(word, seen, wanted);
    if (found == seen) return former;
    seen = found;
  }
}

template <class T> constexpr bool IS_FLOAT = (T)0.5 != 0;

// As gp_min and gp_max of common/scalar.h: a NaN wins, and -0 is less than +0. Any NaN among the
// terms gives one and the same NaN, so that its bits do not depend on their order.
template <bool WANTS_LESS, class T> DEVICE T extreme_of(T a, T b) {
  if constexpr (IS_FLOAT<T>) {
    if (b != b) return with_bits_of<T>(gp_total_of_specials(gp_format_of_size(sizeof b), 1, 1));
    if (a != a) return a;
    if (a == b) return (bool)signbit(a) == WANTS_LESS ? a : b;
  }
  return (a < b) == WANTS_LESS ? a : b;
}

// These are quicker than atomics, since nothing comes back. The compiler would not choose them in a
// kernel that has a fence, as any that can report a fault has.
#define GP_REDUCTION(name, T, operation, constraint)                                               \
  DEVICE void reduce_##name(T *address, T x) {                                                     \
    asm volatile("red.global." operation " [%0], %1;" ::"l"(address), constraint(x) : "memory");   \
  }
#define GP_INTEGER_REDUCTIONS(T, type, bits, constraint)                                           \
  GP_REDUCTION(add, T, "add.u" bits, constraint)                                                   \
  GP_REDUCTION(min, T, "min." type bits, constraint)                                               \
  GP_REDUCTION(max, T, "max." type bits, constraint)                                               \
  GP_REDUCTION(band, T, "and.b" bits, constraint)                                                  \
  GP_REDUCTION(bor, T, "or.b" bits, constraint)                                                    \
  GP_REDUCTION(bxor, T, "xor.b" bits, constraint)
GP_INTEGER_REDUCTIONS(gp_i32, "s", "32", "r")
GP_INTEGER_REDUCTIONS(gp_u32, "u", "32", "r")
GP_INTEGER_REDUCTIONS(gp_i64, "s", "64", "l")
GP_INTEGER_REDUCTIONS(gp_u64, "u", "64", "l")
GP_REDUCTION(add, gp_f32, "add.f32", "f")
GP_REDUCTION(add, gp_f64, "add.f64", "d")

// `Native` is the type that CUDA's function takes, if it has one.
#define GP_ATOMIC(name, function, has_instruction, Native, result)                                 \
  template <bool IS_USED, class T, class Offset, class Value>                                      \
  DEVICE T atomic_##name##_if(T *table, gp_u64 length, bool guard, Offset offset, Value value) {   \
    if (!guard) return T();                                                                        \
    if constexpr (sizeof(T) < 4 || !(has_instruction))                                             \
      return combine_by_exchange(table, length, table + offset,                                    \
                                 [b = (T)value](T a) { return result; });                          \
    else if constexpr (IS_USED)                                                                    \
      return (T)function((Native *)table + offset, (Native)value);                                 \
    else                                                                                           \
      reduce_##name(table + offset, (T)value);                                                     \
    return T();                                                                                    \
  }

template <class T> struct Wrapping { using Type = T; };
template <> struct Wrapping<gp_i64> { using Type = gp_u64; };
template <> struct AtomicWord<gp_i64> { using Type = gp_u64; };

GP_ATOMIC(add, atomicAdd, true, typename Wrapping<T>::Type, a + b)
GP_ATOMIC(min, atomicMin, !IS_FLOAT<T>, T, extreme_of<true>(a, b))
GP_ATOMIC(max, atomicMax, !IS_FLOAT<T>, T, extreme_of<false>(a, b))
GP_ATOMIC(band, atomicAnd, true, typename Wrapping<T>::Type, (a & b))
GP_ATOMIC(bor, atomicOr, true, typename Wrapping<T>::Type, a | b)
GP_ATOMIC(bxor, atomicXor, true, typename Wrapping<T>::Type, a ^ b)

// For the last operand of the next two.
template <class T, class Offset> DEVICE gp_u32 scale_if(gp_sums sums, bool guard, Offset place, T) {
  return guard ? *gp_scale_at(sums, gp_format_of_size(sizeof(T)), place) : 0;
}

// A scale only grows, so a stale copy can cost a needless atomic, but cannot lose one.
template <class T, class Offset>
DEVICE T sum_scale_if(gp_sums sums, bool guard, Offset place, T x, gp_u32 scale) {
  gp_float_format format = gp_format_of_size(sizeof x);
  gp_u32 exponent = gp_split_float(format, with_bits_of<gp_u64>(x)).exponent;
  if (guard && scale < exponent) reduce_max(gp_scale_at(sums, format, place), exponent);
  return T();
}

template <class T, class Offset>
DEVICE T sum_term_if(gp_sums sums, bool guard, Offset place, T x, gp_u32 scale) {
  if (!guard) return T();
  gp_float_format format = gp_format_of_size(sizeof x);
  gp_float_parts term = gp_split_float(format, with_bits_of<gp_u64>(x));
  FOR_UNROLLED (int limb = 0; limb < gp_limb_count(format, sums.digit_bits); limb++) {
    gp_i64 digit = gp_digit_of(format, sums.digit_bits, term, scale, limb);
    if (digit) reduce_add(gp_limb_at(sums, limb, place), digit);
    if (gp_is_last_digit(format, sums.digit_bits, term, scale, limb)) break;
  }
  return T();
}

template <class T, class Offset>
DEVICE T sum_total_if(gp_sums sums, bool guard, Offset place, T x) {
  if (!guard) return T();
  return with_bits_of<T>(
      gp_total_of_sum(sums, gp_format_of_size(sizeof x), place, with_bits_of<gp_u64>(x)));
}

// A template is compiled only where it is used.
template <class Params>
__device__ __noinline__ void report_fault(const Params &p, Fault fault, gp_i64 element) {
  unsigned lanes = __activemask();
  elect_fault(p.faults, GP_FAULT_IN_INPUT, fault, element);
  __syncwarp(lanes); // as in report_spoiled
}

template <class Params>
DEVICE bool report_if(const Params &p, bool guard, gp_u64 offset, gp_u32 site, gp_i64 element) {
  if (guard) report_fault(p, Fault(site, offset), element - 1);
  return false;
}

#endif
