// One rule for each operation. They take no account of branches, so a bound holds wherever the
// instruction is moved. A result that might wrap around gets all the values of its type.
#include "optimise/intervals.h"

#include "ir/constant_folding.h"

typedef gp_wide_integer wide;

static const gp_interval EMPTY = {.least = 1, .most = 0};

static wide lesser(wide a, wide b) { return a < b ? a : b; }
static wide greater(wide a, wide b) { return a > b ? a : b; }
static gp_interval between(wide least, wide most) {
  return (gp_interval){.least = least, .most = most};
}
static bool is_empty(gp_interval a) { return a.least > a.most; }

static gp_interval all_of(gp_type type) {
  if (type == GP_BOOL || gp_is_float(type)) return between(0, 1); // a float's bounds mean nothing
  wide count = (wide)1 << 8 * gp_type_size(type);
  return gp_is_signed(type) ? between(-count / 2, count / 2 - 1) : between(0, count - 1);
}

static gp_interval exactly(gp_type type, gp_value value) {
  wide number = gp_is_float(type) ? 0
                : type == GP_U64  ? (wide)value.u64
                                  : (wide)gp_literal_from(type, &value).value.i64;
  return (gp_interval){number, number, value, true};
}

static gp_interval product(gp_interval a, gp_interval b, gp_interval all) {
  wide corner[4];
  if (__builtin_mul_overflow(a.least, b.least, &corner[0]) ||
      __builtin_mul_overflow(a.least, b.most, &corner[1]) ||
      __builtin_mul_overflow(a.most, b.least, &corner[2]) ||
      __builtin_mul_overflow(a.most, b.most, &corner[3]))
    return all;
  return between(lesser(lesser(corner[0], corner[1]), lesser(corner[2], corner[3])),
                 greater(greater(corner[0], corner[1]), greater(corner[2], corner[3])));
}

static wide floor_quotient(wide a, wide b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }

static gp_interval quotient(gp_interval a, gp_interval b, gp_interval all) {
  if (b.least != b.most || b.least == 0) return all;
  wide first = floor_quotient(a.least, b.least), last = floor_quotient(a.most, b.least);
  return between(lesser(first, last), greater(first, last));
}

static gp_interval remainder_of(gp_interval a, gp_interval b, gp_interval all) {
  if (b.most < 0) return between(b.least + 1, 0);
  if (b.least <= 0) return all;
  return a.least >= 0 && a.most < b.least ? between(a.least, a.most) : between(0, b.most - 1);
}

static gp_interval masked(gp_interval a, gp_interval b, gp_interval all) {
  if (a.least < 0 && b.least < 0) return all;
  return between(0, lesser(a.least < 0 ? all.most : a.most, b.least < 0 ? all.most : b.most));
}

static gp_interval shifted(gp_op op, gp_interval a, gp_interval count, gp_interval all) {
  if (a.least < 0 || count.least != count.most || count.least < 0 || count.least > 62) return all;
  int bits = (int)count.least;
  return op == GP_OP_SHR ? between(a.least >> bits, a.most >> bits)
                         : between(a.least << bits, a.most << bits);
}

// As if the type had no limits.
static gp_interval apply(gp_op op, gp_interval a, gp_interval b, gp_interval c, gp_interval all) {
  switch (op) {
  case GP_OP_UNLIKELY:
  case GP_OP_CAST: return between(a.least, a.most);
  case GP_OP_ADD: return between(a.least + b.least, a.most + b.most);
  case GP_OP_SUB: return between(a.least - b.most, a.most - b.least);
  case GP_OP_NEG: return between(-a.most, -a.least);
  case GP_OP_ABS: return between(greater(a.least, 0), greater(a.most, -a.least));
  case GP_OP_MUL: return product(a, b, all);
  case GP_OP_IDIV: return quotient(a, b, all);
  case GP_OP_MOD: return remainder_of(a, b, all);
  case GP_OP_MIN: return between(lesser(a.least, b.least), lesser(a.most, b.most));
  case GP_OP_MAX: return between(greater(a.least, b.least), greater(a.most, b.most));
  case GP_OP_BAND: return masked(a, b, all);
  case GP_OP_SHL:
  case GP_OP_SHR: return shifted(op, a, b, all);
  case GP_OP_LE: return between(a.most <= b.least, a.least <= b.most);
  case GP_OP_WHERE: return between(lesser(b.least, c.least), greater(b.most, c.most));
  default: return all;
  }
}

static gp_interval compute(const gp_program *program, const gp_instruction *instruction,
                           const gp_interval *interval) {
  gp_interval operand[3] = {{0}}, all = all_of(instruction->type);
  gp_computation exact = {instruction->op, gp_operand_type(program, instruction),
                          .to = instruction->type};
  bool is_exact = true;
  for (int k = 0; k < gp_operand_count(instruction); k++) {
    operand[k] = interval[instruction->argument[k]];
    if (is_empty(operand[k])) return EMPTY;
    is_exact &= operand[k].is_exact;
    exact.operand[k] = operand[k].exact;
  }
  if (is_exact && exact.op <= GP_OP_CAST) return exactly(instruction->type, gp_compute(&exact));
  if (gp_is_float(exact.type) || gp_is_float(exact.to)) return all;
  gp_interval result = apply(exact.op, operand[0], operand[1], operand[2], all);
  return result.least < all.least || result.most > all.most ? all : result;
}

gp_id gp_limit_of_counter(const gp_program *program, gp_id variable) {
  gp_id loop = program->code[variable].argument[1];
  if (program->code[loop].op != GP_OP_LOOP || program->code[loop].argument[2] != variable) return 0;
  gp_id limit = program->code[gp_end_of_region(program, loop)].argument[2];
  return program->code[limit].type == program->code[variable].type ? limit : 0;
}

gp_id gp_iterations_of(const gp_program *program, gp_id loop) {
  gp_id count = program->code[loop].argument[1];
  return program->code[count].op == GP_OP_CAST ? program->code[count].argument[0] : count;
}

// A counter is read only inside its loop, and its limit is known once that starts.
static void bound_counter(const gp_program *program, gp_id counter, gp_interval *interval) {
  gp_id limit = counter ? gp_limit_of_counter(program, counter) : 0;
  if (!limit) return;
  gp_interval first = interval[program->code[counter].argument[0]];
  interval[counter] = is_empty(first) || is_empty(interval[limit])
                          ? EMPTY
                          : between(first.least, interval[limit].most);
}

static gp_interval interval_of(const gp_program *program, const gp_value *constant, int64_t length,
                               gp_id id, const gp_interval *interval) {
  const gp_instruction *instruction = &program->code[id];
  switch (instruction->op) {
  case GP_OP_INDEX: return between(1, length);
  case GP_OP_CONSTANT: return exactly(instruction->type, constant[instruction->argument[0]]);
  case GP_OP_IMMEDIATE: return exactly(instruction->type, (gp_value){instruction->argument[0]});
  case GP_OP_FOR:
    return between(0, lesser(interval[gp_iterations_of(program, id)].most - 1, UINT32_MAX));
  default: break;
  }
  return instruction->op <= GP_OP_CAST || instruction->op == GP_OP_UNLIKELY
             ? compute(program, instruction, interval)
             : all_of(instruction->type);
}

void gp_find_intervals(const gp_program *program, const gp_value *constant, int64_t length,
                       gp_interval *interval) {
  for (gp_id id = 1; id < program->length; id++) {
    interval[id] = interval_of(program, constant, length, id, interval);
    if (program->code[id].op == GP_OP_LOOP)
      bound_counter(program, program->code[id].argument[2], interval);
  }
}

bool gp_assumption_holds(const gp_assumption *assumption, const gp_interval *interval) {
  gp_interval value = interval[assumption->value];
  return is_empty(value) || (value.least >= assumption->least && value.most <= assumption->most);
}
