// The optimiser's state, and what its passes share. A pass reads the program `from`, and writes the
// next one, `to`, an instruction at a time. Whatever it emits is simplified, and computed only
// once.
#ifndef GPUPRIM_OPTIMISE_OPTIMISER_H
#define GPUPRIM_OPTIMISE_OPTIMISER_H

#include "ir/program.h"
#include "optimise/host_steps.h"
#include "optimise/intervals.h"

// A program that has only a load routine.
typedef struct {
  bool is_uniform[GP_MAX_INSTRUCTIONS]; // the value follows from the call's numbers alone
  gp_program program;
} gp_draft;

// Where an instruction is needed: in the whole routine, a loop's body, or one side of a branch.
typedef struct {
  gp_id condition; // of a branch, or 0
  bool value;      // that the condition has there
  gp_id loop;      // the innermost one that holds the region, or 0
  uint16_t parent, first_child, next_sibling;
  uint16_t depth, branch_depth;
} gp_region;

enum { GP_BUCKETS = 1024 };

typedef struct {
  gp_draft *from, *to;
  bool has_overflowed; // there was no room for something, so the result must not be used
  bool keeps_hints;    // GP_OP_UNLIKELY is still needed

  // For each instruction of `from`.
  gp_id last_use[GP_MAX_INSTRUCTIONS];     // 0 if it is to be left out
  gp_id map[GP_MAX_INSTRUCTIONS];          // what stands for it in `to`, or 0 if nothing does yet
  gp_id loop_of[GP_MAX_INSTRUCTIONS];      // the innermost loop around it, or 0
  gp_id next_value[GP_MAX_INSTRUCTIONS];   // what is assigned to it, if it is a variable
  uint16_t region_of[GP_MAX_INSTRUCTIONS]; // set by gp_find_regions
  uint8_t guards[GP_MAX_INSTRUCTIONS];     // likewise
  uint16_t note[3][GP_MAX_INSTRUCTIONS];   // for a pass's own use; 0 at its start

  int region_count;
  gp_region region[GP_MAX_INSTRUCTIONS];
  gp_id first_pending[GP_MAX_INSTRUCTIONS]; // for each region; used by optimise/branches.c

  // The instructions of `to` whose values can be used again, in a hash table with chaining.
  gp_id bucket[GP_BUCKETS], next_in_bucket[GP_MAX_INSTRUCTIONS];
  int assignment_count; // of the loop that is about to end
  gp_id assignment[GP_MAX_INSTRUCTIONS][2];

  // What the host must do for each call.
  int step_count, assumption_count;
  gp_host_step step[GP_MAX_CONSTANTS];
  gp_assumption assumption[GP_MAX_INSTRUCTIONS];
  gp_program analysed; // the program that the assumptions speak of

  gp_draft draft[2];
} gp_optimiser;

// Makes the last pass's result `from`, and starts an empty `to`.
void gp_begin_pass(gp_optimiser *o);

// Gives the routine in `to` its results.
void gp_end_pass(gp_optimiser *o);

// The instructions of `from` that are needed, and that nothing stands for yet.
#define GP_EACH_TO_COPY(o, id)                                                                     \
  for (gp_id id = 1; id < (o)->from->program.length; id++)                                         \
    if ((o)->last_use[id] && !(o)->map[id])

static inline const gp_instruction *gp_old(const gp_optimiser *o, gp_id id) {
  return &o->from->program.code[id];
}

static inline const gp_instruction *gp_new(const gp_optimiser *o, gp_id id) {
  return &o->to->program.code[id];
}

// Adds an instruction to `to` as it is.
gp_id gp_append(gp_optimiser *o, gp_instruction instruction);

// Gives a value of `to` that is op(a, b, c), and adds an instruction only if there is none yet.
gp_id gp_value_of(gp_optimiser *o, gp_op op, gp_type type, gp_id a, gp_id b, gp_id c);

static inline gp_id gp_small_integer(gp_optimiser *o, gp_type type, uint16_t integer) {
  return gp_value_of(o, GP_OP_IMMEDIATE, type, integer, 0, 0);
}

static inline gp_id gp_converted(gp_optimiser *o, gp_id value, gp_type type) {
  return gp_value_of(o, GP_OP_CAST, type, value, 0, 0);
}

// An operation whose result has the type of its operands.
static inline gp_id gp_combined(gp_optimiser *o, gp_op op, gp_id a, gp_id b) {
  return gp_value_of(o, op, gp_new(o, a)->type, a, b, 0);
}

static inline gp_id gp_compared(gp_optimiser *o, gp_op op, gp_id a, gp_id b) {
  return gp_value_of(o, op, GP_BOOL, a, b, 0);
}

static inline gp_id gp_not(gp_optimiser *o, gp_id condition) {
  return gp_combined(o, GP_OP_BXOR, condition, gp_small_integer(o, GP_BOOL, true));
}

// A loop's body ends with an assignment to each of its variables. They take effect together.
void gp_assign(gp_optimiser *o, gp_id variable, gp_id value);
gp_id gp_end_loop(gp_optimiser *o, gp_instruction end);

// Copies an instruction of `from`, and sets map[id]. A loop that is never entered is left out.
void gp_copy_instruction(gp_optimiser *o, gp_id id);

// Copies the program until it gets no shorter.
void gp_simplify_program(gp_optimiser *o);

#endif
