// A scatter that combines each value with its output element by an atomic operation. The Program is
// that of scatter.cuh, with one contiguous output of 32 or 64 bits. It also has MODE, a
// gp_scatter_mode.
//
// Atomics on one address take turns, so the kernel avoids them in three ways:
// - If the output fits in shared memory, each block combines there, and into the output at the end.
// - Otherwise a warp first combines by shuffles the values for an offset that is common in it.
// - Where a value can leave its element unchanged, as in a maximum, the element is read first. The
//   tiles are taken from the end, so that a maximum of the indices is soon final.
#ifndef GPUPRIM_KERNELS_DEVICE_ATOMIC_SCATTER_CUH
#define GPUPRIM_KERNELS_DEVICE_ATOMIC_SCATTER_CUH

#include "block/access.cuh"
#include "common/dependent_launch.cuh"
#include "common/ordered.cuh"
#include "common/program.cuh"
#include "common/scalar_types.h"
#include "common/scatter_mode.h"
#include "common/stop.cuh"
#include "common/utility.cuh"

extern __shared__ gp_u64 shared_places[];

template <int MODE, class T> struct ScatterOperator {
  using Bits = typename AtomicWord<T>::Type;
  static constexpr bool IS_IDEMPOTENT = MODE != GP_SCATTER_ADD && MODE != GP_SCATTER_BXOR;

  static DEVICE Bits bits_of(T x) { return with_bits_of<Bits>(x); }

  static DEVICE T identity() {
    constexpr Bits SIGN = ~(~Bits() >> 1);
    if constexpr (IS_FLOAT<T>) {
      T infinity = __int_as_float(0x7F800000);
      return MODE == GP_SCATTER_ADD ? (T)-0.0 : MODE == GP_SCATTER_MIN ? infinity : -infinity;
    } else {
      T least = (T)-1 < 0 ? (T)SIGN : 0;
      return MODE == GP_SCATTER_MAX    ? least
             : MODE == GP_SCATTER_MIN  ? ~least
             : MODE == GP_SCATTER_BAND ? ~T()
                                       : T();
    }
  }

  static DEVICE T apply(T a, T b) {
    if constexpr (MODE == GP_SCATTER_MIN || MODE == GP_SCATTER_MAX) {
      if (a != a && b != b) return bits_of(a) < bits_of(b) ? b : a; // whatever their order
      return b != b ? b : extreme_of<MODE == GP_SCATTER_MIN>(a, b);
    } else if constexpr (IS_FLOAT<T>) {
      return a + b;
    } else {
      return MODE == GP_SCATTER_ADD    ? (T)((Bits)a + (Bits)b)
             : MODE == GP_SCATTER_BAND ? a & b
             : MODE == GP_SCATTER_BOR  ? a | b
                                       : a ^ b;
    }
  }

  // An element changes in one direction only, so a stale copy of it cannot lose a value.
  static DEVICE bool changes(T element, T x) {
    return bits_of(apply(element, x)) != bits_of(element);
  }

  // Only the form that returns the former value works on shared memory.
  template <bool IS_SHARED> static DEVICE void combine(T *element, T x) {
    if constexpr (MODE == GP_SCATTER_ADD)
      atomic_add_if<IS_SHARED>(element, 1, true, 0, x);
    else if constexpr (IS_FLOAT<T>)
      combine_by_exchange(element, 1, element, [x](T former) { return apply(former, x); });
    else if constexpr (MODE == GP_SCATTER_MIN)
      atomic_min_if<IS_SHARED>(element, 1, true, 0, x);
    else if constexpr (MODE == GP_SCATTER_MAX)
      atomic_max_if<IS_SHARED>(element, 1, true, 0, x);
    else if constexpr (MODE == GP_SCATTER_BAND)
      atomic_band_if<IS_SHARED>(element, 1, true, 0, x);
    else if constexpr (MODE == GP_SCATTER_BOR)
      atomic_bor_if<IS_SHARED>(element, 1, true, 0, x);
    else
      atomic_bxor_if<IS_SHARED>(element, 1, true, 0, x);
  }
};

template <class Program, class Tuning, class = typename Program::Outputs>
struct AtomicScatterKernel;

template <class Program, class Tuning, class Output>
struct AtomicScatterKernel<Program, Tuning, List<Output>> {
  using Params = KernelParams<Program>;
  using T = typename Output::Type;
  static constexpr bool HASHES = Program::MODE == GP_SCATTER_HASH;
  using Operator = ScatterOperator<HASHES ? GP_SCATTER_MAX : Program::MODE, T>;
  static constexpr int BLOCK_THREADS = Tuning::THREADS, MIN_BLOCKS = Tuning::MIN_BLOCKS;
  static constexpr int STATIC_BYTES = 0, DYNAMIC_BYTES = HASHES ? 0 : GP_ATOMIC_SCATTER_BYTES;
  static constexpr int ITEMS = Tuning::ITEMS, TILE = BLOCK_THREADS * ITEMS;
  static constexpr gp_u64 NO_OFFSET = ~gp_u64();
  static_assert(Tuning::IN_WIDTH == 1, "a row is one element");

  // A thread's share of a tile. An item that is skipped has NO_OFFSET.
  struct Items {
    gp_u64 offset[ITEMS];
    T value[ITEMS];
  };

  template <class Take> static DEVICE void for_each_tile(const Params &p, Take take) {
    for (int tile = p.tiles - 1 - blockIdx.x; tile >= 0 && !warp_must_skip(p); tile -= gridDim.x) {
      gp_i64 first = (gp_i64)tile * TILE + threadIdx.x;
      int count = count_from(p, (gp_i64)tile * TILE, TILE) - (int)threadIdx.x;
      InputLoader<Program, Tuning, BLOCK_THREADS> inputs;
      typename Program::Entry entry[ITEMS];
      inputs.fetch(p, first, count);
      bool has_fault = inputs.transform_quietly(p, first, count, entry);
      Items items;
      FOR_UNROLLED (int k = 0; k < ITEMS; k++) {
        gp_u64 offset = entry[k].*Program::Offset::MEMBER;
        bool is_inside = HASHES ? offset >> 32 == 0 : offset < (gp_u64)p.capacity;
        items.offset[k] = k * BLOCK_THREADS < count && is_inside ? offset : NO_OFFSET;
        items.value[k] = entry[k].v0;
      }
      take(items);
      inputs.report_if(has_fault, p, first, count);
    }
  }

  // Combines a warp's values for one offset, if two neighbouring lanes show it to be common.
  static DEVICE void combine_common_offset(gp_u64 &offset, T &value) {
    gp_u32 neighbour = __shfl_sync(~0u, (gp_u32)offset, lane_index() + 1);
    gp_u32 pairs = __ballot_sync(~0u, neighbour == (gp_u32)offset && offset != NO_OFFSET);
    if (!pairs) return;
    int leader = __ffs(pairs) - 1;
    bool joins = __shfl_sync(~0u, offset, leader) == offset;
    T total = joins ? value : Operator::identity();
    FOR_UNROLLED (int distance = 16; distance > 0; distance /= 2)
      total = Operator::apply(total, __shfl_xor_sync(~0u, total, distance));
    if (joins) value = total;
    if (joins && lane_index() != leader) offset = NO_OFFSET;
  }

  static DEVICE void combine_in_output(const Params &p, Items &items) {
    T *out = Output::address(p);
    // With few values for each element, most of them change it.
    if (Operator::IS_IDEMPOTENT && p.length > 2 * p.capacity) {
      T seen[ITEMS];
      FOR_UNROLLED (int k = 0; k < ITEMS; k++)
        seen[k] = items.offset[k] == NO_OFFSET ? T() : __ldcg(out + items.offset[k]);
      FOR_UNROLLED (int k = 0; k < ITEMS; k++) {
        if (!Operator::changes(seen[k], items.value[k])) items.offset[k] = NO_OFFSET;
      }
    }
    FOR_UNROLLED (int k = 0; k < ITEMS; k++) {
      combine_common_offset(items.offset[k], items.value[k]);
      if (items.offset[k] != NO_OFFSET)
        Operator::template combine<false>(out + items.offset[k], items.value[k]);
    }
  }

  // A thread probes for all its items together, since each probe waits for the L2 cache.
  static DEVICE void enter_in_hash_table(const Params &p, Items &items) {
    T *table = Output::address(p), entry[ITEMS], held[ITEMS];
    gp_u64 slot[ITEMS];
    FOR_UNROLLED (int k = 0; k < ITEMS; k++) {
      combine_common_offset(items.offset[k], items.value[k]);
      entry[k] = items.offset[k] == NO_OFFSET ? 0 : items.offset[k] << 32 | items.value[k];
      slot[k] = gp_first_slot((gp_u32)items.offset[k], (gp_u32)p.capacity);
    }
    for (bool goes_on = true; goes_on;) {
      goes_on = false;
      FOR_UNROLLED (int k = 0; k < ITEMS; k++)
        held[k] = entry[k] ? atomicCAS(table + slot[k], 0, entry[k]) : 0;
      FOR_UNROLLED (int k = 0; k < ITEMS; k++) {
        if (held[k] && (held[k] ^ entry[k]) >> 32) {
          slot[k] = slot[k] + 1 < (gp_u64)p.capacity ? slot[k] + 1 : 0;
          goes_on = true;
        } else {
          if (held[k] && held[k] < entry[k]) reduce_max(table + slot[k], entry[k]);
          entry[k] = 0;
        }
      }
    }
  }

  // Each element gets 2^copy_bits adjacent copies, so that few threads share one.
  static DEVICE void combine_in_shared_memory(const Params &p, int copy_bits) {
    T *place = (T *)shared_places;
    int places = (int)p.capacity << copy_bits, copies = 1 << copy_bits;
    for (int k = threadIdx.x; k < places; k += BLOCK_THREADS) place[k] = Operator::identity();
    __syncthreads();
    for_each_tile(p, [&](Items &items) {
      FOR_UNROLLED (int k = 0; k < ITEMS; k++) {
        if (items.offset[k] == NO_OFFSET) continue;
        T *own = place + ((int)items.offset[k] << copy_bits) + (threadIdx.x & copies - 1);
        if (!Operator::IS_IDEMPOTENT || Operator::changes(*(volatile T *)own, items.value[k]))
          Operator::template combine<true>(own, items.value[k]);
      }
    });
    for (int half = copies / 2; half > 0; half /= 2) {
      __syncthreads();
      for (int k = threadIdx.x; k < places; k += BLOCK_THREADS) {
        if ((k & copies - 1) < half) place[k] = Operator::apply(place[k], place[k + half]);
      }
    }
    __syncthreads();
    for (int k = threadIdx.x; k < p.capacity; k += BLOCK_THREADS) {
      T total = place[k << copy_bits];
      if (Operator::changes(Operator::identity(), total))
        Operator::template combine<false>(Output::address(p) + k, total);
    }
  }

  static DEVICE void run(const Params &p) {
    wait_for_previous_kernel();
    if constexpr (HASHES) {
      for_each_tile(p, [&](Items &items) { enter_in_hash_table(p, items); });
    } else {
      // A place in shared memory pays only if the block has a few elements for it.
      int room = min(p.tiles / gridDim.x, DYNAMIC_BYTES) * (gp_u32)TILE / 2;
      room = p.length < TILE ? 0 : min(room, (int)(DYNAMIC_BYTES / sizeof(T)));
      if (p.capacity > 0 && p.capacity <= room)
        combine_in_shared_memory(p, 31 - __clz(min(room / (int)p.capacity, BLOCK_THREADS)));
      else
        for_each_tile(p, [&](Items &items) { combine_in_output(p, items); });
    }
  }
};

#endif
