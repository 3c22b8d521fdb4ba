// Writes the Program and Tuning classes that kernels/common/program.cuh
// describes, and a __global__ function that runs a kernel template on them.
// Result k of a routine becomes the field vk of a struct.
#include "backend/cuda/codegen/source.h"

#include <limits.h>
#include <stdlib.h>

#include "backend/cuda/codegen/kernel_files.h"
#include "backend/cuda/codegen/layout.h"
#include "backend/cuda/codegen/ordered.h"
#include "backend/cuda/codegen/routine.h"
#include "base/error.h"
#include "ir/weight.h"

// A kernel calls each routine dozens of times. To keep compiles short, a routine is not inlined if
// its weight (about its number of GPU instructions) is above these.
enum { MAX_INLINED_LOAD = 128, MAX_INLINED_COMBINE = 48 };

typedef struct {
  const gp_program *program;
  gp_word_offsets words;
  gp_id *last_use;  // for the current routine; 0 for an instruction that it does not use
  bool is_in_class; // routines are static members, rather than free functions
  gp_text text;
} writer;

#define put(w, ...) gp_put(&(w)->text, __VA_ARGS__)

static bool start_text(writer *w, const gp_program *program) {
  *w = (writer){program, gp_word_offsets_of(program),
                .last_use = malloc(program->length * sizeof(gp_id))};
  if (w->last_use ? gp_open_text(&w->text) : gp_fail_host_memory()) return true;
  free(w->last_use);
  return false;
}

static char *finish_text(writer *w) {
  free(w->last_use);
  return gp_close_text(&w->text);
}

// Whether the routine makes a byte of a fault value, as for an accumulator, and does not just test
// it.
static bool keeps_site(const writer *w) {
  const gp_instruction *code = w->program->code;
  for (int id = 1; id < w->program->length; id++) {
    if (!w->last_use[id] || code[id].type != GP_U8 || code[id].op == GP_OP_ASSIGN ||
        gp_gives_fault(&code[id]))
      continue;
    for (int k = 0; k < gp_operand_count(&code[id]); k++) {
      if (gp_gives_fault(&code[code[id].argument[k]])) return true;
    }
  }
  return false;
}

static void put_routine(writer *w, const gp_routine *routine, const char *signature,
                        int max_inlined) {
  const gp_program *program = w->program;
  bool is_load = routine == &program->routine[GP_LOAD];
  gp_find_last_uses(program, routine, w->last_use);
  int weight = gp_weight_between(program, w->last_use, 1, program->length);
  put(w, "\n%s__device__ %s %s {\n", w->is_in_class ? "static " : "",
      weight > max_inlined ? "__noinline__" : "__forceinline__", signature);
  // A loop may leave its warp diverged, and ptxas 13.0 overlooks that across a call. The caller's
  // shuffles would then read lanes that have not returned.
  bool must_rejoin = program->has_loops && weight > max_inlined;
  if (must_rejoin) put(w, "  const unsigned lanes = __activemask();\n");
  if (gp_writes_later(program)) put(w, "  Entry writes = {};\n");
  gp_put_statements(&w->text, program, w->last_use,
                    is_load && !keeps_site(w) ? GP_WHETHER : GP_SITE,
                    is_load ? "index" : "GP_NO_ELEMENT");
  if (must_rejoin) put(w, "  __syncwarp(lanes);\n");
  if (routine->fault) put(w, "  fault = t%d;\n", routine->fault);
  if (gp_writes_later(program)) {
    put(w, "  return writes;\n}\n");
    return;
  }
  put(w, "  return {");
  for (int k = 0; k < routine->count; k++) put(w, "%st%d", k ? ", " : "", routine->result[k]);
  put(w, "};\n}\n");
}

// The cold path: the part of the load routine that its fault depends on, as the user wrote it.
static void put_fault_finder(writer *w) {
  const gp_routine *routine = w->program->routine;
  gp_id fault = gp_detailed_fault(w->program);
  put(w, "\nstatic constexpr bool LOAD_CAN_FAULT = %d, STORE_CAN_FAULT = %d;\n", fault != 0,
      routine[GP_STORE].fault != 0);
  if (!fault) return;
  gp_find_last_uses(w->program, &(gp_routine){.fault = fault}, w->last_use);
  put(w, "\nstatic DEVICE Fault find_fault(const Params &p, In in, gp_i64 index) {\n");
  gp_put_statements(&w->text, w->program, w->last_use, GP_IN_FULL, "index");
  put(w, "  return t%d;\n}\n", fault);
}

// Ends a struct with a field for each of the routine's results from `first` on.
static void put_fields(writer *w, const gp_routine *routine, int first) {
  for (int k = first; k < routine->count; k++)
    put(w, " gp_%s v%d;", gp_scalar_names[gp_result_type(w->program, routine, k)], k);
  put(w, " };\n");
}

static void put_load(writer *w, int accumulator_alignment, int max_inlined) {
  const gp_program *program = w->program;
  put(w, "struct In {");
  for (int k = 0; k < program->input_count; k++) {
    put(w, " gp_%s v%d", gp_scalar_names[program->input[k].type], k);
    if (program->input[k].access & GP_LAGGED) put(w, ", v%d_previous", k);
    put(w, ";");
  }
  put(w, " };\nstruct ");
  if (accumulator_alignment) put(w, "alignas(%d) ", accumulator_alignment);
  put(w, "Acc {");
  put_fields(w, gp_accumulator_routine(program), 0);
  if (gp_traits_of(program)->accumulator_routine != GP_LOAD) {
    put(w, "struct Entry : Acc {");
    put_fields(w, &program->routine[GP_LOAD], gp_accumulator_routine(program)->count);
  } else if (gp_writes_later(program)) {
    gp_find_last_uses(program, &program->routine[GP_LOAD], w->last_use);
    gp_put_list_of_writes(&w->text, program, w->last_use);
  } else {
    put(w, "using Entry = Acc;\n");
  }
  put_routine(w, &program->routine[GP_LOAD],
              "Entry load(const Params &p, In in, gp_i64 index, gp_u32 &fault)", max_inlined);
}

static void put_combine(writer *w) {
  const gp_routine *routine = w->program->routine;
  put(w, "\nstatic constexpr bool HAS_INIT = %d, EXCLUSIVE = %d;\n", routine[GP_START].count > 0,
      w->program->exclusive);
  put_routine(w, &routine[GP_COMBINE], "Acc combine(const Params &p, Acc left, Acc right)",
              MAX_INLINED_COMBINE);
  put_routine(w, &routine[GP_START], "Acc start(const Params &p)", MAX_INLINED_LOAD);
  if (routine[GP_SHIFT].count > 0) {
    put_routine(w, &routine[GP_SHIFT], "Acc shift(const Params &p, Acc left, Acc right)",
                MAX_INLINED_LOAD);
  } else {
    put(w, "\nstatic DEVICE Acc shift(const Params &, Acc left, Acc) { return left; }\n");
  }
}

static void put_store(writer *w) {
  if (gp_traits_of(w->program)->output_routine == GP_LOAD) {
    put(w, "\nusing Out = Acc;\n"
           "static DEVICE Out store(const Params &, Acc value, gp_u32 &) { return value; }\n");
    return;
  }
  const gp_routine *store = &w->program->routine[GP_STORE];
  put(w, "\nstruct Out {");
  put_fields(w, store, 0);
  put_routine(w, store, "Out store(const Params &p, Entry left, gp_u32 &fault)", MAX_INLINED_LOAD);
}

enum { NONE = -1 };

// `address` and `step` are indices of parameter words. A contiguous vector's step is NONE.
static void put_vector(writer *w, const char *owner, int k, gp_type type, int address, int step) {
  put(w, "Vector<gp_%s, &%s::v%d, %d", gp_scalar_names[type], owner, k, address);
  if (step != NONE) put(w, ", %d", step);
  put(w, ">");
}

static void put_inputs(writer *w, const char *list, bool only_lagged) {
  put(w, "using %s = List<", list);
  for (int k = 0, listed = 0; k < w->program->input_count; k++) {
    int access = w->program->input[k].access;
    if (only_lagged && !(access & GP_LAGGED)) continue;
    put(w, "%s%s", listed++ ? ", " : "", only_lagged ? "Lagged<" : "");
    put_vector(w, "In", k, w->program->input[k].type, k,
               access & GP_STRIDED ? w->words.input_steps + k : NONE);
    if (only_lagged) put(w, ", &In::v%d_previous>", k);
  }
  put(w, ">;\n");
}

// Lists the outputs with one gp_placement, or all of them for NONE.
static void put_outputs(writer *w, const char *list, int placement) {
  const gp_program *program = w->program;
  const gp_routine *outputs = gp_output_routine(program);
  put(w, "using %s = List<", list);
  for (int k = 0, listed = 0; k < outputs->count; k++) {
    if (placement != NONE && program->placement[k] != placement) continue;
    put(w, "%s", listed++ ? ", " : "");
    put_vector(w, "Out", k, gp_result_type(program, outputs, k), w->words.outputs + k,
               program->has_strided_outputs ? w->words.output_steps + k : NONE);
  }
  put(w, ">;\n");
}

// The accumulator's fields are a prefix of Entry's, so &Entry::vk names a field of either.
static void put_field(writer *w, const gp_routine *routine, int k) {
  put(w, "Field<gp_%s, &Entry::v%d>", gp_scalar_names[gp_result_type(w->program, routine, k)], k);
}

static void put_field_list(writer *w, const char *list, const gp_routine *routine, int except) {
  put(w, "using %s = List<", list);
  for (int k = 0, listed = 0; k < routine->count; k++) {
    if (k == except) continue;
    put(w, "%s", listed++ ? ", " : "");
    put_field(w, routine, k);
  }
  put(w, ">;\n");
}

// The further members that kernels/device/select.cuh asks for.
static void put_selection(writer *w) {
  const gp_program *program = w->program;
  int count_field = gp_accumulator_routine(program)->count - 1;
  put(w, "static constexpr bool REJECTS = %d, FOLDS = %d;\n", gp_places(program, GP_PLACE_REJECTED),
      count_field > 0);
  put_field_list(w, "ValueFields", gp_accumulator_routine(program), count_field);
  put_field_list(w, "StagedFields", &program->routine[GP_LOAD], count_field);
  put_outputs(w, "KeptOutputs", GP_PLACE_KEPT);
  put_outputs(w, "RejectedOutputs", GP_PLACE_REJECTED);
  put_outputs(w, "FoldedOutputs", GP_PLACE_FOLDED);
  put_outputs(w, "CountOutputs", GP_PLACE_COUNT);
}

// The further members that kernels/device/merge_sort.cuh asks for.
static void put_comparison(writer *w) {
  const gp_routine *element = gp_output_routine(w->program);
  put(w, "using Sources = List<");
  for (int k = 0; k < element->count; k++) {
    put(w, "%s", k ? ", " : "");
    put_vector(w, "Out", k, gp_result_type(w->program, element, k), k, NONE);
  }
  put(w, ">;\nstatic DEVICE In pair(Out left, Out right) { return {");
  for (int k = 0; k < 2 * element->count; k++)
    put(w, "%s%s.v%d", k ? ", " : "", k < element->count ? "left" : "right", k % element->count);
  put(w, "}; }\n");
}

static void put_descriptions(writer *w, const gp_cuda_kind *kind) {
  const gp_routine *accumulator = gp_accumulator_routine(w->program);
  put(w, "\n");
  put_inputs(w, "Inputs", false);
  put_inputs(w, "LaggedInputs", true);
  put_outputs(w, "Outputs", NONE);
  put_field_list(w, "Fields", accumulator, NONE);
  if (kind->last_field) {
    put(w, "using %s = ", kind->last_field);
    put_field(w, accumulator, accumulator->count - 1);
    put(w, ";\n");
  }
  if (gp_traits_of(w->program)->writes == GP_WRITES_COMPACTED) put_selection(w);
  if (kind->compares) put_comparison(w);
}

// Includes only what the program uses, since each header takes time to parse.
static void put_includes(writer *w) {
  bool is_included[2][UINT8_MAX + 1] = {{false}};
  for (int id = 1; id < w->program->length; id++) {
    const gp_instruction *instruction = &w->program->code[id];
    bool *was_seen = &is_included[gp_is_approximate(instruction)][instruction->op];
    if (!*was_seen && gp_header_for(instruction))
      put(w, "#include \"%s\"\n", gp_header_for(instruction));
    *was_seen = true;
  }
}

// Has kernels/common/scalar.h define the operations on each type that the program uses.
static void put_operations(writer *w) {
  unsigned defined = 0;
  for (int id = 1; id < w->program->length; id++) {
    unsigned type = w->program->code[id].type;
    if (!(defined >> type & 1)) put(w, "GP_DEFINE_%s\n", gp_scalar_names[type]);
    defined |= 1U << type;
  }
}

// A kernel calls load once for each item, and a scan does so in several places.
static int most_inlined_load(const gp_kernel_plan *plan) {
  int items = plan->layout.items;
  if (plan->kind->scratch == GP_SCAN_SCRATCH || plan->kind->compares || items > 8)
    return MAX_INLINED_LOAD;
  return items == 1 ? INT_MAX : 2 * MAX_INLINED_LOAD;
}

static void put_program(writer *w, const gp_kernel_plan *plan) {
  w->is_in_class = true;
  put(w, "\nstruct Program {\nstatic constexpr int WORDS = %d;\n", w->words.count);
  put(w, "static constexpr bool HAS_LOOPS = %d;\n", w->program->has_loops);
  if (plan->kind->tune == gp_tune_for_each)
    put(w, "static constexpr bool IS_TILED = %d, WRITES_LATER = %d;\n",
        gp_runs_in_rectangles(w->program), gp_writes_later(w->program));
  if (plan->kind->tune == gp_tune_atomic_scatter)
    put(w, "static constexpr int MODE = %d;\n", w->program->scatter_mode);
  put(w, "using Params = KernelParams<Program>;\n");
  put(w, "static constexpr bool ACC_HAS_PADDING = %d;\n",
      plan->layout.accumulator_size > plan->layout.field_bytes);
  put_load(w, plan->layout.accumulator_alignment, most_inlined_load(plan));
  put_store(w);
  put_fault_finder(w);
  if (plan->kind->combines) put_combine(w);
  put_descriptions(w, plan->kind);
  put(w, "};\nstatic_assert(sizeof(Program::Acc) == %d, \"the host sizes memory by this\");\n",
      plan->layout.accumulator_size);
}

static void put_tuning(writer *w, const gp_layout *layout) {
  put(w, "\nstruct Tuning {\n");
  put(w, "  static constexpr int THREADS = %d, ITEMS = %d, IN_WIDTH = %d, OUT_WIDTH = %d;\n",
      layout->threads, layout->items, layout->in_width, layout->out_width);
  put(w, "  static constexpr bool SHIFTS_IN = %d, SHIFTS_OUT = %d;\n", layout->shifts_in,
      layout->shifts_out);
  put(w, "  static constexpr int MIN_BLOCKS = %d;\n", layout->min_blocks);
  if (layout->stages) put(w, "  static constexpr int STAGES = %d;\n", layout->stages);
  if (layout->warp_tiles) put(w, "  static constexpr int WARP_TILES = %d;\n", layout->warp_tiles);
  if (layout->team) put(w, "  static constexpr int TEAM = %d;\n", layout->team);
  if (layout->max_tiles) put(w, "  static constexpr int MAX_TILES = %d;\n", layout->max_tiles);
  put(w, "};\n");
}

static void put_entry(writer *w, const gp_kernel_plan *plan) {
  put(w, "\nusing Kernel = %s<Program, Tuning>;\n", plan->kind->template_name);
  put(w,
      "static_assert(Kernel::BLOCK_THREADS == %d && Kernel::TILE == %d, \"the host's launch\");\n",
      plan->layout.block_threads, plan->layout.tile);
  put(w, "constexpr int STATIC_BYTES = %d, DYNAMIC_BYTES = %d, GPU_SHARED_BYTES = %d;\n",
      plan->layout.static_bytes, plan->layout.shared_bytes, plan->layout.max_shared_bytes);
  put(w, "static_assert(Kernel::STATIC_BYTES == STATIC_BYTES, \"the host's count\");\n"
         "static_assert(Kernel::DYNAMIC_BYTES == DYNAMIC_BYTES, \"the host's count\");\n"
         "static_assert(STATIC_BYTES + DYNAMIC_BYTES <= GPU_SHARED_BYTES, \"the GPU's limit\");\n");
  put(w,
      "extern \"C\" __global__ void __launch_bounds__(Kernel::BLOCK_THREADS, Kernel::MIN_BLOCKS)\n"
      "    %s(const __grid_constant__ KernelParams<Program> p) {\n  Kernel::run(p);\n}\n",
      plan->kind->entry);
}

char *gp_kernel_source(const gp_program *program, const gp_kernel_plan *plan) {
  writer w;
  if (!start_text(&w, program)) return NULL;
  put(&w, "#include \"common/program.cuh\"\n#include \"common/scalar.h\"\n#include \"%s\"\n",
      plan->kind->file);
  put_includes(&w);
  put_operations(&w);
  put_program(&w, plan);
  put_tuning(&w, &plan->layout);
  put_entry(&w, plan);
  return finish_text(&w);
}

char *gp_operator_source(const gp_program *program) {
  writer w;
  if (!start_text(&w, program)) return NULL;
  put_load(&w, 0, MAX_INLINED_LOAD);
  return finish_text(&w);
}
