// Host copies of the pages of a GPU vector that were read lately, so that a loop over its elements
// costs a transfer per page rather than per element.
#ifndef GPUPRIM_CORE_READ_CACHE_H
#define GPUPRIM_CORE_READ_CACHE_H

#include "runtime/vector.h"

// The host's copy of an element (index from 0), or NULL if there is none.
void *gp_cached_element(const gp_vector *vector, int64_t index);

// Downloads the page that holds an element.
bool gp_cache_element(gp_vector *vector, int64_t index);

// Needed whenever elements change behind the cache.
void gp_drop_read_cache(gp_vector *vector);

#endif
