// Host copies of the pages of a GPU vector that were read lately, so that a loop over its elements
// costs a transfer for each page and not for each element. Offsets are in bytes.
// NULL is an empty cache.
#ifndef GPUPRIM_RUNTIME_READ_CACHE_H
#define GPUPRIM_RUNTIME_READ_CACHE_H

#include <stdbool.h>
#include <stddef.h>

// In bytes. A page of this size takes little longer to download than one element.
enum { GP_READ_CACHE_PAGE = 1 << 16 };

typedef struct gp_read_cache gp_read_cache;

// The copy of the byte at `offset`, or NULL if there is none.
void *gp_find_cached(const gp_read_cache *cache, size_t offset);

// Adds the page that starts at `offset`, in place of another if need be. The cache takes over
// `page`, which is from malloc, even on failure. `capacity` is the vector's, and sizes a new cache.
bool gp_cache_page(gp_read_cache **cache, size_t capacity, size_t offset, void *page, size_t size);

void gp_drop_read_cache(gp_read_cache **cache);

#endif
