// Works out a launch's grid, scratch memory and parameters from its job and its
// kind of kernel.
#include "backend/cuda/launch.h"

#include <inttypes.h>
#include <string.h>

#include "backend/cuda/codegen/kinds.h"
#include "backend/cuda/codegen/layout.h"
#include "backend/cuda/kernel.h"
#include "backend/cuda/memory.h"
#include "backend/cuda/scratch.h"
#include "base/error.h"

// Within CUDA's limit on a grid. It also keeps a scan's tickets, one for each tile and one more for
// each block, within 32 bits.
static const int64_t MAX_TILES = INT64_C(1) << 30;

// For kernels whose blocks can take several tiles. Even blocks that return at once take a
// nanosecond each, which would delay a stop.
enum { MOST_LOOPING_BLOCKS = 1 << 20 };

static void pack_words(const gp_job *job, uint64_t *word) {
  gp_word_offsets at = gp_word_offsets_of(job->program);
  memcpy(word, job->input, (size_t)at.outputs * sizeof *word);
  memcpy(word + at.outputs, job->output, (size_t)(at.tables - at.outputs) * sizeof *word);
  memcpy(word + at.tables, job->table, (size_t)(at.table_lengths - at.tables) * sizeof *word);
  memcpy(word + at.table_lengths, job->table_length,
         (size_t)(at.input_steps - at.table_lengths) * sizeof *word);
  memcpy(word + at.input_steps, job->input_step,
         (size_t)(at.output_steps - at.input_steps) * sizeof *word);
  memcpy(word + at.output_steps, job->output_step,
         (size_t)(at.constants - at.output_steps) * sizeof *word);
  memcpy(word + at.constants, job->constant, (size_t)(at.count - at.constants) * sizeof *word);
}

static gp_rectangles plan_rectangles(const gp_job *job, const gp_kernel_plan *plan) {
  int bits = gp_tile_width_bits(job, &plan->layout);
  uint64_t across = (uint64_t)((job->columns - 1) >> bits) + 1;
  return (gp_rectangles){job->length / job->columns, job->columns,
                         across > 1 ? UINT64_MAX / across + 1 : 0, (unsigned)across,
                         (unsigned)bits};
}

static int64_t count_rectangles(const gp_job *job, const gp_kernel_plan *plan,
                                const gp_rectangles *grid) {
  int64_t height = plan->layout.tile >> grid->width_bits;
  return ((grid->rows - 1) / height + 1) * (((job->columns - 1) >> grid->width_bits) + 1);
}

// A row gets as many lanes as its runs need, and in pieces a whole warp. Interleaved columns share
// one.
static int count_team_bits(const gp_kernel_pass *pass, const gp_layout *layout) {
  int bits = pass->kind == GP_FOLD_LINES ? 0 : 5;
  while (bits < 5 && layout->items << bits < pass->lines.length) bits++;
  while (bits > 0 && pass->lines.inner << bits > 32) bits--;
  return bits;
}

// Sets the back end's own fields of the pass, and counts its blocks. Batches must leave enough of
// those to fill the GPU a few times.
static int64_t plan_lines(gp_kernel_pass *pass, const gp_layout *layout) {
  enum { LONGEST_BATCH = 8, PLENTY_OF_BLOCKS = 8192 };
  const gp_lines *lines = &pass->lines;
  pass->team_bits = count_team_bits(pass, layout);
  int64_t team = lines->inner > 1 ? layout->team : layout->team << pass->team_bits;
  int64_t threads = lines->outer * pass->pieces *
                    (gp_are_interleaved(lines->length, lines->inner) ? 32 : lines->inner * team);
  int64_t blocks = (threads - 1) / layout->threads + 1;
  bool is_one_step = pass->kind == GP_FOLD_LINES && layout->team == 1 &&
                     pass->lines.length <= team * layout->items;
  for (pass->batch = 1; is_one_step && pass->batch < LONGEST_BATCH && blocks >= PLENTY_OF_BLOCKS;
       pass->batch *= 2)
    blocks = (blocks + 1) / 2;
  return blocks < MOST_LOOPING_BLOCKS ? blocks : MOST_LOOPING_BLOCKS;
}

// Sets those of the arguments that say where the tiles are, and counts the tiles.
static int64_t plan_tiles(const gp_job *job, const gp_kernel_plan *plan, gp_arguments *arguments) {
  if (gp_runs_in_rectangles(job->program)) {
    arguments->rectangles = plan_rectangles(job, plan);
    return count_rectangles(job, plan, &arguments->rectangles);
  }
  if (plan->kind->grid >= GP_BLOCKS_OF_LINES) arguments->pass = job->pass;
  if (plan->kind->grid == GP_BLOCKS_OF_LINES) return plan_lines(&arguments->pass, &plan->layout);
  int64_t elements = job->length + plan->kind->has_end_element;
  return elements > 0 ? (elements - 1) / plan->layout.tile + 1 : 1;
}

static int64_t count_blocks(const gp_job *job, const gp_kernel *kernel, int64_t tiles) {
  gp_grid grid = kernel->plan.kind->grid;
  if (kernel->plan.kind->scratch == GP_REDUCE_SCRATCH && tiles > MOST_LOOPING_BLOCKS &&
      gp_is_long_job(job->program, job->length))
    return MOST_LOOPING_BLOCKS;
  if (grid == GP_BLOCKS_OF_SORT && job->pass.kind == GP_FIND_SPLITS)
    return (tiles - 1) / (kernel->plan.layout.threads - 1) + 1;
  if (grid != GP_RESIDENT_BLOCKS && grid != GP_COUNTING_BLOCKS) return tiles;
  int64_t most = kernel->resident_blocks + (grid == GP_COUNTING_BLOCKS ? job->length >> 31 : 0);
  return tiles < most ? tiles : most;
}

static unsigned count_threads(const gp_job *job, const gp_kernel_plan *plan) {
  int64_t per_warp = 32 * (int64_t)plan->layout.items;
  bool has_idle_warps = plan->kind->shrinks_single_tile && job->length < plan->layout.tile;
  return (unsigned)(has_idle_warps ? (job->length / per_warp + 1) * 32
                                   : plan->layout.block_threads);
}

// After its header, a reduction keeps an accumulator for each bit of the length and for each tile,
// and reads those in whole runs. A scan keeps a 64-bit word for each 32 bits of a tile's total.
static size_t scratch_bytes(const gp_kernel_plan *plan, int64_t tiles) {
  const gp_layout *layout = &plan->layout;
  size_t header = GP_SCRATCH_HEADER_WORDS * sizeof(uint64_t);
  if (plan->kind->scratch == GP_NO_SCRATCH || (plan->kind->shrinks_single_tile && tiles == 1))
    return 0;
  if (plan->kind->scratch == GP_REDUCE_SCRATCH)
    return header +
           (size_t)(GP_LENGTH_BITS + tiles + layout->items) * (size_t)layout->accumulator_size;
  return header + (size_t)tiles * (size_t)layout->field_words * sizeof(uint64_t);
}

static void set_arguments(gp_arguments *to, const gp_job *job, const gp_scratch *scratch,
                          int64_t tiles, void *stop_flag) {
  int64_t later_batches =
      job->max_iterations < GP_BATCH_ITERATIONS ? 0 : job->max_iterations / GP_BATCH_ITERATIONS - 1;
  to->length = job->length;
  to->capacity = job->capacity;
  to->rejected_capacity = job->rejected_capacity;
  to->faults = job->faults;
  to->scratch = scratch->data;
  to->scratch_words = (unsigned)(scratch->bytes / sizeof(uint64_t));
  to->tiles = (unsigned)tiles;
  to->first_batch = (unsigned)(job->max_iterations - later_batches * GP_BATCH_ITERATIONS);
  to->later_batches = (unsigned)(later_batches < UINT32_MAX ? later_batches : UINT32_MAX);
  to->stop = stop_flag;
  to->is_interrupted = job->is_interrupted;
  to->checks_tiles = gp_is_long_job(job->program, job->length);
}

bool gp_plan_launch(gp_stream *stream, gp_scratches *scratches, const gp_job *job,
                    gp_cuda_launch *launch) {
  bool can_be_stopped = gp_can_be_stopped(job);
  const gp_kernel *kernel;
  if (!gp_kernel_for(stream->device, job, &kernel)) return false;
  const gp_kernel_plan *plan = &kernel->plan;
  gp_arguments *arguments = &launch->parameters.arguments;
  int64_t tiles = plan_tiles(job, plan, arguments);
  if (tiles > MAX_TILES)
    return gp_fail("%" PRId64 " elements are too many for one kernel", job->length);

  gp_scratch *scratch =
      plan->kind->scratch == GP_SCAN_SCRATCH ? &scratches->scan : &scratches->reduce;
  size_t bytes = scratch_bytes(plan, tiles);
  if (bytes > 0 && !gp_reserve_scratch(stream, scratch, bytes)) return false;
  if (can_be_stopped && !gp_reserve_scratch(stream, &scratches->stop_flag, sizeof(gp_stop_state)))
    return false;

  launch->function = kernel->function;
  launch->blocks = (unsigned)count_blocks(job, kernel, tiles);
  launch->threads = count_threads(job, plan);
  launch->shared_bytes = (unsigned)plan->layout.shared_bytes;
  launch->stop_flag = can_be_stopped ? scratches->stop_flag.data : NULL;
  set_arguments(arguments, job, scratch, tiles, launch->stop_flag);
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
  bool can_start_early = gp_gpu_of(stream->device)->target.architecture >= GP_FIRST_TO_START_EARLY;
  CUlaunchConfig config = {
      launch.blocks,  1, 1, launch.threads, 1, 1, launch.shared_bytes, gp_handle_of(stream), &early,
      can_start_early};
  return GP_CU(cuLaunchKernelEx, &config, launch.function, (void *[]){&launch.parameters}, NULL);
}

const char *gp_queue_precompiled(const gp_command *command, gp_workspace *workspace,
                                 CUstream stream) {
  switch (command->kind) {
#define CASE(KIND, name)                                                                           \
  case GP_##KIND: return gp_queue_##name(command->name, workspace, stream);
    GP_PRECOMPILED_JOBS(CASE)
#undef CASE
  default: __builtin_unreachable();
  }
}
