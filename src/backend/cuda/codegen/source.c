#include "backend/cuda/codegen/source.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/cuda/codegen/kernel_files.h"
#include "backend/cuda/codegen/weight.h"
#include "base/error.h"

// A kernel calls each routine dozens of times; heavier ones are not inlined, to compile in time.
enum { MAX_INLINED_LOAD = 128, MAX_INLINED_COMBINE = 48 };

// In a routine heavier than this, library calls are not inlined either.
enum { MAX_INLINING_WEIGHT = 32 * GP_LIBRARY_CALL_WEIGHT };

// Skimming copies a turn nine times. One that holds a loop always weighs more than this.
enum { MAX_SKIMMED_TURN = 40 };

#define SCALAR_NAME(id, name, scalar, kind) #scalar,
#define SOURCE_KIND(id, name, scalar, kind) #kind,
static const char *const scalar_name[] = {GP_TYPES(SCALAR_NAME)};
static const char *const source_kind[] = {GP_TYPES(SOURCE_KIND)};

typedef struct {
  const gp_program *program;
  gp_words words;
  gp_id *last_use;
  FILE *stream;
  char *text;
  size_t size;
  bool has_failed; // a memory stream that cannot grow does not set its error flag
} writer;

__attribute__((format(printf, 2, 3))) static void put(writer *w, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  w->has_failed |= vfprintf(w->stream, format, arguments) < 0;
  va_end(arguments);
}

static bool start_text(writer *w, const gp_program *program) {
  *w = (writer){program, gp_words_of(program), .last_use = malloc(program->length * sizeof(gp_id))};
  if (w->last_use) w->stream = open_memstream(&w->text, &w->size);
  if (w->stream) return true;
  free(w->last_use);
  return gp_fail_host_memory();
}

static char *finish_text(writer *w) {
  bool failed = fclose(w->stream) != 0 || w->has_failed;
  free(w->last_use);
  if (!failed && w->text) return w->text;
  free(w->text);
  (void)gp_fail_host_memory();
  return NULL;
}

static void put_value(writer *w, const gp_instruction *instruction, bool is_heavy) {
  const char *type = scalar_name[instruction->type];
  const uint16_t *argument = instruction->argument;
  switch (instruction->op) {
  case GP_OP_VARIABLE: put(w, "t%d", argument[0]); return;
  case GP_OP_INDEX: put(w, "index + 1"); return;
  case GP_OP_SMALL: put(w, "%d", argument[0]); return;
  case GP_OP_INPUT: put(w, "in.v%d%s", argument[0], argument[1] ? "_previous" : ""); return;
  case GP_OP_PARAMETER:
    put(w, "%s.v%d", argument[0] < GP_MAX_PARTS ? "left" : "right", argument[0] % GP_MAX_PARTS);
    return;
  case GP_OP_CONSTANT:
    put(w, "gp_from_bits_%s(p.word[%d])", type, w->words.constants + argument[0]);
    return;
  case GP_OP_CAST:
    put(w, "gp_%s_from_%s(t%d)", type, source_kind[w->program->code[argument[0]].type],
        argument[0]);
    return;
  case GP_OP_AT:
    put(w, "t%d < t%d ? ((const gp_%s *)p.word[%d])[t%d] : 0", argument[0], argument[1], type,
        w->words.tables + argument[2], argument[0]);
    return;
  default: break;
  }
  int count = gp_operand_count(instruction);
  bool is_outlined = is_heavy && gp_weight_of(instruction) >= GP_LIBRARY_CALL_WEIGHT;
  put(w, "%sgp_%s_%s%s", is_outlined ? "gp_outlined<" : "", gp_operations[instruction->op].name,
      scalar_name[w->program->code[argument[count - 1]].type], is_outlined ? ">" : "");
  for (int k = 0; k < count; k++) put(w, "%st%d", k ? ", " : "(", argument[k]);
  put(w, ")");
}

static int weight_between(const writer *w, int first, int end) {
  int weight = 0;
  for (int id = first; id < end; id++)
    weight += w->last_use[id] ? gp_weight_of(&w->program->code[id]) : 0;
  return weight;
}

// See kernels/common/loop.cuh.
static void put_repeat(writer *w, int id, bool is_heavy) {
  const gp_instruction *code = w->program->code;
  int loop = code[id].argument[0], limit = code[id].argument[2], index = code[loop].argument[2];
  bool skims = !is_heavy && weight_between(w, loop + 1, id) <= MAX_SKIMMED_TURN;
  put(w, "  return true;\n  };\n  turns%d.%s(p, t%d, ", loop, skims ? "skim" : "run",
      code[loop].argument[0]);
  if (skims && limit)
    put(w, "Counter<gp_%s>{t%d, (gp_u64)t%d}, ", scalar_name[code[index].type], index, limit);
  put(w, "turn%d);\n", loop);
}

// A trial ends before the first of the assignments that lead up to its loop's end.
static void put_assignment(writer *w, int id) {
  const gp_instruction *code = w->program->code;
  int end = id, previous = id - 1;
  while (code[end].op == GP_OP_ASSIGN) end++;
  while (!w->last_use[previous]) previous--;
  if (code[previous].op != GP_OP_ASSIGN)
    put(w, "  if (!is_full && !t%d) return false;\n", code[end].argument[1]);
  put(w, "  t%d = t%d;\n", code[id].argument[0], code[id].argument[1]);
}

static void put_statement(writer *w, int id, bool is_heavy) {
  const gp_instruction *instruction = &w->program->code[id];
  const uint16_t *argument = instruction->argument;
  const char *type = scalar_name[instruction->type];
  if (instruction->op == GP_OP_LOOP) {
    if (argument[1]) put(w, "  turns%d.burst += t%d;\n", id, argument[0]);
    put(w, "  auto turn%d = [&](bool is_full) __attribute__((always_inline)) {\n", id);
  } else if (instruction->op == GP_OP_REPEAT) {
    put_repeat(w, id, is_heavy);
  } else if (instruction->op == GP_OP_ASSIGN) {
    put_assignment(w, id);
  } else if (instruction->op == GP_OP_VARIABLE && !argument[0]) {
    put(w, "  gp_%s t%d = 0;\n", type, id);
  } else {
    put(w, "  %sgp_%s t%d = ", instruction->op == GP_OP_VARIABLE ? "" : "const ", type, id);
    put_value(w, instruction, is_heavy);
    put(w, ";\n");
  }
}

static void put_routine(writer *w, const gp_routine *routine, const char *signature,
                        int max_inlined) {
  const gp_program *program = w->program;
  gp_find_last_uses(program, routine, w->last_use);
  int weight = weight_between(w, 1, program->length);
  put(w, "\n__device__ %s %s {\n", weight > max_inlined ? "__noinline__" : "__forceinline__",
      signature);
  // A loop that polls may leave its warp apart, and ptxas 13.0 overlooks that across a call: the
  // caller's shuffles then read lanes that have not returned.
  bool must_rejoin = program->has_loops && weight > max_inlined;
  if (must_rejoin) put(w, "  const unsigned lanes = __activemask();\n");
  for (int id = 1; id < program->length; id++) {
    if (w->last_use[id] && program->code[id].op == GP_OP_LOOP) put(w, "  Turns turns%d(p);\n", id);
  }
  for (int id = 1; id < program->length; id++) {
    if (w->last_use[id]) put_statement(w, id, weight > MAX_INLINING_WEIGHT);
  }
  if (must_rejoin) put(w, "  __syncwarp(lanes);\n");
  if (routine->fault) put(w, "  fault = t%d;\n", routine->fault);
  put(w, "  return {");
  for (int k = 0; k < routine->count; k++) put(w, "%st%d", k ? ", " : "", routine->result[k]);
  put(w, "};\n}\n");
}

static void put_fields(writer *w, const gp_routine *routine, int first) {
  for (int k = first; k < routine->count; k++)
    put(w, " gp_%s v%d;", scalar_name[gp_result_type(w->program, routine, k)], k);
  put(w, " };\n");
}

static void put_operator(writer *w, int accumulator_alignment) {
  const gp_program *program = w->program;
  put(w, "struct In {");
  for (int k = 0; k < program->input_count; k++) {
    put(w, " gp_%s v%d", scalar_name[program->input[k].type], k);
    if (program->input[k].access & GP_LAGGED) put(w, ", v%d_previous", k);
    put(w, ";");
  }
  put(w, " };\nstruct ");
  if (accumulator_alignment) put(w, "alignas(%d) ", accumulator_alignment);
  put(w, "Acc {");
  put_fields(w, gp_accumulator_routine(program), 0);
  if (program->kind == GP_KERNEL_SELECT) {
    put(w, "struct Entry : Acc {");
    put_fields(w, &program->routine[GP_LOAD], program->routine[GP_COMBINE].count);
  } else {
    put(w, "using Entry = Acc;\n");
  }
  put_routine(w, &program->routine[GP_LOAD],
              "Entry load(const Params &p, In in, gp_i64 index, gp_u32 &fault)", MAX_INLINED_LOAD);
}

static void put_fold(writer *w) {
  const gp_routine *routine = w->program->routine;
  put(w, "\nconstexpr bool HAS_INIT = %d, EXCLUSIVE = %d, SELECTS = %d;\n",
      routine[GP_START].count > 0, w->program->exclusive, w->program->kind == GP_KERNEL_SELECT);
  put_routine(w, &routine[GP_COMBINE], "Acc combine(const Params &p, Acc left, Acc right)",
              MAX_INLINED_COMBINE);
  put_routine(w, &routine[GP_START], "Acc start(const Params &p)", MAX_INLINED_LOAD);
  if (routine[GP_SHIFT].count > 0) {
    put_routine(w, &routine[GP_SHIFT], "Acc shift(const Params &p, Acc left, Acc right)",
                MAX_INLINED_LOAD);
  } else {
    put(w,
        "\n__device__ __forceinline__ Acc shift(const Params &, Acc left, Acc) { return left; }\n");
  }
}

static void put_store(writer *w) {
  const gp_routine *store = &w->program->routine[GP_STORE];
  if (w->program->kind == GP_KERNEL_MAP) {
    put(w, "using Out = Acc;\n__device__ __forceinline__ Out store(const Params &, Acc value, "
           "gp_u32 &) { return value; }\n");
    return;
  }
  put(w, "\nstruct Out {");
  put_fields(w, store, 0);
  put_routine(w, store, "Out store(const Params &p, Entry left, gp_u32 &fault)", MAX_INLINED_LOAD);
}

static void put_vector(writer *w, int number, gp_type type, int address, bool is_strided,
                       int step) {
  put(w, " X(v%d, gp_%s, (gp_%s *)p.word[%d], ", number, scalar_name[type], scalar_name[type],
      address);
  if (is_strided) {
    put(w, "(gp_i64)p.word[%d])", step);
  } else {
    put(w, "1)");
  }
}

static void put_inputs(writer *w, const char *list, int access) {
  put(w, "#define %s(X)", list);
  for (int k = 0; k < w->program->input_count; k++) {
    int own = w->program->input[k].access;
    if ((own & access) == access)
      put_vector(w, k, w->program->input[k].type, k, own & GP_STRIDED, w->words.input_steps + k);
  }
  put(w, "\n");
}

enum { NO_PART = -1, ANY_PLACEMENT = -1 };

static void put_parts(writer *w, const char *list, const gp_routine *routine, int except) {
  put(w, "#define %s(X)", list);
  for (int k = 0; k < routine->count; k++) {
    if (k != except)
      put(w, " X(v%d, gp_%s)", k, scalar_name[gp_result_type(w->program, routine, k)]);
  }
  put(w, "\n");
}

static void put_outputs(writer *w, const char *list, int placement) {
  const gp_program *program = w->program;
  const gp_routine *outputs = gp_output_routine(program);
  put(w, "#define %s(X)", list);
  for (int k = 0; k < outputs->count; k++) {
    if (placement != ANY_PLACEMENT && program->placement[k] != placement) continue;
    put_vector(w, k, gp_result_type(program, outputs, k), w->words.outputs + k,
               program->has_strided_outputs, w->words.output_steps + k);
  }
  put(w, "\n");
}

static void put_layout(writer *w, const gp_layout *layout) {
  const gp_program *program = w->program;
  put(w, "\nconstexpr int THREADS = %d, ITEMS = %d, IN_WIDTH = %d, OUT_WIDTH = %d, DEPTH = %d;\n",
      layout->threads, layout->items, layout->in_width, layout->out_width, layout->depth);
  put(w, "constexpr int PARTS = %d, GRAIN = %d;\n", layout->parts, layout->grain);

  put(w, "constexpr bool HAS_LOOPS = %d, SHIFTS_IN = %d, SHIFTS_OUT = %d;\n", program->has_loops,
      layout->shifts_in, layout->shifts_out);
  put(w, "struct Params : gp_arguments { gp_u64 word[%d]; };\n", w->words.count);
  put_inputs(w, "EACH_INPUT", 0);
  put_inputs(w, "EACH_LAGGED_INPUT", GP_LAGGED);
  put_parts(w, "EACH_PART", gp_accumulator_routine(program), NO_PART);
  put_outputs(w, "EACH_OUTPUT", ANY_PLACEMENT);
}

static void put_selection(writer *w) {
  const gp_program *program = w->program;
  int count_part = program->routine[GP_COMBINE].count - 1;
  put(w, "#define COUNT_PART v%d\nconstexpr bool REJECTS = %d, FOLDS = %d;\n", count_part,
      gp_places(program, GP_PLACE_REJECTED), count_part > 0);
  put_parts(w, "EACH_VALUE", &program->routine[GP_COMBINE], count_part);
  put_parts(w, "EACH_PARKED", &program->routine[GP_LOAD], count_part);
  put_outputs(w, "EACH_KEPT", GP_PLACE_KEPT);
  put_outputs(w, "EACH_REJECTED", GP_PLACE_REJECTED);
  put_outputs(w, "EACH_FOLDED", GP_PLACE_FOLDED);
  put_outputs(w, "EACH_COUNT", GP_PLACE_COUNT);
}

static void put_scan(writer *w, const gp_layout *layout) {
  put(w, "%s", gp_file_exchange_cuh);
  if (layout->is_short) {
    put(w, "\nconstexpr int MOST_TILES = %d;\n%s", layout->most_tiles, gp_file_short_scan_cuh);
    return;
  }
  if (w->program->kind == GP_KERNEL_SELECT) {
    put(w, "%s%s", gp_file_stores_cuh, gp_file_select_cuh);
  } else {
    put(w, "%s%s", gp_file_shelf_cuh, layout->grain > 1 ? gp_file_grains_cuh : gp_file_tile_cuh);
  }
  put(w, "%s%s", gp_file_lookback_cuh, gp_file_scan_cuh);
}

static void put_shape(writer *w, const gp_layout *layout) {
  gp_kernel_kind kind = w->program->kind;
  if (kind == GP_KERNEL_MAP) {
    put(w, "%s", gp_file_map_cuh);
  } else if (kind == GP_KERNEL_SCATTER || kind == GP_KERNEL_HISTOGRAM) {
    put(w, "#define PLACE_PART v%d\n%s", w->program->routine[GP_LOAD].count - 1,
        kind == GP_KERNEL_HISTOGRAM ? gp_file_tally_cuh : gp_file_scatter_cuh);
  } else {
    put_fold(w);
    if (kind == GP_KERNEL_SELECT) put_selection(w);
    put(w, "%s", gp_file_tree_cuh);
    if (kind == GP_KERNEL_REDUCE) {
      put(w, "%s", gp_file_reduce_cuh);
    } else {
      put_scan(w, layout);
    }
  }
}

char *gp_kernel_source(const gp_program *program, const gp_layout *layout) {
  writer w;
  if (!start_text(&w, program)) return NULL;
  put(&w, "%s%s", gp_file_scalar_types_h, gp_file_order_h);
  put(&w, "%s%s%s%s", gp_file_scalar_h, gp_file_arguments_h, gp_file_chain_cuh,
      program->has_loops ? gp_file_turns_cuh : "");
  put_layout(&w, layout);
  put_operator(&w, layout->accumulator_alignment);
  put(&w, "static_assert(sizeof(Acc) == %d, \"the host sizes memory by this\");\n",
      layout->accumulator_size);
  put_store(&w);
  put(&w, "%s%s", gp_file_pack_cuh, gp_file_access_cuh);
  put_shape(&w, layout);
  return finish_text(&w);
}

char *gp_operator_source(const gp_program *program) {
  writer w;
  if (!start_text(&w, program)) return NULL;
  put_operator(&w, 0);
  return finish_text(&w);
}

const char *gp_kernel_name(const gp_program *program) {
  static const char *const names[] = {
      [GP_KERNEL_MAP] = "gpuprim_map",         [GP_KERNEL_REDUCE] = "gpuprim_reduce",
      [GP_KERNEL_SCAN] = "gpuprim_scan",       [GP_KERNEL_SELECT] = "gpuprim_scan",
      [GP_KERNEL_SCATTER] = "gpuprim_scatter", [GP_KERNEL_HISTOGRAM] = "gpuprim_tally"};
  return names[program->kind];
}
