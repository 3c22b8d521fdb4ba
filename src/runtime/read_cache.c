#include "runtime/read_cache.h"

#include <stdlib.h>

#include "base/error.h"
#include "runtime/transfer.h"

// A page takes little longer to fetch than one element. The number of slots is prime, so that
// readers a power of two apart do not evict each other.
enum { PAGE_BYTES = 1 << 16, MAX_SLOTS = 251 };

typedef struct {
  size_t first_byte, size; // of the page it holds; size is 0 if none
  char *bytes;
} slot;

struct gp_read_cache {
  size_t slot_count;
  slot slots[];
};

static slot *slot_for(struct gp_read_cache *cache, size_t byte) {
  return &cache->slots[byte / PAGE_BYTES % cache->slot_count];
}

void *gp_cached_element(const gp_vector *vector, int64_t index) {
  if (!vector->read_cache) return NULL;
  size_t byte = gp_bytes_of(vector->type, index);
  const slot *held = slot_for(vector->read_cache, byte);
  return byte - held->first_byte < held->size ? held->bytes + (byte - held->first_byte) : NULL;
}

static bool create_cache(gp_vector *vector) {
  size_t pages = gp_bytes_of(vector->type, vector->capacity) / PAGE_BYTES + 1;
  size_t slot_count = pages < MAX_SLOTS ? pages : MAX_SLOTS;
  vector->read_cache = calloc(1, sizeof *vector->read_cache + slot_count * sizeof(slot));
  if (!vector->read_cache) return gp_fail_host_memory();
  vector->read_cache->slot_count = slot_count;
  return true;
}

bool gp_cache_element(gp_vector *vector, int64_t index) {
  if (!vector->read_cache && !create_cache(vector)) return false;
  int64_t per_page = (int64_t)(PAGE_BYTES / gp_type_size(vector->type));
  gp_span page = {vector, index - index % per_page, per_page, 0};
  if (page.length > vector->length - page.offset) page.length = vector->length - page.offset;

  slot *target = slot_for(vector->read_cache, gp_bytes_of(vector->type, index));
  free(target->bytes);
  *target = (slot){gp_bytes_of(vector->type, page.offset), 0, malloc(gp_span_bytes(page))};
  if (!target->bytes) return gp_fail_host_memory();
  if (!gp_download(vector->stream, page, target->bytes)) return false;
  target->size = gp_span_bytes(page);
  return true;
}

void gp_drop_read_cache(gp_vector *vector) {
  struct gp_read_cache *cache = vector->read_cache;
  if (!cache) return;
  for (size_t i = 0; i < cache->slot_count; i++) free(cache->slots[i].bytes);
  free(cache);
  vector->read_cache = NULL;
}
