// One line for each instruction, indented by its regions. Inputs and numbers stand where they are
// used, and the other values are numbered from 1.
#include "ir/printer.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"

typedef struct {
  const gp_program *program;
  const gp_value *constant;
  gp_id *last_use, *number;
  gp_text text;
} printer;

static void put_number(printer *p, gp_type type, gp_value value) {
  char digits[GP_ELEMENT_TEXT_SIZE];
  gp_format_element(type, gp_literal_from(type, &value), digits);
  gp_put(&p->text, "%s", digits);
}

static void put_value(printer *p, const char *before, gp_id id) {
  const gp_instruction *instruction = &p->program->code[id];
  int first = instruction->argument[0];
  gp_put(&p->text, "%s", before);
  switch (instruction->op) {
  case GP_OP_INDEX: gp_put(&p->text, "index"); break;
  case GP_OP_INPUT: gp_put(&p->text, "_%d", first + 1); break;
  case GP_OP_IMMEDIATE: put_number(p, instruction->type, (gp_value){.u64 = (uint64_t)first}); break;
  case GP_OP_CONSTANT: put_number(p, instruction->type, p->constant[first]); break;
  default: gp_put(&p->text, "v%d", p->number[id]);
  }
}

static const char *name_of(const gp_instruction *instruction) {
  switch (instruction->op) {
  case GP_OP_CAST: return gp_type_name(instruction->type);
  case GP_OP_AT: return "read_or_zero";
  case GP_OP_READ: return "read";
  case GP_OP_WIDE_READ: return "wide_read";
  case GP_OP_QUOTIENT: return "idiv_by_multiplier";
  case GP_OP_ARRAY: return "array_if";
  case GP_OP_ARRAY_READ: return "array_read_if";
  case GP_OP_ARRAY_WRITE: return "array_write_if";
  case GP_OP_FAULT: return "fault_if";
  case GP_OP_FIRST_FAULT: return "first_fault";
  case GP_OP_CHOOSE_FAULT: return "where";
  default: return gp_operations[instruction->op].name;
  }
}

static void put_definition(printer *p, gp_id id) {
  const gp_instruction *instruction = &p->program->code[id];
  bool is_variable = instruction->op == GP_OP_VARIABLE, reads = gp_reads_table(instruction->op);
  put_value(p, is_variable ? "var " : "", id);
  if (instruction->op == GP_OP_ARRAY)
    gp_put(&p->text, ": %s[%d]", gp_type_name(instruction->argument[2]), instruction->argument[1]);
  else
    gp_put(&p->text, ": %s", gp_type_name(instruction->type));
  if (is_variable) {
    if (instruction->argument[0]) put_value(p, " = ", instruction->argument[0]);
    return;
  }
  gp_put(&p->text, " = %s%s(", gp_is_approximate(instruction) ? "fast_" : "", name_of(instruction));
  if (reads) gp_put(&p->text, "vector%d, ", instruction->argument[2] + 1);
  for (int k = 0; k < (reads ? 1 : gp_operand_count(instruction)); k++)
    put_value(p, k ? ", " : "", instruction->argument[k]);
  gp_put(&p->text, ")");
}

static void put_counted_loop(printer *p, gp_id id) {
  const gp_instruction *code = p->program->code;
  int factor = code[gp_end_of_region(p->program, id)].argument[2];
  put_value(p, "for ", id);
  put_value(p, " below ", code[id].argument[1]);
  put_value(p, " if ", code[id].argument[0]);
  gp_put(&p->text, " do");
  if (factor > 1) gp_put(&p->text, " -- unrolled by %d", factor);
}

static void put_statement(printer *p, gp_id id) {
  const gp_instruction *instruction = &p->program->code[id];
  const uint16_t *argument = instruction->argument;
  if (gp_ends_region(instruction->op)) {
    gp_put(&p->text, "end");
  } else if (instruction->op == GP_OP_IF) {
    put_value(p, argument[1] ? "if " : "if not ", argument[0]);
    gp_put(&p->text, " then");
  } else if (instruction->op == GP_OP_LOOP) {
    put_value(p, "while ", argument[0]);
    gp_put(&p->text, " do");
  } else if (instruction->op == GP_OP_FOR) {
    put_counted_loop(p, id);
  } else if (instruction->op == GP_OP_ASSIGN) {
    put_value(p, "", argument[0]);
    put_value(p, " = ", argument[1]);
  } else {
    put_definition(p, id);
  }
}

static void put_routine(printer *p, const gp_routine *routine) {
  gp_find_last_uses(p->program, routine, p->last_use);
  int depth = 0, values = 0;
  for (gp_id id = 1; id < p->program->length; id++) {
    gp_op op = p->program->code[id].op;
    if (!p->last_use[id] || gp_is_leaf(op)) continue;
    if (op <= GP_OP_VARIABLE || op == GP_OP_FOR) p->number[id] = (gp_id)++values;
    depth -= gp_ends_region(op);
    gp_put(&p->text, "%*s", 2 * depth, "");
    put_statement(p, id);
    gp_put(&p->text, "\n");
    depth += gp_starts_region(op);
  }
  if (routine->fault) {
    put_value(p, "if ", routine->fault);
    gp_put(&p->text, " then fault() end\n");
  }
  for (int k = 0; k < routine->count; k++) put_value(p, k ? ", " : "return ", routine->result[k]);
  gp_put(&p->text, "\n");
}

char *gp_print_program(const gp_program *program, const gp_value *constant) {
  printer p = {program, constant, .last_use = malloc(2 * sizeof(gp_id) * program->length)};
  char *text = NULL;
  if (p.last_use ? gp_open_text(&p.text) : gp_fail_host_memory()) {
    p.number = p.last_use + program->length;
    put_routine(&p, &program->routine[GP_LOAD]);
    text = gp_close_text(&p.text);
  }
  free(p.last_use);
  return text;
}
