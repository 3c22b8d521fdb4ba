// The library's state for one Lua state: a context, its devices and their streams. The three point
// to each other, so they are defined together. Only one thread uses a context at a time.
#ifndef GPUPRIM_RUNTIME_CONTEXT_H
#define GPUPRIM_RUNTIME_CONTEXT_H

#include "base/interrupt.h"
#include "ir/kernel_table.h"
#include "runtime/backend.h"
#include "runtime/fault_log.h"

enum { GP_DEVICE_NAME_SIZE = 24 };

typedef struct gp_context gp_context;

// A queue of work on one device.
struct gp_stream {
  gp_device *device;
  size_t references; // from its Lua object, and from each vector that it was the last to touch
  gp_stream *previous, *next; // in the device's list
  void *checkpoint;           // an event or NULL, and the entries queued since; see runtime/wait.h
  int queued;
  void *native; // the back end's
};

struct gp_device {
  gp_context *context;
  const gp_backend *backend;
  int ordinal;
  char name[GP_DEVICE_NAME_SIZE];
  // The default stream: it takes the work that names no other, and heads the list of streams. NULL
  // until the device is opened.
  gp_stream *main_stream;
  bool has_host_stream;    // the main stream's work goes to a stream that the host gave
  bool sleeps_in_waits;    // the host has asked that waiting take no processor time
  gp_kernel_table kernels; // what the back end has compiled; it empties this when the device closes
  gp_fault_log *faults;
  int64_t serial; // launches that can fault are numbered, and this is the latest number
  // The latest interrupt stopped the launch with the first of these numbers, which may have spoilt
  // all those before the second.
  int64_t first_stopped, interrupted_at;
  void *native; // the back end's
};

// What gp.stats reports.
typedef struct {
  size_t bytes_in_use, bytes_scratch;
  int64_t launches, compiles, cache_loads, transfers;
} gp_stats;

// Where compiled kernels are kept on disk. The context owns the strings.
typedef struct {
  bool is_off;
  char *folder;  // the cache; NULL leaves it to the environment
  char *shipped; // a read-only folder of precompiled kernels, or NULL
} gp_cache_settings;

// A function that sees each job before it runs, on whichever device. If it returns false, the call
// fails. With these, CUDA kernels can be dumped or precompiled for work that runs on the CPU.
typedef bool gp_observer(gp_context *context, const gp_job *job);

// Either may be NULL.
typedef struct {
  gp_observer *dump_job;       // set by GPUPRIM_DUMP_DIR
  gp_observer *precompile_job; // set during gp.precompile
  void *precompiler;           // the state of the latter
  gp_kernel_table dumped;      // the state of the former
} gp_observers;

// The options that change how an operator computes.
typedef struct {
  bool check, fast;
  bool prefers_f32; // the option `float` is "f32"
} gp_operator_options;

struct gp_context {
  const gp_backend *cpu_backend, *gpu_backend;
  gp_device device[1 + GP_MAX_GPUS]; // the CPU, and then the GPUs by ordinal
  gp_device *default_device;         // NULL until it is asked for
  bool has_gpu;                      // one is open
  gp_stats stats;
  size_t memory_limit;          // in force now
  size_t host_memory_limit;     // set by the host program; a script cannot choose a higher one
  size_t bytes_recorded;        // of recordings' commands, which count towards the limit
  size_t bytes_wrapped;         // of the host program's own buffers, which do not count
  gp_operator_options defaults; // which gp.configure sets
  gp_cache_settings cache;
  gp_observers observers;
  struct gp_recorder *recorder; // set during gp.record
  gp_interrupt interrupt;

  // A queue, private to runtime/deferred_release.c.
  struct gp_deferred_release *first_deferred, *last_deferred;

  // Tensors' deleters reach these from any thread. They are private to runtime/interop/export.c,
  // which has their lock.
  struct gp_export *_Atomic returned_exports;
  size_t export_count;
  bool is_closed, is_draining;
};

#define GP_EACH_OPEN_DEVICE(context, at)                                                           \
  for (gp_device *at = (context)->device; at <= (context)->device + GP_MAX_GPUS; at++)             \
    if (at->main_stream)

static inline gp_interrupt *gp_interrupt_of(const gp_stream *stream) {
  return &stream->device->context->interrupt;
}

static inline bool gp_is_cpu(const gp_device *device) { return !device->backend->gpu; }

// Fails for a GPU that the process has lost, as after a fork.
// Its fault log must then not be touched.
static inline bool gp_check_usable(const gp_device *device) {
  return gp_is_cpu(device) || device->backend->gpu->check_process();
}

#endif
