#include "backend/cuda/launch.h"

#include <inttypes.h>
#include <string.h>

#include "backend/cuda/kernel.h"
#include "backend/cuda/memory.h"
#include "backend/cuda/scratch.h"
#include "base/error.h"

// Within the limit on a grid, with room for a scan's spare tickets.
static const int64_t MAX_TILES = INT64_C(1) << 30;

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
  if (job->program->kind == GP_KERNEL_HISTOGRAM)
    most += job->length >> 31; // a block counts in 32 bits
  else if (!gp_traits_of(job->program)->scans || kernel->layout.is_short)
    most = tiles;
  return tiles < most ? tiles : most;
}

static unsigned count_threads(const gp_job *job, const gp_layout *layout) {
  int64_t per_warp = 32 * (int64_t)layout->items;
  bool has_idle_warps = layout->is_short && job->length < (int64_t)layout->threads * layout->items;
  return (unsigned)(has_idle_warps ? (job->length / per_warp + 1) * 32 : layout->block_threads);
}

static gp_arguments arguments_of(const gp_job *job, const gp_scratch *scratch, int64_t tiles,
                                 void *stop_flag) {
  int64_t later_bursts = job->max_iterations < GP_BURST ? 0 : job->max_iterations / GP_BURST - 1;
  return (gp_arguments){job->length,
                        job->capacity,
                        job->faults,
                        job->has_faulted,
                        scratch->data,
                        (unsigned)(scratch->bytes / sizeof(uint64_t)),
                        (unsigned)tiles,
                        (unsigned)(job->max_iterations - later_bursts * GP_BURST),
                        (unsigned)(later_bursts < UINT32_MAX ? later_bursts : UINT32_MAX),
                        stop_flag};
}

bool gp_plan_launch(gp_stream *stream, gp_scratches *scratches, const gp_job *job,
                    gp_cuda_launch *launch) {
  const gp_program *program = job->program;
  const gp_kernel *kernel;
  if (!gp_kernel_for(stream->device, job, &kernel)) return false;
  const gp_layout *layout = &kernel->layout;
  int64_t places = job->length + (program->kind == GP_KERNEL_SELECT); // one is for its end
  int64_t tiles = places > 0 ? (places - 1) / gp_elements_per_block(program, layout) + 1 : 1;
  if (tiles > MAX_TILES)
    return gp_fail("%" PRId64 " elements are too many for one kernel", job->length);

  bool is_scan = gp_traits_of(program)->scans;
  gp_scratch *scratch = is_scan ? &scratches->scan : &scratches->reduce;
  if (((is_scan && (tiles > 1 || !layout->is_short)) || program->kind == GP_KERNEL_REDUCE) &&
      !gp_reserve_scratch(stream, scratch, gp_scratch_bytes(program, layout, tiles)))
    return false;
  if (program->has_loops && !gp_reserve_scratch(stream, &scratches->stop_flag, sizeof(unsigned)))
    return false;

  launch->function = kernel->function;
  launch->blocks = (unsigned)count_blocks(job, kernel, tiles);
  launch->threads = count_threads(job, layout);
  launch->shared_bytes = (unsigned)layout->parked_bytes;
  launch->stop_flag = program->has_loops ? scratches->stop_flag.data : NULL;
  launch->parameters.arguments = arguments_of(job, scratch, tiles, launch->stop_flag);
  pack_words(job, launch->parameters.word);
  return true;
}

bool gp_launch_job(gp_stream *stream, const gp_job *job) {
  gp_cuda_launch launch;
  if (!gp_plan_launch(stream, &gp_cuda_stream_of(stream)->scratches, job, &launch) ||
      (launch.stop_flag && !gp_cuda_clear(stream, launch.stop_flag, sizeof(unsigned))))
    return false;
  CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                             .value.programmaticStreamSerializationAllowed = 1};
  bool can_start_early = gp_gpu_of(stream->device)->architecture >= GP_FIRST_TO_START_EARLY;
  CUlaunchConfig shape = {
      launch.blocks,  1, 1, launch.threads, 1, 1, launch.shared_bytes, gp_handle_of(stream), &early,
      can_start_early};
  return GP_CU(cuLaunchKernelEx, &shape, launch.function, (void *[]){&launch.parameters}, NULL);
}
