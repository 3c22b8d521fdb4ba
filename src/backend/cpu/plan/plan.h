// A plan is a program compiled for the CPU. No machine code is generated: each routine becomes a
// list of steps, and a step calls a precompiled loop that applies one operation
// to a whole block of elements.
#ifndef GPUPRIM_BACKEND_CPU_PLAN_PLAN_H
#define GPUPRIM_BACKEND_CPU_PLAN_PLAN_H

#include "backend/cpu/plan/step.h"
#include "backend/cpu/plan/stretch_plan.h"
#include "backend/cpu/simd/loops.h"
#include "runtime/context.h"

typedef struct {
  const gp_step *step;
  int step_count, result_count;
  uint32_t result[GP_MAX_PARTS];    // slots
  size_t result_size[GP_MAX_PARTS]; // in bytes
  uint32_t fault, index, low_index; // slots for faults and for i64 and i32 indices, or 0 if unused
  uint8_t no_fault;                 // the greatest value of `fault` that is none
  bool ends_with_result;            // it has one result, which its last step computes
} gp_routine_plan;

// A register that is filled with one number at the start of a job.
typedef struct {
  uint32_t slot;
  gp_instruction instruction;
  bool fills; // otherwise only its first value is read
} gp_constant_slot;

// A part of an accumulator that is combined by one operation on that part alone, such as a sum, for
// which there are faster loops.
typedef struct {
  const gp_specialised_loops *loops;
  gp_value neutral; // combining with it changes no bit, so it can stand for an empty prefix
} gp_specialised_part;

typedef struct {
  const gp_loops *loops;
  size_t bytes;        // of its one allocation
  bool loads_an_input; // the load routine only reads one contiguous input, so needs no copy
  bool is_specialised; // every part of the accumulator has specialised loops
  gp_specialised_part specialised[GP_MAX_PARTS];
  gp_routine_plan routine[GP_ROUTINE_COUNT];
  gp_stretch_plan *stretches; // NULL unless the load routine reads by ramps
  gp_routine_plan stretch;    // then, that routine for one stretch
  uint32_t slot_count;
  int step_count, constant_count;
  int weight;         // of the load routine, with each loop's body once
  int most_carried;   // the most slots that any one region carries
  int staged_inputs;  // how many copies of strided or lagged inputs a block needs
  size_t array_bytes; // that all the arrays take for one element
  gp_step *step;      // of all routines
  gp_constant_slot *constant;
} gp_plan;

// Compiles the program, or finds it among the context's recent plans. The plan lasts until the next
// of these calls for the context.
bool gp_find_plan(gp_context *context, const gp_program *program, const gp_plan **plan);

#endif
