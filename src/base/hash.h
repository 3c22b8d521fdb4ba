// A quick 64-bit hash for tables and file names. It is not cryptographic.
#ifndef GPUPRIM_BASE_HASH_H
#define GPUPRIM_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t gp_mix_hash(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
  return hash ^ hash >> 32;
}

uint64_t gp_hash(const void *bytes, size_t size);

#endif
