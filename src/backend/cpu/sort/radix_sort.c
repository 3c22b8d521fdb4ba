// A stable radix sort with a byte for each digit, from the lowest byte up. Each thread has a
// contiguous share of the keys. In each pass it counts the digits in its share, and then moves the
// keys to the offsets that follow from all the threads' counts.
#include "backend/cpu/sort/radix_sort.h"

#include <string.h>

#include "backend/cpu/blocks.h"
#include "backend/cpu/sizes.h"
#include "base/host_memory.h"
#include "base/threads.h"

// Elements are collected in a batch for each digit and written together, because the destinations
// of the 256 digits may all compete for one set of the cache.
enum { DIGITS = 256, BATCH = 16 };

// The working memory for one share of the keys.
typedef struct {
  int64_t offset[DIGITS]; // first each digit's count, and then where its next key goes
  uint64_t key[DIGITS * BATCH], value[DIGITS * BATCH]; // the batches
} share;

typedef struct {
  void *keys, *values;
} buffer;

typedef struct {
  const gp_sort_job *job;
  share *shares;
  int share_count, shift; // `shift` is the position of the pass's digit, in bits
  buffer from, to;
  gp_interrupt *interrupt;
} pass;

static int64_t start_of(const pass *p, int64_t number) {
  return p->job->length * number / p->share_count;
}

// A piece of a share, after which its thread looks for an interrupt.
typedef struct {
  int64_t first, end;
} piece;

// Moves on to the share's next piece. False at the end of the share, and after an interrupt.
static bool next_piece(const pass *p, int worker, int64_t number, piece *at) {
  int64_t first = start_of(p, number), end = start_of(p, number + 1);
  if (at->end == end || (at->end > first && gp_worker_must_stop(p->interrupt, worker)))
    return false;
  *at = (piece){at->end, end - at->end < GP_CHUNK ? end : at->end + GP_CHUNK};
  return true;
}

GP_FOR_EACH_SIZE void count_digits(pass p, piece at, int64_t *restrict count, size_t key_size) {
  gp_order order = p.job->order;
  for (int64_t i = at.first; i < at.end; i++)
    count[gp_rank_of(order, gp_bits_at(p.from.keys, i, key_size), key_size) >> p.shift & 0xff]++;
}

// No hardware prefetcher follows 256 streams, so this prefetches the lines
// for the digit's next batch.
GP_FOR_EACH_SIZE void write_column(char *to, const char *batch, size_t count, size_t size) {
  memcpy(to, batch, count * size);
  for (size_t at = GP_CACHE_LINE; at <= BATCH * size; at += GP_CACHE_LINE)
    __builtin_prefetch(to + count * size + at - 1, 1, 2);
}

GP_FOR_EACH_SIZE void write_batch(buffer to, share *own, size_t digit, size_t count,
                                  size_t value_size, size_t key_size) {
  size_t offset = (size_t)own->offset[digit], first = digit * BATCH;
  write_column((char *)to.keys + offset * key_size, (char *)own->key + first * key_size, count,
               key_size);
  if (value_size) {
    write_column((char *)to.values + offset * value_size, (char *)own->value + first * value_size,
                 count, value_size);
  }
  own->offset[digit] += (int64_t)count;
}

GP_FOR_EACH_SIZE void distribute(pass p, int worker, int64_t number, size_t value_size,
                                 size_t key_size) {
  gp_order order = p.job->order;
  share *own = &p.shares[number];
  uint32_t batched[DIGITS] = {0};
  for (piece at = {.end = start_of(&p, number)}; next_piece(&p, worker, number, &at);) {
    for (int64_t i = at.first, end = at.end; i < end; i++) {
      uint64_t key = gp_bits_at(p.from.keys, i, key_size);
      size_t digit = gp_rank_of(order, key, key_size) >> p.shift & 0xff;
      int64_t slot = (int64_t)digit * BATCH + batched[digit];
      gp_set_bits_at(own->key, slot, key, key_size);
      if (value_size)
        gp_set_bits_at(own->value, slot, gp_bits_at(p.from.values, i, value_size), value_size);
      if (++batched[digit] < BATCH) continue;
      write_batch(p.to, own, digit, BATCH, value_size, key_size);
      batched[digit] = 0;
    }
  }
  for (size_t digit = 0; digit < DIGITS; digit++) {
    if (batched[digit]) write_batch(p.to, own, digit, batched[digit], value_size, key_size);
  }
}

static void count_share(void *data, int worker, int64_t number) {
  const pass *p = data;
  int64_t count[DIGITS] = {0};
  for (piece at = {.end = start_of(p, number)}; next_piece(p, worker, number, &at);)
    GP_WITH_SIZE(p->job->key_size, count_digits, *p, at, count);
  memcpy(p->shares[number].offset, count, sizeof count);
}

static void distribute_share(void *data, int worker, int64_t number) {
  const pass *p = data;
  switch (p->job->value_size) {
  case 0: GP_WITH_SIZE(p->job->key_size, distribute, *p, worker, number, 0); break;
  case 4: GP_WITH_SIZE(p->job->key_size, distribute, *p, worker, number, 4); break;
  default: GP_WITH_SIZE(p->job->key_size, distribute, *p, worker, number, 8);
  }
}

// Replaces the counts by offsets. False if all keys have the same digit,
// so the pass would move nothing.
static bool scan_counts(const pass *p) {
  int64_t offset = 0;
  for (int digit = 0; digit < DIGITS; digit++) {
    int64_t first = offset;
    for (share *own = p->shares; own < p->shares + p->share_count; own++) {
      int64_t count = own->offset[digit];
      own->offset[digit] = offset;
      offset += count;
    }
    if (offset - first == p->job->length) return false;
  }
  return true;
}

// The first keys that a pass moves touch 256 huge pages at once. If those are new, the system would
// clear them all between two looks for an interrupt.
static void prefault(const pass *p, size_t key_bytes, size_t value_bytes) {
  gp_prefault_until(p->to.keys, key_bytes, p->interrupt);
  gp_prefault_until(p->to.values, value_bytes, p->interrupt);
}

size_t gp_radix_sort_bytes(const gp_sort_job *job, int64_t length) {
  return gp_aligned_for_workspace((size_t)length * job->key_size) +
         gp_aligned_for_workspace((size_t)length * job->value_size) +
         (size_t)gp_workers_for(length / GP_CHUNK) * sizeof(share);
}

void gp_radix_sort(const gp_sort_job *job, char *room, gp_interrupt *interrupt) {
  size_t key_bytes = (size_t)job->length * job->key_size;
  size_t value_bytes = (size_t)job->length * job->value_size;
  size_t values_at = gp_aligned_for_workspace(key_bytes);
  size_t shares_at = values_at + gp_aligned_for_workspace(value_bytes);
  int workers = gp_workers_for(job->length / GP_CHUNK);

  buffer result = {job->keys, job->values}, temporary = {room, room + values_at};
  pass p = {job,
            (share *)(room + shares_at),
            workers,
            0,
            .from = {(void *)job->unsorted_keys, job->values},
            .interrupt = interrupt};
  for (int moves = 0; p.shift < 8 * (int)job->key_size; p.shift += 8) {
    gp_run_tasks(count_share, &p, workers, workers, p.interrupt);
    if (gp_is_interrupted(interrupt)) return; // the counts are incomplete
    if (!scan_counts(&p)) continue;
    p.to = p.from.keys == result.keys ? temporary : result;
    if (moves++ < 2) prefault(&p, key_bytes, value_bytes);
    gp_run_tasks(distribute_share, &p, workers, workers, p.interrupt);
    p.from = p.to;
  }
  if (p.from.keys != result.keys) {
    gp_parallel_copy(result.keys, p.from.keys, key_bytes, p.interrupt);
    if (value_bytes) gp_parallel_copy(result.values, p.from.values, value_bytes, p.interrupt);
  }
}
