// The algorithms that write at computed offsets into `out`, from 0. An element
// whose offset is outside is skipped.
#ifndef GPUPRIM_ALGORITHM_SCATTER_H
#define GPUPRIM_ALGORITHM_SCATTER_H

#include "algorithm/operands.h"
#include "common/scatter_mode.h"

typedef struct {
  gp_call call;
  gp_argument input; // its last part is the offset, and the others are stored
  gp_argument out;
  gp_scatter_mode mode;
  bool in_order; // on the CPU, the later element wins
} gp_scatter_request;

bool gp_scatter(const gp_scatter_request *request);

// Whether computing an element of `input` can fault. It launches nothing.
bool gp_can_fault(const gp_call *call, gp_argument input, bool *can_fault);

typedef struct {
  gp_call call;
  gp_argument input;
  const gp_expr *bin; // gives an element's offset, as a u32
  gp_argument out;
} gp_histogram_request;

// Counts the elements in each bin, by atomic additions. Those need `out` to be a vector of 32- or
// 64-bit integers that the call does not read.
// If it is not, `is_done` is false and nothing is written.
bool gp_histogram(const gp_histogram_request *request, bool *is_done);

#endif
