#include "core/faults.h"

#include "core/error.h"
#include "core/stream.h"

// The first kind of fault in the record, or GP_FAULT_KINDS.
static int kind_of(const gp_fault_record *record) {
  int kind = 0;
  while (kind < GP_FAULT_KINDS && !record->met[kind]) kind++;
  return kind;
}

static bool is_pending(const gp_fault_record *record) {
  return !record->was_raised && kind_of(record) < GP_FAULT_KINDS;
}

void gp_watch_for_faults(gp_device *device, gp_job *job, const char *caller) {
  const gp_program *program = job->program;
  job->faults = job->has_faulted = NULL;
  if (!program->has_loops && !program->routine[GP_LOAD].fault && !program->routine[GP_STORE].fault)
    return;
  gp_fault_record *record;
  int passed = 0;
  do {
    record = &device->faults->record[++device->serial % GP_FAULT_RECORDS];
  } while (is_pending(record) && ++passed < GP_FAULT_RECORDS);
  *record = (gp_fault_record){.serial = device->serial, .caller = caller};
  job->faults = record->met;
  job->has_faulted = &device->faults->has_news;
}

static bool fail_with(gp_fault_record *record) {
  static const char *const causes[GP_FAULT_KINDS + 1] = {
      [GP_FAULT_RUNAWAY] =
          "a loop passed its limit of turns (max_turns of a transform, scan or reduction)",
      [GP_FAULT_STEP] = "a for loop's step is zero",
      [GP_FAULT_DIVISION] = "integer division by zero",
      [GP_FAULT_INDEX] = "an index outside a vector",
  };
  record->was_raised = true;
  return gp_fail("%s in the operator of %s", causes[kind_of(record)], record->caller);
}

bool gp_check_faults(gp_device *device, int64_t last) {
  gp_fault_log *log = device->faults;
  if (!log->has_news) return true;
  if (!gp_finish_device(device)) return false; // running kernels may still write to the log
  gp_fault_record *earliest = NULL;
  log->has_news = false;
  for (gp_fault_record *record = log->record; record < log->record + GP_FAULT_RECORDS; record++) {
    if (!is_pending(record)) continue;
    if (record->serial > last) {
      log->has_news = true;
    } else {
      record->was_raised = true; // later faults are likely to follow from the first
      if (!earliest || record->serial < earliest->serial) earliest = record;
    }
  }
  return !earliest || fail_with(earliest);
}

bool gp_check_own_faults(gp_device *device, int64_t before, int64_t last) {
  for (int64_t serial = before + 1; serial <= last; serial++) {
    gp_fault_record *record = &device->faults->record[serial % GP_FAULT_RECORDS];
    if (record->serial == serial && kind_of(record) < GP_FAULT_KINDS) return fail_with(record);
  }
  return true;
}
