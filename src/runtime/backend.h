// The interface that a back end implements. Every back end fills a gp_backend. One whose work is
// asynchronous and whose memory is not the host's also fills a gp_gpu_backend.
//
// A function that returns bool gives false for a failure, with the cause in gp_last_error.
#ifndef GPUPRIM_RUNTIME_BACKEND_H
#define GPUPRIM_RUNTIME_BACKEND_H

#include "runtime/command.h"

// The handles that the interface passes around. Their fields are in runtime/context.h.
typedef struct gp_device gp_device;
typedef struct gp_stream gp_stream;

enum { GP_DESCRIPTION_SIZE = 320 };

// Frees memory that did not come from a back end's `allocate`. `release` may be NULL.
typedef struct {
  void (*release)(void *owner);
  void *owner;
} gp_deleter;

typedef struct {
  // Fails if the process can no longer use the GPUs, as after a fork or a kernel's crash.
  bool (*check_process)(void);
  // Whether the machine seems to have a GPU for this back end, even one that cannot be used.
  bool (*is_present)(void);
  // A line for gp.info. Fails if the device cannot compile new kernels.
  bool (*describe_compiler)(gp_device *device, char description[GP_DESCRIPTION_SIZE]);
  // Fails if the device cannot reach this memory, which a host has given.
  bool (*check_memory)(gp_device *device, const void *data, size_t bytes);
  // Whether the disk has kernels for the device, which makes it usable without a compiler.
  bool (*has_stored_kernels)(gp_device *device);

  // These set and release stream->native.
  bool (*open_stream)(gp_stream *stream);
  void (*close_stream)(gp_stream *stream);
  // Sends the stream's later work to the host's stream, or with NULL to its own again.
  bool (*redirect)(gp_stream *stream, void *const *host_stream);
  // Waits for the stream's work. Unlike the waits of runtime/wait.h, it cannot be interrupted.
  bool (*finish)(gp_stream *stream);
  bool (*poll_stream)(gp_stream *stream, bool *is_idle);
  // Makes the stream's later work wait for what `earlier` has queued so far.
  bool (*follow_stream)(gp_stream *stream, gp_stream *earlier);

  // Two downloads that do not wait: the bytes are there once the stream has come that far. The
  // first gives new host memory and its deleter.
  bool (*start_download)(gp_stream *stream, const void *from, size_t bytes, void **to,
                         gp_deleter *deleter);
  bool (*queue_download)(gp_stream *stream, void *to, const void *from, size_t bytes);

  // An event is a point in a stream's work. `follow_event` makes a stream's later work wait for it,
  // and `wait_event` makes the calling thread wait.
  bool (*record_event)(gp_stream *stream, void **event);
  bool (*follow_event)(gp_stream *stream, void *event);
  bool (*poll_event)(gp_device *device, void *event, bool *reached);
  bool (*wait_event)(gp_device *device, void *event);
  void (*drop_event)(gp_device *device, void *event);

  // A graph runs a list of commands in one launch. When a graph moves to another stream, the caller
  // first makes that stream wait for the previous one.
  bool (*build_graph)(gp_stream *stream, const gp_command *commands, size_t count, void **graph);
  bool (*run_graph)(gp_stream *stream, void *graph);
  void (*drop_graph)(gp_stream *stream, void *graph);
} gp_gpu_backend;

typedef struct {
  const char *name;
  const gp_gpu_backend *gpu; // NULL if memory is the host's, and work is done when a call returns

  // Fails if there are no devices.
  bool (*count_devices)(int *count);
  // A line for gp.info. Fails if the device cannot be used.
  bool (*describe)(int ordinal, char description[GP_DESCRIPTION_SIZE]);
  // Sets device->faults and device->native. If the host has given a stream, the device must be
  // opened so that it can use that stream.
  bool (*open_device)(gp_device *device, void *const *host_stream);
  void (*close_device)(gp_device *device);
  // Freed memory that is kept for reuse, and giving that back to the system.
  size_t (*pooled_bytes)(gp_device *device);
  void (*trim)(gp_device *device);
  // Compiles what the job needs, and runs nothing.
  bool (*prepare)(gp_device *device, const gp_job *job);

  // These take effect in their stream's order. Host memory that is passed in is free to use again
  // on return, so `download` waits.
  bool (*allocate)(gp_stream *stream, size_t bytes, void **data);
  void (*release)(gp_stream *stream, void *data, size_t bytes);
  bool (*clear)(gp_stream *stream, void *to, size_t bytes);
  bool (*write_value)(gp_stream *stream, void *to, gp_value value, size_t size);
  bool (*copy)(gp_stream *stream, void *to, const void *from, size_t bytes);
  bool (*upload)(gp_stream *stream, void *to, const void *from, size_t bytes);
  bool (*download)(gp_stream *stream, void *to, const void *from, size_t bytes);
  bool (*run)(gp_stream *stream, const gp_job *job);
  // Given a workspace without data, this only sets how many bytes it needs.
  bool (*run_precompiled)(gp_stream *stream, const gp_command *command, gp_workspace *workspace);
} gp_backend;

#endif
