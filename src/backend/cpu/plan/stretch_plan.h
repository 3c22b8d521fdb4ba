// Splits a load routine that reads by ramps in two: the ramps, and a routine for one stretch of
// elements, to which each ramp or read by a ramp is just a further input.
#ifndef GPUPRIM_BACKEND_CPU_PLAN_STRETCH_PLAN_H
#define GPUPRIM_BACKEND_CPU_PLAN_STRETCH_PLAN_H

#include "ir/program.h"

enum { GP_MAX_RAMPS = 512, GP_MAX_STRETCH_VALUES = 2 * GP_MAX_INPUTS };

// A value that the routine of a stretch is given.
typedef struct {
  enum { GP_OUTCOME, GP_RAMP, GP_READ_BY_RAMP } kind;
  gp_type type;
  int ramp;      // its own, or for a read that of the offset
  int is_inside; // for a read: the ramp that says whether the offset is inside the table
  int table;
  int input;       // its number among the routine's inputs; an outcome is a constant instead
  uint32_t column; // the slot of that constant, or of room for the input's values
} gp_stretch_value;

typedef struct {
  int ramp_count, value_count;
  gp_instruction ramp[GP_MAX_RAMPS];             // for gp_follow_ramps
  gp_stretch_value value[GP_MAX_STRETCH_VALUES]; // value k is instruction k + 1 of the routine
  uint32_t result[GP_MAX_PARTS]; // the slots in which a block's results are gathered
} gp_stretch_plan;

// Whether the load routine may be worth splitting. It is quick.
bool gp_may_have_stretches(const gp_program *program);

// Sets all but the slots, and makes `rest` the program for a stretch. False if no read is by a
// ramp, or there are too many. `scratch` has room for an id for each instruction.
bool gp_split_off_ramps(const gp_program *program, gp_stretch_plan *plan, gp_program *rest,
                        gp_id *scratch);

#endif
