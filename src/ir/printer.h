// Writes a program's load routine as text that reads much like Lua. docs/optimiser.md explains it.
#ifndef GPUPRIM_IR_PRINTER_H
#define GPUPRIM_IR_PRINTER_H

#include "ir/program.h"

// Shows each constant by its value in `constant`. The caller frees the text. NULL, with an error,
// if there is no memory.
char *gp_print_program(const gp_program *program, const gp_value *constant);

#endif
