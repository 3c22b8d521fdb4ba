// Reduces each fault value to a bool. The usual path only needs to know whether an element faults:
// which fault Lua would meet first is left to the cold path. Failed bounds checks and divisions by
// zero are marked as unlikely, which lets later passes find them.
#include "optimise/passes.h"
#include "optimise/simplification.h"

static bool is_fault(const gp_optimiser *o, gp_id id) { return gp_gives_fault(gp_old(o, id)); }

static bool is_fault_or_none(const gp_optimiser *o, gp_id id) {
  return is_fault(o, id) || gp_is_immediate(&o->from->program, id, 0);
}

static bool tests_for_fault(const gp_optimiser *o, const gp_instruction *instruction) {
  return instruction->op == GP_OP_EQ && is_fault(o, instruction->argument[0]) &&
         gp_is_immediate(&o->from->program, instruction->argument[1], 0);
}

// The number of an instruction's first operands that are plain values. The rest are faults.
static int plain_operands(const gp_optimiser *o, const gp_instruction *instruction) {
  gp_op op = instruction->op;
  if (op == GP_OP_FAULT || op == GP_OP_CHOOSE_FAULT) return 1;
  bool takes_faults = gp_gives_fault(instruction) || tests_for_fault(o, instruction) ||
                      (op == GP_OP_ASSIGN && is_fault(o, instruction->argument[0]));
  return takes_faults ? 0 : gp_operand_count(instruction);
}

// Some of the library's own routines store a fault's site as a number, or read it from one.
static bool keeps_faults_apart(const gp_optimiser *o) {
  const gp_routine *load = &o->from->program.routine[GP_LOAD];
  bool are_apart = !load->fault || is_fault_or_none(o, load->fault);
  for (int k = 0; k < load->count; k++) are_apart &= !is_fault(o, load->result[k]);
  GP_EACH_TO_COPY(o, id) {
    const gp_instruction *instruction = gp_old(o, id);
    for (int k = 0; k < gp_operand_count(instruction); k++) {
      gp_id operand = instruction->argument[k];
      are_apart &=
          k < plain_operands(o, instruction) ? !is_fault(o, operand) : is_fault_or_none(o, operand);
    }
  }
  return are_apart;
}

static gp_id bool_of(gp_optimiser *o, gp_id fault) {
  return is_fault(o, fault) ? o->map[fault] : gp_small_integer(o, GP_BOOL, false);
}

static gp_id lower_condition(gp_optimiser *o, const gp_instruction *fault) {
  const gp_instruction *test = gp_old(o, fault->argument[0]);
  bool checks_index = fault->argument[2] != 0;
  bool checks_divisor =
      test->op == GP_OP_EQ && gp_is_immediate(&o->from->program, test->argument[1], 0);
  gp_id condition = o->map[fault->argument[0]];
  return checks_index || checks_divisor ? gp_value_of(o, GP_OP_UNLIKELY, GP_BOOL, condition, 0, 0)
                                        : condition;
}

// The fault that ends a loop is declared just before the bool that says whether to iterate.
static bool ends_its_loop(const gp_optimiser *o, gp_id variable) {
  return gp_old(o, gp_old(o, variable)->argument[1])->argument[0] == variable + 1;
}

static gp_id lower_variable(gp_optimiser *o, gp_id id) {
  const uint16_t *argument = gp_old(o, id)->argument;
  uint16_t site = ends_its_loop(o, id) ? argument[2] : 0;
  return gp_append(o,
                   (gp_instruction){GP_OP_VARIABLE, GP_BOOL, {bool_of(o, argument[0]), 0, site}});
}

// A loop runs only while its fault is false. Saying so here lets that variable vanish once the body
// can no longer fault.
static gp_id lower_assignment(gp_optimiser *o, gp_id variable, gp_id fault) {
  gp_id value = bool_of(o, fault);
  if (ends_its_loop(o, variable)) value = gp_combined(o, GP_OP_BOR, o->map[variable], value);
  gp_assign(o, o->map[variable], value);
  return value;
}

// Gives 0 for an instruction that has nothing to do with faults.
static gp_id lower(gp_optimiser *o, gp_id id) {
  const gp_instruction *instruction = gp_old(o, id);
  gp_id a = instruction->argument[0], b = instruction->argument[1], c = instruction->argument[2];
  switch (instruction->op) {
  case GP_OP_FAULT: return lower_condition(o, instruction);
  case GP_OP_FIRST_FAULT: a = bool_of(o, a); return gp_combined(o, GP_OP_BOR, a, bool_of(o, b));
  case GP_OP_CHOOSE_FAULT:
    b = bool_of(o, b);
    return gp_value_of(o, GP_OP_WHERE, GP_BOOL, o->map[a], b, bool_of(o, c));
  case GP_OP_VARIABLE: return is_fault(o, id) ? lower_variable(o, id) : 0;
  // Left out here, a loop that is never entered would give its faults their former type.
  case GP_OP_LOOP: return gp_append(o, gp_renumber(*instruction, o->map));
  case GP_OP_ASSIGN: return is_fault(o, a) ? lower_assignment(o, a, b) : 0;
  default: return tests_for_fault(o, instruction) ? gp_not(o, o->map[a]) : 0;
  }
}

// Each read brings a constant of its own for its table's length. With one constant for each table,
// equal checks become one.
static void share_lengths(gp_optimiser *o) {
  gp_instruction *code = o->from->program.code;
  gp_id length_of[GP_MAX_TABLES] = {0};
  GP_EACH_TO_COPY(o, id) {
    if (code[id].op != GP_OP_AT) continue;
    gp_id length = code[id].argument[1], *first = &length_of[code[id].argument[2]];
    if (!*first) *first = length;
    code[length] = code[*first];
  }
}

bool gp_lower_faults(gp_optimiser *o) {
  gp_begin_pass(o);
  if (!keeps_faults_apart(o)) return false;
  share_lengths(o);
  GP_EACH_TO_COPY(o, id) {
    o->map[id] = lower(o, id);
    if (!o->map[id]) gp_copy_instruction(o, id);
  }
  gp_end_pass(o);
  return true;
}
