// The table of functions that each back end provides.
#ifndef GPUPRIM_CORE_BACKEND_H
#define GPUPRIM_CORE_BACKEND_H

#include "core/program.h"
#include "ordering_jobs.h"

typedef struct gp_device gp_device;
typedef struct gp_stream gp_stream;

enum { GP_DESCRIPTION_SIZE = 320 };

typedef struct {
  const char *name;
  bool is_host; // its memory is the host's, and its work is done when a call returns

  // False, with the reason, if there are no devices.
  bool (*count_devices)(int *count);
  // False, with the reason, if the device cannot be used.
  bool (*describe)(int ordinal, char description[GP_DESCRIPTION_SIZE]);
  // Sets device->faults and device->native.
  bool (*open_device)(gp_device *device);
  // False, with the reason, if the device cannot build new kernels. A host back end has none.
  bool (*check_compiler)(gp_device *device);
  void (*close_device)(gp_device *device);
  size_t (*pooled_bytes)(gp_device *device);
  void (*trim)(gp_device *device);

  // The rest take effect in their stream's order. Host memory that is passed in is free to use
  // again on return.
  bool (*allocate)(gp_stream *stream, size_t bytes, void **data);
  void (*release)(gp_stream *stream, void *data, size_t bytes);
  bool (*clear)(gp_stream *stream, void *to, size_t bytes);
  bool (*poke)(gp_stream *stream, void *to, gp_value value, size_t size); // never waits
  bool (*copy)(gp_stream *stream, void *to, const void *from, size_t bytes);
  bool (*upload)(gp_stream *stream, void *to, const void *from, size_t bytes);
  bool (*download)(gp_stream *stream, void *to, const void *from, size_t bytes);
  bool (*run)(gp_stream *stream, const gp_job *job);
  bool (*sort)(gp_stream *stream, const gp_sort_job *job, gp_workspace *workspace);
  bool (*merge)(gp_stream *stream, const gp_merge_job *job, gp_workspace *workspace);

  // A host back end has none of these. An event is a point in a stream's work.
  bool (*open_stream)(gp_stream *stream);
  void (*close_stream)(gp_stream *stream);
  bool (*finish)(gp_stream *stream);
  bool (*follow_stream)(gp_stream *stream, gp_stream *earlier);
  bool (*follow_event)(gp_stream *stream, void *event);
  bool (*mark)(gp_stream *stream, void **event);
  bool (*poll_event)(gp_device *device, void *event, bool *reached);
  bool (*wait_event)(gp_device *device, void *event);
  void (*drop_event)(gp_device *device, void *event);
} gp_backend;

extern const gp_backend gp_cpu_backend, gp_cuda_backend;

// The CPU back end also computes single values for the core, whatever the call's device: a
// primitive or a cast, and a job's combine routine, which gives false if it faults or cannot be
// run.
gp_value gp_compute_on_host(const gp_program *program, const gp_instruction *instruction,
                            const gp_value operand[3]);
bool gp_combine_on_host(const gp_job *job, const gp_value *left, const gp_value *right,
                        gp_value *result);

#endif
