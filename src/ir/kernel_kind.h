// The kinds of kernel that run a program. Shared code asks a kind for its traits instead of testing
// for the kind itself, and each back end has one table that says how it runs each kind.
#ifndef GPUPRIM_IR_KERNEL_KIND_H
#define GPUPRIM_IR_KERNEL_KIND_H

#include <stdbool.h>

// A program consists of up to five routines, which its kernel calls. The accumulator is the tuple
// that a scan or reduction combines.
typedef enum {
  GP_LOAD,    // (inputs, index) -> the accumulator, or a map's outputs
  GP_COMBINE, // (left accumulator, right accumulator) -> accumulator
  GP_START,   // () -> the initial accumulator. It has no results if the call has no init
  // (prefix before an element, prefix after it) -> what an exclusive scan stores there. If it has
  // no results, the scan stores the prefix before.
  GP_SHIFT,
  GP_STORE, // accumulator -> outputs
  GP_ROUTINE_COUNT
} gp_routine_id;

typedef enum {
  GP_KERNEL_MAP,    // output[i] = load(i)
  GP_KERNEL_REDUCE, // output[0] = store(all of load(i), combined)
  GP_KERNEL_SCAN,   // output[i] = store(load(0) to load(i), combined)
  // A scan whose accumulator ends with a count of the marked elements. That count gives each output
  // element its position; see gp_placement. Load has further results after the accumulator's, and
  // store gets those too.
  GP_KERNEL_SELECT,
  // output[offset] = store(load(i)). The offset is load's last result, a u64. An element whose
  // offset is outside the outputs is skipped. See also gp_scatter_mode.
  GP_KERNEL_SCATTER,
  GP_KERNEL_HISTOGRAM,    // output[offset] += 1, with offsets as in a scatter, but of type u32
  GP_KERNEL_FOR_EACH,     // load(i), for its effects. It has no results
  GP_KERNEL_REDUCE_LINES, // as a reduction and a scan, for each line of a shape; see common/pass.h
  GP_KERNEL_SCAN_LINES,
  // Sorts the inputs into the outputs, a pass at a time. Load is the comparison, and has the inputs
  // twice.
  GP_KERNEL_MERGE_SORT,
  GP_KERNEL_KIND_COUNT
} gp_kernel_kind;

// Where a kernel writes the result of element i. This decides which overlaps of inputs and outputs
// are safe, how long the outputs are, and whether they can be written in wide words.
typedef enum {
  GP_WRITES_ELEMENTWISE, // at i, after it has read element i
  GP_WRITES_ONCE,        // at 0, after it has read every element
  GP_WRITES_EACH_LINE,   // at the number of its line, while other lines are still being read
  GP_WRITES_COMPACTED,   // at or before i. The outputs may be too short, which is a fault
  GP_WRITES_ANYWHERE,    // at an offset that the program computes
  GP_WRITES_TABLES,      // there are no outputs, and the program itself writes to tables
} gp_write_pattern;

typedef struct {
  gp_write_pattern writes;
  gp_routine_id output_routine;      // its results are the outputs
  gp_routine_id accumulator_routine; // its results have the accumulator's types
  bool runs_when_empty;              // it writes a result even for no elements
  bool reduces;                      // it stores only totals
} gp_kernel_traits;

extern const gp_kernel_traits gp_kernel_kinds[GP_KERNEL_KIND_COUNT];

#endif
