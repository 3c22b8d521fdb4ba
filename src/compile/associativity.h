// Tries a scan's or reduction's operator on small positive numbers.
#ifndef GPUPRIM_CORE_ASSOCIATIVITY_H
#define GPUPRIM_CORE_ASSOCIATIVITY_H

#include "compile/builder.h"

// The builder's combine routine is the operator alone, built since `mark`. Fails with the numbers
// if they show that it is not associative.
bool gp_check_associativity(gp_builder *builder, gp_checkpoint mark);

#endif
