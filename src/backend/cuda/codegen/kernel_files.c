// Embeds the text of the kernels' files with the assembler's .incbin.
#include "backend/cuda/codegen/kernel_files.h"

// Each is an identifier for the text, and the file's name.
#define FILES(X)                                                                                   \
  X(arguments, "common/arguments.h")                                                               \
  X(order, "common/order.h")                                                                       \
  X(scalar, "common/scalar.h")                                                                     \
  X(scalar_types, "common/scalar_types.h")                                                         \
  X(dependent_launch, "common/dependent_launch.cuh")                                               \
  X(loop, "common/loop.cuh")                                                                       \
  X(pack, "common/pack.cuh")                                                                       \
  X(predicated_store, "common/predicated_store.cuh")                                               \
  X(program, "common/program.cuh")                                                                 \
  X(utility, "common/utility.cuh")                                                                 \
  X(access, "block/access.cuh")                                                                    \
  X(lookback, "block/lookback.cuh")                                                                \
  X(scan_pipeline, "block/scan_pipeline.cuh")                                                      \
  X(shared_tile, "block/shared_tile.cuh")                                                          \
  X(tile_state, "block/tile_state.cuh")                                                            \
  X(tree, "block/tree.cuh")                                                                        \
  X(histogram, "device/histogram.cuh")                                                             \
  X(map, "device/map.cuh")                                                                         \
  X(narrow_scan, "device/narrow_scan.cuh")                                                         \
  X(reduce, "device/reduce.cuh")                                                                   \
  X(scan, "device/scan.cuh")                                                                       \
  X(scatter, "device/scatter.cuh")                                                                 \
  X(select, "device/select.cuh")                                                                   \
  X(short_scan, "device/short_scan.cuh")

#define EMBED(id, name)                                                                            \
  extern const char gp_text_of_##id[];                                                             \
  __asm__(".pushsection .rodata\n.globl gp_text_of_" #id "\n.hidden gp_text_of_" #id "\n"          \
          "gp_text_of_" #id ":\n.incbin \"kernels/" name "\"\n.byte 0\n.popsection");
FILES(EMBED)

#define NAME(id, name) name,
#define TEXT(id, name) gp_text_of_##id,
const char *const gp_kernel_file_names[] = {FILES(NAME)};
const char *const gp_kernel_file_texts[] = {FILES(TEXT)};

enum { COUNT = sizeof gp_kernel_file_names / sizeof *gp_kernel_file_names };
_Static_assert(COUNT <= (int)GP_MAX_KERNEL_FILES, "raise GP_MAX_KERNEL_FILES");
const int gp_kernel_file_count = COUNT;
