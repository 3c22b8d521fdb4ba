// The faults that kernels meet, kept by launch so that an error reaches the call that caused it.
#ifndef GPUPRIM_CORE_FAULTS_H
#define GPUPRIM_CORE_FAULTS_H

#include "runtime/backend.h"

// Far more launches than a driver queues, so a record is not reused before its kernel has run.
enum { GP_FAULT_RECORDS = 4096 };

// A replay cannot be given a new record, so all recordings share one for each caller and
// precondition. Its serial number is 0: whoever next looks for faults finds it.
enum { GP_REPLAY_RECORDS = 256 };

// What a GP_FAULT_CHECK can mean: identifier, name in the library's Lua, and message.
#define GP_PRECONDITIONS(X)                                                                        \
  X(UNSORTED, "unsorted", "an input is not sorted")                                                \
  X(NEGATIVE_COUNT, "negative_count", "a count is negative")                                       \
  X(BAD_STARTS, "bad_starts", "the starts fall, or lie outside 1..#seq + 1")                       \
  X(EMPTY_SEGMENT, "empty_segment",                                                                \
    "a segment is empty, and there is no 'init' or known identity")                                \
  X(TOO_SHORT, "too_short", "'out' is too short for the result")                                   \
  X(OUTSIDE, "outside", "an index is outside 'dst'")

#define GP_PRECONDITION_ID(id, name, message) GP_##id,
typedef enum { GP_PRECONDITIONS(GP_PRECONDITION_ID) GP_PRECONDITION_COUNT } gp_precondition;

typedef struct {
  volatile uint8_t met[GP_FAULT_KINDS];
  uint8_t precondition;
  bool was_raised;
  int64_t serial;
  const char *caller; // a static string
} gp_fault_record;

// In host memory that the device can write, so looking for a fault costs no transfer.
typedef struct {
  volatile uint8_t has_faulted;
  gp_fault_record record[GP_FAULT_RECORDS + GP_REPLAY_RECORDS];
} gp_fault_log;

// Unless it is for a recording, it has the next of the device's serial numbers.
gp_fault_record *gp_new_fault_record(gp_device *device, const char *caller,
                                     gp_precondition precondition);

// Gives the job a record, if it can fault.
void gp_watch_for_faults(gp_device *device, gp_job *job, const char *caller,
                         gp_precondition precondition);

// Fails, once, for the faults met so far by launches up to `last`.
bool gp_check_faults(gp_device *device, int64_t last);

// Fails if a launch after `before` and up to `last`, which have all run, met a fault. That may have
// been raised already.
bool gp_check_own_faults(gp_device *device, int64_t before, int64_t last);

#endif
