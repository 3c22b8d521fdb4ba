// Writes a program's ordered instructions as calls of the functions in kernels/common/ordered.cuh.
#ifndef GPUPRIM_BACKEND_CUDA_CODEGEN_ORDERED_H
#define GPUPRIM_BACKEND_CUDA_CODEGEN_ORDERED_H

#include "base/text.h"
#include "ir/program.h"

// The expression for one instruction, whose value may or may not be used.
void gp_put_ordered(gp_text *text, const gp_program *program, gp_id id, bool is_used);

// Whether nothing in a for_each depends on its writes to tables, so that all can wait until its
// end. That pays only in a grid, where a thread has several elements.
bool gp_writes_later(const gp_program *program);

// For such a program: the struct Entry, which lists those writes, and the function that does them.
void gp_put_list_of_writes(gp_text *text, const gp_program *program, const gp_id *last_use);

// The statements that put one write's operands in the Entry `writes`.
void gp_put_listed_write(gp_text *text, const gp_program *program, gp_id id);

#endif
