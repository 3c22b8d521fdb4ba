#include "backend/cuda/allocation_cache.h"

enum { LARGEST_BLOCK = 256 << 10, MAX_BYTES = 16 << 20, SEARCHED = 16 };

static gp_idle_block *block_at(gp_idle_blocks *idle, size_t age) {
  return &idle->block[(idle->oldest + idle->count - 1 - age) % GP_MAX_IDLE_BLOCKS];
}

bool gp_is_worth_keeping(size_t bytes) { return bytes <= LARGEST_BLOCK; }

bool gp_has_room_for_block(const gp_idle_blocks *idle, size_t bytes) {
  return idle->count < GP_MAX_IDLE_BLOCKS && idle->bytes + bytes <= MAX_BYTES;
}

void gp_keep_block(gp_idle_blocks *idle, gp_idle_block block) {
  idle->count++;
  idle->bytes += block.bytes;
  *block_at(idle, 0) = block;
}

gp_idle_block gp_take_oldest_block(gp_idle_blocks *idle) {
  gp_idle_block oldest = idle->block[idle->oldest++ % GP_MAX_IDLE_BLOCKS];
  idle->count--;
  idle->bytes -= oldest.bytes;
  return oldest;
}

void *gp_take_block(gp_idle_blocks *idle, size_t bytes) {
  for (size_t age = 0; age < SEARCHED && age < idle->count; age++) {
    gp_idle_block found = *block_at(idle, age);
    if (found.bytes != bytes) continue;
    *block_at(idle, age) = *block_at(idle, 0);
    idle->count--;
    idle->bytes -= bytes;
    return found.data;
  }
  return NULL;
}
