// One piece of work for a device, as data, so that it can be executed at once or kept by a
// recording. The manual and the errors call a recording's commands its steps.
#ifndef GPUPRIM_RUNTIME_COMMAND_H
#define GPUPRIM_RUNTIME_COMMAND_H

#include "ir/program.h"
#include "runtime/precompiled_jobs.h"

typedef enum {
  GP_CLEAR,
  GP_WRITE_VALUE,
  GP_COPY,
  GP_RUN,
#define GP_KIND(KIND, name) GP_##KIND,
  GP_PRECOMPILED_JOBS(GP_KIND)
#undef GP_KIND
} gp_command_kind;

typedef struct {
  gp_command_kind kind;
  void *to; // the device memory that is written; for a precompiled job, its workspace
  size_t bytes;
  union {
    gp_value value;
    const void *from;
    const gp_job *job;
#define GP_MEMBER(KIND, name) const gp_##name##_job *name;
    GP_PRECOMPILED_JOBS(GP_MEMBER)
#undef GP_MEMBER
  };
  const gp_fault_sites *sites; // those of a precompiled job's fault channel, if it has one
} gp_command;

static inline bool gp_is_precompiled(const gp_command *command) { return command->kind > GP_RUN; }

// Whether gp.stats counts it as a launch.
static inline bool gp_is_launch(const gp_command *command) {
  return command->kind != GP_WRITE_VALUE;
}

// A command points to a job on its maker's stack. Detaching gives it a copy on the heap, of
// gp_detached_size bytes with the command itself, which gp_drop_command frees.
bool gp_detach_command(gp_command *command);
void gp_drop_command(gp_command *command);
size_t gp_detached_size(const gp_command *command);

#endif
