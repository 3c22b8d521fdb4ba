// A fold along an axis and a merge sort may each take several launches of one kernel. These are the
// passes, and this file says what each does. The C compiler and NVRTC both read it.
#ifndef GPUPRIM_KERNELS_COMMON_PASS_H
#define GPUPRIM_KERNELS_COMMON_PASS_H

#include "common/lines.h"
#include "common/scalar_types.h"

typedef enum {
  // A fold of many lines takes this one pass.
  GP_FOLD_LINES,
  // Few lines would leave most of a device idle, so they are cut into pieces, and take these three.
  GP_TOTAL_PIECES, // the workspace gets the total of each whole piece
  // Those become the prefix after each piece. A reduction keeps only the last, which is its result
  // if
  // all the pieces are whole.
  GP_FOLD_TOTALS,
  GP_FINISH_PIECES, // each piece that has results is folded, from the prefix before it
  // A merge sort. The CPU needs only the last.
  GP_SORT_TILES,
  GP_FIND_SPLITS, // the workspace gets, for each tile of the output, where its inputs begin
  GP_MERGE_RUNS,  // each two sorted runs, which are `piece` long, become one
} gp_kernel_pass_kind;

typedef struct {
  gp_lines lines;
  gp_i64 piece; // its length. In a fold that is a power of two, so pieces keep pairwise order
  void *workspace;
  int kind;
  int whole_pieces; // in a line
  // Those of each line that this pass takes. In a sort, `pieces` is the tiles of one merge.
  int first_piece, pieces;
  // The CUDA back end sets these: the logarithm of the lanes that share a row, and how many short
  // lines a team takes one after another.
  int team_bits, batch;
} gp_kernel_pass;

// No pass takes more than 2^20 elements of a line at once, nor more totals than that. So a thread
// has room for the partial total of each bit.
enum { GP_PIECE_BITS = 20 };

// The longest piece of a column that one thread of a GPU takes alone.
enum { GP_THREAD_COLUMN = 128 };

// Whether a GPU takes all the columns of an outer block together; see device/rows.cuh.
GP_INLINE int gp_are_interleaved(gp_i64 length, gp_i64 inner) {
  return inner > 1 && inner <= 16 && length > GP_THREAD_COLUMN;
}

enum { GP_NO_TOTAL = -1 };

// The stretch of a line that a pass folds. Its indices are for the first line of an outer block;
// the other `inner` - 1 lines follow that one.
typedef struct {
  gp_i64 first;  // among the elements, or for GP_FOLD_TOTALS among the totals
  gp_i64 before; // the total to start from, or GP_NO_TOTAL to start from the init
  gp_i64 total;  // the one that belongs to the stretch's end, or GP_NO_TOTAL
  int length;
} gp_piece;

GP_INLINE gp_piece gp_piece_of(const gp_kernel_pass *pass, gp_i64 outer, int number) {
  gp_i64 inner = pass->lines.inner, start = outer * pass->lines.length;
  gp_piece piece = {start * inner, GP_NO_TOTAL, GP_NO_TOTAL, (int)pass->lines.length};
  if (pass->kind == GP_FOLD_LINES) return piece;
  gp_i64 totals = outer * pass->whole_pieces;
  if (pass->kind == GP_FOLD_TOTALS) {
    piece.first = totals * inner;
    if (pass->lines.length & (pass->piece - 1))
      piece.total = (totals + pass->whole_pieces - 1) * inner;
    piece.length = pass->whole_pieces;
    return piece;
  }
  number += pass->first_piece;
  gp_i64 skipped = number * pass->piece;
  int is_whole = number < pass->whole_pieces;
  piece.first = (start + skipped) * inner;
  piece.length = (int)(is_whole ? pass->piece : pass->lines.length - skipped);
  if (is_whole) piece.total = (totals + number) * inner;
  if (number > 0 && pass->kind == GP_FINISH_PIECES) piece.before = (totals + number - 1) * inner;
  return piece;
}

// A block of a GPU's merge sort has this many threads. Each takes an odd number of elements, so
// that their runs start in different banks of shared memory.
enum { GP_SORT_THREADS = 256 };
#define GP_SORT_ITEMS(element_bytes) ((element_bytes) <= 4 ? 17 : 68 / (element_bytes) | 1)

#endif
