// Memory that a vector shares: with recordings, with borrowers, or with whoever lent it. A vector
// that has its memory to itself has no block.
#ifndef GPUPRIM_CORE_BLOCK_H
#define GPUPRIM_CORE_BLOCK_H

#include "runtime/vector.h"

// What the user has done to the vector. Merely dropping it takes nothing from a recording.
typedef enum { GP_INTACT, GP_FREED, GP_RESIZED } gp_block_state;

typedef struct gp_block {
  gp_vector *vector; // NULL once that has let go
  gp_stream *stream; // from then on, the last to touch the memory; NULL once that is released
  gp_block_state state;
  void *data;
  size_t bytes;
  size_t resizes;             // within its capacity
  size_t holds, loans;        // of recordings, and of borrowers
  size_t arrivals;            // downloads into it that may still be under way
  gp_event arrival;           // follows the last of those, until that has been waited for
  int64_t arrival_serial;     // no later launch on its device has a part in them
  size_t last_hold;           // its place in the latest recording to hold it
  bool is_foreign, is_in_use; // the memory is the deleter's; it counts as in use all the same
  gp_deleter deleter;
} gp_block;

// Gives the vector a block, unless it has one.
bool gp_share(gp_vector *vector);

// Makes a vector of foreign memory. After a failure the deleter is not called.
bool gp_wrap(gp_vector *vector, gp_stream *stream, gp_type type, void *data, int64_t length,
             gp_deleter deleter);

// For foreign memory that a script has asked for, and that its limit therefore bounds.
void gp_count_as_in_use(gp_vector *wrapped);

// The vector lets go of its block, and so of its memory.
void gp_leave_block(gp_vector *vector, gp_block_state state);

// To be called after `holds` or `loans` has fallen. It releases what is no longer needed.
void gp_review_block(gp_block *block);

// A download into the memory has just been queued. The memory stays until that has ended.
void gp_expect_arrival(gp_block *block, gp_stream *stream, int64_t serial);

// The CPU must call this before it touches memory. It reports the faults of what has arrived.
bool gp_wait_for_arrival(gp_block *block);
static inline bool gp_expects_arrival(const gp_block *block) {
  return block && block->arrival.device;
}
static inline bool gp_await_arrivals(gp_block *block) {
  return !gp_expects_arrival(block) || gp_wait_for_arrival(block);
}

static inline gp_stream **gp_stream_of_block(gp_block *block) {
  return block->vector ? &block->vector->stream : &block->stream;
}

// The host may then change the elements at any time.
static inline bool gp_is_shared_with_host(const gp_vector *vector) {
  return vector->block && (vector->block->is_foreign || vector->block->loans > 0);
}

#endif
