// The rules that choose each kernel's layout.
#include "backend/cuda/codegen/layout.h"

#include <limits.h>
#include <stdint.h>

#include "common/arguments.h"
#include "common/scatter_mode.h"
#include "common/shared_memory.h"
#include "ir/weight.h"

enum {
  THREADS = 256,
  MAX_ITEMS = 16,
  RUN_BYTES = 64, // of input that a thread holds at a time in a reduction, selection or histogram
  INDEXING_MAP_ITEMS = 4,
  REDUCE_WARP_TILES = 64,
  LEAST_WARP_TILES = 32, // one for each lane of the warp that reduces their totals

  SCAN_REGISTER_BYTES = 256, // that a thread spends on inputs, and again on accumulators
  SCAN_STAGED_BYTES = 160,   // for one thread and tile: 128 of values, and the flags of keys
  SELECT_SHARED_BYTES = 140 << 10,
  MAX_SCAN_ITEMS = 32,
  LOOPING_SCAN_ITEMS = 8, // a scan with loops does not wait for memory, and fewer compile sooner
  MIN_STAGES = 3,
  MAX_STAGES = 4, // more would take L1 cache that the loads in flight need

  MAX_NARROW_SCAN_WEIGHT = 24, // of a program that is cheap enough to run twice

  SHORT_SCAN_THREADS = 512,
  LONGEST_SHORT_SCAN = 1 << 20,
  MAX_SHORT_SCAN_FIELDS = 4,
  MAX_SHORT_SCAN_INPUTS = 8,
};

static int smaller(int a, int b) { return a < b ? a : b; }
static int larger(int a, int b) { return a > b ? a : b; }
static int round_up(int n, int step) { return (n + step - 1) / step * step; }

// The largest power of two, up to `most`, of items that fit in `bytes`; at least 1.
static int items_within(int bytes, int item_size, int most) {
  while (most > 1 && most * item_size > bytes) most /= 2;
  return most;
}

static int result_size(const gp_program *program, const gp_routine *routine, int k) {
  return (int)gp_type_size(gp_result_type(program, routine, k));
}

static void add_size(gp_element_sizes *sizes, int size) {
  sizes->total += size;
  sizes->widest = larger(sizes->widest, size);
}

static gp_element_sizes input_sizes(const gp_program *program) {
  gp_element_sizes sizes = {0};
  for (int k = 0; k < program->input_count; k++)
    add_size(&sizes, (int)gp_type_size(program->input[k].type));
  return sizes;
}

static gp_element_sizes result_sizes(const gp_program *program, const gp_routine *routine) {
  gp_element_sizes sizes = {0};
  for (int k = 0; k < routine->count; k++) add_size(&sizes, result_size(program, routine, k));
  return sizes;
}

// The most elements, up to `most`, that one access can hold of every input and every output.
static int common_width(const gp_layout_request *request, int most) {
  return items_within(GP_ACCESS_BYTES, larger(request->in.widest, request->out.widest), most);
}

static bool reads_with(const gp_program *program, int access) {
  for (int k = 0; k < program->input_count; k++) {
    if (program->input[k].access & access) return true;
  }
  return false;
}

// As a stencil does. A gather computes its indices from an input instead.
static bool reads_tables_by_index(const gp_program *program) {
  bool has_index = false;
  for (gp_id id = 1; id < program->length; id++) has_index |= program->code[id].op == GP_OP_INDEX;
  return has_index && program->table_count > 0;
}

// Its size is padded to a power of two or a multiple of an access, so that an array of accumulators
// can be moved in whole accesses.
static void measure_accumulator(const gp_program *program, gp_layout *layout) {
  const gp_routine *routine = gp_accumulator_routine(program);
  int size = 0, alignment = 1;
  for (int k = 0; k < routine->count; k++) {
    int field = result_size(program, routine, k);
    size = round_up(size, field) + field;
    layout->field_bytes += field;
    layout->field_words += (field + 3) / 4;
  }
  while (alignment < smaller(size, GP_ACCESS_BYTES)) alignment *= 2;
  layout->accumulator_alignment = alignment;
  layout->accumulator_size = round_up(larger(size, 1), alignment);
}

// The size of a struct whose members are a list of common/shared_memory.h. Where the members are
// separate variables, `padding` is the multiple to which each is rounded up; otherwise it is 1.
typedef struct {
  int padding, size, alignment;
} extent;

static void add_member(extent *sum, int size, int alignment, size_t count) {
  sum->size = round_up(sum->size, alignment) + round_up(size * (int)count, sum->padding);
  sum->alignment = larger(sum->alignment, alignment);
}

// These are the X of such a list. They need `layout`, and an extent named `sum`.
#define SHAPE_OF_Acc layout->accumulator_size, layout->accumulator_alignment
#define SHAPE_OF_gp_u32 sizeof(uint32_t), _Alignof(uint32_t)
#define ADD(type, name, extents) add_member(&sum, SHAPE_OF_##type, sizeof(char extents));

// NOLINTBEGIN(bugprone-sizeof-expression, clang-analyzer-core.VLASize): sizeof counts elements
static int pipeline_bytes(const gp_layout *layout) {
  extent sum = {.padding = 1};
  GP_PIPELINE_SHARED(ADD, layout->stages, layout->threads / 32)
  sum.size = GP_SHARED_ROOM(sum.size); // a second struct follows
  GP_LOOKBACK_SHARED(ADD, GP_LOOKBACK_WINDOW(layout->field_words))
  return GP_SHARED_ROOM(sum.size);
}

static int open_segment_bytes(const gp_layout *layout) {
  extent sum = {.padding = 1};
  GP_OPEN_SEGMENT_SHARED(ADD, layout->items)
  return round_up(sum.size, sum.alignment);
}

static int reduce_bytes(const gp_layout *layout) {
  extent sum = {.padding = GP_SHARED_ALIGNMENT};
  GP_REDUCE_SHARED(ADD, layout->warp_tiles)
  return sum.size;
}

static int short_scan_bytes(const gp_layout *layout) {
  extent sum = {.padding = GP_SHARED_ALIGNMENT};
  GP_SHORT_LOOKBACK_SHARED(ADD, layout->max_tiles)
  GP_SHORT_SCAN_SHARED(ADD, layout->threads / 32)
  return sum.size;
}
// NOLINTEND(bugprone-sizeof-expression, clang-analyzer-core.VLASize)

// Such a loop gains more from overlapping its iterations than from more warps. Asking for one block
// on a multiprocessor lets the compiler spend registers on that: 10% for an n-body step on an H200.
static bool is_one_unrolled_loop(const gp_program *program) {
  int depth = 0;
  bool is_unrolled = false;
  for (gp_id id = 1; id < program->length; id++) {
    const gp_instruction *instruction = &program->code[id];
    depth += gp_starts_loop(instruction->op) - gp_ends_loop(instruction->op);
    if (depth > 1) return false;
    is_unrolled |= instruction->op == GP_OP_END_FOR && instruction->argument[2] > 1;
  }
  return is_unrolled;
}

// A thread should have one full access of input in flight, or two of output if it reads nothing.
void gp_tune_map(gp_layout *layout, const gp_layout_request *request) {
  const gp_program *program = request->program;
  if (program->has_loops) {
    // Adjacent elements tend to take equally many iterations, so they go to adjacent lanes. Blocks
    // are small, because a block lasts as long as its slowest thread.
    layout->items = layout->in_width = layout->out_width = 1;
    layout->threads = THREADS / 2;
    layout->min_blocks = is_one_unrolled_loop(program);
    return;
  }
  if (reads_tables_by_index(program)) {
    // Adjacent lanes then read adjacent elements of the tables.
    layout->in_width = layout->out_width = 1;
    layout->items = INDEXING_MAP_ITEMS;
    return;
  }
  int width = common_width(request, MAX_ITEMS);
  int items = request->in.total > 0
                  ? items_within(GP_ACCESS_BYTES, request->in.total, MAX_ITEMS)
                  : items_within(2 * GP_ACCESS_BYTES, request->out.total, MAX_ITEMS);
  bool is_strided = reads_with(program, GP_STRIDED) || program->has_strided_outputs;
  layout->items = larger(width, items);
  layout->in_width = layout->out_width = is_strided ? 1 : width;
}

// A map that only computes gains nothing from them, and would lose its wide stores.
bool gp_runs_in_rectangles(const gp_program *program) {
  return program->is_tiled && (program->has_loops || program->table_count > 0);
}

// The items of a grid share the work of finding their tile. Elsewhere more of them gained nothing.
void gp_tune_for_each(gp_layout *layout, const gp_layout_request *request) {
  const gp_program *program = request->program;
  layout->in_width = layout->out_width = 1;
  bool is_stencil = program->is_tiled && !program->has_loops;
  layout->items = is_stencil ? 4 : 1;
  layout->threads = is_stencil ? THREADS : THREADS / 2;
  layout->min_blocks = is_one_unrolled_loop(program);
}

// With loops, a warp lasts as long as its slowest element, so its elements should be close along
// both axes. Without, it should read whole lines of memory. A flat or narrow grid gets tiles to
// match.
int gp_tile_width_bits(const gp_job *job, const gp_layout *layout) {
  int bits = job->program->has_loops ? 3 : 6;
  int64_t rows = (job->length - 1) / job->columns + 1;
  while (1 << bits < layout->threads && layout->tile >> bits >= 2 * rows) bits++;
  while (bits > 0 && 1 << bits >= 2 * job->columns) bits--;
  return bits;
}

void gp_tune_reduce(gp_layout *layout, const gp_layout_request *request) {
  int size = layout->accumulator_size;
  bool has_large_tiles = request->variant & GP_LONG_REDUCTION && size <= GP_ACCESS_BYTES;
  layout->warp_tiles = REDUCE_WARP_TILES * (has_large_tiles ? larger(size / 4, 1) : 1);
  int most = items_within(2 * RUN_BYTES, size, MAX_ITEMS);
  layout->items = items_within(RUN_BYTES, request->in.total, most);
  if (request->program->has_loops && !(request->variant & GP_LONG_REDUCTION)) {
    // Each element is much work, so few must fill the GPU.
    layout->items = 1;
    layout->warp_tiles = LEAST_WARP_TILES;
  }
  layout->tile = layout->warp_tiles * 32 * layout->items;
  layout->static_bytes = reduce_bytes(layout);
}

// What one worker warp of a pipelined scan keeps in shared memory.
typedef struct {
  int tile_bytes;    // of dynamic memory, for each stage that is not in registers
  int segment_bytes; // of static memory, for each stage
  int register_stages;
  int ample_bytes; // a block takes more than the fewest stages only within this much dynamic memory
} warp_needs;

static bool try_pipeline(gp_layout *layout, warp_needs needs, int warps, int stages) {
  layout->threads = 32 * warps;
  layout->block_threads = layout->threads + GP_SCAN_HELPER_THREADS;
  layout->stages = stages;
  layout->shared_bytes = (stages - needs.register_stages) * warps * needs.tile_bytes;
  layout->static_bytes =
      pipeline_bytes(layout) + GP_SHARED_ROOM(stages * warps * needs.segment_bytes);
  return layout->static_bytes <= GP_MAX_STATIC_SHARED_BYTES &&
         layout->static_bytes + layout->shared_bytes <= layout->max_shared_bytes &&
         (stages == MIN_STAGES || layout->shared_bytes <= needs.ample_bytes);
}

// Takes the most warps that fit, and then the most stages. One warp fits on every GPU: its tiles
// are bounded by what its registers hold, and the widest accumulator needs 22 KiB beside them.
static void fit_pipeline(gp_layout *layout, warp_needs needs, int most_warps) {
  for (int warps = most_warps; warps > 0; warps /= 2) {
    for (int stages = MAX_STAGES; stages >= MIN_STAGES; stages--) {
      if (try_pipeline(layout, needs, warps, stages)) return;
    }
  }
}

// Chooses the threads and stages of a scan, given its items and their size when staged.
static void fit_scan(gp_layout *layout, int item_size) {
  int run_bytes = layout->items * item_size;
  int threads = items_within(THREADS * SCAN_STAGED_BYTES, run_bytes, THREADS);
  fit_pipeline(layout, (warp_needs){32 * run_bytes, .ample_bytes = INT_MAX}, threads / 32);
}

// A wide accumulator gets fewer threads rather than shorter runs, which spend more on shuffles.
void gp_tune_scan(gp_layout *layout, const gp_layout_request *request) {
  int size = larger(layout->field_bytes, 1);
  int most = request->program->has_loops                  ? LOOPING_SCAN_ITEMS
             : size * MAX_SCAN_ITEMS <= SCAN_STAGED_BYTES ? MAX_SCAN_ITEMS
                                                          : MAX_ITEMS;
  layout->items =
      items_within(SCAN_REGISTER_BYTES, larger(request->in.total, 4 * layout->field_words), most);
  fit_scan(layout, size);
  // Wide elements are faster to read one by one than to shift into alignment.
  int width = items_within(GP_ACCESS_BYTES, request->in.widest, layout->items);
  layout->in_width = request->variant & GP_UNALIGNED_INPUTS && width <= 4 ? 1 : width;
}

bool gp_suits_narrow_scan(const gp_program *program) {
  int weight = gp_weight_between(program, NULL, 1, program->length);
  int input_bytes = input_sizes(program).total;
  return input_bytes > 0 && input_bytes <= 2 &&
         result_sizes(program, gp_accumulator_routine(program)).total <= 8 &&
         weight <= MAX_NARROW_SCAN_WEIGHT && program->table_count == 0 &&
         !program->has_strided_outputs && !reads_with(program, GP_STRIDED | GP_LAGGED);
}

// Here an item is a chunk of elements, staged as their inputs and their total.
void gp_tune_narrow_scan(gp_layout *layout, const gp_layout_request *request) {
  int chunk = layout->in_width = layout->out_width = common_width(request, MAX_ITEMS);
  int size = layout->field_bytes + chunk * request->in.total;
  layout->items = items_within(SCAN_STAGED_BYTES, size, MAX_ITEMS);
  fit_scan(layout, size);
  layout->chunk = chunk;
}

// With a wider accumulator the GPU runs fewer blocks at once, and the widest do not
// fit in registers.
int gp_longest_short_scan(const gp_program *program) {
  const gp_routine *load = &program->routine[GP_LOAD];
  if (load->count > MAX_SHORT_SCAN_FIELDS || program->input_count > MAX_SHORT_SCAN_INPUTS) return 0;
  bool is_wide = load->count > 1 || result_size(program, load, 0) > 4;
  return LONGEST_SHORT_SCAN >> is_wide;
}

// A tile must be so large that there are no more tiles than a block has threads.
void gp_tune_short_scan(gp_layout *layout, const gp_layout_request *request) {
  int held = larger(request->in.total, 4 * layout->field_words);
  int width = common_width(request, items_within(SCAN_REGISTER_BYTES / 2, held, MAX_ITEMS));
  layout->threads = SHORT_SCAN_THREADS;
  layout->items = larger(width, LONGEST_SHORT_SCAN / SHORT_SCAN_THREADS / SHORT_SCAN_THREADS);
  layout->max_tiles = gp_longest_short_scan(request->program) / SHORT_SCAN_THREADS / layout->items;
  layout->static_bytes = short_scan_bytes(layout);
}

// Shared memory is planned for the case that every element is marked.
void gp_tune_select(gp_layout *layout, const gp_layout_request *request) {
  const gp_program *program = request->program;
  const gp_routine *load = &program->routine[GP_LOAD];
  int size = 0, words = 0, count_field = program->routine[GP_COMBINE].count - 1;
  for (int k = 0; k < load->count; k++) {
    int field = k == count_field ? 0 : result_size(program, load, k);
    size += field;
    words += (field + 3) / 4;
  }
  // Narrow elements get twice the threads, each of which then has half the registers.
  int held = larger(request->in.total, 4 * words);
  bool is_narrow = held * LOOPING_SCAN_ITEMS <= SCAN_REGISTER_BYTES / 2;
  int most = items_within(RUN_BYTES, request->in.widest,
                          program->has_loops ? LOOPING_SCAN_ITEMS : MAX_ITEMS);
  layout->items = items_within(SCAN_REGISTER_BYTES >> is_narrow, held, most);

  warp_needs needs = {.tile_bytes = GP_SELECT_SLOTS(layout->items) * size,
                      .segment_bytes = count_field > 0 ? open_segment_bytes(layout) : 0,
                      .register_stages = 1,
                      .ample_bytes = SELECT_SHARED_BYTES};
  fit_pipeline(layout, needs, THREADS / 32 << is_narrow);
}

void gp_tune_scatter(gp_layout *layout, const gp_layout_request *request) {
  layout->items =
      request->program->has_loops ? 1 : items_within(2 * GP_ACCESS_BYTES, request->in.total, 4);
  layout->in_width = layout->out_width = 1;
}

void gp_tune_short_scatter(gp_layout *layout, const gp_layout_request *request) {
  layout->threads = request->program->has_loops ? THREADS : 4 * THREADS;
  layout->items = layout->in_width = layout->out_width = 1;
  layout->tile = GP_LONGEST_SHORT_SCATTER;
  if (request->program->scatter_mode == GP_SCATTER_LAST)
    layout->static_bytes = layout->threads * GP_SHORT_SCATTER_THREAD_BYTES;
  else
    layout->shared_bytes = layout->tile * ((int)sizeof(uint64_t) + request->out.total);
}

void gp_tune_atomic_scatter(gp_layout *layout, const gp_layout_request *request) {
  gp_tune_scatter(layout, request);
  if (request->program->scatter_mode == GP_SCATTER_HASH) return;
  layout->threads = request->program->has_loops ? THREADS : 2 * THREADS;
  layout->shared_bytes = GP_ATOMIC_SCATTER_BYTES;
}

void gp_tune_histogram(gp_layout *layout, const gp_layout_request *request) {
  bool has_loops = request->program->has_loops;
  int most = request->in.total == 1 ? 2 * MAX_ITEMS : MAX_ITEMS;
  layout->items = has_loops ? 1 : items_within(RUN_BYTES, request->in.total, most);
  layout->threads = has_loops ? THREADS : 4 * THREADS;
  layout->shared_bytes = GP_MAX_SHARED_BINS * (int)sizeof(uint32_t);
}

// A run is read ahead while the one before it is combined, so a thread holds two.
static void choose_line_items(gp_layout *layout, const gp_layout_request *request) {
  int most = request->variant & GP_SHORT_LINES || request->program->has_loops ? 4 : MAX_ITEMS;
  most = items_within(2 * RUN_BYTES, layout->accumulator_size, most);
  layout->items = items_within(RUN_BYTES, request->in.total, most);
  layout->in_width = layout->out_width = 1;
}

void gp_tune_rows(gp_layout *layout, const gp_layout_request *request) {
  choose_line_items(layout, request);
  layout->threads = THREADS / 2;
  layout->team = request->variant & GP_LONG_LINES ? layout->threads / 32 : 1;
  // With the registers that this allows, a scan of long rows was 3% faster on an H200.
  layout->min_blocks = layout->team > 1 && layout->accumulator_size <= 4 ? 6 : 0;
  int slots = layout->threads / 32 * GP_ROW_SLOTS(layout->items) + GP_TEAM_SLOTS(layout->team, 1);
  layout->shared_bytes = slots * layout->accumulator_size;
}

void gp_tune_columns(gp_layout *layout, const gp_layout_request *request) {
  int size = layout->accumulator_size;
  choose_line_items(layout, request);
  layout->team =
      request->variant & GP_LONG_LINES ? items_within(2 * RUN_BYTES, size, THREADS / 32) : 1;
  layout->threads = larger(32 * layout->team, THREADS / 2);
  layout->min_blocks = layout->team > 1 && size <= 4 && !request->program->has_loops ? 3 : 0;
  layout->shared_bytes = GP_TEAM_SLOTS(layout->team, layout->threads / layout->team) * size;
}

void gp_tune_merge_sort(gp_layout *layout, const gp_layout_request *request) {
  const gp_routine *element = gp_output_routine(request->program);
  extent sum = {.padding = 1};
  for (int k = 0; k < element->count; k++) {
    int size = result_size(request->program, element, k);
    add_member(&sum, size, size, 1);
  }
  layout->threads = GP_SORT_THREADS;
  // A fifth block on each multiprocessor gained 5% on an H200, and a sixth nothing.
  layout->min_blocks = request->out.total <= 8 && !request->program->has_loops ? 5 : 0;
  layout->items = GP_SORT_ITEMS(request->out.total);
  layout->in_width = layout->out_width = 1;
  layout->shared_bytes =
      GP_MERGE_SORT_BYTES(layout->threads, layout->items, round_up(sum.size, request->out.widest));
}

static void choose_access(gp_layout *layout, const gp_layout_request *request) {
  if (!layout->in_width)
    layout->in_width = items_within(GP_ACCESS_BYTES, request->in.widest, layout->items);
  if (!layout->out_width)
    layout->out_width = items_within(GP_ACCESS_BYTES, request->out.widest, layout->items);
  if (reads_with(request->program, GP_STRIDED)) layout->in_width = 1;
  if (request->program->has_strided_outputs) layout->out_width = 1;
  layout->shifts_in = request->variant & GP_UNALIGNED_INPUTS && layout->in_width > 1;
  layout->shifts_out = request->variant & GP_UNALIGNED_OUTPUTS && layout->out_width > 1;
}

gp_layout gp_choose_layout(gp_tuner *tune, const gp_program *program, unsigned variant,
                           int max_shared_bytes) {
  gp_layout_request request = {program, variant, input_sizes(program),
                               result_sizes(program, gp_output_routine(program))};
  gp_layout layout = {.threads = THREADS, .chunk = 1, .max_shared_bytes = max_shared_bytes};
  measure_accumulator(program, &layout);
  tune(&layout, &request);
  if (!layout.block_threads) layout.block_threads = layout.threads;
  if (!layout.tile) layout.tile = layout.threads * layout.items * layout.chunk;
  choose_access(&layout, &request);
  return layout;
}

gp_word_offsets gp_word_offsets_of(const gp_program *program) {
  gp_word_offsets words = {.outputs = program->input_count};
  words.tables = words.outputs + gp_output_routine(program)->count;
  words.table_lengths = words.tables + program->table_count;
  bool has_lengths = program->kind == GP_KERNEL_FOR_EACH;
  words.input_steps = words.table_lengths + (has_lengths ? program->table_count : 0);
  words.output_steps = words.input_steps + program->input_count;
  words.constants = words.output_steps + gp_output_routine(program)->count;
  words.count = words.constants + program->constant_count;
  return words;
}
