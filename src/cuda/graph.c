// The nodes form one chain. They are added by hand where that is possible: while a stream is being
// captured, another thread of the host cannot wait for the whole context.
#include "cuda/graph.h"

#include <stdlib.h>

#include "core/error.h"
#include "cuda/launch.h"
#include "cuda/memory.h"

typedef struct {
  CUgraphExec executable;
  gp_scratches scratches;
} built_graph;

typedef struct {
  gp_stream *stream;
  gp_scratches *scratches;
  CUgraph graph;
  CUgraphNode last;
} chain;

static CUcontext context_of(const chain *c) { return gp_gpu_of(c->stream->device)->context; }

static bool add_node(chain *c, CUgraphNodeParams node) {
  CUgraphNode before = c->last;
  return GP_CU(cuGraphAddNode, &c->last, c->graph, before ? &before : NULL, NULL, before != NULL,
               &node);
}

static bool add_set(chain *c, void *to, unsigned value, size_t size, size_t count) {
  CUgraphNodeParams node = {.type = CU_GRAPH_NODE_TYPE_MEMSET};
  node.memset = (CUDA_MEMSET_NODE_PARAMS_v2){(CUdeviceptr)to, 0, value,        (unsigned)size,
                                             count,           1, context_of(c)};
  return add_node(c, node);
}

static bool add_poke(chain *c, char *to, gp_value value, size_t size) {
  unsigned low = size == 1 ? value.u8 : size == 2 ? value.u16 : value.u32;
  return add_set(c, to, low, size < 4 ? size : 4, 1) &&
         (size <= 4 || add_set(c, to + 4, (unsigned)(value.u64 >> 32), 4, 1));
}

static bool add_copy(chain *c, void *to, const void *from, size_t bytes) {
  CUgraphNodeParams node = {.type = CU_GRAPH_NODE_TYPE_MEMCPY};
  node.memcpy.copyCtx = context_of(c);
  node.memcpy.copyParams = (CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                                           .srcDevice = (CUdeviceptr)from,
                                           .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                                           .dstDevice = (CUdeviceptr)to,
                                           .WidthInBytes = bytes,
                                           .Height = 1,
                                           .Depth = 1};
  return add_node(c, node);
}

static bool add_job(chain *c, const gp_job *job) {
  gp_cuda_launch launch;
  if (!gp_plan_launch(c->stream, c->scratches, job, &launch) ||
      (launch.stop_flag && !add_set(c, launch.stop_flag, 0, sizeof(unsigned), 1)))
    return false;
  void *parameters[] = {&launch.parameters};
  CUgraphNodeParams node = {.type = CU_GRAPH_NODE_TYPE_KERNEL};
  node.kernel = (CUDA_KERNEL_NODE_PARAMS_v3){
      launch.function,           launch.blocks, 1, 1, launch.threads, 1, 1, launch.shared_bytes,
      .kernelParams = parameters};
  return add_node(c, node);
}

static bool capture(CUstream capturing, const gp_command *command, CUgraph *captured) {
  gp_workspace workspace = {command->to, command->bytes};
  if (!GP_CU(cuStreamBeginCapture, capturing, CU_STREAM_CAPTURE_MODE_RELAXED)) return false;
  const char *cause = command->kind == GP_SORT
                          ? gp_queue_sort(command->sort, &workspace, capturing)
                          : gp_queue_merge(command->merge, &workspace, capturing);
  return GP_CU(cuStreamEndCapture, capturing, captured) && (!cause || gp_fail("CUDA: %s", cause));
}

// CUB launches its kernels itself.
static bool add_captured(chain *c, const gp_command *command) {
  CUstream capturing;
  if (!GP_CU(cuStreamCreate, &capturing, CU_STREAM_NON_BLOCKING)) return false;
  CUgraphNodeParams node = {.type = CU_GRAPH_NODE_TYPE_GRAPH};
  CUgraph captured = NULL;
  bool is_captured = capture(capturing, command, &captured);
  node.graph.graph = captured;
  bool added = is_captured && add_node(c, node);
  if (captured) (void)gp_cu.cuGraphDestroy(captured);
  (void)gp_cu.cuStreamDestroy(capturing);
  return added;
}

static bool add_command(chain *c, const gp_command *command) {
  switch (command->kind) {
  case GP_CLEAR: return add_set(c, command->to, 0, 1, command->bytes);
  case GP_POKE: return add_poke(c, command->to, command->value, command->bytes);
  case GP_COPY: return add_copy(c, command->to, command->from, command->bytes);
  case GP_RUN: return add_job(c, command->job);
  default: return add_captured(c, command);
  }
}

// The scratches must have their final size before a node is given their addresses.
static bool reserve_scratches(chain *c, const gp_command *commands, size_t count) {
  gp_cuda_launch unused;
  for (size_t k = 0; k < count; k++) {
    if (commands[k].kind == GP_RUN &&
        !gp_plan_launch(c->stream, c->scratches, commands[k].job, &unused))
      return false;
  }
  return true;
}

static bool build(gp_stream *stream, const gp_command *commands, size_t count, built_graph *built) {
  chain c = {stream, &built->scratches, NULL, NULL};
  if (!reserve_scratches(&c, commands, count) || !GP_CU(cuGraphCreate, &c.graph, 0)) return false;
  bool is_sound = true;
  for (size_t k = 0; is_sound && k < count; k++) is_sound = add_command(&c, &commands[k]);
  is_sound = is_sound && GP_CU(cuGraphInstantiate, &built->executable, c.graph, 0) &&
             GP_CU(cuGraphUpload, built->executable, gp_handle_of(stream));
  (void)gp_cu.cuGraphDestroy(c.graph);
  return is_sound;
}

bool gp_cuda_build_graph(gp_stream *stream, const gp_command *commands, size_t count,
                         void **graph) {
  built_graph *built = calloc(1, sizeof *built);
  if (!built) return gp_fail_host_memory();
  if (!GP_ON_GPU(gp_gpu_of(stream->device), build(stream, commands, count, built))) {
    gp_cuda_drop_graph(stream, built);
    return false;
  }
  *graph = built;
  return true;
}

bool gp_cuda_run_graph(gp_stream *stream, void *graph) {
  return GP_CU_ON(stream->device, cuGraphLaunch, ((built_graph *)graph)->executable,
                  gp_handle_of(stream));
}

// The driver lets a graph that is running finish.
void gp_cuda_drop_graph(gp_stream *stream, void *graph) {
  built_graph *built = graph;
  if (built->executable) (void)GP_CU_ON(stream->device, cuGraphExecDestroy, built->executable);
  gp_release_scratches(stream, &built->scratches);
  free(built);
}
