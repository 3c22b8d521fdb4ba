// A parallel scan or reduction regroups its operator's operands, so the
// operator must be associative. This catches most that are not, by trying them
// on small positive numbers.
#ifndef GPUPRIM_COMPILE_ASSOCIATIVITY_H
#define GPUPRIM_COMPILE_ASSOCIATIVITY_H

#include "compile/builder.h"

// The builder's combine routine must be the operator alone, built since `mark`. If a trial shows
// that it is not associative, the error gives the numbers.
bool gp_check_associativity(gp_builder *builder, gp_checkpoint mark);

#endif
