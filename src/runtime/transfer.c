// Acquires the vectors of each transfer, picks its route between the devices, and counts it.
#include "runtime/transfer.h"

#include <stdlib.h>

#include "base/error.h"
#include "runtime/devices.h"
#include "runtime/memory.h"
#include "runtime/recording.h"

static bool upload_now(gp_stream *stream, gp_span to, const void *from) {
  const gp_device *device = stream->device;
  device->context->stats.transfers += !gp_is_cpu(device);
  return gp_acquire_for_writing(to.vector, stream) &&
         device->backend->upload(stream, gp_span_data(to), from, gp_span_bytes(to));
}

// The elements go to the device now, and each replay copies them from there.
static bool record_upload(gp_stream *stream, gp_span to, const void *from) {
  gp_context *context = stream->device->context;
  gp_recorder *recorder = context->recorder;
  gp_vector kept = {0};
  context->recorder = NULL;
  bool is_kept = gp_new_vector(&kept, stream, to.vector->type, to.length) &&
                 upload_now(stream, gp_whole(&kept), from);
  context->recorder = recorder;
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
  device->context->stats.transfers += !gp_is_cpu(device);
  return gp_acquire_for_reading(from.vector, stream) &&
         device->backend->download(stream, to, gp_span_data(from), gp_span_bytes(from)) &&
         gp_check_faults(device, from.vector->access.written_by);
}

bool gp_ready_for_host(gp_span span) {
  gp_vector *vector = span.vector;
  return gp_refuse_reading(gp_device_of(vector)->context) &&
         gp_acquire_for_reading(vector, gp_stream_of(vector)) &&
         gp_check_faults(gp_device_of(vector), vector->access.written_by);
}

bool gp_start_download(gp_stream *stream, gp_vector *copy, gp_span from) {
  gp_context *context = stream->device->context;
  gp_device *cpu;
  if (!gp_open_device(context, context->cpu_backend->name, &cpu)) return false;
  if (stream->device == cpu || from.length == 0) return gp_clone(cpu->main_stream, copy, from);
  size_t bytes = gp_span_bytes(from);
  void *data;
  gp_deleter deleter;
  if (!gp_check_memory_limit(context, bytes) || !gp_acquire_for_reading(from.vector, stream) ||
      !stream->device->backend->gpu->start_download(stream, gp_span_data(from), bytes, &data,
                                                    &deleter))
    return false;
  context->stats.transfers++;
  if (!gp_wrap(copy, cpu->main_stream, from.vector->type, data, from.length, deleter)) {
    deleter.release(deleter.owner);
    return false;
  }
  gp_count_as_in_use(copy);
  return true;
}

bool gp_queue_download(gp_stream *stream, gp_span to, gp_span from) {
  if (to.length == 0) return true;
  if (!gp_share(to.vector) || !gp_follow_event(stream, &to.vector->buffer->download_event) ||
      !gp_acquire_for_reading(from.vector, stream) ||
      !stream->device->backend->gpu->queue_download(stream, gp_span_data(to), gp_span_data(from),
                                                    gp_span_bytes(to)))
    return false;
  stream->device->context->stats.transfers++;
  gp_note_download(to.vector->buffer, stream, from.vector->access.written_by);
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
  if (gp_is_cpu(source))
    return gp_await_downloads(from.vector->buffer) && gp_upload(stream, to, gp_span_data(from));
  if (gp_is_cpu(stream->device))
    return gp_acquire_for_writing(to.vector, stream) &&
           gp_download(gp_stream_of(from.vector), from, gp_span_data(to));
  void *staged = malloc(gp_span_bytes(from));
  if (!staged) return gp_fail_host_memory();
  bool copied =
      gp_download(gp_stream_of(from.vector), from, staged) && gp_upload(stream, to, staged);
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
