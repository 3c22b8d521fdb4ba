// A compiler cannot tell that two tables are apart, so it moves no load before an earlier write.
// Each load after a write would then add its whole latency. Hence the lists of writes.
#include "backend/cuda/codegen/ordered.h"

#include "backend/cuda/codegen/kernel_files.h"
#include "backend/cuda/codegen/layout.h"

// Each takes three or four registers until the end.
enum { MAX_LISTED_WRITES = 16, WRITE_OPERANDS = 3 };

static bool needs_scale(gp_op op) { return op == GP_OP_SUM_SCALE || op == GP_OP_SUM_TERM; }

static void put_memory(gp_text *text, const gp_program *program, const gp_instruction *at) {
  gp_word_offsets words = gp_word_offsets_of(program);
  int table = gp_table_of(at);
  if (at->op == GP_OP_REPORT)
    gp_put(text, "(p");
  else if (table < 0)
    gp_put(text, "(array%d", at->argument[gp_operand_count(at) - 1]);
  else if (needs_scale(at->op) || at->op == GP_OP_SUM_TOTAL)
    gp_put(text, "(gp_sums{(gp_i64 *)p.word[%d], p.word[%d], %d}", words.tables + table,
           words.table_lengths + table, program->digit_bits);
  else
    gp_put(text, "((gp_%s *)p.word[%d]", gp_scalar_names[at->type], words.tables + table);
  if (gp_is_atomic(at->op)) gp_put(text, ", p.word[%d]", words.table_lengths + table);
}

// Leaves the parenthesis open.
static void put_operands(gp_text *text, const gp_program *program, const gp_instruction *at) {
  bool has_array = gp_table_of(at) < 0 && at->op != GP_OP_REPORT;
  put_memory(text, program, at);
  for (int k = 0; k < gp_operand_count(at) - has_array; k++) gp_put(text, ", t%d", at->argument[k]);
}

static void put_name(gp_text *text, gp_op op, bool is_used) {
  static const char *const names[GP_OP_REPORT + 1] = {[GP_OP_ORDERED_READ] = "read_or_zero",
                                                      [GP_OP_ARRAY_READ] = "read_array_if",
                                                      [GP_OP_ARRAY_WRITE] = "write_array_if",
                                                      [GP_OP_SUM_TOTAL] = "sum_total_if",
                                                      [GP_OP_STORE] = "store_if",
                                                      [GP_OP_SUM_SCALE] = "sum_scale_if",
                                                      [GP_OP_SUM_TERM] = "sum_term_if",
                                                      [GP_OP_REPORT] = "report_if"};
  if (gp_is_atomic(op))
    gp_put(text, "atomic_%s_if<%d>", gp_operations[gp_combiner_of(op)].name, is_used);
  else
    gp_put(text, "%s", names[op]);
}

static void put_scale(gp_text *text, const gp_program *program, const gp_instruction *at) {
  gp_put(text, "scale_if");
  put_operands(text, program, at);
  gp_put(text, ")");
}

void gp_put_ordered(gp_text *text, const gp_program *program, gp_id id, bool is_used) {
  const gp_instruction *at = &program->code[id];
  put_name(text, at->op, is_used);
  put_operands(text, program, at);
  if (needs_scale(at->op)) {
    gp_put(text, ", ");
    put_scale(text, program, at);
  }
  gp_put(text, ")");
}

bool gp_writes_later(const gp_program *program) {
  if (program->kind != GP_KERNEL_FOR_EACH || program->has_loops || !program->is_tiled) return false;
  int writes = 0;
  for (gp_id id = program->first_optimised ? program->first_optimised : 1; id < program->length;
       id++) {
    const gp_instruction *at = &program->code[id];
    if (at->op == GP_OP_ORDERED_READ || at->op == GP_OP_REPORT) return false;
    for (int k = 0; k < gp_operand_count(at); k++) {
      if (gp_writes_table(program->code[at->argument[k]].op)) return false;
    }
    writes += gp_writes_table(at->op);
  }
  return writes <= MAX_LISTED_WRITES;
}

#define EACH_WRITE(program, last_use, id)                                                          \
  for (gp_id id = 1; id < (program)->length; id++)                                                 \
    if ((last_use)[id] && gp_writes_table((program)->code[id].op))

void gp_put_list_of_writes(gp_text *text, const gp_program *program, const gp_id *last_use) {
  gp_put(text, "struct Entry : Acc {\n");
  EACH_WRITE(program, last_use, id) {
    const gp_instruction *at = &program->code[id];
    gp_put(text, "  bool guard%d; gp_%s offset%d; gp_%s value%d;", id,
           gp_scalar_names[program->code[at->argument[1]].type], id, gp_scalar_names[at->type], id);
    if (needs_scale(at->op)) gp_put(text, " gp_u32 scale%d;", id);
    gp_put(text, "\n");
  }
  gp_put(text, "};\n\nstatic DEVICE void write(const Params &p, const Entry &writes) {\n");
  EACH_WRITE(program, last_use, id) {
    const gp_instruction *at = &program->code[id];
    gp_put(text, "  ");
    put_name(text, at->op, false);
    put_memory(text, program, at);
    gp_put(text, ", writes.guard%d, writes.offset%d, writes.value%d", id, id, id);
    if (needs_scale(at->op)) gp_put(text, ", writes.scale%d", id);
    gp_put(text, ");\n");
  }
  gp_put(text, "}\n");
}

void gp_put_listed_write(gp_text *text, const gp_program *program, gp_id id) {
  static const char *const fields[WRITE_OPERANDS] = {"guard", "offset", "value"};
  const gp_instruction *at = &program->code[id];
  for (int k = 0; k < WRITE_OPERANDS; k++)
    gp_put(text, "  writes.%s%d = t%d;\n", fields[k], id, at->argument[k]);
  if (!needs_scale(at->op)) return;
  gp_put(text, "  writes.scale%d = ", id);
  put_scale(text, program, at);
  gp_put(text, ";\n");
}
