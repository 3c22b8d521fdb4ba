// The cache's ring. It only keeps addresses: the caller allocates and frees the memory.
#include "backend/cuda/allocation_cache.h"

enum { LARGEST_ALLOCATION = 256 << 10, MAX_BYTES = 16 << 20, SEARCHED = 16 };

// The newest entry has age 0.
static gp_allocation *entry_at(gp_allocation_cache *cache, size_t age) {
  return &cache->entry[(cache->oldest + cache->count - 1 - age) % GP_MAX_CACHED_ALLOCATIONS];
}

bool gp_is_worth_caching(size_t bytes) { return bytes <= LARGEST_ALLOCATION; }

bool gp_cache_has_room(const gp_allocation_cache *cache, size_t bytes) {
  return cache->count < GP_MAX_CACHED_ALLOCATIONS && cache->bytes + bytes <= MAX_BYTES;
}

void gp_cache_allocation(gp_allocation_cache *cache, gp_allocation allocation) {
  cache->count++;
  cache->bytes += allocation.bytes;
  *entry_at(cache, 0) = allocation;
}

gp_allocation gp_take_oldest_allocation(gp_allocation_cache *cache) {
  gp_allocation oldest = cache->entry[cache->oldest++ % GP_MAX_CACHED_ALLOCATIONS];
  cache->count--;
  cache->bytes -= oldest.bytes;
  return oldest;
}

void *gp_take_cached_allocation(gp_allocation_cache *cache, size_t bytes) {
  for (size_t age = 0; age < SEARCHED && age < cache->count; age++) {
    gp_allocation found = *entry_at(cache, age);
    if (found.bytes != bytes) continue;
    *entry_at(cache, age) = *entry_at(cache, 0);
    cache->count--;
    cache->bytes -= bytes;
    return found.data;
  }
  return NULL;
}
