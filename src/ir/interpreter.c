// Steps through a routine's instructions with a program counter.
#include "ir/interpreter.h"

#include <stdlib.h>

#include "base/error.h"
#include "ir/constant_folding.h"

bool gp_open_interpreter(gp_interpreter *interpreter, const gp_program *program,
                         const gp_value *constant, gp_id first, int64_t max_iterations,
                         gp_interrupt *interrupt) {
  gp_value *value = malloc(program->length * (sizeof(gp_value) + sizeof(gp_id)));
  if (!value) return gp_fail_host_memory();
  *interpreter = (gp_interpreter){.program = program,
                                  .constant = constant,
                                  .first = first,
                                  .max_iterations = max_iterations,
                                  .value = value,
                                  .last_use = (gp_id *)(value + program->length),
                                  .interrupt = interrupt};
  gp_find_last_uses(program, &program->routine[GP_COMBINE], interpreter->last_use);
  return true;
}

void gp_close_interpreter(gp_interpreter *interpreter) { free(interpreter->value); }

// Counts an iteration of the loop, and returns whether it may run.
static bool may_iterate(const gp_interpreter *interpreter, gp_id loop) {
  enum { ITERATIONS_BETWEEN_POLLS = 64 };
  int64_t done = interpreter->value[loop].i64++;
  return done < interpreter->max_iterations &&
         (done % ITERATIONS_BETWEEN_POLLS != 0 ||
          !gp_worker_must_stop(interpreter->interrupt, interpreter->worker));
}

// Runs the LOOP or REPEAT at `*id`, and leaves there the instruction after which to go on. False if
// the loop has passed its limit.
static bool branch(const gp_interpreter *interpreter, gp_id *id) {
  const gp_instruction *code = interpreter->program->code;
  bool enters = code[*id].op == GP_OP_LOOP;
  gp_id loop = enters ? *id : code[*id].argument[0];
  if (!interpreter->value[code[loop].argument[0]].u8) {
    if (enters) *id = gp_end_of_region(interpreter->program, loop);
    return true;
  }
  *id = loop;
  bool tests_first = code[loop].argument[1];
  return (enters && tests_first) || may_iterate(interpreter, loop);
}

// Runs the instruction at `*id`, which reads only other instructions. Otherwise as `branch`.
static bool step(const gp_interpreter *interpreter, gp_id *id) {
  const gp_program *program = interpreter->program;
  const uint16_t *argument = program->code[*id].argument;
  gp_value *value = interpreter->value;
  switch (program->code[*id].op) {
  case GP_OP_VARIABLE: value[*id] = value[argument[0]]; break;
  case GP_OP_ASSIGN: value[argument[0]] = value[argument[1]]; break;
  case GP_OP_LOOP:
  case GP_OP_REPEAT: return branch(interpreter, id);
  default: value[*id] = gp_compute_instruction(program, interpreter->constant, *id, value, 0);
  }
  return true;
}

static gp_value element_at(const void *vector, gp_type type, int64_t offset) {
  gp_value element = {0};
  memcpy(&element, (const char *)vector + offset * (int64_t)gp_type_size(type), gp_type_size(type));
  return element;
}

// The value of an instruction that reads the job's vectors, or the element's index.
static gp_value read_job(const gp_job *job, const gp_instruction *instruction,
                         const gp_value *value, int64_t element) {
  const uint16_t *argument = instruction->argument;
  if (instruction->op == GP_OP_INDEX) return (gp_value){.i64 = element + 1};
  if (instruction->op == GP_OP_INPUT) {
    element -= argument[1] && element > 0;
    return element_at(job->input[argument[0]], instruction->type,
                      element * job->input_step[argument[0]]);
  }
  return value[argument[0]].u64 < value[argument[1]].u64
             ? element_at(job->table[argument[2]], instruction->type, value[argument[0]].i64)
             : (gp_value){0};
}

// Runs an instruction on an array. The value of an ARRAY is where its elements start in `value`.
static void use_array(const gp_instruction *instruction, gp_id id, gp_value *value) {
  const uint16_t *argument = instruction->argument;
  if (instruction->op == GP_OP_ARRAY) {
    memset(&value[value[id].u64], 0, argument[1] * sizeof *value);
  } else if (value[argument[0]].u8 && instruction->op == GP_OP_ARRAY_READ) {
    value[id] = value[value[argument[2]].u64 + value[argument[1]].u32];
  } else if (value[argument[0]].u8) {
    value[value[argument[3]].u64 + value[argument[1]].u32] = value[argument[2]];
  }
}

// The arrays follow the instructions' values. Gives the size of both, and with `value` places them.
static size_t place_arrays(const gp_program *program, gp_value *value) {
  size_t count = program->length;
  for (gp_id id = 1; id < program->length; id++) {
    if (program->code[id].op != GP_OP_ARRAY) continue;
    if (value) value[id].u64 = count;
    count += program->code[id].argument[1];
  }
  return count;
}

// A fault ends the loops around it, so the offset that its site has checked keeps its value.
static gp_fault find_fault(const gp_interpreter *interpreter, const gp_job *job, int64_t element) {
  const gp_program *program = job->program;
  gp_value *value = interpreter->value;
  for (gp_id id = 1; id < program->length; id++) {
    gp_op op = program->code[id].op;
    if (!interpreter->last_use[id]) continue;
    if (op == GP_OP_INDEX || op == GP_OP_INPUT || op == GP_OP_AT)
      value[id] = read_job(job, &program->code[id], value, element);
    else if (gp_is_ordered(op))
      use_array(&program->code[id], id, value);
    else if (!step(interpreter, &id))
      return (gp_fault){gp_runaway_site(program, id), GP_FAULT_STOPS, element, 0};
  }
  gp_id origin = gp_origin_of_fault(value[gp_detailed_fault(program)]);
  if (!origin) return (gp_fault){GP_FAULT_CHANGED, GP_FAULT_OVERALL, GP_NO_ELEMENT, 0};
  const uint16_t *argument = program->code[origin].argument;
  return (gp_fault){argument[1], GP_FAULT_IN_INPUT, element, value[argument[2]].i64};
}

bool gp_interpret_fault(const gp_job *job, int64_t element, gp_interrupt *interrupt, int worker,
                        gp_fault *fault) {
  const gp_program *program = job->program;
  size_t count = place_arrays(program, NULL);
  gp_value *value = calloc(count, sizeof(gp_value) + sizeof(gp_id));
  if (!value) return false;
  (void)place_arrays(program, value);
  gp_interpreter interpreter = {.program = program,
                                .constant = job->constant,
                                .max_iterations = job->max_iterations,
                                .value = value,
                                .last_use = (gp_id *)(value + count),
                                .interrupt = interrupt,
                                .worker = worker};
  gp_find_last_uses(program, &(gp_routine){.fault = gp_detailed_fault(program)},
                    interpreter.last_use);
  *fault = find_fault(&interpreter, job, element);
  free(value);
  return true;
}

gp_outcome gp_interpret_combine(const gp_interpreter *interpreter, const gp_value *left,
                                const gp_value *right, gp_value *result) {
  const gp_program *program = interpreter->program;
  gp_value *value = memset(interpreter->value, 0, program->length * sizeof *value);
  for (gp_id id = interpreter->first; id < program->length; id++) {
    if (!interpreter->last_use[id]) continue;
    int number = program->code[id].argument[0];
    if (program->code[id].op == GP_OP_PARAMETER)
      value[id] = (number < GP_MAX_PARTS ? left : right)[number % GP_MAX_PARTS];
    else if (!step(interpreter, &id))
      return GP_RAN_AWAY;
  }
  const gp_routine *combine = &program->routine[GP_COMBINE];
  for (int k = 0; k < combine->count; k++) result[k] = value[combine->result[k]];
  return value[combine->fault].u8 == 0 ? GP_COMPUTED : GP_FAULTED;
}

// Sets value[id] if it is the same for every element, and tells whether it is.
static bool propagate(const gp_program *program, const gp_value *constant, gp_id id,
                      const bool *is_known, gp_value *value) {
  const gp_instruction *instruction = &program->code[id];
  const uint16_t *argument = instruction->argument;
  if (instruction->op == GP_OP_WHERE || instruction->op == GP_OP_CHOOSE_FAULT) {
    gp_id yes = argument[1], no = argument[2], taken = value[argument[0]].u8 ? yes : no;
    value[id] = value[taken];
    return is_known[argument[0]] ? is_known[taken]
                                 : is_known[yes] && is_known[no] && value[yes].u64 == value[no].u64;
  }
  bool is_computable = instruction->op <= GP_OP_CAST || instruction->op == GP_OP_CONSTANT ||
                       instruction->op == GP_OP_IMMEDIATE || instruction->op == GP_OP_FAULT ||
                       instruction->op == GP_OP_FIRST_FAULT;
  for (int k = 0; k < gp_operand_count(instruction); k++) is_computable &= is_known[argument[k]];
  if (is_computable) value[id] = gp_compute_instruction(program, constant, id, value, 0);
  return is_computable;
}

bool gp_may_fault(const gp_program *program, const gp_value *constant, bool *may_fault) {
  gp_value *value = calloc(program->length, sizeof(gp_value) + sizeof(bool));
  if (!value) return gp_fail_host_memory();
  bool *is_known = (bool *)(value + program->length);
  for (gp_id id = 1; id < program->length; id++)
    is_known[id] = propagate(program, constant, id, is_known, value);
  *may_fault = program->has_loops;
  for (int k = 0; k < GP_ROUTINE_COUNT; k++) {
    gp_id fault = program->routine[k].fault;
    *may_fault |= fault && (!is_known[fault] || value[fault].u64 != 0);
  }
  free(value);
  return true;
}
