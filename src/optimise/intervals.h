// Interval arithmetic. Given a call's numbers and its length, it bounds each integer of a program,
// and so tests what the optimiser has assumed of them.
#ifndef GPUPRIM_OPTIMISE_INTERVALS_H
#define GPUPRIM_OPTIMISE_INTERVALS_H

#include "ir/program.h"

// The value lies in least..most for every element.
typedef struct {
  gp_id value;
  int64_t least, most;
} gp_assumption;

// It is empty, with least > most, for a value in a loop that is never entered.
typedef struct {
  gp_wide_integer least, most;
  gp_value exact; // if `is_exact`, which a float can be too
  bool is_exact;
} gp_interval;

// Sets an interval for each instruction of a program that has no branches yet.
void gp_find_intervals(const gp_program *program, const gp_value *constant, int64_t length,
                       gp_interval *interval);

bool gp_assumption_holds(const gp_assumption *assumption, const gp_interval *interval);

// The limit of a LOOP whose counter this variable is, or 0.
gp_id gp_limit_of_counter(const gp_program *program, gp_id variable);

// The number of a FOR's iterations, before it was cast to 32 bits. They are equal if it is entered.
gp_id gp_iterations_of(const gp_program *program, gp_id loop);

#endif
