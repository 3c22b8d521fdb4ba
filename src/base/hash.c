// Hashes bytes a word at a time.
#include "base/hash.h"

#include <string.h>

uint64_t gp_hash(const void *bytes, size_t size) {
  const unsigned char *next = bytes;
  uint64_t hash = size, word = 0;
  for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
    memcpy(&word, next, sizeof word);
    hash = gp_mix_hash(hash, word);
  }
  memcpy(&word, next, size);
  return gp_mix_hash(hash, word);
}
