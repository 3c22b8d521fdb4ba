#include "runtime/transfer.h"

#include <stdlib.h>

#include "base/error.h"
#include "runtime/read_cache.h"
#include "runtime/recording.h"

static bool upload_now(gp_stream *stream, gp_span to, const void *from) {
  const gp_device *device = stream->device;
  device->context->stats.transfers += !device->backend->is_host;
  return gp_acquire_for_writing(to.vector, stream) &&
         device->backend->upload(stream, gp_span_data(to), from, gp_span_bytes(to));
}

// The elements go to the device now, and each replay copies them from there.
static bool record_upload(gp_stream *stream, gp_span to, const void *from) {
  gp_context *context = stream->device->context;
  gp_recorder *recorder = context->watchers.recorder;
  gp_vector kept = {0};
  context->watchers.recorder = NULL;
  bool is_kept = gp_new_vector(&kept, stream, to.vector->type, to.length) &&
                 upload_now(stream, gp_whole(&kept), from);
  context->watchers.recorder = recorder;
  bool recorded = is_kept && gp_copy_bytes(stream, to, gp_whole(&kept));
  gp_drop_vector(&kept);
  return recorded;
}

bool gp_upload(gp_stream *stream, gp_span to, const void *from) {
  if (to.length == 0) return true;
  return (gp_active_recording(stream->device->context) ? record_upload : upload_now)(stream, to,
                                                                                     from);
}

bool gp_download(gp_stream *stream, gp_span from, void *to) {
  gp_device *device = stream->device;
  if (!gp_refuse_reading(device->context)) return false;
  if (from.length == 0) return true;
  device->context->stats.transfers += !device->backend->is_host;
  return gp_acquire_for_reading(from.vector, stream) &&
         device->backend->download(stream, to, gp_span_data(from), gp_span_bytes(from)) &&
         gp_check_faults(device, from.vector->written_by);
}

bool gp_ready_for_host(gp_span span) {
  gp_vector *vector = span.vector;
  return gp_refuse_reading(gp_device_of(vector)->context) &&
         gp_acquire_for_reading(vector, vector->stream) &&
         gp_check_faults(gp_device_of(vector), vector->written_by);
}

bool gp_start_download(gp_stream *stream, gp_vector *landing, gp_span from) {
  gp_context *context = stream->device->context;
  gp_device *cpu;
  if (!gp_open_device(context, "cpu", &cpu)) return false;
  if (stream->device == cpu || from.length == 0) return gp_clone(cpu->main_stream, landing, from);
  size_t bytes = gp_span_bytes(from);
  void *data;
  gp_deleter deleter;
  if (!gp_check_memory_limit(context, bytes) || !gp_acquire_for_reading(from.vector, stream) ||
      !stream->device->backend->start_download(stream, gp_span_data(from), bytes, &data, &deleter))
    return false;
  context->stats.transfers++;
  if (!gp_wrap(landing, cpu->main_stream, from.vector->type, data, from.length, deleter)) {
    deleter.release(deleter.owner);
    return false;
  }
  gp_count_as_in_use(landing);
  return true;
}

bool gp_queue_download(gp_stream *stream, gp_span to, gp_span from) {
  if (to.length == 0) return true;
  if (!gp_share(to.vector) || !gp_follow_event(stream, &to.vector->block->arrival) ||
      !gp_acquire_for_reading(from.vector, stream) ||
      !stream->device->backend->queue_download(stream, gp_span_data(to), gp_span_data(from),
                                               gp_span_bytes(to)))
    return false;
  stream->device->context->stats.transfers++;
  gp_expect_arrival(to.vector->block, stream, from.vector->written_by);
  return true;
}

bool gp_copy_bytes(gp_stream *stream, gp_span to, gp_span from) {
  if (to.length == 0) return true;
  return gp_acquire_for_reading(from.vector, stream) && gp_acquire_for_writing(to.vector, stream) &&
         gp_issue(stream, (gp_command){GP_COPY, gp_span_data(to), gp_span_bytes(to),
                                       .from = gp_span_data(from)});
}

bool gp_copy_from_any_device(gp_stream *stream, gp_span to, gp_span from) {
  const gp_device *source = gp_device_of(from.vector);
  if (source == stream->device || to.length == 0) return gp_copy_bytes(stream, to, from);
  if (!gp_refuse_while_recording(source->context, "elements cannot move between devices"))
    return false;
  if (source->backend->is_host)
    return gp_await_arrivals(from.vector->block) && gp_upload(stream, to, gp_span_data(from));
  if (stream->device->backend->is_host)
    return gp_acquire_for_writing(to.vector, stream) &&
           gp_download(from.vector->stream, from, gp_span_data(to));
  void *staged = malloc(gp_span_bytes(from));
  if (!staged) return gp_fail_host_memory();
  bool copied = gp_download(from.vector->stream, from, staged) && gp_upload(stream, to, staged);
  free(staged);
  return copied;
}

bool gp_clone(gp_stream *stream, gp_vector *clone, gp_span from) {
  return gp_new_vector(clone, stream, from.vector->type, from.length) &&
         gp_free_unless(gp_copy_from_any_device(stream, gp_whole(clone), from), clone);
}

bool gp_clear(gp_stream *stream, gp_span span) {
  if (span.length == 0) return true;
  return gp_acquire_for_writing(span.vector, stream) &&
         gp_issue(stream, (gp_command){GP_CLEAR, gp_span_data(span), .bytes = gp_span_bytes(span)});
}

const void *gp_peek_element(const gp_sequence *sequence, int64_t index) {
  gp_vector *vector = sequence->vector;
  if (!vector || !vector->stream) return NULL;
  const gp_device *device = gp_device_of(vector);
  int64_t length = sequence->is_slice ? sequence->length : vector->length;
  if (index >= length || sequence->offset + length > vector->length ||
      device->context->watchers.recorder || gp_expects_arrival(vector->block))
    return NULL;
  index += sequence->offset;
  if (device->backend->is_host) return (char *)vector->data + gp_bytes_of(vector->type, index);
  return gp_is_shared_with_host(vector) || !gp_check_usable(device)
             ? NULL
             : gp_cached_element(vector, index);
}

bool gp_read_element(gp_vector *vector, int64_t index, gp_literal *element) {
  const gp_device *device = gp_device_of(vector);
  gp_span one = {vector, index, 1, 0};
  gp_value fetched;
  const void *bytes = &fetched;
  if (!gp_refuse_reading(device->context) || !gp_check_usable(device) ||
      !gp_await_arrivals(vector->block))
    return false;
  if (device->backend->is_host) {
    bytes = gp_span_data(one);
  } else if (gp_is_shared_with_host(vector)) {
    if (!gp_download(vector->stream, one, &fetched)) return false;
  } else {
    bytes = gp_cached_element(vector, index);
    if (!bytes && !gp_cache_element(vector, index)) return false;
    if (!bytes) bytes = gp_cached_element(vector, index);
  }
  *element = gp_literal_from(vector->type, bytes);
  return true;
}

bool gp_write_element(gp_stream *stream, gp_vector *vector, int64_t index, gp_value value) {
  gp_command write_value = {GP_WRITE_VALUE, gp_span_data((gp_span){vector, index, 1, 0}),
                            gp_type_size(vector->type), .value = value};
  if (gp_active_recording(stream->device->context))
    return gp_acquire_for_writing(vector, stream) && gp_issue(stream, write_value);
  // The read cache is updated instead of dropped, for loops that both read and write.
  if (!gp_acquire_for_reading(vector, stream) || !gp_perform(stream, &write_value)) return false;
  void *cached = gp_cached_element(vector, index);
  if (cached) gp_store_value(cached, value, write_value.bytes);
  return true;
}
