// Allocates scratch memory: the device memory through which the blocks of a scan, a reduction or a
// kernel with loops communicate.
#ifndef GPUPRIM_BACKEND_CUDA_SCRATCH_H
#define GPUPRIM_BACKEND_CUDA_SCRATCH_H

#include "backend/cuda/stream_state.h"

// Grows the scratch to at least `bytes`, in the stream's order. New scratch is initialised here.
// After that, each scan or reduction leaves it ready for the next, so the host never clears it.
bool gp_reserve_scratch(gp_stream *stream, gp_scratch *scratch, size_t bytes);

void gp_release_scratches(gp_stream *stream, gp_scratches *scratches);

// Gives the stream's own scratches and its cached allocations back to the GPU's pool.
void gp_release_idle_memory(gp_stream *stream);

#endif
