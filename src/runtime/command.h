// A piece of work for one device, as data: it is done at once, or kept by a recording.
#ifndef GPUPRIM_CORE_COMMAND_H
#define GPUPRIM_CORE_COMMAND_H

#include "common/sort_jobs.h"
#include "ir/program.h"

typedef struct gp_stream gp_stream;

typedef enum { GP_CLEAR, GP_WRITE_VALUE, GP_COPY, GP_RUN, GP_SORT, GP_MERGE } gp_command_kind;

typedef struct {
  gp_command_kind kind;
  void *to; // what is cleared, poked or copied to; the workspace of a sort or a merge
  size_t bytes;
  union {
    gp_value value;
    const void *from;
    const gp_job *job;
    const gp_sort_job *sort;
    const gp_merge_job *merge;
  };
} gp_command;

// Its vectors must have been claimed.
bool gp_issue(gp_stream *stream, gp_command command);

// Never recorded. On the CPU it reports its fault.
bool gp_perform(gp_stream *stream, const gp_command *command);

static inline bool gp_is_launch(const gp_command *command) {
  return command->kind != GP_WRITE_VALUE;
}

// Gives the command a copy of its job, which gp_drop_command frees.
bool gp_detach_command(gp_command *command);
void gp_drop_command(gp_command *command);
size_t gp_detached_size(const gp_command *command);

#endif
