#include "backend/cuda/codegen/kernel_files.h"

#define EMBED_AS(symbol, path)                                                                     \
  __asm__(".pushsection .rodata\n.globl " symbol "\n.hidden " symbol "\n" symbol                   \
          ":\n.incbin \"" path "\"\n.byte 0\n.popsection");
#define EMBED(name, extension, path) EMBED_AS("gp_file_" #name "_" #extension, path)

GP_KERNEL_FILES(EMBED)
