// Writes a program as CUDA source. Only names from the library's own tables and integers that it
// counted get into the text. It needs no part of CUDA, so it is in every build.
#ifndef GPUPRIM_CODEGEN_SOURCE_H
#define GPUPRIM_CODEGEN_SOURCE_H

#include "backend/cuda/codegen/layout.h"

// Both return text to be passed to free, or NULL on failure.
char *gp_kernel_source(const gp_program *program, const gp_layout *layout);
char *gp_operator_source(const gp_program *program);

const char *gp_kernel_name(const gp_program *program);

#endif
