// A context is the library's state for one Lua state: its devices, streams and counters. Only one
// thread uses it at a time.
#ifndef GPUPRIM_CORE_CONTEXT_H
#define GPUPRIM_CORE_CONTEXT_H

#include "runtime/faults.h"

enum { GP_DEVICE_NAME_SIZE = 24 };

struct gp_device {
  gp_context *context;
  const gp_backend *backend;
  int ordinal;
  char name[GP_DEVICE_NAME_SIZE];
  gp_stream *main_stream; // NULL until the device is opened; it heads the list of streams
  bool has_host_stream;   // the main stream is the host's
  gp_fault_log *faults;
  int64_t serial; // of the latest launch that can fault
  void *native;
};

typedef struct {
  size_t bytes_in_use, bytes_scratch;
  int64_t launches, compiles, cache_loads, transfers;
} gp_stats;

// Where compiled kernels are kept. The context owns the texts.
typedef struct {
  bool is_off;
  char *folder;  // NULL leaves it to the environment
  char *shipped; // NULL if there is none
} gp_cache_settings;

// Sees every job before it runs. It fails the call by giving false.
typedef bool gp_observer(gp_context *context, const gp_job *job);

typedef struct {
  struct gp_recorder *recorder; // see gp_active_recording
  gp_observer *dump_job, *precompile_job;
} gp_watchers;

struct gp_context {
  gp_device device[1 + GP_MAX_GPUS]; // the CPU first
  gp_device *default_device;         // NULL until it is asked for
  gp_stats stats;
  size_t memory_limit, host_memory_limit; // the first is never above the second
  size_t bytes_recorded;                  // of recordings' commands, which the limit covers too
  size_t bytes_wrapped;                   // of hosts' buffers, which it does not
  gp_cache_settings cache;
  struct gp_builder *builder;
  gp_watchers watchers;
  struct gp_precompiler *precompiler;

  struct gp_parting *first_parting, *last_parting; // see runtime/deferred_release.h

  // Deleters reach these from any thread; runtime/interop/export.c has their lock.
  struct gp_loan *_Atomic returned_loans;
  size_t loan_count;
  bool is_closed, is_settling;
};

bool gp_open_context(gp_context **context);

// Waits for all work. Its vectors, streams, events and recordings must have been released. What is
// left goes when the last loan is returned.
void gp_close_context(gp_context *context);
void gp_destroy_context(gp_context *context);

bool gp_open_device(gp_context *context, const char *name, gp_device **device);
bool gp_default_device(gp_context *context, gp_device **device);
void gp_device_name(const gp_backend *backend, int ordinal, char name[GP_DEVICE_NAME_SIZE]);

// Opens a GPU if need be, and makes the host's stream its main one.
bool gp_use_host_stream(gp_context *context, const char *name, void *stream);

// Fails for a device that is lost to the process. Its fault log must then not be touched.
static inline bool gp_check_usable(const gp_device *device) {
  return device->backend->is_host || device->backend->check_process();
}

// Waits for all work, and reports any fault.
bool gp_synchronize(gp_context *context);

// Releases what others have returned, or the devices have done with. It never waits.
void gp_release_leftovers(gp_context *context);
static inline void gp_poll_releases(gp_context *context) {
  if (context->returned_loans || context->first_parting) gp_release_leftovers(context);
}

size_t gp_pooled_bytes(gp_context *context);
bool gp_trim(gp_context *context);

#endif
