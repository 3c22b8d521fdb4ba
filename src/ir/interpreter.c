// Steps through a routine's instructions with a program counter.
#include "ir/interpreter.h"

#include <stdlib.h>

#include "base/error.h"
#include "ir/constant_folding.h"

bool gp_open_interpreter(gp_interpreter *interpreter, const gp_program *program,
                         const gp_value *constant, int64_t max_iterations) {
  gp_value *value = malloc(program->length * (sizeof(gp_value) + sizeof(gp_id)));
  if (!value) return gp_fail_host_memory();
  *interpreter = (gp_interpreter){program, constant, max_iterations, value,
                                  (gp_id *)(value + program->length)};
  gp_find_last_uses(program, &program->routine[GP_COMBINE], interpreter->last_use);
  return true;
}

void gp_close_interpreter(gp_interpreter *interpreter) { free(interpreter->value); }

static gp_id end_of_loop(const gp_program *program, gp_id loop) {
  gp_id id = loop;
  while (program->code[id].op != GP_OP_REPEAT || program->code[id].argument[0] != loop) id++;
  return id;
}

// Runs the LOOP or REPEAT at `*id`, and leaves there the instruction after which to go on. False if
// the loop has passed its limit.
static bool branch(const gp_interpreter *interpreter, gp_id *id) {
  const gp_instruction *code = interpreter->program->code;
  bool enters = code[*id].op == GP_OP_LOOP;
  gp_id loop = enters ? *id : code[*id].argument[0];
  if (!interpreter->value[code[loop].argument[0]].u8) {
    if (enters) *id = end_of_loop(interpreter->program, loop);
    return true;
  }
  *id = loop;
  bool tests_first = code[loop].argument[1];
  return (enters && tests_first) || ++interpreter->value[loop].i64 <= interpreter->max_iterations;
}

bool gp_interpret_combine(const gp_interpreter *interpreter, const gp_value *left,
                          const gp_value *right, gp_value *result) {
  const gp_program *program = interpreter->program;
  gp_value *value = memset(interpreter->value, 0, program->length * sizeof *value);
  for (gp_id id = 1; id < program->length; id++) {
    if (!interpreter->last_use[id]) continue;
    const uint16_t *argument = program->code[id].argument;
    switch (program->code[id].op) {
    case GP_OP_PARAMETER:
      value[id] = (argument[0] < GP_MAX_PARTS ? left : right)[argument[0] % GP_MAX_PARTS];
      break;
    case GP_OP_VARIABLE: value[id] = value[argument[0]]; break;
    case GP_OP_ASSIGN: value[argument[0]] = value[argument[1]]; break;
    case GP_OP_LOOP:
    case GP_OP_REPEAT:
      if (!branch(interpreter, &id)) return false;
      break;
    default: value[id] = gp_compute_instruction(program, interpreter->constant, id, value, 0);
    }
  }
  const gp_routine *combine = &program->routine[GP_COMBINE];
  for (int k = 0; k < combine->count; k++) result[k] = value[combine->result[k]];
  return value[combine->fault].u8 == 0;
}
