// Starts programs, and adds their constants, inputs, tables and results.
#include "compile/builder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/stack.h"
#include "ir/constant_folding.h"

bool gp_new_builder(gp_builder **builder, gp_context *context) {
  *builder = calloc(1, sizeof **builder);
  if (!*builder) return gp_fail_host_memory();
  (*builder)->context = context;
  (*builder)->sites.site = (*builder)->site;
  return true;
}

void gp_free_builder(gp_builder *builder) {
  if (builder) gp_clear_optimiser_cache(&builder->optimised);
  free(builder);
}

void gp_begin_program(gp_builder *builder, gp_device *device, gp_kernel_kind kind) {
  builder->device = device;
  builder->overflowed = false;
  builder->may_gain_by_optimising = false;
  builder->options = builder->context->defaults;
  builder->depth = builder->first_own_table = 0;
  builder->guard = 0;
  builder->sites.count = 0;
  builder->sites.numbering = GP_FROM_ONE;
  builder->walk.visits = 0;
  builder->lists.count = builder->shape_constants.count = builder->origins.count = 0;
  // Given a constant size, compilers would use a string instruction, which is slow to start.
  memset(&builder->program, 0, gp_program_size(&builder->program));
  builder->program.kind = (uint8_t)kind;
  builder->program.length = 1;
}

bool gp_descend(gp_builder *builder) {
  if (builder->depth == GP_MAX_NESTING)
    return gp_fail("views and loops are nested more than %d deep", GP_MAX_NESTING);
  if (!gp_check_stack(GP_NESTING_STACK_KIB))
    return gp_fail("the C stack is too small for views and loops that nest more than %d deep",
                   builder->depth);
  builder->depth++;
  return true;
}

// Equal numbers share a slot only once there are many. Sharing makes the program depend on their
// values, so other values would need another kernel.
static int place_constant(gp_builder *builder, gp_value value) {
  int count = builder->program.constant_count;
  for (int k = GP_MAX_NUMBERS; k < count; k++) {
    if (builder->constant[k].u64 == value.u64) return k;
  }
  if (count == GP_MAX_CONSTANTS) {
    builder->overflowed = true;
    return 0;
  }
  builder->constant[count] = value;
  return builder->program.constant_count++;
}

gp_id gp_emit_constant(gp_builder *builder, gp_type type, gp_value value) {
  return gp_emit(builder, GP_OP_CONSTANT, type, place_constant(builder, value), 0, 0);
}

gp_term gp_declare_input(gp_builder *builder, gp_type type) {
  int number = builder->program.input_count++;
  builder->program.input[number].type = (uint8_t)type;
  return (gp_term){.id = gp_emit(builder, GP_OP_INPUT, type, number, 0, 0)};
}

static int find_span(const gp_span *known, int count, gp_span span) {
  int number = 0;
  while (number < count && !gp_same_span(known[number], span)) number++;
  return number;
}

// Equal spans share an input only for reading the previous element. If they always did, a + a would
// need another kernel than a + b.
bool gp_add_input(gp_builder *builder, gp_span span, bool previous, gp_term *term) {
  gp_program *program = &builder->program;
  int number =
      previous ? find_span(builder->input, program->input_count, span) : program->input_count;
  if (number == GP_MAX_INPUTS)
    return gp_fail("a call reads at most %d vectors in step", GP_MAX_INPUTS);
  if (number == program->input_count) {
    builder->input[number] = span;
    *term = gp_declare_input(builder, span.vector->type);
  }
  program->input[number].access |= (span.skip ? GP_STRIDED : 0) | (previous ? GP_LAGGED : 0);
  if (previous)
    *term = (gp_term){.id = gp_emit(builder, GP_OP_INPUT, span.vector->type, number, true, 0)};
  return true;
}

static bool place_table(gp_builder *builder, gp_span span, int number) {
  if (number == GP_MAX_TABLES)
    return gp_fail("a call indexes at most %d vectors, and lists of numbers", GP_MAX_TABLES);
  if (number == builder->program.table_count) builder->table[builder->program.table_count++] = span;
  return true;
}

bool gp_add_host_table(gp_builder *builder, gp_host_table table, int64_t length, int *number) {
  for (*number = 0; *number < builder->program.table_count; ++*number) {
    if (!builder->table[*number].vector && builder->host_table[*number].elements == table.elements)
      return true;
  }
  if (!place_table(builder, (gp_span){.length = length}, *number)) return false;
  builder->host_table[*number] = table;
  return true;
}

bool gp_add_table(gp_builder *builder, gp_span span, int *number) {
  if (!builder->device) builder->device = gp_device_of(span.vector);
  if (!gp_check_device(gp_device_of(span.vector), builder->device)) return false;
  int first = builder->first_own_table;
  *number = first + find_span(builder->table + first, builder->program.table_count - first, span);
  return place_table(builder, span, *number);
}

// The cast is done now, so that the program is the same whether or not the value fits.
gp_id gp_emit_literal(gp_builder *builder, gp_literal literal, gp_type type) {
  gp_value value;
  if (!gp_literal_to(literal, type, &value))
    value = gp_compute_cast(literal.value, literal.type, type);
  return gp_emit_constant(builder, type, value);
}

uint8_t gp_origin_of(gp_builder *builder, const gp_expr *number, bool is_capture) {
  enum { FEW_CONSTANTS = 16 }; // a small function keeps the kernel of the same composition
  gp_origins *all = &builder->origins;
  if (builder->program.constant_count < FEW_CONSTANTS) return 0;
  for (int k = 0; k < all->count; k++) {
    const gp_expr *known = all->known[k].expr;
    bool is_equal = known->literal.type == number->literal.type &&
                    known->literal.value.u64 == number->literal.value.u64;
    if (known == number || (is_equal && !is_capture && !all->known[k].is_capture))
      return (uint8_t)(k + 1);
  }
  if (all->count == UINT8_MAX) return 0;
  all->known[all->count].expr = number;
  all->known[all->count].number = -1;
  all->known[all->count].is_capture = is_capture;
  return (uint8_t)++all->count;
}

gp_id gp_emit_shared_literal(gp_builder *builder, gp_term term, gp_type type) {
  gp_program *program = &builder->program;
  gp_id id = gp_emit_literal(builder, gp_literal_of(term), type);
  if (builder->overflowed) return id;
  uint16_t *number = &program->code[id].argument[0];
  int *known = &builder->origins.known[term.origin - 1].number;
  gp_type *known_type = &builder->origins.known[term.origin - 1].type;
  bool is_new = *number == program->constant_count - 1 && *number < GP_MAX_NUMBERS;
  if (is_new && *known >= 0 && *known_type == type &&
      builder->constant[*known].u64 == builder->constant[*number].u64) {
    program->constant_count--;
    *number = (uint16_t)*known;
  }
  *known = *number;
  *known_type = type;
  return id;
}

// A composition's nodes have no place, so within a function they take that of its call.
const char *gp_current_place(const gp_builder *builder) {
  const gp_walk *walk = &builder->walk;
  for (int k = walk->count.frames - 1; walk->is_active && k >= 0 && walk->frame[k].scope.captured;
       k--) {
    if (walk->frame[k].expr->place) return walk->frame[k].expr->place;
  }
  return NULL;
}

int gp_add_site(gp_builder *builder, gp_fault_site site) {
  if (builder->sites.count == GP_MAX_SITES) {
    builder->overflowed = true;
    builder->sites.count--;
  }
  if (!site.place) site.place = gp_current_place(builder);
  builder->site[builder->sites.count] = site;
  return GP_FIRST_SITE + builder->sites.count++;
}

gp_id gp_check_f32_range(gp_builder *builder, gp_term number) {
  if (number.literal_type != GP_F64) return number.fault;
  double exact = number.literal_value.f64;
  float rounded = gp_compute_cast(number.literal_value, GP_F64, GP_F32).f32;
  bool vanishes = fpclassify(rounded) == FP_ZERO && exact != 0;
  if (!vanishes && !(isinf(rounded) && !isinf(exact))) return number.fault;
  gp_id fault = gp_fault_if(builder, gp_emit_immediate(builder, GP_BOOL, true),
                            vanishes ? GP_FAULT_F32_ZERO : GP_FAULT_F32_INFINITY);
  return gp_merge_faults(builder, number.fault, fault);
}

gp_id gp_holds_without_fault(gp_builder *builder, gp_term condition) {
  gp_id holds = gp_cast(builder, condition, GP_BOOL).id;
  if (!condition.fault) return holds;
  gp_id none = gp_emit_immediate(builder, GP_U8, 0);
  gp_id is_valid = gp_emit(builder, GP_OP_EQ, GP_BOOL, condition.fault, none, 0);
  return gp_emit(builder, GP_OP_BAND, GP_BOOL, holds, is_valid, 0);
}

gp_id gp_guard_with(gp_builder *builder, gp_term condition) {
  gp_id holds = gp_holds_without_fault(builder, condition);
  return builder->guard ? gp_emit(builder, GP_OP_BAND, GP_BOOL, holds, builder->guard, 0) : holds;
}

void gp_guard_unless(gp_builder *builder, gp_id condition) {
  gp_id opposite =
      gp_emit(builder, GP_OP_BXOR, GP_BOOL, condition, gp_emit_immediate(builder, GP_BOOL, 1), 0);
  builder->guard = builder->guard
                       ? gp_emit(builder, GP_OP_BAND, GP_BOOL, builder->guard, opposite, 0)
                       : opposite;
}

void gp_add_result(gp_builder *builder, gp_routine_id routine, gp_term term, gp_type type) {
  gp_routine *target = &builder->program.routine[routine];
  term = gp_cast(builder, term, type);
  gp_add_fault(builder, routine, term.fault);
  target->result[target->count++] = term.id;
}
