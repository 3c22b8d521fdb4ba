// How the CPU back end divides its work. A block is the elements that a thread computes together:
// few enough that several arrays of them fit in the first-level cache. A chunk is the blocks that a
// thread takes as one task.
#ifndef GPUPRIM_BACKEND_CPU_BLOCKS_H
#define GPUPRIM_BACKEND_CPU_BLOCKS_H

#include <stddef.h>
#include <stdint.h>

#include "base/threads.h"

// In elements.
enum { GP_BLOCK_BITS = 10, GP_BLOCK = 1 << GP_BLOCK_BITS, GP_CHUNK = 64 * GP_BLOCK };

// The length of the block that starts at `first`, in a range that ends before `end`.
static inline size_t gp_block_length(int64_t first, int64_t end) {
  return end - first < GP_BLOCK ? (size_t)(end - first) : GP_BLOCK;
}

static inline int64_t gp_chunk_count(int64_t length) { return (length + GP_CHUNK - 1) / GP_CHUNK; }

static inline int64_t gp_chunk_end(int64_t chunk, int64_t length) {
  return (chunk + 1) * GP_CHUNK < length ? (chunk + 1) * GP_CHUNK : length;
}

static inline size_t gp_round_to_cache_lines(size_t bytes) {
  return (bytes + GP_CACHE_LINE - 1) / GP_CACHE_LINE * GP_CACHE_LINE;
}

#endif
