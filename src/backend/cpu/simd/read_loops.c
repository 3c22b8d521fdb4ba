// An index mostly runs with the element, as in a stencil, but for jumps at the ends of rows. So
// each stretch of offsets that follow one another is a plain copy.
#include "backend/cpu/simd/read_loops.h"

#include "backend/cpu/simd/level.h"
#include "common/scalar_types.h"

// Below this many elements, looking for a stretch costs more than it saves.
enum { SHORTEST_STRETCH = 32 };

// O is the type of the offsets. Any others nearly always fail the test of a stretch's two ends.
#define DEFINE_READ(T, O)                                                                          \
  static void read_##T##_by_##O(void *out, const void *a, const void *b, const void *c,            \
                                size_t count) {                                                    \
    const gp_##O *offset = a, length = *(const gp_##O *)b;                                         \
    const gp_##T *table = c;                                                                       \
    for (size_t done = 0, stretch; done < count; done += stretch) {                                \
      stretch = stretch_of_##O(offset + done, count - done, length);                               \
      if (stretch > 0) {                                                                           \
        memcpy((gp_##T *)out + done, table + offset[done], stretch * sizeof *table);               \
        continue;                                                                                  \
      }                                                                                            \
      stretch = count - done < SHORTEST_STRETCH ? count - done : SHORTEST_STRETCH;                 \
      for (size_t i = done; i < done + stretch; i++)                                               \
        ((gp_##T *)out)[i] = offset[i] < length ? table[offset[i]] : 0;                            \
    }                                                                                              \
  }

// How many of the first offsets follow one another inside the table. It tries all and then halves
// of that, and gives 0 if none of those is a stretch.
#define DEFINE_READS(O)                                                                            \
  static bool are_consecutive_##O(const gp_##O *offset, size_t count) {                            \
    gp_##O differences = 0;                                                                        \
    _Pragma("omp simd reduction(| : differences)") for (size_t i = 1; i < count; i++)              \
        differences |= offset[i] - offset[i - 1] - 1;                                              \
    return differences == 0;                                                                       \
  }                                                                                                \
  static size_t stretch_of_##O(const gp_##O *offset, size_t count, gp_##O length) {                \
    if (count < SHORTEST_STRETCH || offset[0] >= length ||                                         \
        offset[SHORTEST_STRETCH - 1] - offset[0] != SHORTEST_STRETCH - 1)                          \
      return 0;                                                                                    \
    for (; count >= SHORTEST_STRETCH; count /= 2) {                                                \
      if (count <= length - offset[0] && offset[count - 1] - offset[0] == count - 1 &&             \
          are_consecutive_##O(offset, count))                                                      \
        return count;                                                                              \
    }                                                                                              \
    return 0;                                                                                      \
  }                                                                                                \
  DEFINE_READ(u8, O) DEFINE_READ(u16, O) DEFINE_READ(u32, O) DEFINE_READ(u64, O)
DEFINE_READS(u32)
DEFINE_READS(u64)

#define BY_SIZE(T, O)                                                                              \
  (sizeof(gp_##T) == 1   ? read_u8_by_##O                                                          \
   : sizeof(gp_##T) == 2 ? read_u16_by_##O                                                         \
   : sizeof(gp_##T) == 4 ? read_u32_by_##O                                                         \
                         : read_u64_by_##O)
#define LIST(id, name, T, kind)                                                                    \
  .by_u32[GP_##id] = BY_SIZE(T, u32), .by_u64[GP_##id] = BY_SIZE(T, u64),

const gp_read_loops GP_AT_LEVEL(gp_read_loops) = {GP_TYPES(LIST)};
