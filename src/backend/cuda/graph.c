// A recording's graph is one chain of nodes. They are added one by one, and only precompiled jobs
// are captured from a stream, because during a capture no other thread of the host can wait for the
// whole context.
//
// From sm_90 on, a kernel that follows another starts early and waits for it inside (a programmatic
// dependent launch). Short copies and fills are made kernels, so that they start early too.
// kernels/common/dependent_launch.cuh has the measurements.
#include "backend/cuda/graph.h"

#include <stdlib.h>

#include "backend/cuda/gpu.h"
#include "backend/cuda/kernel.h"
#include "backend/cuda/launch.h"
#include "backend/cuda/scratch.h"
#include "backend/cuda/stream_state.h"
#include "base/error.h"
#include "device/small_moves.h"

typedef struct {
  CUgraphExec executable;
  gp_scratches scratches; // its own, since its nodes hold their addresses
  size_t pinned_count;
  gp_kernel_entry *pinned[]; // the kernel of each job, which must stay loaded
} built_graph;

// A graph that is being built.
typedef struct {
  gp_stream *stream;
  gp_scratches *scratches;
  CUgraph graph;
  CUgraphNode last;
  bool ends_in_kernel;
} chain;

static CUcontext context_of(const chain *c) { return gp_gpu_of(c->stream->device)->context; }

static bool add_node(chain *c, CUgraphNodeParams node, bool can_start_early) {
  static const CUgraphEdgeData EARLY = {.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                                        .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
  CUgraphNode before = c->last;
  const CUgraphEdgeData *edge = can_start_early && c->ends_in_kernel ? &EARLY : NULL;
  c->ends_in_kernel = node.type == CU_GRAPH_NODE_TYPE_KERNEL;
  return GP_CU(cuGraphAddNode, &c->last, c->graph, before ? &before : NULL, edge, before != NULL,
               &node);
}

// A kernel may start early only if it has the instruction that waits. The GPU's architecture does
// not tell, since the driver may have compiled the function from PTX for an older one.
static bool add_kernel(chain *c, CUfunction function, unsigned blocks, unsigned threads,
                       unsigned shared_bytes, void *parameters) {
  int ptx_architecture;
  CUgraphNodeParams node = {.type = CU_GRAPH_NODE_TYPE_KERNEL};
  node.kernel = (CUDA_KERNEL_NODE_PARAMS_v3){
      function, blocks, 1, 1, threads, 1, 1, shared_bytes, .kernelParams = &parameters};
  return GP_CU(cuFuncGetAttribute, &ptx_architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION, function) &&
         add_node(c, node, ptx_architecture >= GP_FIRST_TO_START_EARLY);
}

static bool add_small_move(chain *c, gp_small_move move) {
  CUfunction function;
  const char *cause = gp_find_small_move(&function);
  unsigned blocks = (move.bytes - 1) / GP_SMALL_MOVE_TILE + 1;
  return cause ? gp_fail("CUDA: %s", cause)
               : add_kernel(c, function, blocks, GP_SMALL_MOVE_THREADS, 0, &move);
}

static bool add_clear(chain *c, void *to, size_t bytes) {
  if (bytes <= GP_SMALL_MOVE_BYTES)
    return add_small_move(c, (gp_small_move){to, .bytes = (uint32_t)bytes});
  CUgraphNodeParams node = {.type = CU_GRAPH_NODE_TYPE_MEMSET};
  node.memset = (CUDA_MEMSET_NODE_PARAMS_v2){
      .dst = (CUdeviceptr)to, .elementSize = 1, .width = bytes, .height = 1, .ctx = context_of(c)};
  return add_node(c, node, false);
}

static bool add_copy(chain *c, void *to, const void *from, size_t bytes) {
  if (bytes <= GP_SMALL_MOVE_BYTES)
    return add_small_move(c, (gp_small_move){to, from, 0, (uint32_t)bytes});
  CUgraphNodeParams node = {.type = CU_GRAPH_NODE_TYPE_MEMCPY};
  node.memcpy.copyCtx = context_of(c);
  node.memcpy.copyParams = (CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                                           .srcDevice = (CUdeviceptr)from,
                                           .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                                           .dstDevice = (CUdeviceptr)to,
                                           .WidthInBytes = bytes,
                                           .Height = 1,
                                           .Depth = 1};
  return add_node(c, node, false);
}

static bool add_job(chain *c, const gp_job *job) {
  gp_cuda_launch launch;
  return gp_plan_launch(c->stream, c->scratches, job, &launch) &&
         (!launch.stop_flag || add_clear(c, launch.stop_flag, sizeof(unsigned))) &&
         add_kernel(c, launch.function, launch.blocks, launch.threads, launch.shared_bytes,
                    &launch.parameters);
}

static bool capture(CUstream capturing, const gp_command *command, CUgraph *captured) {
  gp_workspace workspace = {command->to, command->bytes};
  if (!GP_CU(cuStreamBeginCapture, capturing, CU_STREAM_CAPTURE_MODE_RELAXED)) return false;
  const char *cause = gp_queue_precompiled(command, &workspace, capturing);
  return GP_CU(cuStreamEndCapture, capturing, captured) && (!cause || gp_fail("CUDA: %s", cause));
}

// A precompiled job launches its kernels itself, so they are captured as a child graph.
static bool add_captured(chain *c, const gp_command *command) {
  CUstream capturing;
  if (!GP_CU(cuStreamCreate, &capturing, CU_STREAM_NON_BLOCKING)) return false;
  CUgraphNodeParams node = {.type = CU_GRAPH_NODE_TYPE_GRAPH};
  CUgraph captured = NULL;
  bool is_captured = capture(capturing, command, &captured);
  node.graph.graph = captured;
  bool added = is_captured && add_node(c, node, false);
  if (captured) (void)gp_cu.cuGraphDestroy(captured);
  (void)gp_cu.cuStreamDestroy(capturing);
  return added;
}

static bool add_command(chain *c, const gp_command *command) {
  switch (command->kind) {
  case GP_CLEAR: return add_clear(c, command->to, command->bytes);
  case GP_WRITE_VALUE:
    return add_small_move(
        c, (gp_small_move){command->to, NULL, command->value.u64, (uint32_t)command->bytes});
  case GP_COPY: return add_copy(c, command->to, command->from, command->bytes);
  case GP_RUN: return add_job(c, command->job);
  default: return add_captured(c, command);
  }
}

static bool pin_kernels(gp_device *device, const gp_command *commands, size_t count,
                        built_graph *built) {
  for (size_t k = 0; k < count; k++) {
    if (commands[k].kind != GP_RUN) continue;
    gp_kernel_entry *entry = gp_kernel_entry_for(device, commands[k].job);
    if (!entry) return false;
    gp_pin_kernel(&device->kernels, entry);
    built->pinned[built->pinned_count++] = entry;
  }
  return true;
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
  chain c = {stream, .scratches = &built->scratches};
  if (!pin_kernels(stream->device, commands, count, built) ||
      !reserve_scratches(&c, commands, count) || !GP_CU(cuGraphCreate, &c.graph, 0))
    return false;
  bool is_good = true;
  for (size_t k = 0; is_good && k < count; k++) is_good = add_command(&c, &commands[k]);
  is_good = is_good && GP_CU(cuGraphInstantiateWithFlags, &built->executable, c.graph, 0) &&
            GP_CU(cuGraphUpload, built->executable, gp_handle_of(stream));
  (void)gp_cu.cuGraphDestroy(c.graph);
  return is_good;
}

bool gp_cuda_build_graph(gp_stream *stream, const gp_command *commands, size_t count,
                         void **graph) {
  built_graph *built = calloc(1, sizeof *built + count * sizeof(gp_kernel_entry *));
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

// The driver lets a graph that is running finish. Its kernels stay until they are evicted, which
// waits.
void gp_cuda_drop_graph(gp_stream *stream, void *graph) {
  built_graph *built = graph;
  if (built->executable) (void)GP_CU_ON(stream->device, cuGraphExecDestroy, built->executable);
  for (size_t k = 0; k < built->pinned_count; k++)
    gp_unpin_kernel(&stream->device->kernels, built->pinned[k]);
  gp_release_scratches(stream, &built->scratches);
  free(built);
}
