// Small blocks that a stream has released, kept for its next vectors of the same size. The driver's
// pool takes a third as long as a launch for each.
#ifndef GPUPRIM_CUDA_IDLE_BLOCKS_H
#define GPUPRIM_CUDA_IDLE_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>

// Lua's collector frees thousands of small vectors at a time.
enum { GP_MAX_IDLE_BLOCKS = 4096 };

typedef struct {
  void *data;
  size_t bytes;
} gp_idle_block;

// A ring, from the oldest on. All zeros is an empty one.
typedef struct {
  size_t oldest, count, bytes;
  gp_idle_block block[GP_MAX_IDLE_BLOCKS];
} gp_idle_blocks;

bool gp_is_worth_keeping(size_t bytes);
bool gp_has_room_for_block(const gp_idle_blocks *idle, size_t bytes);
void gp_keep_block(gp_idle_blocks *idle, gp_idle_block block);
gp_idle_block gp_take_oldest_block(gp_idle_blocks *idle);

// NULL unless one of the latest has that size.
void *gp_take_block(gp_idle_blocks *idle, size_t bytes);

#endif
