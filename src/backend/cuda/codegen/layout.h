// How a kernel spreads its elements over threads. No result depends on any of this.
#ifndef GPUPRIM_CODEGEN_LAYOUT_H
#define GPUPRIM_CODEGEN_LAYOUT_H

#include "backend/cuda/codegen/variant.h"

// kernels/block/access.cuh and kernels/block/scan_pipeline.cuh say what these mean.
typedef struct {
  int threads, items, in_width, out_width, depth;
  bool shifts_in, shifts_out;
  int grain;         // the elements in each item of a scan; see kernels/device/narrow_scan.cuh
  int parts;         // of a reduction's span
  bool is_short;     // a scan by kernels/device/short_scan.cuh
  int most_tiles;    // of such a scan
  int block_threads; // with a scan's helpers
  int accumulator_size, accumulator_alignment;
  int part_bytes,
      part_words;   // of all its parts: without padding, and each in 4-byte words of its own
  int parked_bytes; // dynamic shared memory
} gp_layout;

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
