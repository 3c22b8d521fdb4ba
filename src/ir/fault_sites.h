// What the host knows about the places where one launch can fault. A kernel reports only a site's
// number and an element, so lines, names and texts are no part of a program, and never reach a
// kernel's source. This table turns such a report into a message.
#ifndef GPUPRIM_IR_FAULT_SITES_H
#define GPUPRIM_IR_FAULT_SITES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/fault.h"

enum { GP_MAX_SITES = 8192 };

typedef struct {
  gp_fault_kind kind;
  bool checks_index; // so `length` is set, and a report may have the index
  bool is_unsigned;  // that index is a u64
  uint8_t axis;      // from 1, if that sequence has a shape
  int32_t shift;     // its first index, less 1
  int64_t length;    // of the sequence that is indexed, or of that axis
  const char *place; // such as "line 3 of main.lua", or NULL
  const char *name;  // of the sequence that is indexed, or NULL
  const char *text;  // the user's, in place of the kind's message, or NULL
} gp_fault_site;

// How a kernel's elements are numbered for the user. Its element i, from 0, is first + i * step.
typedef struct {
  int64_t first;
  int8_t step;
  bool hides_inputs, hides_results; // their positions would mean nothing to the user
} gp_numbering;

#define GP_FROM_ONE ((gp_numbering){.first = 1, .step = 1})

typedef struct {
  const char *caller; // the public function's name, which outlives the table
  gp_numbering numbering;
  int count;
  gp_fault_site *site; // site[0] has the number GP_FIRST_SITE
  size_t references;   // to a copy
} gp_fault_sites;

// The byte by which a program carries a site. Sites beyond a byte's range take turns.
static inline uint8_t gp_site_byte(int site) {
  return (uint8_t)(site <= UINT8_MAX
                       ? site
                       : GP_FIRST_SITE + (site - GP_FIRST_SITE) % (UINT8_MAX + 1 - GP_FIRST_SITE));
}

// A copy that owns its strings and has one reference, or NULL if there is no memory.
gp_fault_sites *gp_copy_sites(const gp_fault_sites *sites);
bool gp_same_sites(const gp_fault_sites *copy, const gp_fault_sites *sites);

// These take a copy or NULL.
void gp_retain_sites(const gp_fault_sites *copy);
void gp_release_sites(const gp_fault_sites *copy);

typedef struct {
  int site; // 0 if there is no fault. For GP_FAULT_IN_RESULT, only its byte
  gp_fault_stage stage;
  int64_t element; // the kernel's, from 0, or GP_NO_ELEMENT
  int64_t offset;  // as in gp_fault_report. For a race, its two elements: one in each half
} gp_fault;

// Whether `a` is a fault, and is to be reported rather than `b`.
static inline bool gp_fault_precedes(const gp_fault *a, const gp_fault *b) {
  return a->site &&
         (!b->site || (a->stage != b->stage ? a->stage < b->stage : a->element < b->element));
}

// Sets the error, and is false.
bool gp_fail_with_fault(const gp_fault_sites *sites, const gp_fault *fault);

#endif
