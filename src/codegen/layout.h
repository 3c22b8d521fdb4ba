// How a kernel spreads its elements over threads. No result depends on any of this.
#ifndef GPUPRIM_CODEGEN_LAYOUT_H
#define GPUPRIM_CODEGEN_LAYOUT_H

#include "core/program.h"

// The flags of a kernel's variant.
enum { GP_UNALIGNED_INPUTS = 1, GP_UNALIGNED_OUTPUTS = 2, GP_LONG_SPANS = 4, GP_SHORT_SCAN = 8 };

// kernels/access.cuh and kernels/scan.cuh say what these mean.
typedef struct {
  int threads, items, in_width, out_width, depth;
  bool shifts_in, shifts_out, is_short;
  int grain;         // of elements in each of a scan's items; see kernels/grains.cuh
  int parts;         // of a reduction's span
  int block_threads; // with a scan's helpers
  int accumulator_size, accumulator_alignment;
  int part_bytes,
      part_words;   // of all its parts: without padding, and each in 4-byte words of its own
  int parked_bytes; // dynamic shared memory
} gp_layout;

// About how many machine instructions it takes.
enum { GP_LIBRARY_CALL_WEIGHT = 24 };
int gp_weight_of(const gp_instruction *instruction);

unsigned gp_variant_of(const gp_job *job);

// The variant for a job like this one but for its length. Only a scan has another.
static inline unsigned gp_twin_of(const gp_program *program, unsigned variant) {
  return program->shape == GP_SHAPE_SCAN ? variant ^ GP_SHORT_SCAN : variant;
}

// `shared_bytes` is the most shared memory that a block can have.
gp_layout gp_choose_layout(const gp_program *program, unsigned variant, int shared_bytes);

// A reduction's span, or another kernel's tile.
int64_t gp_elements_per_block(const gp_program *program, const gp_layout *layout);

size_t gp_scratch_bytes(const gp_program *program, const gp_layout *layout, int64_t tiles);

// Where each kind of word starts among a kernel's parameters. The inputs' addresses come first.
typedef struct {
  int outputs, tables, input_steps, output_steps, constants, count;
} gp_words;

gp_words gp_words_of(const gp_program *program);

#endif
