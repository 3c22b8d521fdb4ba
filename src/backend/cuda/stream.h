// CUDA streams and events. These implement the functions of the same names in runtime/backend.h.
#ifndef GPUPRIM_BACKEND_CUDA_STREAM_H
#define GPUPRIM_BACKEND_CUDA_STREAM_H

#include "runtime/backend.h"

bool gp_cuda_open_stream(gp_stream *stream);
void gp_cuda_close_stream(gp_stream *stream);
bool gp_cuda_redirect(gp_stream *stream, void *const *host_stream);
bool gp_cuda_finish(gp_stream *stream);
bool gp_cuda_poll_stream(gp_stream *stream, bool *is_idle);
bool gp_cuda_follow_stream(gp_stream *stream, gp_stream *earlier);
bool gp_cuda_follow_event(gp_stream *stream, void *event);
bool gp_cuda_record_event(gp_stream *stream, void **event);
bool gp_cuda_poll_event(gp_device *device, void *event, bool *reached);
bool gp_cuda_wait_event(gp_device *device, void *event);
void gp_cuda_drop_event(gp_device *device, void *event);

#endif
