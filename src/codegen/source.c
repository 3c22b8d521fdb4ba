#include "codegen/source.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "codegen/kernel_files.h"
#include "core/error.h"

// A kernel calls each routine dozens of times; heavier ones are not inlined, to compile in time.
enum { MAX_INLINED_LOAD = 128, MAX_INLINED_COMBINE = 48, LIBRARY_CALL_WEIGHT = 24 };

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
} writer;

__attribute__((format(printf, 2, 3))) static void put(const writer *w, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vfprintf(w->stream, format, arguments); // a failure shows in finish_text
  va_end(arguments);
}

static bool start_text(writer *w, const gp_program *program) {
  *w = (writer){program, gp_words_of(program), malloc(program->length * sizeof(gp_id)), NULL, NULL,
                0};
  if (w->last_use) w->stream = open_memstream(&w->text, &w->size);
  if (w->stream) return true;
  free(w->last_use);
  return gp_fail_host_memory();
}

static char *finish_text(writer *w) {
  bool failed = ferror(w->stream);
  failed |= fclose(w->stream) != 0;
  free(w->last_use);
  if (!failed && w->text) return w->text;
  free(w->text);
  (void)gp_fail_host_memory();
  return NULL;
}

static void put_value(const writer *w, const gp_instruction *instruction) {
  const char *type = scalar_name[instruction->type];
  const uint16_t *argument = instruction->argument;
  switch (instruction->op) {
  case GP_OP_INDEX: put(w, "index + 1"); return;
  case GP_OP_SMALL: put(w, "%d", argument[0]); return;
  case GP_OP_INPUT: put(w, "in.v%d", argument[0]); return;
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
  put(w, "gp_%s_%s", gp_operations[instruction->op].name,
      scalar_name[w->program->code[argument[count - 1]].type]);
  for (int k = 0; k < count; k++) put(w, "%st%d", k ? ", " : "(", argument[k]);
  put(w, ")");
}

static int weight_of(const gp_instruction *instruction) {
  gp_op op = instruction->op;
  if (gp_operand_count(instruction) == 0) return 0;
  if (op >= GP_OPERATION_COUNT) return 1;
  gp_rule rule = gp_operations[op].rule;
  return rule == GP_RULE_FLOAT || rule == GP_RULE_BITS || op == GP_OP_IDIV || op == GP_OP_MOD
             ? LIBRARY_CALL_WEIGHT
             : 1;
}

static void put_routine(const writer *w, const gp_routine *routine, const char *signature,
                        int max_inlined) {
  const gp_program *program = w->program;
  int weight = 0;
  gp_find_last_uses(program, routine, w->last_use);
  for (int id = 1; id < program->length; id++)
    weight += w->last_use[id] ? weight_of(&program->code[id]) : 0;
  put(w, "\n__device__ %s %s {\n", weight > max_inlined ? "__noinline__" : "__forceinline__",
      signature);
  for (int id = 1; id < program->length; id++) {
    if (!w->last_use[id]) continue;
    put(w, "  const gp_%s t%d = ", scalar_name[program->code[id].type], id);
    put_value(w, &program->code[id]);
    put(w, ";\n");
  }
  if (routine->fault) put(w, "  fault = t%d;\n", routine->fault);
  put(w, "  return {");
  for (int k = 0; k < routine->count; k++) put(w, "%st%d", k ? ", " : "", routine->result[k]);
  put(w, "};\n}\n");
}

static void put_fields(const writer *w, const gp_routine *routine) {
  for (int k = 0; k < routine->count; k++)
    put(w, " gp_%s v%d;", scalar_name[gp_result_type(w->program, routine, k)], k);
  put(w, " };\n");
}

static void put_operator(const writer *w, int accumulator_alignment) {
  const gp_program *program = w->program;
  put(w, "struct In {");
  for (int k = 0; k < program->input_count; k++)
    put(w, " gp_%s v%d;", scalar_name[program->input_type[k]], k);
  put(w, " };\nstruct ");
  if (accumulator_alignment) put(w, "alignas(%d) ", accumulator_alignment);
  put(w, "Acc {");
  put_fields(w, &program->routine[GP_LOAD]);
  put_routine(w, &program->routine[GP_LOAD],
              "Acc load(const Params &p, In in, gp_i64 index, gp_u32 &fault)", MAX_INLINED_LOAD);
}

static void put_fold(const writer *w) {
  const gp_routine *routine = w->program->routine;
  put(w, "\nconstexpr bool HAS_INIT = %d, EXCLUSIVE = %d;\nstruct Out {",
      routine[GP_START].count > 0, w->program->exclusive);
  put_fields(w, &routine[GP_STORE]);
  put_routine(w, &routine[GP_COMBINE], "Acc combine(const Params &p, Acc left, Acc right)",
              MAX_INLINED_COMBINE);
  put_routine(w, &routine[GP_START], "Acc start(const Params &p)", MAX_INLINED_LOAD);
  put_routine(w, &routine[GP_STORE], "Out store(const Params &p, Acc left, gp_u32 &fault)",
              MAX_INLINED_LOAD);
}

static void put_layout(const writer *w, const gp_layout *layout) {
  const gp_program *program = w->program;
  const gp_routine *outputs = gp_output_routine(program);
  put(w, "\nconstexpr int THREADS = %d, ITEMS = %d, IN_WIDTH = %d, OUT_WIDTH = %d, DEPTH = %d;\n",
      layout->threads, layout->items, layout->in_width, layout->out_width, layout->depth);
  put(w, "struct Params : gp_arguments { gp_u64 word[%d]; };\n#define EACH_INPUT(X)",
      w->words.count);
  for (int k = 0; k < program->input_count; k++)
    put(w, " X(v%d, gp_%s, %d)", k, scalar_name[program->input_type[k]], k);
  put(w, "\n#define EACH_OUTPUT(X)");
  for (int k = 0; k < outputs->count; k++)
    put(w, " X(v%d, gp_%s, %d)", k, scalar_name[gp_result_type(program, outputs, k)],
        w->words.outputs + k);
  put(w, "\n");
}

char *gp_kernel_source(const gp_program *program, const gp_layout *layout) {
  writer w;
  if (!start_text(&w, program)) return NULL;
  put(&w, "%s%s", gp_file_scalar_h, gp_file_arguments_h);
  put_layout(&w, layout);
  put_operator(&w, layout->accumulator_alignment);
  put(&w, "static_assert(sizeof(Acc) == %d, \"the host sizes memory by this\");\n",
      layout->accumulator_size);
  if (program->shape == GP_SHAPE_MAP) {
    put(&w, "using Out = Acc;\n__device__ __forceinline__ Out store(const Params &, Acc value, "
            "gp_u32 &) { return value; }\n");
    put(&w, "%s%s", gp_file_access_cuh, gp_file_map_cuh);
  } else {
    put_fold(&w);
    put(&w, "%s%s", gp_file_access_cuh, gp_file_tree_cuh);
  }
  if (program->shape == GP_SHAPE_REDUCE) put(&w, "%s", gp_file_reduce_cuh);
  if (program->shape == GP_SHAPE_SCAN)
    put(&w, "%s%s%s%s", gp_file_exchange_cuh, gp_file_lookback_cuh, gp_file_tile_cuh,
        gp_file_scan_cuh);
  return finish_text(&w);
}

char *gp_operator_source(const gp_program *program) {
  writer w;
  if (!start_text(&w, program)) return NULL;
  put_operator(&w, 0);
  return finish_text(&w);
}

const char *gp_kernel_name(const gp_program *program) {
  static const char *const names[] = {[GP_SHAPE_MAP] = "gpuprim_map",
                                      [GP_SHAPE_REDUCE] = "gpuprim_reduce",
                                      [GP_SHAPE_SCAN] = "gpuprim_scan"};
  return names[program->shape];
}
