// Small allocations that a stream has released, kept for its next vectors of the same size. Going
// through the driver's pool takes a third as long as a launch for each.
#ifndef GPUPRIM_BACKEND_CUDA_ALLOCATION_CACHE_H
#define GPUPRIM_BACKEND_CUDA_ALLOCATION_CACHE_H

#include <stdbool.h>
#include <stddef.h>

// Lua's collector frees thousands of small vectors at a time.
enum { GP_MAX_CACHED_ALLOCATIONS = 4096 };

typedef struct {
  void *data;
  size_t bytes;
} gp_allocation;

// A ring of `count` entries, which starts at `oldest`. All zeros is an empty cache.
typedef struct {
  size_t oldest, count, bytes;
  gp_allocation entry[GP_MAX_CACHED_ALLOCATIONS];
} gp_allocation_cache;

bool gp_is_worth_caching(size_t bytes);
bool gp_cache_has_room(const gp_allocation_cache *cache, size_t bytes);

// The cache must have room.
void gp_cache_allocation(gp_allocation_cache *cache, gp_allocation allocation);

// The cache must not be empty.
gp_allocation gp_take_oldest_allocation(gp_allocation_cache *cache);

// Looks among the few newest entries for exactly that size, and gives NULL if there is none.
void *gp_take_cached_allocation(gp_allocation_cache *cache, size_t bytes);

#endif
