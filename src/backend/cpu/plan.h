// A program compiled for the CPU: each routine is a list of loops over a block of elements.
#ifndef GPUPRIM_CPU_PLAN_H
#define GPUPRIM_CPU_PLAN_H

#include "backend/cpu/loops.h"
#include "runtime/context.h"

// A slot is a pointer to a block of values. These point outside the evaluator; registers follow.
enum {
  GP_SLOT_INPUT = 0,
  GP_SLOT_PREVIOUS = GP_SLOT_INPUT + GP_MAX_INPUTS,
  GP_SLOT_PARAMETER = GP_SLOT_PREVIOUS + GP_MAX_INPUTS,
  GP_SLOT_TABLE = GP_SLOT_PARAMETER + 2 * GP_MAX_PARTS,
  GP_SLOT_REGISTER = GP_SLOT_TABLE + GP_MAX_TABLES,
};

// A slot whose values last from one turn of an operator's loop to the next.
typedef struct {
  uint32_t slot;
  uint8_t type;
  bool is_written;
} gp_carried;

// A step without a `loop` starts an operator's loop, whose body follows. Its operand is the
// register that tells which elements are going, and in `out` it counts their turns.
typedef struct {
  gp_loop *loop;
  uint32_t out, operand[3];
  int body_length, carried_count;
  const gp_carried *carried;
  bool tests_first;
} gp_step;

typedef struct {
  const gp_step *step;
  int step_count, result_count;
  uint32_t result[GP_MAX_PARTS];
  size_t result_size[GP_MAX_PARTS];
  uint32_t fault, index; // registers, or 0 if the routine has no use for them
  bool ends_with_result; // its only result comes from its last step
} gp_routine_plan;

// A register that holds one number throughout a job.
typedef struct {
  uint32_t slot;
  gp_instruction instruction;
} gp_preset;

// A part of an accumulator that is combined by one operation on that part alone.
typedef struct {
  const gp_direct_loops *loops;
  gp_value neutral; // changes no value, so it can stand for an empty prefix
} gp_direct_part;

typedef struct {
  const gp_loops *loops;
  bool loads_an_input; // and nothing else, which is then read where it is
  bool is_direct;      // all parts of the accumulator are
  gp_direct_part direct[GP_MAX_PARTS];
  gp_routine_plan routine[GP_ROUTINE_COUNT];
  uint32_t slot_count;
  int step_count, preset_count;
  int most_carried;  // by any one loop
  int staged_inputs; // columns needed for inputs that cannot be read where they are
  gp_step *step;
  gp_preset *preset;
} gp_plan;

// Compiles the program, unless that was done before.
bool gp_find_plan(gp_context *context, const gp_program *program, const gp_plan **plan);

#endif
