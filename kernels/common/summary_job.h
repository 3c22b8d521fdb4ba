// What a back end is given for one pass of describe or plot. These passes are compiled with the
// library, so that the first look at a vector does not wait for a compiler.
// The C compiler and nvcc both read this file.
#ifndef GPUPRIM_KERNELS_COMMON_SUMMARY_JOB_H
#define GPUPRIM_KERNELS_COMMON_SUMMARY_JOB_H

#include "common/scalar_types.h"
#include "common/workspace.h"

typedef enum {
  GP_SUMMARY_CELLS,   // adds the elements to a gp_cell_summary for each cell of a grid
  GP_SUMMARY_BINS,    // adds them to a 64-bit count for each bin
  GP_SUMMARY_VALUES,  // sums the scaled elements
  GP_SUMMARY_OFFSETS, // sums their offsets from the least element
  GP_SUMMARY_SQUARES, // sums the squares of (offset - mean_offset)
} gp_summary_kind;

// A sum is given as the blocks of pairwise order (docs/repeatable.md): if bit k of the length is
// set, out[k] is the sum of the block of 2^k elements.
enum { GP_SUM_BLOCKS = 64, GP_MAX_SUMMARY_BINS = 1024 };

// All zeros is an empty cell. A rank is an unsigned number that rises with its element.
typedef struct {
  gp_u64 inverted_least_rank, greatest_rank, count;
  gp_u64 bin_total; // the sum of the elements' bins, if the job has bins
} gp_cell_summary;

// How the rows or the columns of the data are shared among the grid's cells. Cell k begins at
// `unit` * floor(`steps` * k / `cells`), and ends `overlap` after the next one begins.
typedef struct {
  gp_i64 steps, cells, unit, overlap;
  gp_i64 first, count; // those that this job's elements cover, since a view comes in pieces
} gp_summary_axis;

typedef struct {
  gp_summary_kind kind;
  const void *elements;
  gp_i64 length;
  int size, is_float, is_signed; // of an element
  gp_u64 greatest_magnitude;     // the bits of an f64. Floats beyond it are left out
  void *out;

  // A float's offset is x * scale - low, and an integer's is x - least.
  gp_f64 scale, low, mean_offset;
  gp_u64 least;
  // The bins divide the offsets of floats up to `span`. Those of integers have `bin_size` each.
  gp_i64 bins;
  gp_f64 span;
  gp_u64 bin_size;

  // The elements are one or more planes of rows and columns. A cell covers all the planes.
  gp_summary_axis rows, columns;
} gp_summary_job;

// A pass of a sum leaves a total for each whole tile of 2^tile_bits elements. This gives the pass
// that sums those totals.
static inline gp_summary_job gp_sum_of_totals(gp_summary_job job, const gp_f64 *totals,
                                              int tile_bits) {
  job.kind = GP_SUMMARY_VALUES;
  job.elements = totals;
  job.length >>= tile_bits;
  job.size = (int)sizeof *totals;
  job.is_float = 1;
  job.greatest_magnitude = ~0ULL;
  job.out = (gp_f64 *)job.out + tile_bits;
  job.scale = 1;
  return job;
}

// What the totals of all passes take.
static inline size_t gp_bytes_of_totals(const gp_summary_job *job, int tile_bits) {
  return job->kind < GP_SUMMARY_VALUES ? 0
                                       : 2 * (size_t)(job->length >> tile_bits) * sizeof(gp_f64);
}

#ifdef __cplusplus
extern "C" {
#endif

// Queues the job on a GPU, in the current context. Returns NULL or an error message.
struct CUstream_st;
const char *gp_queue_summary(const gp_summary_job *job, gp_workspace *workspace,
                             struct CUstream_st *stream);

#ifdef __cplusplus
}
#endif

#endif
