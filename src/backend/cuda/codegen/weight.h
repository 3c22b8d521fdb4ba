// About how many of a GPU's instructions one of a program's takes.
#ifndef GPUPRIM_CODEGEN_WEIGHT_H
#define GPUPRIM_CODEGEN_WEIGHT_H

#include "ir/program.h"

enum { GP_LIBRARY_CALL_WEIGHT = 24 };

int gp_weight_of(const gp_instruction *instruction);

#endif
