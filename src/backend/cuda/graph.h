// A recording's commands as a CUDA graph. The functions are those of gp_backend.
#ifndef GPUPRIM_CUDA_GRAPH_H
#define GPUPRIM_CUDA_GRAPH_H

#include "backend/cuda/stream.h"

bool gp_cuda_build_graph(gp_stream *stream, const gp_command *commands, size_t count, void **graph);
bool gp_cuda_run_graph(gp_stream *stream, void *graph);
void gp_cuda_drop_graph(gp_stream *stream, void *graph);

#endif
