// The files in kernels/ that generated source can include. Their text is built into the library,
// and NVRTC gets it as a list of headers, so compiling a kernel reads nothing from the disk.
#ifndef GPUPRIM_BACKEND_CUDA_CODEGEN_KERNEL_FILES_H
#define GPUPRIM_BACKEND_CUDA_CODEGEN_KERNEL_FILES_H

#include "ir/program.h"

// A name is the path under kernels/, as an #include spells it.
extern const char *const gp_kernel_file_names[], *const gp_kernel_file_texts[];
extern const int gp_kernel_file_count;
enum { GP_MAX_KERNEL_FILES = 64 };

// The name of each type in kernel code, without its prefix gp_.
extern const char *const gp_scalar_names[GP_TYPE_COUNT];

// The file that an instruction needs, such as that of exp or of loops. NULL if it needs none but
// those that every kernel includes.
const char *gp_header_for(const gp_instruction *instruction);

// NVRTC's options, apart from the architecture.
// - Contracting a * b + c would give other bits than the CPU's.
// - Warnings about unused functions would bury an error in the log.
// - Kernels use nothing of the toolkit's headers, which would add seconds to each compile, and
//   which a machine that only runs gpuprim lacks.
// - NVRTC would otherwise look for includes in the working directory too.
#define GP_NVRTC_OPTIONS                                                                           \
  "--std=c++17", "--fmad=false", "--disable-warnings", "--minimal", "--no-source-include"

#endif
