// The limits on what a call may ask for. docs/limits.md lists them for users, and the parts of the
// library that are written in Lua read them from `internal.limits`.
#ifndef GPUPRIM_BASE_LIMITS_H
#define GPUPRIM_BASE_LIMITS_H

#include <stdint.h>

enum {
  GP_MAX_ARGUMENTS = 32,           // of an operator, and so the parts of a zip
  GP_MAX_RESULTS = 16,             // of an operator or a call
  GP_MAX_NUMBERS = 256,            // distinct numbers in an operator
  GP_MAX_OPERATIONS = 2000,        // in an operator
  GP_MAX_COMBINE_OPERATIONS = 200, // in that of a scan or reduction, which kernels inline often
  GP_MAX_INPUTS = 64,              // vectors that a call reads elementwise
  GP_MAX_TABLES = 64,              // vectors that a call reads at computed indices
  GP_MAX_VIEW_SIZE = 256,          // views and vectors in the tree behind one view
  GP_MAX_NESTING = 100,            // of views and loops, whose expansion recurses on the C stack
  GP_MAX_COMMANDS = 100000,        // in a recording
  GP_MAX_CALL_DEPTH = 100,         // of the calls that a Lua function makes, which are inlined
  GP_MAX_CAPTURED_READS = 4000,    // upvalues, globals and fields that a Lua function refers to
  GP_MAX_CAPTURED_NUMBERS = 65536, // in the tables that a Lua function reads at computed indices
  GP_MAX_LIST_LENGTH = 256,        // of a list that a Lua function writes at computed indices
  GP_MAX_LISTS = 16,               // of those, in a call
  GP_MAX_AXES = 4,                 // of a shape
  GP_MAX_BINS = 2147483647,        // of a histogram
  GP_MAX_GPUS = 64,
  GP_DEFAULT_MAX_ITERATIONS = 1000000, // of a loop, for one element
};

// The C stack that must be left, in KiB. spec/host/measure_stack.lua measures what is used.
enum {
  GP_CALL_STACK_KIB = 38,     // at the start of a call
  GP_GPU_CALL_STACK_KIB = 96, // at the start of a call that may reach the CUDA driver
  GP_NESTING_STACK_KIB = 24,  // at each level of views and loops
};

// Elements in a sequence: far more than any device holds, and few enough that a size in bytes
// cannot overflow.
#define GP_MAX_LENGTH (INT64_C(1) << 48)

// Elements in a line of a fold along an axis: as many pieces of 2^20 as one of them has elements.
#define GP_MAX_LINE_LENGTH (INT64_C(1) << 40)

#endif
