// Identities that hold for all values, and that bring conditions and casts into the forms that the
// passes look for. None of them touches the arithmetic of floats.
#ifndef GPUPRIM_OPTIMISE_SIMPLIFICATION_H
#define GPUPRIM_OPTIMISE_SIMPLIFICATION_H

#include "ir/program.h"

static inline bool gp_is_integer(gp_type type) { return type != GP_BOOL && !gp_is_float(type); }

// The bool of which this is the negation, or 0.
gp_id gp_negated(const gp_program *program, gp_id id);

// Takes an instruction that is about to join the program. Gives a value that equals it, or else 0,
// and may then have changed it into a simpler one.
gp_id gp_simplify(const gp_program *program, gp_instruction *instruction);

#endif
