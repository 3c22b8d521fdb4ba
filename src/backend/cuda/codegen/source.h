// Writes a program as CUDA source. Only names from the library's own tables and integers that it
// counted get into the text, never a user's text or numbers. It needs no part of CUDA, so it is in
// every build.
#ifndef GPUPRIM_BACKEND_CUDA_CODEGEN_SOURCE_H
#define GPUPRIM_BACKEND_CUDA_CODEGEN_SOURCE_H

#include "backend/cuda/codegen/kinds.h"
#include "ir/program.h"

// Both return text that the caller must free, or NULL on failure.

// A whole kernel, which includes files that kernel_files.h holds.
char *gp_kernel_source(const gp_program *program, const gp_kernel_plan *plan);

// Only the load routine and its structs, for a person to read.
char *gp_operator_source(const gp_program *program);

#endif
