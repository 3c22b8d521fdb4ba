#include "backend/cuda/codegen/layout.h"

#include "backend/cuda/codegen/weight.h"
#include "common/arguments.h"

// docs/architecture.md has the measurements behind these.
enum {
  THREADS = 256,
  MAX_ITEMS = 16,
  REDUCE_RUN_BYTES = 64, // of input that a thread holds at a time
  REDUCE_PARTS = 64,
  SCAN_REGISTER_BYTES = 256, // of input, and again of accumulators
  SCAN_PARKED_BYTES = 160,   // a run of 128 bytes, and the marks of keys
  SELECT_PARKED_BYTES = 140 << 10,
  MAX_SCAN_ITEMS = 32,
  MAX_GRAINED_WEIGHT = 24, // of a program that is worth running twice
  SHORT_THREADS = 512,
  LOOPING_SCAN_ITEMS = 8, // memory is not what these wait for, and they compile sooner
  MIN_SCAN_DEPTH = 3,
  MAX_SCAN_DEPTH = 4, // more takes first-level cache that the loads in flight need
};

static int smaller(int a, int b) { return a < b ? a : b; }
static int larger(int a, int b) { return a > b ? a : b; }
static int round_up(int n, int step) { return (n + step - 1) / step * step; }

// The largest power of two, up to `most`, of items that fit; at least 1.
static int items_within(int bytes, int item_size, int most) {
  while (most > 1 && most * item_size > bytes) most /= 2;
  return most;
}

typedef struct {
  int total, widest; // the size of one element of all the vectors, and of the widest
} element_sizes;

static void add_size(element_sizes *sizes, gp_type type) {
  sizes->total += (int)gp_type_size(type);
  sizes->widest = larger(sizes->widest, (int)gp_type_size(type));
}

// Padded to a power of two or a multiple of an access, so that accumulators pack into accesses.
static void measure_accumulator(const gp_program *program, gp_layout *layout) {
  const gp_routine *load = gp_accumulator_routine(program);
  int size = 0, alignment = 1;
  for (int k = 0; k < load->count; k++) {
    int part = (int)gp_type_size(gp_result_type(program, load, k));
    size = round_up(size, part) + part;
    layout->part_bytes += part;
    layout->part_words += (part + 3) / 4;
  }
  while (alignment < smaller(size, GP_ACCESS_BYTES)) alignment *= 2;
  layout->accumulator_alignment = alignment;
  layout->accumulator_size = round_up(larger(size, 1), alignment);
}

// A thread should have one full access of input in flight, or several of output if it reads
// nothing.
static void lay_out_map(gp_layout *layout, element_sizes in, element_sizes out, bool has_loops) {
  if (has_loops) { // neighbours tend to take as many turns, so they go to neighbouring lanes
    layout->items = layout->in_width = layout->out_width = 1;
    layout->threads = layout->block_threads = THREADS / 2; // a block lasts as long as its slowest
    return;
  }
  int width = items_within(GP_ACCESS_BYTES, larger(in.widest, out.widest), MAX_ITEMS);
  int items = in.total > 0 ? items_within(GP_ACCESS_BYTES, in.total, MAX_ITEMS)
                           : items_within(2 * GP_ACCESS_BYTES, out.total, MAX_ITEMS);
  layout->items = larger(width, items);
  layout->in_width = layout->out_width = width;
}

static void lay_out_reduce(gp_layout *layout, element_sizes in, bool has_long_spans) {
  bool is_small = layout->accumulator_size <= GP_ACCESS_BYTES;
  layout->parts =
      REDUCE_PARTS * (has_long_spans && is_small ? larger(layout->accumulator_size / 4, 1) : 1);
  int most = items_within(2 * REDUCE_RUN_BYTES, layout->accumulator_size, MAX_ITEMS);
  layout->items = items_within(REDUCE_RUN_BYTES, in.total, most);
}

// A block's shared memory, less a bound on Board and History.
static int room_to_park(const gp_layout *layout, int shared_bytes) {
  return shared_bytes - (200 * layout->accumulator_size + 4096);
}

static void park_tiles(gp_layout *layout, int item_size, int room) {
  int threads = items_within(THREADS * SCAN_PARKED_BYTES, layout->items * item_size, THREADS);
  layout->threads =
      larger(32, items_within(room, MIN_SCAN_DEPTH * layout->items * item_size, threads));
  int tile_bytes = layout->threads * layout->items * item_size;
  layout->depth = larger(MIN_SCAN_DEPTH, smaller(MAX_SCAN_DEPTH, room / larger(tile_bytes, 1)));
  layout->parked_bytes = layout->depth * tile_bytes;
  layout->block_threads = layout->threads + GP_SCAN_HELPER_THREADS;
}

// Wide accumulators get fewer threads before they get short runs, which spend more on shuffles.
static void lay_out_scan(gp_layout *layout, element_sizes in, int shared_bytes, bool has_loops) {
  int size = larger(layout->part_bytes, 1);
  int most = has_loops                                    ? LOOPING_SCAN_ITEMS
             : size * MAX_SCAN_ITEMS <= SCAN_PARKED_BYTES ? MAX_SCAN_ITEMS
                                                          : MAX_ITEMS;
  layout->items = items_within(SCAN_REGISTER_BYTES, larger(in.total, 4 * layout->part_words), most);
  park_tiles(layout, size, room_to_park(layout, shared_bytes));
}

// There are at most as many tiles as a block has threads.
static void lay_out_short_scan(gp_layout *layout, const gp_program *program, element_sizes in,
                               element_sizes out) {
  int fitting =
      items_within(SCAN_REGISTER_BYTES / 2, larger(in.total, 4 * layout->part_words), MAX_ITEMS);
  int width = items_within(GP_ACCESS_BYTES, larger(in.widest, out.widest), fitting);
  layout->threads = layout->block_threads = SHORT_THREADS;
  layout->items = larger(width, GP_LONGEST_SHORT_SCAN / SHORT_THREADS / SHORT_THREADS);
  layout->most_tiles = gp_longest_short_scan(program) / SHORT_THREADS / layout->items;
  layout->is_short = true;
}

static bool reads_with(const gp_program *program, int access) {
  for (int k = 0; k < program->input_count; k++) {
    if (program->input[k].access & access) return true;
  }
  return false;
}

static bool suits_grains(const gp_program *program, const gp_layout *layout, element_sizes in) {
  int weight = 0;
  for (gp_id id = 1; id < program->length; id++) weight += gp_weight_of(&program->code[id]);
  return in.total > 0 && in.total <= 2 && layout->part_bytes <= 8 && weight <= MAX_GRAINED_WEIGHT &&
         program->table_count == 0 && !program->has_strided_outputs &&
         !reads_with(program, GP_STRIDED | GP_LAGGED);
}

static void lay_out_grains(gp_layout *layout, element_sizes in, element_sizes out,
                           int shared_bytes) {
  layout->grain = items_within(GP_ACCESS_BYTES, larger(in.widest, out.widest), MAX_ITEMS);
  layout->in_width = layout->out_width = layout->grain;
  int size = layout->part_bytes + layout->grain * in.total;

  layout->items = items_within(SCAN_PARKED_BYTES, size, MAX_ITEMS);
  park_tiles(layout, size, room_to_park(layout, shared_bytes));
}

// Room is planned for every element to be marked. See kernels/device/select.cuh.
static void lay_out_select(gp_layout *layout, const gp_program *program, element_sizes in,
                           int shared_bytes) {
  const gp_routine *load = &program->routine[GP_LOAD];
  int size = 0, words = 0, count_part = program->routine[GP_COMBINE].count - 1;
  for (int k = 0; k < load->count; k++) {
    int part = k == count_part ? 0 : (int)gp_type_size(gp_result_type(program, load, k));
    size += part;
    words += (part + 3) / 4;
  }
  // Twice the threads have half the registers.
  int held = larger(in.total, 4 * words),
      most = program->has_loops ? LOOPING_SCAN_ITEMS : MAX_ITEMS;
  bool is_narrow = held * LOOPING_SCAN_ITEMS <= SCAN_REGISTER_BYTES / 2;
  most = items_within(REDUCE_RUN_BYTES, in.widest, most);
  layout->items = items_within(SCAN_REGISTER_BYTES >> is_narrow, held, most);

  int room = room_to_park(layout, shared_bytes);
  int shelf = (32 * layout->items + round_up(layout->items, 8)) * larger(size, 1);
  int leads = count_part > 0 ? MAX_SCAN_DEPTH * (layout->items + 6) * layout->accumulator_size : 0;
  int warps = items_within(room, (MIN_SCAN_DEPTH - 1) * shelf + leads, THREADS / 32 << is_narrow);
  int shelves = smaller(room - warps * leads, SELECT_PARKED_BYTES) / (warps * shelf);
  layout->threads = 32 * warps;
  layout->depth = larger(MIN_SCAN_DEPTH, smaller(MAX_SCAN_DEPTH, shelves + 1));
  layout->parked_bytes = (layout->depth - 1) * warps * shelf;
  layout->block_threads = layout->threads + GP_SCAN_HELPER_THREADS;
}

static void lay_out_scatter(gp_layout *layout, element_sizes in, bool has_loops) {
  layout->items = has_loops ? 1 : items_within(2 * GP_ACCESS_BYTES, in.total, 4);
  layout->in_width = layout->out_width = 1;
}

static void lay_out_tally(gp_layout *layout, element_sizes in, bool has_loops) {
  layout->items = has_loops ? 1
                            : items_within(REDUCE_RUN_BYTES, in.total,
                                           in.total == 1 ? 2 * MAX_ITEMS : MAX_ITEMS);
  layout->threads = layout->block_threads = has_loops ? THREADS : 4 * THREADS;
  layout->parked_bytes = GP_TALLY_COUNTERS * (int)sizeof(uint32_t);
}

static void choose_access(gp_layout *layout, const gp_program *program, unsigned variant) {
  if (reads_with(program, GP_STRIDED)) layout->in_width = 1;
  if (program->has_strided_outputs) layout->out_width = 1;
  // A long scan reads wide elements faster one by one than shifted.
  bool is_long_scan = program->kind == GP_KERNEL_SCAN && !layout->is_short && layout->grain == 1;
  if (is_long_scan && variant & GP_UNALIGNED_INPUTS && layout->in_width <= 4) layout->in_width = 1;
  if (program->kind == GP_KERNEL_MAP)
    layout->in_width = layout->out_width = smaller(layout->in_width, layout->out_width);
  layout->shifts_in = variant & GP_UNALIGNED_INPUTS && layout->in_width > 1;
  layout->shifts_out = variant & GP_UNALIGNED_OUTPUTS && layout->out_width > 1;
}

gp_layout gp_choose_layout(const gp_program *program, unsigned variant, int shared_bytes) {
  const gp_routine *outputs = gp_output_routine(program);
  element_sizes in = {0}, out = {0};
  for (int k = 0; k < program->input_count; k++) add_size(&in, program->input[k].type);
  for (int k = 0; k < outputs->count; k++) add_size(&out, gp_result_type(program, outputs, k));

  gp_layout layout = {.threads = THREADS, .block_threads = THREADS, .grain = 1};
  measure_accumulator(program, &layout);
  switch (program->kind) {
  case GP_KERNEL_MAP: lay_out_map(&layout, in, out, program->has_loops); break;
  case GP_KERNEL_REDUCE: lay_out_reduce(&layout, in, variant & GP_LONG_SPANS); break;
  case GP_KERNEL_SELECT: lay_out_select(&layout, program, in, shared_bytes); break;
  case GP_KERNEL_SCATTER: lay_out_scatter(&layout, in, program->has_loops); break;
  case GP_KERNEL_HISTOGRAM: lay_out_tally(&layout, in, program->has_loops); break;
  default:
    if (variant & GP_SHORT_SCAN) {
      lay_out_short_scan(&layout, program, in, out);
    } else if (suits_grains(program, &layout, in)) {
      lay_out_grains(&layout, in, out, shared_bytes);
    } else {
      lay_out_scan(&layout, in, shared_bytes, program->has_loops);
    }
  }
  if (!layout.in_width) layout.in_width = items_within(GP_ACCESS_BYTES, in.widest, layout.items);
  if (!layout.out_width) layout.out_width = items_within(GP_ACCESS_BYTES, out.widest, layout.items);
  choose_access(&layout, program, variant);
  return layout;
}

int64_t gp_elements_per_block(const gp_program *program, const gp_layout *layout) {
  return (int64_t)layout->items * layout->grain *
         (program->kind == GP_KERNEL_REDUCE ? 32 * layout->parts : layout->threads);
}

size_t gp_scratch_bytes(const gp_program *program, const gp_layout *layout, int64_t tiles) {
  size_t header = GP_SCRATCH_HEADER_WORDS * sizeof(uint64_t),
         size = (size_t)layout->accumulator_size;
  if (program->kind == GP_KERNEL_REDUCE)
    return header + (size_t)(GP_LENGTH_BITS + tiles + layout->items) * size;
  return header +
         (size_t)tiles * (size_t)layout->part_words * sizeof(uint64_t); // each with a stamp
}

gp_words gp_words_of(const gp_program *program) {
  gp_words words = {.outputs = program->input_count};
  words.tables = words.outputs + gp_output_routine(program)->count;
  words.input_steps = words.tables + program->table_count;
  words.output_steps = words.input_steps + program->input_count;
  words.constants = words.output_steps + gp_output_routine(program)->count;
  words.count = words.constants + program->constant_count;
  return words;
}
