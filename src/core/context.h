// A context is the library's state for one Lua state: its devices, streams and counters. Only one
// thread uses it at a time.
#ifndef GPUPRIM_CORE_CONTEXT_H
#define GPUPRIM_CORE_CONTEXT_H

#include "core/faults.h"

enum { GP_MAX_GPUS = 64, GP_DEVICE_NAME_SIZE = 24 };

typedef struct gp_context gp_context;

struct gp_device {
  gp_context *context;
  const gp_backend *backend;
  int ordinal;
  char name[GP_DEVICE_NAME_SIZE];
  gp_stream *main_stream; // NULL until the device is opened; it heads the list of streams
  gp_stream *idle_stream; // see gp_idle_stream
  gp_fault_log *faults;
  int64_t serial; // of the latest launch that can fault
  void *native;
};

typedef struct {
  size_t bytes_in_use, bytes_scratch;
  int64_t launches, compiles, cache_loads, transfers;
} gp_stats;

struct gp_context {
  gp_device device[1 + GP_MAX_GPUS]; // the CPU first
  gp_device *default_device;         // NULL until it is asked for
  gp_stats stats;
  size_t memory_limit;
  struct gp_builder *builder;
  // If set, sees every job before it runs.
  bool (*observe_job)(const gp_job *job);
};

bool gp_open_context(gp_context *context);

// Its vectors, streams and events must have been released.
void gp_close_context(gp_context *context);

bool gp_open_device(gp_context *context, const char *name, gp_device **device);
bool gp_default_device(gp_context *context, gp_device **device);
void gp_device_name(const gp_backend *backend, int ordinal, char name[GP_DEVICE_NAME_SIZE]);

// Waits for all work, and reports any fault.
bool gp_synchronize(gp_context *context);

size_t gp_pooled_bytes(gp_context *context);
bool gp_trim(gp_context *context);

#endif
