// Copies the jobs of commands, for recordings to keep.
#include "runtime/command.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static size_t constant_bytes(const gp_job *job) {
  return job->program->constant_count * sizeof(gp_value);
}

// A copy of a job is followed by its constants, and those by its program.
static size_t size_of_copy(const gp_job *job) {
  return sizeof *job + constant_bytes(job) + gp_program_size(job->program);
}

static gp_job *copy_job(const gp_job *job) {
  gp_job *copy = malloc(size_of_copy(job));
  if (!copy) return NULL;
  *copy = *job;
  copy->constant = memcpy(copy + 1, job->constant, constant_bytes(job));
  copy->program =
      memcpy((char *)(copy + 1) + constant_bytes(job), job->program, gp_program_size(job->program));
  return copy;
}

static void *copy_of(const void *original, size_t bytes) {
  void *copy = malloc(bytes);
  return copy ? memcpy(copy, original, bytes) : NULL;
}

static const size_t SIZE_OF_PRECOMPILED_JOB[] = {
#define SIZE(KIND, name) [GP_##KIND] = sizeof(gp_##name##_job),
    GP_PRECOMPILED_JOBS(SIZE)
#undef SIZE
};

static bool has_job(const gp_command *command) { return command->kind >= GP_RUN; }

static const gp_fault_sites *sites_of(const gp_command *command) {
  return command->kind == GP_RUN ? command->job->faults.sites : command->sites;
}

bool gp_detach_command(gp_command *command) {
  if (command->kind == GP_RUN) command->job = copy_job(command->job);
  if (gp_is_precompiled(command))
    command->job = copy_of(command->job, SIZE_OF_PRECOMPILED_JOB[command->kind]);
  if (has_job(command) && !command->job) return gp_fail_host_memory();
  gp_retain_sites(sites_of(command));
  return true;
}

void gp_drop_command(gp_command *command) {
  gp_release_sites(sites_of(command));
  if (has_job(command)) free((void *)command->job);
}

size_t gp_detached_size(const gp_command *command) {
  if (command->kind == GP_RUN) return sizeof *command + size_of_copy(command->job);
  return sizeof *command + SIZE_OF_PRECOMPILED_JOB[command->kind];
}
