// The table of functions that each back end provides.
#ifndef GPUPRIM_CORE_BACKEND_H
#define GPUPRIM_CORE_BACKEND_H

#include "runtime/command.h"

typedef struct gp_context gp_context;
typedef struct gp_device gp_device;

enum { GP_DESCRIPTION_SIZE = 320 };

// How memory that is not from a back end's `allocate` goes back. `release` may be NULL.
typedef struct {
  void (*release)(void *owner);
  void *owner;
} gp_deleter;

typedef struct {
  const char *name;
  bool is_host; // its memory is the host's, and its work is done when a call returns

  // False, with the reason, if there are no devices.
  bool (*count_devices)(int *count);
  // False, with the reason, if the device cannot be used.
  bool (*describe)(int ordinal, char description[GP_DESCRIPTION_SIZE]);
  // Sets device->faults and device->native. The device must suit the host's stream, if there is
  // one.
  bool (*open_device)(gp_device *device, void *const *host_stream);
  void (*close_device)(gp_device *device);
  size_t (*pooled_bytes)(gp_device *device);
  void (*trim)(gp_device *device);
  // Compiles what the job needs, and runs nothing.
  bool (*prepare)(gp_device *device, const gp_job *job);

  // These take effect in their stream's order. Host memory that is passed in is free to use again
  // on return.
  bool (*allocate)(gp_stream *stream, size_t bytes, void **data);
  void (*release)(gp_stream *stream, void *data, size_t bytes);
  bool (*clear)(gp_stream *stream, void *to, size_t bytes);
  bool (*write_value)(gp_stream *stream, void *to, gp_value value, size_t size);
  bool (*copy)(gp_stream *stream, void *to, const void *from, size_t bytes);
  bool (*upload)(gp_stream *stream, void *to, const void *from, size_t bytes);
  bool (*download)(gp_stream *stream, void *to, const void *from, size_t bytes); // waits
  bool (*run)(gp_stream *stream, const gp_job *job);
  bool (*sort)(gp_stream *stream, const gp_sort_job *job, gp_workspace *workspace);
  bool (*merge)(gp_stream *stream, const gp_merge_job *job, gp_workspace *workspace);

  // A host back end has none of the rest. The checks give false, with the reason, if:
  bool (*check_process)(void);               // its devices are lost to this process
  bool (*check_compiler)(gp_device *device); // the device cannot build new kernels
  bool (*check_memory)(gp_device *device, const void *data, size_t bytes); // it cannot reach this
  bool (*has_stored_kernels)(gp_device *device);

  bool (*open_stream)(gp_stream *stream);
  void (*close_stream)(gp_stream *stream);
  // The stream goes on in the host's, or with NULL in its own again.
  bool (*redirect)(gp_stream *stream, void *const *host_stream);
  bool (*finish)(gp_stream *stream);
  bool (*poll_stream)(gp_stream *stream, bool *is_idle);
  bool (*follow_stream)(gp_stream *stream, gp_stream *earlier);
  // Gives host memory, which has the bytes once the stream has come that far.
  bool (*start_download)(gp_stream *stream, const void *from, size_t bytes, void **to,
                         gp_deleter *deleter);
  // Writes to the host's memory when the stream comes that far.
  bool (*queue_download)(gp_stream *stream, void *to, const void *from, size_t bytes);

  // An event is a point in a stream's work.
  bool (*follow_event)(gp_stream *stream, void *event);
  bool (*mark)(gp_stream *stream, void **event);
  bool (*poll_event)(gp_device *device, void *event, bool *reached);
  bool (*wait_event)(gp_device *device, void *event);
  void (*drop_event)(gp_device *device, void *event);

  // A graph runs a list of commands in one launch. The caller orders the streams that it is given.
  bool (*build_graph)(gp_stream *stream, const gp_command *commands, size_t count, void **graph);
  bool (*run_graph)(gp_stream *stream, void *graph);
  void (*drop_graph)(gp_stream *stream, void *graph);

  // Put kernels into the disk cache, for GPUs that need not be present; see
  // backend/cuda/precompile.h.
  bool (*begin_precompiling)(gp_context *context, const int *architectures, int count);
  int64_t (*end_precompiling)(gp_context *context);
} gp_backend;

extern const gp_backend gp_cpu_backend, gp_cuda_backend;

// The CPU back end also computes single values for the core, whatever the call's device: a
// primitive or a cast, and a job's combine routine, which gives false if it faults or cannot be
// run.
gp_value gp_compute_on_host(const gp_program *program, const gp_instruction *instruction,
                            const gp_value operand[3]);
bool gp_combine_on_host(const gp_job *job, const gp_value *left, const gp_value *right,
                        gp_value *result);

// Linux promises more memory than it has, and ends the process that takes it at its word.
bool gp_fits_in_host_memory(size_t bytes);

// Readies new memory from any allocator for being filled, on all threads. It overwrites some bytes.
enum { GP_PREFAULT_THRESHOLD = 32 << 20 }; // the C library maps such a block on its own
void gp_prefault(void *data, size_t bytes);

#endif
