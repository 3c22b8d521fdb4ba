#include "runtime/buffer.h"

#include <stdlib.h>

#include "base/error.h"
#include "runtime/deferred_release.h"

bool gp_share(gp_vector *vector) {
  if (vector->block) return true;
  vector->block = malloc(sizeof *vector->block);
  if (!vector->block) return gp_fail_host_memory();
  *vector->block = (gp_block){.vector = vector,
                              .data = vector->data,
                              .bytes = gp_bytes_of(vector->type, vector->capacity),
                              .is_in_use = true};
  return true;
}

bool gp_wrap(gp_vector *vector, gp_stream *stream, gp_type type, void *data, int64_t length,
             gp_deleter deleter) {
  *vector = (gp_vector){.type = type, .data = data, .length = length, .capacity = length};
  if (!gp_share(vector)) {
    *vector = (gp_vector){0};
    return false;
  }
  gp_block *block = vector->block;
  block->is_foreign = true;
  block->is_in_use = false;
  block->deleter = deleter;
  stream->device->context->bytes_wrapped += block->bytes;
  return gp_switch_stream(&vector->stream, stream);
}

void gp_count_as_in_use(gp_vector *wrapped) {
  gp_context *context = gp_device_of(wrapped)->context;
  context->bytes_wrapped -= wrapped->block->bytes;
  context->stats.bytes_in_use += wrapped->block->bytes;
  wrapped->block->is_in_use = true;
}

void gp_leave_block(gp_vector *vector, gp_block_state state) {
  gp_block *block = vector->block;
  vector->block = NULL;
  block->vector = NULL;
  block->state = state;
  (void)gp_switch_stream(&block->stream, vector->stream); // there is no earlier one to follow
  gp_review_block(block);
}

static void release_memory(gp_block *block) {
  gp_stream *stream = block->stream;
  gp_context *context = stream->device->context;
  *(block->is_in_use ? &context->stats.bytes_in_use : &context->bytes_wrapped) -= block->bytes;
  if (block->is_foreign) {
    gp_part_with(stream, block->deleter);
  } else if (block->data) {
    stream->device->backend->release(stream, block->data, block->bytes);
  }
  gp_release_stream(stream);
  block->stream = NULL;
}

void gp_review_block(gp_block *block) {
  if (block->vector || block->loans > 0 || block->arrivals > 0) return;
  if (block->stream && (block->holds == 0 || block->state != GP_INTACT)) release_memory(block);
  if (block->holds > 0) return;
  gp_drop_event(&block->arrival);
  free(block);
}

static void end_arrival(void *block) {
  ((gp_block *)block)->arrivals--;
  gp_review_block(block);
}

void gp_expect_arrival(gp_block *block, gp_stream *stream, int64_t serial) {
  gp_drop_event(&block->arrival);
  if (!gp_record_event(stream, &block->arrival)) (void)stream->device->backend->finish(stream);
  if (block->arrival_serial < serial) block->arrival_serial = serial;
  block->arrivals++;
  gp_part_with(stream, (gp_deleter){end_arrival, block});
}

bool gp_wait_for_arrival(gp_block *block) {
  gp_event arrival = block->arrival;
  block->arrival = (gp_event){0};
  bool has_arrived = gp_wait_event(&arrival);
  gp_drop_event(&arrival);
  return has_arrived && gp_check_faults(arrival.device, block->arrival_serial);
}
