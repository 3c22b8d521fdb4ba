// A case for each primitive and cast at each type, generated from the table of operations.
#include "ir/constant_folding.h"

#include "base/float_mode.h"
#include "ir/primitives.h"

#define READ(T, operand) gp_from_bits_##T((operand).u64)
#define PAIR(first, type) ((first)*GP_TYPE_COUNT + (type))

// The bytes beyond a narrow result stay zero, so equal values compare equal as words.
#define CASE(label, result)                                                                        \
  case label:                                                                                      \
    memcpy(&value, &(__typeof__(result)){result}, sizeof(__typeof__(result)));                     \
    break;

#define CAST_CASE(TO, To, FROM, From, kind)                                                        \
  CASE(PAIR(GP_##FROM, GP_##TO), GP_CALL_CAST(To, FROM, From, kind, READ))
#define CAST_CASES(id, name, T, kind) GP_EACH_OF_ALL(CAST_CASE, id, T, kind)

static gp_value compute_cast(gp_value a, gp_type from, gp_type to) {
  gp_value value = {0};
  switch (PAIR(from, to)) {
    GP_TYPES(CAST_CASES)
  default: break;
  }
  return value;
}

#define PRIMITIVE_CASE(TYPE, T, id, name, arity, rule)                                             \
  CASE(PAIR(GP_OP_##id, GP_##TYPE), GP_CALL_PRIMITIVE(name, arity, rule, T, READ))
#define PRIMITIVE_CASES(id, name, arity, rule, identity, TYPES)                                    \
  GP_EACH_OF_##TYPES(PRIMITIVE_CASE, id, name, arity, rule)

static gp_value compute_primitive(gp_op op, gp_type type, gp_value a, gp_value b, gp_value c) {
  gp_value value = {0};
  switch (PAIR(op, type)) {
    GP_PRIMITIVES(PRIMITIVE_CASES)
  default: break;
  }
  return value;
}

static gp_value compute(const gp_computation *c) {
  return c->op == GP_OP_CAST
             ? compute_cast(c->operand[0], c->type, c->to)
             : compute_primitive(c->op, c->type, c->operand[0], c->operand[1], c->operand[2]);
}

// The result must be a device's, whatever floating-point mode the host has set. The volatile copies
// keep the arithmetic between the two changes of mode.
gp_value gp_compute(const gp_computation *c) {
  if (!(gp_is_float(c->type) || gp_is_float(c->to)) || gp_is_float_mode_default())
    return compute(c);
  gp_float_mode host_mode = gp_reset_float_mode();
  const gp_computation *volatile copy = c;
  volatile gp_value result = compute(copy);
  gp_restore_float_mode(&host_mode);
  return result;
}

gp_value gp_compute_cast(gp_value a, gp_type from, gp_type to) {
  return gp_compute(&(gp_computation){GP_OP_CAST, from, to, {a}});
}

static gp_value compute_fault(const gp_instruction *instruction, gp_id id,
                              const gp_value *operand) {
  if (instruction->op == GP_OP_FIRST_FAULT) return operand[operand[0].u8 <= GP_NO_FAULT];
  if (instruction->op == GP_OP_CHOOSE_FAULT) return operand[operand[0].u8 ? 1 : 2];
  return (gp_value){
      .u64 = operand[0].u8 ? (uint64_t)id << 8 | gp_site_byte(instruction->argument[1]) : 0};
}

gp_value gp_compute_instruction(const gp_program *program, const gp_value *constant, gp_id id,
                                const gp_value *known, gp_id first) {
  const gp_instruction *instruction = &program->code[id];
  if (instruction->op == GP_OP_CONSTANT) return constant[instruction->argument[0]];
  if (instruction->op == GP_OP_IMMEDIATE)
    return gp_compute_cast((gp_value){.u64 = instruction->argument[0]}, GP_U64, instruction->type);
  gp_computation c = {instruction->op, gp_operand_type(program, instruction),
                      .to = instruction->type};
  for (int k = 0; k < gp_operand_count(instruction); k++)
    c.operand[k] = known[instruction->argument[k] - first];
  return gp_gives_fault(instruction) ? compute_fault(instruction, id, c.operand) : gp_compute(&c);
}
