// The steps of groups.h for one type. groups.c includes this once for each, and defines T, TYPED
// and STEPS. Adding -0 changes no value, so it stands for what a block leaves out.
#include <string.h>

#ifdef T

#define SUM_OF_2(x) ((x)[0] + (x)[1])
#define SUM_OF_4(x) (SUM_OF_2(x) + SUM_OF_2((x) + 2))
#define SUM_OF_8(x) (SUM_OF_4(x) + SUM_OF_4((x) + 4))
#define SUM_OF_16(x) (SUM_OF_8(x) + SUM_OF_8((x) + 8))

// The length is a power of two.
static T TYPED(sum_block)(const T *x, uint32_t length, const gp_evaluator *evaluator) {
  if (length <= 4) return length == 1 ? x[0] : length == 2 ? SUM_OF_2(x) : SUM_OF_4(x);
  if (length <= 16) return length == 8 ? SUM_OF_8(x) : SUM_OF_16(x);
  if (length == GP_CHUNK && gp_worker_must_stop(evaluator->interrupt, evaluator->worker)) return 0;
  T left = TYPED(sum_block)(x, length / 2, evaluator);
  return left + TYPED(sum_block)(x + length / 2, length / 2, evaluator);
}

// Pairwise order adds the longest aligned blocks that cover the range, from the left.
static inline T TYPED(add_range)(T total, const T *x, uint32_t first, uint32_t end,
                                 const gp_evaluator *evaluator) {
  for (uint32_t length; first < end; first += length) {
    length = first | UINT32_C(1) << (31 - __builtin_clz(end - first));
    length &= -length;
    total += TYPED(sum_block)(x + first, length, evaluator);
  }
  return total;
}

// With many places, each value goes to its position. The stores miss the cache, so the positions
// are found first, and their lines are fetched ahead.
static void TYPED(sort_block)(const gp_groups *groups, size_t first_piece, const void *values,
                              const uint64_t *offset, size_t count) {
  enum { AHEAD = 32 };
  uint64_t capacity = (uint64_t)groups->evaluators->job->capacity;
  uint32_t position[GP_BLOCK + AHEAD], *cursor = groups->cursor + first_piece;
  T *sorted = groups->sorted;
  for (size_t i = 0; i < count; i++) position[i] = offset[i] < capacity ? cursor[offset[i]]++ : 0;
  memset(position + count, 0, AHEAD * sizeof *position);
  for (size_t i = 0; i < count; i++) {
    __builtin_prefetch(sorted + position[i + AHEAD], 1);
    if (offset[i] < capacity) sorted[position[i]] = ((const T *)values)[i];
  }
}

static void TYPED(add_sorted_group)(const gp_groups *groups, const gp_evaluator *evaluator,
                                    size_t place, uint32_t first, uint32_t end) {
  ((T *)evaluator->job->output[0])[place] +=
      TYPED(add_range)((T)-0.0, groups->sorted, first, end, evaluator);
}

static T *TYPED(first_run_of)(const gp_groups *groups, size_t piece) {
  return (T *)groups->buffers + ((size_t)groups->ranges * groups->spacing + piece) * GP_RUN_LENGTH;
}

// A piece's first run may begin in an earlier piece, so it is kept until those are known.
static void TYPED(close_run)(const gp_groups *groups, size_t piece, uint32_t number) {
  const T *run = (T *)groups->buffers + piece * GP_RUN_LENGTH;
  _Static_assert(GP_RUN_LENGTH == 32, "a run has two halves of 16");
  if (groups->has_filled_run[piece]) {
    ((T *)groups->sorted)[number] = SUM_OF_16(run) + SUM_OF_16(run + 16);
  } else {
    memcpy(TYPED(first_run_of)(groups, piece), run, GP_RUN_LENGTH * sizeof *run);
    groups->has_filled_run[piece] = true;
  }
}

// With few places, the values stay in the cache until their run is full.
static void TYPED(buffer_block)(const gp_groups *groups, size_t first_piece, const void *values,
                                const uint64_t *offset, size_t count) {
  uint64_t capacity = (uint64_t)groups->evaluators->job->capacity;
  uint32_t *cursor = groups->cursor + first_piece;
  T *runs = (T *)groups->buffers + first_piece * GP_RUN_LENGTH;
  for (size_t i = 0; i < count; i++) {
    if (offset[i] >= capacity) continue;
    uint32_t position = cursor[offset[i]]++;
    runs[offset[i] * GP_RUN_LENGTH + position % GP_RUN_LENGTH] = ((const T *)values)[i];
    if (position % GP_RUN_LENGTH == GP_RUN_LENGTH - 1)
      TYPED(close_run)(groups, first_piece + offset[i], position / GP_RUN_LENGTH);
  }
}

// Goes through the group's pieces, and puts together the runs that they have parts of.
static void TYPED(add_buffered_group)(const gp_groups *groups, const gp_evaluator *evaluator,
                                      size_t place, uint32_t first, uint32_t end) {
  T run[GP_RUN_LENGTH], *sums = groups->sorted;
  for (int k = 0; k < GP_RUN_LENGTH; k++) run[k] = (T)-0.0;
  size_t piece = place;
  for (uint32_t at = first; at < end; piece += groups->spacing) {
    uint32_t from = at % GP_RUN_LENGTH, to = groups->cursor[piece] % GP_RUN_LENGTH;
    if (groups->has_filled_run[piece]) {
      memcpy(run + from, TYPED(first_run_of)(groups, piece) + from,
             (GP_RUN_LENGTH - from) * sizeof *run);
      sums[at / GP_RUN_LENGTH] = TYPED(sum_block)(run, GP_RUN_LENGTH, evaluator);
      from = 0;
    }
    memcpy(run + from, (T *)groups->buffers + piece * GP_RUN_LENGTH + from,
           (to - from) * sizeof *run);
    at = groups->cursor[piece];
  }
  T total = TYPED(add_range)((T)-0.0, sums, first / GP_RUN_LENGTH, end / GP_RUN_LENGTH, evaluator);
  ((T *)evaluator->job->output[0])[place] +=
      TYPED(add_range)(total, run, 0, end % GP_RUN_LENGTH, evaluator);
}

const gp_group_steps STEPS[2] = {{TYPED(sort_block), TYPED(add_sorted_group)},
                                 {TYPED(buffer_block), TYPED(add_buffered_group)}};

#undef T
#undef TYPED
#undef STEPS

#endif
