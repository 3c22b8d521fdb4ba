// What the host tells every kernel. The C compiler and NVRTC both read this file.
#ifndef GPUPRIM_ARGUMENTS_H
#define GPUPRIM_ARGUMENTS_H

// In a program a fault is a u8: 2 << kind, or else 0 or GP_NO_FAULT. A runaway loop is reported on
// the spot, since it has to stop the kernel.
typedef enum {
  GP_FAULT_RUNAWAY,
  GP_FAULT_DIVISION,
  GP_FAULT_INDEX,
  GP_FAULT_STEP,
  GP_FAULT_SHORT, // a selection has more elements than its outputs have room for
  GP_FAULT_CHECK, // an algorithm's input is not as it must be; the launch's record says how
  GP_FAULT_KINDS
} gp_fault;
enum { GP_NO_FAULT = 1 };

enum { GP_BURST = 1024 };

// In a launch this is followed by the words that src/backend/cuda/codegen/layout.h lists.
typedef struct {
  long long length;
  long long capacity; // the length of the outputs of a selection, scatter or tally
  // Flags in host memory: one for each kind of fault in this launch, and one for any at all.
  volatile unsigned char *faults, *has_faulted;
  unsigned long long *scratch;
  unsigned scratch_words, tiles;
  unsigned first_burst, later_bursts; // together, the most turns of a loop; see turns.cuh
  volatile unsigned *stopped; // cleared before a launch with loops, and set by one that runs away
} gp_arguments;

// A reduction's scratch: a count of finished blocks, a total per bit of the length, the totals of
// the blocks. A scan's: the ticket counter, alone in its cache line, then the totals of the tiles.
enum { GP_SCRATCH_HEADER_WORDS = 16, GP_LENGTH_BITS = 64 };

// A scan's block has two warps beside its workers.
enum { GP_SCAN_HELPER_THREADS = 64 };

// A tally with at most this many bins counts in shared memory.
enum { GP_TALLY_COUNTERS = 16384 };

#endif
