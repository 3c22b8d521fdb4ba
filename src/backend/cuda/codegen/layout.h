// Chooses how a kernel divides its elements among threads, to fit the program's types and the GPU's
// shared memory. No result depends on the layout, since pairwise order is the same at every size.
// Measurements of other layouts are at the top of each kernel's file,
// and for the pipelined scan in kernels/block/scan_pipeline.cuh.
#ifndef GPUPRIM_BACKEND_CUDA_CODEGEN_LAYOUT_H
#define GPUPRIM_BACKEND_CUDA_CODEGEN_LAYOUT_H

#include <stdbool.h>

#include "ir/program.h"

enum { GP_ACCESS_BYTES = 16 }; // the widest load or store

// One program can need several kernels. A variant is a set of these flags, which say what else
// about a job the kernel is compiled for.
enum {
  GP_UNALIGNED_INPUTS = 1,  // some input is strided, or not aligned for the widest access
  GP_UNALIGNED_OUTPUTS = 2, // the same for the outputs
  GP_LONG_REDUCTION = 4, // the input is so long that larger tiles are worth their saving of memory
  GP_SHORT_SCAN = 8,     // the input is short enough for kernels/device/short_scan.cuh
  GP_COLUMNS = 16,       // a fold is along an axis other than the last
  GP_SHORT_LINES = 32,   // a thread's usual run would be mostly empty
  GP_LONG_LINES = 64,    // several warps share each
  GP_INTERLEAVED = 128,  // long columns are so few that a warp takes all those of an outer block
  GP_LINE_FLAGS = GP_COLUMNS | GP_INTERLEAVED | GP_SHORT_LINES | GP_LONG_LINES,
};

typedef struct {
  // The kernel gets these as its Tuning. The last four are 0 for kernels that have no such member.
  int threads, items;         // the threads that handle elements, and the items of each
  int in_width, out_width;    // the adjacent elements in one load or store
  bool shifts_in, shifts_out; // whether those accesses may be unaligned
  int min_blocks;             // on a multiprocessor, for a map; 0 leaves that to the compiler
  int stages;                 // the steps for which a pipelined scan keeps a tile
  int warp_tiles;             // the pieces of 32 * items elements in a reduction's tile
  int team;                   // the warps that share a line
  int max_tiles;              // of a short scan

  int chunk;            // the elements that one item stands for: 1, except in a narrow scan
  int tile;             // the elements that a block takes at a time
  int block_threads;    // `threads`, and the helper warps of a pipelined scan
  int shared_bytes;     // of dynamic shared memory
  int static_bytes;     // of static shared memory
  int max_shared_bytes; // that a block can have of both together on this GPU
  int accumulator_size, accumulator_alignment;
  int field_bytes; // the accumulator's size without padding
  int field_words; // its size in 32-bit words, if no two fields share a word
} gp_layout;

// The bytes in one element of all the inputs or outputs together, and of the widest of them.
typedef struct {
  int total, widest;
} gp_element_sizes;

typedef struct {
  const gp_program *program;
  unsigned variant;
  gp_element_sizes in, out;
} gp_layout_request;

// The part of the choice that is particular to a kernel. The accumulator's sizes are set already,
// and it must set `items`. Whatever else it leaves alone gets a default.
typedef void gp_tuner(gp_layout *layout, const gp_layout_request *request);
gp_tuner gp_tune_map, gp_tune_reduce, gp_tune_scan, gp_tune_narrow_scan, gp_tune_short_scan,
    gp_tune_select, gp_tune_scatter, gp_tune_short_scatter, gp_tune_atomic_scatter,
    gp_tune_histogram, gp_tune_for_each, gp_tune_rows, gp_tune_columns, gp_tune_merge_sort;

gp_layout gp_choose_layout(gp_tuner *tune, const gp_program *program, unsigned variant,
                           int max_shared_bytes);

// The greatest length that the short kernel takes for a scan's program, or 0 if it takes none.
int gp_longest_short_scan(const gp_program *program);

// Whether a program takes its elements in rectangular tiles, by kernels/device/for_each.cuh.
bool gp_runs_in_rectangles(const gp_program *program);

// For such a job: the logarithm of a tile's width.
int gp_tile_width_bits(const gp_job *job, const gp_layout *layout);

// Whether a scan's program is one for kernels/device/narrow_scan.cuh.
bool gp_suits_narrow_scan(const gp_program *program);

// A kernel's parameter ends with 64-bit words: the call's addresses, steps and constants. This says
// where each kind starts. The inputs' addresses come first.
typedef struct {
  int outputs, tables, table_lengths, input_steps, output_steps, constants, count;
} gp_word_offsets;

gp_word_offsets gp_word_offsets_of(const gp_program *program);

#endif
