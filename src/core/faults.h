// The faults that kernels meet, kept by launch so that an error reaches the call that caused it.
#ifndef GPUPRIM_CORE_FAULTS_H
#define GPUPRIM_CORE_FAULTS_H

#include "core/backend.h"

// Far more launches than a driver queues, so a record is not reused before its kernel has run.
enum { GP_FAULT_RECORDS = 4096 };

typedef struct {
  volatile uint8_t met[GP_FAULT_KINDS];
  bool was_raised;
  int64_t serial;
  const char *caller; // a static string
} gp_fault_record;

// In host memory that the device can write, so looking for a fault costs no transfer.
typedef struct {
  volatile uint8_t has_news;
  gp_fault_record record[GP_FAULT_RECORDS];
} gp_fault_log;

// Gives the job a record, and the next of the device's serial numbers, if it can fault.
void gp_watch_for_faults(gp_device *device, gp_job *job, const char *caller);

// Fails, once, for the faults met so far by launches up to `last`.
bool gp_check_faults(gp_device *device, int64_t last);

// Fails if a launch after `before` and up to `last`, which have all run, met a fault. That may have
// been raised already.
bool gp_check_own_faults(gp_device *device, int64_t before, int64_t last);

#endif
