// Estimates the cost of a program's instructions, for decisions about branches, inlining, unrolling
// and threads.
#ifndef GPUPRIM_IR_WEIGHT_H
#define GPUPRIM_IR_WEIGHT_H

#include "ir/program.h"

// The weight of a division, and the least of a library function such as exp.
enum { GP_LIBRARY_CALL_WEIGHT = 24 };

// About how many GPU instructions this one takes.
int gp_weight_of(const gp_instruction *instruction);

// The weight of the instructions from `first` up to but excluding `end`. With `last_use`, only the
// live ones count.
int gp_weight_between(const gp_program *program, const gp_id *last_use, int first, int end);

#endif
