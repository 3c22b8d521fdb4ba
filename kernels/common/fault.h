// A fault is an error found in the data. This file lists the kinds, and lays out the memory through
// which a kernel reports one. The C compiler, nvcc and NVRTC all read it.
#ifndef GPUPRIM_KERNELS_COMMON_FAULT_H
#define GPUPRIM_KERNELS_COMMON_FAULT_H

// The columns: the identifier, the name in the library's Lua, what the message says of the place
// (see gp_fault_form in src/ir/fault_sites.c), and the message.
// clang-format off
#define GP_FAULTS(X) \
  X(RUNAWAY, "runaway", OPERATOR, "a loop passed its limit of iterations (max_iterations, or max_turns, of a transform, scan or reduction)") \
  X(DIVISION, "division", OPERATOR, "integer division by zero") \
  X(INDEX, "index", OPERATOR, "an index outside a vector") \
  X(LIST_INDEX, "list_index", OPERATOR, "an index outside a list") \
  X(RACE, "race", OPERATOR, "a race") \
  X(STEP, "step", OPERATOR, "a for loop's step is zero") \
  X(ASSERTION, "assertion", OPERATOR, "assertion failed!") \
  X(I32_OVERFLOW, "i32_overflow", OPERATOR, "an i32 overflows") \
  X(U32_OVERFLOW, "u32_overflow", OPERATOR, "a u32 overflows or goes below zero") \
  X(I64_OVERFLOW, "i64_overflow", OPERATOR, "an i64 overflows (a whole number is an integer on LuaJIT; gp.op.f64(x) gives a float)") \
  X(U64_BELOW_ZERO, "u64_below_zero", OPERATOR, "a u64 goes below zero") \
  X(F32_ZERO, "f32_zero", OPERATOR, "a number becomes 0 as an f32") \
  X(F32_INFINITY, "f32_infinity", OPERATOR, "a number becomes infinite as an f32") \
  X(UNSORTED, "unsorted", CALL, "an input is not sorted") \
  X(FIRST_UNSORTED, "first_unsorted", FIRST_INPUT, "an input is not sorted") \
  X(SECOND_UNSORTED, "second_unsorted", SECOND_INPUT, "an input is not sorted") \
  X(NEGATIVE_COUNT, "negative_count", ELEMENT, "a count is negative") \
  X(BAD_STARTS, "bad_starts", ELEMENT, "the starts fall, or lie outside 1..#seq + 1") \
  X(EMPTY_SEGMENT, "empty_segment", ELEMENT, "a segment is empty, and there is no 'init' or known identity") \
  X(BAD_EDGES, "bad_edges", ELEMENT, "the edges fall, or one is a NaN") \
  X(OUTSIDE_GROUPS, "outside_groups", ELEMENT, "an index is outside 1..n") \
  X(QUANTILE, "quantile", CALL, "'q' must hold numbers from 0 to 1") \
  X(TOO_SHORT, "too_short", CALL, "'out' is too short for the result") \
  X(OUTSIDE, "outside", ELEMENT, "an index is outside 'dst'") \
  X(REPEATED, "repeated", CALL, "an index repeats, although 'unique' was given") \
  X(ROUNDED, "rounded", CALL, "the result's type would round an integer; cast the inputs to one type") \
  X(NOT_ASSOCIATIVE, "not_associative", CALL, "the operator is not associative on this data, and the result is not the plain loop's (apply the work on each element first, as transform_reduce does)") \
  X(CHANGED, "changed", CALL, "an element faulted, and something else changed its input meanwhile")
// clang-format on

// A site is one place in a program that can fault. The host keeps a table of each launch's sites,
// numbered from GP_FIRST_SITE. A lower number is a kind of fault, and stands for a site of which
// nothing more is known.
#define GP_FAULT_ID(id, name, form, message) GP_FAULT_##id,
typedef enum {
  // A scan or reduction whose operator can fault keeps a site in its accumulator. There, this marks
  // a good value, and 0 marks padding, on which no loop may run.
  GP_NO_FAULT = 1,
  GP_FAULTS(GP_FAULT_ID) GP_FIRST_SITE
} gp_fault_kind;

// One fault. It is aligned so that a kernel can write it whole, with one store.
typedef struct __attribute__((aligned(16))) {
  const void *sites;       // the host's table; NULL if there is no fault
  unsigned long long bits; // the site, and above it 1 + the element, or 0 if there is none
} gp_fault_entry;

enum { GP_SITE_BITS = 16, GP_NO_ELEMENT = -1 };

// What a launch can report, in the order of precedence.
typedef enum {
  GP_FAULT_STOPS,     // it stops the kernel's loops, whose results may then cause other faults
  GP_FAULT_IN_INPUT,  // at an element of the inputs
  GP_FAULT_IN_RESULT, // in a combining operator, which has spoiled an element of the result
  GP_FAULT_OVERALL,   // at no element in particular
  GP_FAULT_STAGES
} gp_fault_stage;

// It lies in host memory, so looking for a fault costs no transfer.
typedef struct {
  gp_fault_entry entry[GP_FAULT_STAGES];
  long long offset; // for GP_FAULT_IN_INPUT at a site that checks an index: the index, less 1
  // The table of the first launch that faulted, or NULL. Recorded launches share one report, and
  // this keeps the later ones out of it.
  const void *volatile first;
  volatile unsigned char was_interrupted; // the host has stopped the kernel, which overrides all
} gp_fault_report;

// Not every GPU has atomic operations on host memory. So the threads that fault agree here, in
// device memory, on the one that writes the report. All zeros is the state before any fault.
typedef struct {
  unsigned long long best; // the highest priority so far
  unsigned lock;
} gp_fault_election;

// What a kernel is given to report through.
typedef struct {
  const void *sites; // NULL if the launch cannot fault
  gp_fault_report *report;
  gp_fault_election *election;
  volatile unsigned char *has_faulted; // in host memory, and set by any launch of the device
} gp_fault_channel;

#endif
