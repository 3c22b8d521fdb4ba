// A direct-mapped cache: each page has one slot that it can be in.
#include "runtime/read_cache.h"

#include <stdlib.h>

#include "base/error.h"

// A prime, so that readers a power of two apart do not evict each other.
enum { MAX_SLOTS = 251 };

typedef struct {
  size_t offset, size; // of the page that it holds; the size is 0 if there is none
  char *bytes;
} slot;

struct gp_read_cache {
  size_t slot_count;
  slot slots[];
};

static size_t slot_for(const gp_read_cache *cache, size_t offset) {
  return offset / GP_READ_CACHE_PAGE % cache->slot_count;
}

void *gp_find_cached(const gp_read_cache *cache, size_t offset) {
  if (!cache) return NULL;
  const slot *held = &cache->slots[slot_for(cache, offset)];
  return offset - held->offset < held->size ? held->bytes + (offset - held->offset) : NULL;
}

static gp_read_cache *new_cache(size_t capacity) {
  size_t pages = capacity / GP_READ_CACHE_PAGE + 1;
  size_t slot_count = pages < MAX_SLOTS ? pages : MAX_SLOTS;
  gp_read_cache *cache = calloc(1, sizeof *cache + slot_count * sizeof(slot));
  if (cache) cache->slot_count = slot_count;
  return cache;
}

bool gp_cache_page(gp_read_cache **cache, size_t capacity, size_t offset, void *page, size_t size) {
  if (!*cache) *cache = new_cache(capacity);
  if (!*cache) {
    free(page);
    return gp_fail_host_memory();
  }
  slot *target = &(*cache)->slots[slot_for(*cache, offset)];
  free(target->bytes);
  *target = (slot){offset, size, page};
  return true;
}

void gp_drop_read_cache(gp_read_cache **cache) {
  if (!*cache) return;
  for (size_t k = 0; k < (*cache)->slot_count; k++) free((*cache)->slots[k].bytes);
  free(*cache);
  *cache = NULL;
}
