// Runs a recording's commands as a CUDA graph.
// These implement the functions of the same names in runtime/backend.h.
#ifndef GPUPRIM_BACKEND_CUDA_GRAPH_H
#define GPUPRIM_BACKEND_CUDA_GRAPH_H

#include "runtime/backend.h"

bool gp_cuda_build_graph(gp_stream *stream, const gp_command *commands, size_t count, void **graph);
bool gp_cuda_run_graph(gp_stream *stream, void *graph);
void gp_cuda_drop_graph(gp_stream *stream, void *graph);

#endif
