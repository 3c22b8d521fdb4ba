// What a back end is given to find the keys at chosen positions of their order, without sorting
// them. The C compiler and nvcc both read this file.
#ifndef GPUPRIM_KERNELS_COMMON_RADIX_SELECT_JOB_H
#define GPUPRIM_KERNELS_COMMON_RADIX_SELECT_JOB_H

#include <stdint.h>

#include "common/order.h"
#include "common/workspace.h"

// `count` rows of `length` keys each, one after another. Neither number is 0.
typedef struct {
  gp_order order;
  size_t key_size;
  const void *keys;
  int64_t count, length;
} gp_key_rows;

// For each row and each position, writes three keys to `found`: the one that a sort would put at
// that position (from 0), its successor, and the row's last. The last key's successor is arbitrary.
// Keys that tie are not told apart, so -0 comes out as +0.
enum { GP_AT_POSITION, GP_SUCCESSOR, GP_LAST_KEY, GP_KEYS_FOR_POSITION };
typedef struct {
  gp_key_rows rows;
  const int64_t *positions; // in the device's memory. One outside the row counts as its last
  int64_t position_count;
  void *found;
} gp_order_statistics_job;

// For each row, writes the k keys that a stable sort would put first, and their indices from 1.
// They stay in the row's order. k is from 1 to the row's length.
typedef struct {
  gp_key_rows rows;
  int64_t k;
  void *keys;
  int64_t *indices;
} gp_top_k_job;

// A short cut for a small k. Cut a row into tiles, and rank each tile by its best key. The row's
// best k keys then lie in the best k tiles. So after one pass over the row, what is left is to
// choose among length / tile ranks, and then among k * tile.
//
// This gives the length of a tile that balances those two, which is `least` times a power of two.
// It gives 0 if the short cut would gain nothing.
static inline int64_t gp_top_k_tile(const gp_top_k_job *job, int64_t least) {
  int64_t tile = least, keys_for_each = job->rows.length / job->k;
  while (2 * tile * tile < keys_for_each) tile *= 2;
  return keys_for_each >= 4 * tile ? tile : 0;
}

// Rows of ranks, which stand for the keys in that short cut.
static inline gp_key_rows gp_rank_rows(const void *ranks, size_t size, int64_t count,
                                       int64_t length) {
  gp_key_rows rows = {{~0ULL, ~0ULL, 0}, size, ranks, count, length};
  return rows;
}

// The reverse of gp_rank_of. Bits beyond the key's size are arbitrary.
GP_INLINE gp_u64 gp_key_of_rank(gp_order order, gp_u64 rank, gp_u64 size) {
  gp_u64 sign = 1ULL << (8 * size - 1), all = sign | (sign - 1), key = rank ^ order.flip;
  if (order.magnitude & sign) return key;
  if (rank == all) return order.magnitude; // a NaN
  return key & sign ? -key | sign : key;
}

#ifdef __cplusplus
extern "C" {
#endif

// These queue the job on a GPU, in the current context. They return NULL or an error message.
struct CUstream_st;
const char *gp_queue_order_statistics(const gp_order_statistics_job *job, gp_workspace *workspace,
                                      struct CUstream_st *stream);
const char *gp_queue_top_k(const gp_top_k_job *job, gp_workspace *workspace,
                           struct CUstream_st *stream);

#ifdef __cplusplus
}
#endif

#endif
