// One forward pass, which keeps the regions that are open and the region of each value.
#include "ir/verifier.h"

#include <stdlib.h>

#include "base/error.h"

typedef struct {
  const gp_program *program;
  gp_id *region; // for each instruction, the start of the innermost region around it, or 0
  gp_id open;    // the innermost region that has not ended
} verifier;

static const gp_instruction *at(const verifier *v, gp_id id) { return &v->program->code[id]; }

static gp_type type_of(const verifier *v, const gp_instruction *user, int k) {
  return (gp_type)at(v, user->argument[k])->type;
}

static bool is_open(const verifier *v, gp_id start) {
  gp_id open = v->open;
  while (open > start) open = v->region[open];
  return open == start;
}

// Whether operand k of `user` counts only where the condition of this IF has its value.
static bool implies(const verifier *v, const gp_instruction *user, int k,
                    const gp_instruction *branch) {
  gp_id condition = branch->argument[0];
  bool value = branch->argument[1];
  if (user->op == GP_OP_WHERE && user->argument[0] == condition && k == (value ? 1 : 2))
    return true;
  for (gp_id open = v->open; open; open = v->region[open]) {
    const gp_instruction *around = at(v, open);
    if (around->op == GP_OP_IF && around->argument[0] == condition && around->argument[1] == value)
      return true;
  }
  return false;
}

static const char *check_operand(const verifier *v, gp_id id, int k) {
  const gp_instruction *user = at(v, id);
  gp_id operand = user->argument[k];
  if (operand == 0 || operand >= id) return "uses a value that is not defined before it";
  if (gp_ends_region(user->op) && k == 0) return NULL;
  gp_op op = at(v, operand)->op;
  if (op >= GP_OP_LOOP && op != GP_OP_FOR) return "uses an instruction that has no value";
  for (gp_id around = op == GP_OP_FOR ? operand : v->region[operand]; !is_open(v, around);
       around = v->region[around]) {
    if (at(v, around)->op != GP_OP_IF) return "uses a value of a loop that has ended";
    if (!implies(v, user, k, at(v, around)))
      return "uses a value of a branch that may not be taken";
  }
  return NULL;
}

static bool has_types_of_primitive(const verifier *v, const gp_instruction *instruction) {
  gp_rule rule = gp_operations[instruction->op].rule;
  gp_type type = gp_operand_type(v->program, instruction);
  for (int k = 0; k < gp_operand_count(instruction); k++) {
    if (type_of(v, instruction, k) != (rule == GP_RULE_CHOICE && k == 0 ? GP_BOOL : type))
      return false;
  }
  return instruction->type == (rule == GP_RULE_COMPARISON ? GP_BOOL : type);
}

static bool has_types_of_ordered(const verifier *v, const gp_instruction *instruction) {
  gp_op op = instruction->op;
  if (type_of(v, instruction, 0) != GP_BOOL) return false;
  if (op == GP_OP_ARRAY) return true;
  gp_type offset = type_of(v, instruction, 1);
  if (offset != GP_U32 && offset != GP_U64) return false;
  if (op == GP_OP_REPORT) return true;
  if (op == GP_OP_ORDERED_READ) return type_of(v, instruction, 2) == offset;
  const gp_instruction *last = at(v, instruction->argument[gp_operand_count(instruction) - 1]);
  bool uses_array = op == GP_OP_ARRAY_READ || op == GP_OP_ARRAY_WRITE;
  if (uses_array && (last->op != GP_OP_ARRAY || last->argument[2] != instruction->type))
    return false;
  return op == GP_OP_ARRAY_READ || type_of(v, instruction, 2) == instruction->type;
}

static bool has_right_types(const verifier *v, const gp_instruction *instruction) {
  gp_type type = instruction->type;
  if (gp_is_ordered(instruction->op)) return has_types_of_ordered(v, instruction);
  if (instruction->op < GP_OPERATION_COUNT) return has_types_of_primitive(v, instruction);
  if (gp_reads_table(instruction->op)) {
    type = type_of(v, instruction, 0);
    return (type == GP_U32 || type == GP_U64) && type_of(v, instruction, 1) == type;
  }
  switch (instruction->op) {
  case GP_OP_QUOTIENT:
    return type_of(v, instruction, 0) == type && type_of(v, instruction, 1) == type &&
           type_of(v, instruction, 2) == type;
  case GP_OP_VARIABLE: return !instruction->argument[0] || type_of(v, instruction, 0) == type;
  case GP_OP_ASSIGN: return type_of(v, instruction, 0) == type_of(v, instruction, 1);
  case GP_OP_FOR:
    return type_of(v, instruction, 0) == GP_BOOL && type_of(v, instruction, 1) == GP_U32;
  case GP_OP_FAULT:
  case GP_OP_CHOOSE_FAULT:
  case GP_OP_LOOP:
  case GP_OP_IF: return type_of(v, instruction, 0) == GP_BOOL;
  default: return true;
  }
}

static bool is_in_counted_loop(const verifier *v) {
  gp_id open = v->open;
  while (open && at(v, open)->op != GP_OP_FOR) open = v->region[open];
  return open != 0;
}

static const char *check_structure(const verifier *v, gp_id id) {
  const gp_instruction *instruction = at(v, id), *first = NULL;
  gp_op op = instruction->op;
  if (gp_operand_count(instruction) > 0) first = at(v, instruction->argument[0]);
  if (at(v, id - 1)->op == GP_OP_ASSIGN && op != GP_OP_ASSIGN && !gp_ends_loop(op))
    return "follows an assignment";
  if (gp_starts_loop(op) && is_in_counted_loop(v)) return "is a loop within a counted loop";
  if (first && op == GP_OP_ASSIGN && (first->op != GP_OP_VARIABLE || first->argument[1] != v->open))
    return "assigns to what is no variable of its loop";
  gp_op start = op == GP_OP_END_IF ? GP_OP_IF : op == GP_OP_END_FOR ? GP_OP_FOR : GP_OP_LOOP;
  if (first && gp_ends_region(op) && (instruction->argument[0] != v->open || first->op != start))
    return "ends another region than the open one";
  return NULL;
}

static bool names_what_exists(const gp_program *program, const gp_instruction *instruction) {
  if (gp_table_of(instruction) >= program->table_count) return false;
  if (instruction->op == GP_OP_INPUT) return instruction->argument[0] < program->input_count;
  return instruction->op != GP_OP_CONSTANT || instruction->argument[0] < program->constant_count;
}

static const char *check_instruction(const verifier *v, gp_id id) {
  const gp_instruction *instruction = at(v, id);
  if (instruction->op >= GP_OP_UNLIKELY || instruction->type >= GP_TYPE_COUNT)
    return "is not one that a back end runs";
  for (int k = 0; k < gp_operand_count(instruction); k++) {
    const char *problem = check_operand(v, id, k);
    if (problem) return problem;
  }
  if (!has_right_types(v, instruction)) return "has an operand of the wrong type";
  if (!names_what_exists(v->program, instruction))
    return "names a vector or constant that the job lacks";
  return check_structure(v, id);
}

static bool is_result(const verifier *v, gp_id id) {
  return id < v->program->length && !v->region[id];
}

static bool verify(verifier *v) {
  const gp_program *program = v->program;
  for (gp_id id = 1; id < program->length; id++) {
    const char *problem = check_instruction(v, id);
    if (problem) return gp_fail("a bug in gpuprim: instruction %d of a program %s", id, problem);
    v->region[id] = v->open;
    if (gp_starts_region(at(v, id)->op)) v->open = id;
    if (gp_ends_region(at(v, id)->op)) v->open = v->region[v->open];
  }
  if (v->open) return gp_fail("a bug in gpuprim: a program's region %d does not end", v->open);
  for (const gp_routine *r = program->routine; r < program->routine + GP_ROUTINE_COUNT; r++) {
    bool has_results = is_result(v, r->fault);
    for (int k = 0; k < r->count; k++) has_results &= r->result[k] && is_result(v, r->result[k]);
    if (!has_results)
      return gp_fail("a bug in gpuprim: a routine's result is not defined at its end");
  }
  return true;
}

bool gp_verify_program(const gp_program *program) {
  verifier v = {program, calloc(program->length, sizeof(gp_id)), 0};
  bool is_valid = v.region ? verify(&v) : gp_fail_host_memory();
  free(v.region);
  return is_valid;
}
