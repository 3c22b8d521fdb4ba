#include "codegen/layout.h"

#include "arguments.h"

enum {
  ACCESS_BYTES = 16, // the widest load or store
  MAX_ITEMS = 16,
  RUN_BYTES = 64, // what a thread of a scan or reduction holds of the input at a time
  SCAN_THREADS = 512,
  SCAN_DEPTH = 3,
  SCAN_THREADS_PER_MULTIPROCESSOR = 1024, // leaves each 64 registers
  SCAN_STATIC_ACCUMULATORS = 180,         // a bound on what scan.cuh declares __shared__
  RESERVED_SHARED_BYTES = 1024,           // CUDA's own, in each block
};

#include <stdlib.h>
static int tune(const char *name, int value) { const char *t = getenv(name); return t ? atoi(t) : value; }

static int smaller(int a, int b) { return a < b ? a : b; }
static int larger(int a, int b) { return a > b ? a : b; }
static int round_up(int n, int step) { return (n + step - 1) / step * step; }

// The largest power of two, up to MAX_ITEMS, of items that fit; at least 1.
static int items_within(int bytes, int item_size) {
  int items = MAX_ITEMS;
  while (items > 1 && items * item_size > bytes) items /= 2;
  return items;
}

static bool any_unaligned(void *const *address, int count) {
  uintptr_t bits = 0;
  for (int k = 0; k < count; k++) bits |= (uintptr_t)address[k];
  return bits % ACCESS_BYTES != 0;
}

unsigned gp_variant_of(const gp_job *job) {
  const gp_program *program = job->program;
  unsigned variant = any_unaligned(job->input, program->input_count) ? GP_UNALIGNED_INPUTS : 0;
  if (program->shape == GP_SHAPE_REDUCE) return variant;
  if (any_unaligned(job->output, gp_output_routine(program)->count)) variant |= GP_UNALIGNED_OUTPUTS;
  return program->shape == GP_SHAPE_MAP && variant ? GP_UNALIGNED_INPUTS | GP_UNALIGNED_OUTPUTS : variant;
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
  const gp_routine *load = &program->routine[GP_LOAD];
  int size = 0, alignment = 1;
  for (int k = 0; k < load->count; k++) {
    int part = (int)gp_type_size(gp_result_type(program, load, k));
    size = round_up(size, part) + part;
  }
  while (alignment < smaller(size, ACCESS_BYTES)) alignment *= 2;
  layout->accumulator_alignment = alignment;
  layout->accumulator_size = round_up(size, alignment);
}

// A thread should have one full access of input in flight, or several of output if it reads nothing.
static void lay_out_map(gp_layout *layout, element_sizes in, element_sizes out) {
  int width = items_within(ACCESS_BYTES, larger(in.widest, out.widest));
  layout->threads = tune("T_MAP_THREADS", 256);
  layout->items = in.total > 0 ? larger(width, items_within(tune("T_MAP_BYTES", ACCESS_BYTES), in.total)) : larger(width, items_within(tune("T_GEN_BYTES", 4 * ACCESS_BYTES), out.total));
  layout->in_width = layout->out_width = width;
}

static void lay_out_reduce(gp_layout *layout, element_sizes in) {
  layout->threads = tune("T_RED_THREADS", 256);
  layout->items = smaller(items_within(tune("T_RED_BYTES", RUN_BYTES), in.total), items_within(2 * RUN_BYTES, layout->accumulator_size));
  layout->blocks_per_multiprocessor = tune("T_RED_BLOCKS", 1024 / layout->threads);
}

static void lay_out_scan(gp_layout *layout, element_sizes in, gp_shared_memory shared) {
  int fixed = SCAN_STATIC_ACCUMULATORS * layout->accumulator_size + ACCESS_BYTES;
  layout->items = items_within(tune("T_SCAN_BYTES", RUN_BYTES), larger(in.total, layout->accumulator_size));
  layout->depth = tune("T_DEPTH", SCAN_DEPTH);
  int per_thread = layout->depth * layout->items * layout->accumulator_size;
  layout->threads = tune("T_SCAN_THREADS", SCAN_THREADS);
  while (layout->threads > 32 && layout->threads * per_thread + fixed > shared.per_block) layout->threads /= 2;
  layout->parked_bytes = layout->threads * per_thread;
  int fitting = shared.per_multiprocessor / (layout->parked_bytes + fixed + RESERVED_SHARED_BYTES);
  layout->blocks_per_multiprocessor = larger(1, smaller(fitting, SCAN_THREADS_PER_MULTIPROCESSOR / layout->threads));
}

gp_layout gp_choose_layout(const gp_program *program, unsigned variant, gp_shared_memory shared) {
  const gp_routine *outputs = gp_output_routine(program);
  element_sizes in = {0}, out = {0};
  for (int k = 0; k < program->input_count; k++) add_size(&in, program->input_type[k]);
  for (int k = 0; k < outputs->count; k++) add_size(&out, gp_result_type(program, outputs, k));

  gp_layout layout = {.depth = 1, .blocks_per_multiprocessor = 1};
  measure_accumulator(program, &layout);
  if (program->shape == GP_SHAPE_MAP) {
    lay_out_map(&layout, in, out);
  } else {
    if (program->shape == GP_SHAPE_REDUCE) {
      lay_out_reduce(&layout, in);
    } else {
      lay_out_scan(&layout, in, shared);
    }
    layout.in_width = smaller(layout.items, items_within(ACCESS_BYTES, in.widest));
    layout.out_width = smaller(layout.items, items_within(ACCESS_BYTES, out.widest));
  }
  if (variant & GP_UNALIGNED_INPUTS) layout.in_width = 1;
  if (variant & GP_UNALIGNED_OUTPUTS) layout.out_width = 1;
  return layout;
}

int64_t gp_elements_per_block(const gp_program *program, const gp_layout *layout) {
  return (int64_t)layout->items * (program->shape == GP_SHAPE_REDUCE ? 32 * GP_REDUCE_PARTS : layout->threads);
}

size_t gp_scratch_bytes(const gp_program *program, const gp_layout *layout, int64_t tiles) {
  size_t header = GP_SCRATCH_HEADER_WORDS * sizeof(uint64_t), size = (size_t)layout->accumulator_size;
  if (program->shape == GP_SHAPE_REDUCE) return header + (size_t)(GP_LENGTH_BITS + tiles) * size;
  return header + (size_t)tiles * ((size + 3) / 4) * sizeof(uint64_t); // each 4 bytes with a stamp
}

gp_words gp_words_of(const gp_program *program) {
  gp_words words = {.outputs = program->input_count};
  words.tables = words.outputs + gp_output_routine(program)->count;
  words.constants = words.tables + program->table_count;
  words.count = words.constants + program->constant_count;
  return words;
}
