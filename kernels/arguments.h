// What the host tells every kernel. The C compiler and NVRTC both read this file.
#ifndef GPUPRIM_ARGUMENTS_H
#define GPUPRIM_ARGUMENTS_H

// In a launch this is followed by one 64-bit word for each input, output, table and constant.
typedef struct {
  long long length;
  volatile unsigned long long *faults; // in host memory, one word for each kind of fault
  unsigned long long caller;           // what a kernel leaves in the word of a fault it met
  unsigned long long *scratch;
  unsigned long long scratch_words;
} gp_arguments;

// A reduction's scratch: a count of finished blocks, a total per bit of the length, the totals of
// the blocks. A scan's: the ticket counter, alone in its cache line, then the totals of the tiles.
enum { GP_SCRATCH_HEADER_WORDS = 16, GP_LENGTH_BITS = 64 };

// A scan's block has two warps beside its workers.
enum { GP_SCAN_HELPER_THREADS = 64 };

// A reduction's block works through this many warp-sized parts.
enum { GP_REDUCE_PARTS = 32 };

#endif
