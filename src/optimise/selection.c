// Takes the IFs away from cheap branches, so that both sides are computed and the choice selects.
// That keeps a GPU's loads together, and saves the CPU a look at which elements take the branch.
#include "ir/weight.h"
#include "optimise/passes.h"

// A branch is cheap if it weighs less than a division. A read at an index from the data may miss
// the cache, and counts for more.
enum { MOST_FOR_SELECTION = GP_LIBRARY_CALL_WEIGHT - 1, GATHER_WEIGHT = 4 };

// A read by the element's own index, as in a stencil, earns its branch this much more. Such a
// branch mostly leaves out only borders, and a GPU would wait for each item's loads in turn.
enum { CREDIT_OF_READ = 12 };

// For each value, whether it depends on what a vector holds, or on a loop.
static void find_dependence_on_data(const gp_optimiser *o, uint16_t *depends) {
  GP_EACH_TO_COPY(o, id) {
    const gp_instruction *instruction = gp_old(o, id);
    gp_op op = instruction->op;
    depends[id] =
        op == GP_OP_INPUT || gp_reads_table(op) || gp_is_ordered(op) || op >= GP_OP_VARIABLE;
    for (int k = 0; k < gp_operand_count(instruction); k++)
      depends[id] |= depends[instruction->argument[k]];
  }
}

// Loops do not count, since each has a condition of its own.
static int weight_of_branch(const gp_program *program, gp_id start,
                            const uint16_t *depends_on_data) {
  int weight = 0, credit = 0;
  bool has_costly_operation = false;
  for (gp_id id = start + 1, end = gp_end_of_region(program, start); id < end; id++) {
    const gp_instruction *instruction = &program->code[id];
    if (gp_starts_loop(instruction->op)) {
      id = gp_end_of_region(program, id);
    } else if (gp_reads_table(instruction->op)) {
      bool is_gather = depends_on_data[instruction->argument[0]];
      weight += is_gather ? GATHER_WEIGHT : 0;
      credit += is_gather ? 0 : CREDIT_OF_READ;
    } else if (instruction->op < GP_OP_VARIABLE) {
      weight += gp_weight_of(instruction);
      has_costly_operation |= gp_weight_of(instruction) > MOST_FOR_SELECTION;
    }
  }
  return has_costly_operation ? weight : weight > credit ? weight - credit : 0;
}

// All the IFs with one condition and value are decided together, since one may use the values of
// another.
static uint16_t *weight_for(gp_optimiser *o, gp_id start) {
  const uint16_t *argument = gp_old(o, start)->argument;
  return &o->note[argument[1]][argument[0]];
}

void gp_select_cheap_branches(gp_optimiser *o) {
  gp_begin_pass(o);
  uint16_t *depends_on_data = o->note[2];
  find_dependence_on_data(o, depends_on_data);
  GP_EACH_TO_COPY(o, id) {
    if (gp_old(o, id)->op != GP_OP_IF) continue;
    int weight = *weight_for(o, id) + weight_of_branch(&o->from->program, id, depends_on_data);
    *weight_for(o, id) = (uint16_t)(weight < UINT16_MAX ? weight : UINT16_MAX);
  }
  GP_EACH_TO_COPY(o, id) {
    if (gp_old(o, id)->op == GP_OP_IF && *weight_for(o, id) <= MOST_FOR_SELECTION)
      o->last_use[id] = o->last_use[gp_end_of_region(&o->from->program, id)] = 0;
  }
  gp_copy_live(&o->to->program, &o->from->program, o->last_use, o->map);
  gp_end_pass(o);
}
