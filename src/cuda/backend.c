#include <inttypes.h>
#include <string.h>

#include "arguments.h"
#include "core/error.h"
#include "cuda/compiler.h"
#include "cuda/kernel.h"
#include "cuda/memory.h"

// Within the limit on a grid, with room for a scan's spare tickets.
static const int64_t MAX_TILES = INT64_C(1) << 30;

typedef struct {
  gp_arguments arguments;
  uint64_t word[2 * (GP_MAX_INPUTS + GP_MAX_OUTPUTS) + GP_MAX_TABLES + GP_MAX_CONSTANTS];
} parameters;

static bool open_device(gp_device *device) {
  gp_gpu *gpu;
  void *faults;
  size_t bytes = sizeof *device->faults;
  if (!gp_open_gpu(device->ordinal, &gpu)) return false;
  device->native = gpu;
  if (!GP_CU_ON(device, cuMemHostAlloc, &faults, bytes, CU_MEMHOSTALLOC_DEVICEMAP)) return false;
  device->faults = memset(faults, 0, bytes);
  return true;
}

static bool check_compiler(gp_device *device) {
  return gp_check_compiler(gp_gpu_of(device)->architecture);
}

static void close_device(gp_device *device) {
  (void)GP_CU_ON(device, cuMemFreeHost, device->faults);
}

static void pack_words(const gp_job *job, uint64_t *word) {
  gp_words at = gp_words_of(job->program);
  memcpy(word, job->input, (size_t)at.outputs * sizeof *word);
  memcpy(word + at.outputs, job->output, (size_t)(at.tables - at.outputs) * sizeof *word);
  memcpy(word + at.tables, job->table, (size_t)(at.input_steps - at.tables) * sizeof *word);
  memcpy(word + at.input_steps, job->input_step,
         (size_t)(at.output_steps - at.input_steps) * sizeof *word);
  memcpy(word + at.output_steps, job->output_step,
         (size_t)(at.constants - at.output_steps) * sizeof *word);
  memcpy(word + at.constants, job->constant, (size_t)(at.count - at.constants) * sizeof *word);
}

static int64_t count_blocks(const gp_job *job, const gp_kernel *kernel, int64_t tiles) {
  int64_t most = kernel->resident_blocks;
  if (job->program->shape == GP_SHAPE_TALLY)
    most += job->length >> 31; // a block counts in 32 bits
  else if (!gp_scans(job->program))
    most = tiles;
  return tiles < most ? tiles : most;
}

static bool launch(gp_stream *stream, const gp_job *job) {
  const gp_program *program = job->program;
  const gp_kernel *kernel;
  if (!gp_kernel_for(stream->device, job, &kernel)) return false;
  const gp_layout *layout = &kernel->layout;
  int64_t places = job->length + (program->shape == GP_SHAPE_SELECT); // one is for its end
  int64_t tiles = places > 0 ? (places - 1) / gp_elements_per_block(program, layout) + 1 : 1;
  if (tiles > MAX_TILES)
    return gp_fail("%" PRId64 " elements are too many for one kernel", job->length);

  gp_cuda_stream *native = gp_cuda_stream_of(stream);
  bool is_scan = gp_scans(program);
  gp_scratch *scratch = is_scan ? &native->scan_scratch : &native->reduce_scratch;
  if ((is_scan || program->shape == GP_SHAPE_REDUCE) &&
      !gp_reserve_scratch(stream, scratch, gp_scratch_bytes(program, layout, tiles)))
    return false;

  gp_scratch *stopped = &native->stop_flag;
  if (program->has_loops && !(gp_reserve_scratch(stream, stopped, sizeof(unsigned)) &&
                              gp_cuda_clear(stream, stopped->data, sizeof(unsigned))))
    return false;

  int64_t later_bursts = job->max_turns < GP_BURST ? 0 : job->max_turns / GP_BURST - 1;
  parameters packed;
  packed.arguments =
      (gp_arguments){job->length,
                     job->capacity,
                     job->faults,
                     job->has_faulted,
                     scratch->data,
                     scratch->bytes / sizeof(uint64_t),
                     (unsigned)(job->max_turns - later_bursts * GP_BURST),
                     (unsigned)(later_bursts < UINT32_MAX ? later_bursts : UINT32_MAX),
                     stopped->data};
  pack_words(job, packed.word);
  unsigned blocks = (unsigned)count_blocks(job, kernel, tiles);
  return GP_CU(cuLaunchKernel, kernel->function, blocks, 1, 1, (unsigned)layout->block_threads, 1,
               1, (unsigned)layout->parked_bytes, native->handle, (void *[]){&packed}, NULL);
}

static bool run(gp_stream *stream, const gp_job *job) {
  return GP_ON_GPU(gp_gpu_of(stream->device), launch(stream, job));
}

static bool is_queued(const char *cause) { return !cause || gp_fail("CUDA: %s", cause); }

static bool sort(gp_stream *stream, const gp_sort_job *job, gp_workspace *workspace) {
  return GP_ON_GPU(gp_gpu_of(stream->device),
                   is_queued(gp_queue_sort(job, workspace, gp_handle_of(stream))));
}

static bool merge(gp_stream *stream, const gp_merge_job *job, gp_workspace *workspace) {
  return GP_ON_GPU(gp_gpu_of(stream->device),
                   is_queued(gp_queue_merge(job, workspace, gp_handle_of(stream))));
}

const gp_backend gp_cuda_backend = {
    .name = "cuda",
    .count_devices = gp_count_gpus,
    .describe = gp_describe_gpu,
    .check_compiler = check_compiler,
    .open_device = open_device,
    .close_device = close_device,
    .pooled_bytes = gp_cuda_pooled_bytes,
    .trim = gp_cuda_trim,
    .allocate = gp_cuda_allocate,
    .release = gp_cuda_release,
    .clear = gp_cuda_clear,
    .poke = gp_cuda_poke,
    .copy = gp_cuda_copy,
    .upload = gp_cuda_upload,
    .download = gp_cuda_download,
    .run = run,
    .sort = sort,
    .merge = merge,
    .open_stream = gp_cuda_open_stream,
    .close_stream = gp_cuda_close_stream,
    .finish = gp_cuda_finish,
    .follow_stream = gp_cuda_follow_stream,
    .follow_event = gp_cuda_follow_event,
    .mark = gp_cuda_mark,
    .poll_event = gp_cuda_poll_event,
    .wait_event = gp_cuda_wait_event,
    .drop_event = gp_cuda_drop_event,
};
