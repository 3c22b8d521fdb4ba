// One piece of work for a device, as data, so that it can be executed at once or kept by a
// recording. The manual and the errors call a recording's commands its steps.
#ifndef GPUPRIM_RUNTIME_COMMAND_H
#define GPUPRIM_RUNTIME_COMMAND_H

#include "common/merge_job.h"
#include "common/sort_job.h"
#include "ir/program.h"

typedef enum { GP_CLEAR, GP_WRITE_VALUE, GP_COPY, GP_RUN, GP_SORT, GP_MERGE } gp_command_kind;

typedef struct {
  gp_command_kind kind;
  void *to; // the device memory that is written; for a sort or a merge, its workspace
  size_t bytes;
  union {
    gp_value value;
    const void *from;
    const gp_job *job;
    const gp_sort_job *sort;
    const gp_merge_job *merge;
  };
} gp_command;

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
