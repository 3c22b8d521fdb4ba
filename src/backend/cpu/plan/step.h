// A step is one instruction of a program, compiled for the CPU. It runs either on a block of
// elements, by a precompiled loop, or on one element, in backend/cpu/scalar_interpreter.c.
#ifndef GPUPRIM_BACKEND_CPU_PLAN_STEP_H
#define GPUPRIM_BACKEND_CPU_PLAN_STEP_H

#include "backend/cpu/simd/simd_loop.h"
#include "ir/program.h"

// Steps name their operands by slot: an index into a table of pointers, each to a block of values.
// The first slots point at memory from elsewhere. The rest are registers, each with an array of its
// own. Each constant here is the first slot of its group.
enum {
  GP_SLOT_INPUT = 0,
  GP_SLOT_PREVIOUS = GP_SLOT_INPUT + GP_MAX_INPUTS,     // each input, one element earlier
  GP_SLOT_PARAMETER = GP_SLOT_PREVIOUS + GP_MAX_INPUTS, // left and right accumulators
  GP_SLOT_TABLE = GP_SLOT_PARAMETER + 2 * GP_MAX_PARTS,
  GP_SLOT_REGISTER = GP_SLOT_TABLE + GP_MAX_TABLES,
};

// A slot whose values enter or leave a region.
typedef struct {
  uint32_t slot;
  uint8_t type;
  bool is_read, is_written;
  bool is_uniform;
} gp_carried;

// A loop or a branch. Its body is the steps after the one that starts it.
typedef struct {
  int body_length;
  int weight; // of running the body once
  int carried_count;
  const gp_carried *carried;
  uint32_t mask; // the slot that says which elements are in the region: for a loop, still iterating

  // For a loop.
  uint32_t iterations; // the slot that counts each element's, for the limit on them
  int site;            // of a runaway
  bool tests_first;    // the body runs once more than the limit counts, to test the condition
  int count_constant;  // the job's constant that is a FOR's number of iterations, or -1
  // For a loop, the mask of the branch around it, or 0. Outside that, whether the loop is entered
  // may never have been computed.
  uint32_t branch_mask;
} gp_region_plan;

// An ordered instruction.
typedef struct {
  gp_instruction instruction;
  uint32_t operand[4]; // slots
  uint32_t mask;       // of the innermost region, or 0. It narrows the guard
  bool has_wide_offset;
  size_t array_offset; // for an ARRAY: the bytes that the arrays before it take for one element
} gp_ordered_plan;

typedef enum {
  GP_STEP_COMPUTE, // slot[out] = simd_loop(slot[operand[0]], ...)
  GP_STEP_ORDERED,
  GP_STEP_IF, // the operands: the condition, and the mask of the region around it or 0
  GP_STEP_IF_NOT,
  GP_STEP_LOOP,
  // The operands: whether it is entered, the number of iterations, and the fault that lets it end
  // early or 0. `out` is the number of the iteration.
  GP_STEP_FOR,
  // The last step of a loop's body has the fields of the step that starts the loop.
  GP_STEP_END_LOOP,
  GP_STEP_END_FOR,
  GP_STEP_KIND_COUNT
} gp_step_kind;

typedef struct {
  gp_simd_loop *simd_loop;
  uint32_t out, operand[3];
  union {
    const gp_region_plan *region;
    const gp_ordered_plan *ordered;
  };
  uint16_t scalar_code; // what the scalar interpreter does
  uint8_t kind, type;
  // Only the first value of `out` is computed; for a region, of its condition or its number of
  // iterations. With `fills`, that of `out` is then copied to the others, for a loop that wants
  // all.
  bool is_uniform, fills;
} gp_step;

#endif
