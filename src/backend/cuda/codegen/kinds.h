// What the CUDA back end knows about each kind of kernel: its source, its tuning and its launch.
// The rest of the back end reads this table instead of testing for a kind.
#ifndef GPUPRIM_BACKEND_CUDA_CODEGEN_KINDS_H
#define GPUPRIM_BACKEND_CUDA_CODEGEN_KINDS_H

#include <stdbool.h>

#include "backend/cuda/codegen/layout.h"
#include "ir/program.h"

// How many blocks a launch has.
typedef enum {
  GP_BLOCK_PER_TILE,
  GP_RESIDENT_BLOCKS, // at most as many as the GPU runs at once; each takes many tiles
  GP_COUNTING_BLOCKS, // the same, but always enough that a block counts its elements in 32 bits
  GP_BLOCKS_OF_LINES, // enough for all the teams of a pass along an axis, up to a limit
  GP_BLOCKS_OF_SORT,  // one for each tile, or in the search for splits a thread for each
} gp_grid;

// What a kernel's blocks exchange through global memory.
typedef enum {
  GP_NO_SCRATCH,
  GP_REDUCE_SCRATCH, // a count of finished blocks, and accumulators
  GP_SCAN_SCRATCH,   // a ticket counter, and the tiles' totals in words that carry an epoch
} gp_scratch_use;

typedef struct {
  const char *file;          // under kernels/
  const char *template_name; // of the class in that file
  const char *entry;         // the __global__ function's name, which profilers show
  const char *dump_suffix;   // in the names of dumps, tells apart kinds with one entry; or NULL

  const char *last_field; // its Program's name for the accumulator's last field, or NULL

  gp_tuner *tune;
  unsigned variant_flags; // the flags of layout.h that give this kind a different kernel

  gp_grid grid;
  gp_scratch_use scratch;
  bool has_end_element; // the tiles cover one more element than the inputs have
  // A launch of one tile needs no scratch, and only enough warps to reach just past
  // the last element.
  bool shrinks_single_tile;

  bool combines; // its Program has `combine`, `start` and `shift`
  bool compares; // its Program has `pair` and Sources
} gp_cuda_kind;

// All that determines a kernel's source and launch, beside its program.
typedef struct {
  const gp_cuda_kind *kind;
  gp_layout layout;
} gp_kernel_plan;

// The flags that a variant of this program can have.
unsigned gp_variant_flags_of(const gp_program *program);

// `max_shared_bytes` is the most shared memory that a block can have on the GPU.
gp_kernel_plan gp_plan_kernel(const gp_program *program, unsigned variant, int max_shared_bytes);

#endif
