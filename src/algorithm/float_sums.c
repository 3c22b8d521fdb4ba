// The first pass is the same program with its other effects turned off. If a term can depend on
// what its element has stored, the stores must stay, and are undone afterwards.
//
// On the CPU, the first pass is at first an attempt at exact sums. If that succeeds, the second
// pass has only the other effects, if there are any. If not, the usual two passes follow.
#include "algorithm/float_sums.h"

#include <stdlib.h>
#include <string.h>

#include "common/float_sum.h"
#include "compile/effects/accesses.h"
#include "compile/shorthands.h"
#include "runtime/recording.h"
#include "runtime/transfer.h"

#define EACH_INSTRUCTION(program, at)                                                              \
  for (gp_instruction *at = (program)->code + 1; at < (program)->code + (program)->length; at++)

// The widest digits of which a limb holds that many. Few widths make for few kernels.
static int digit_bits_for(int64_t terms) {
  static const int widths[] = {36, 27, 22, 18};
  size_t k = 0;
  while (k + 1 < sizeof widths / sizeof *widths && terms > INT64_C(1) << (63 - widths[k])) k++;
  return widths[k];
}

// A table of sums is as long as its target, though its vector has several words for each place.
static bool add_table_of_sums(gp_builder *builder, gp_float_sums *all, int k, int *table) {
  return gp_add_table(builder, (gp_span){&all->table[k].sums, 0, all->table[k].target.length, 0},
                      table);
}

// A copy of the target, and a zero after it.
static bool copy_target(const gp_call *call, gp_vector *sums, gp_span target) {
  return gp_new_vector(sums, call->stream, target.vector->type, target.length + 1) &&
         gp_copy_bytes(call->stream, (gp_span){sums, 0, target.length, 0}, target) &&
         gp_clear(call->stream, (gp_span){sums, target.length, 1, 0});
}

static bool make_sums(const gp_call *call, gp_float_sums *all, gp_span target) {
  gp_vector *sums = &all->table[all->count].sums;
  all->table[all->count++].target = target;
  if (all->digit_bits == GP_EXACT_SUMS) return copy_target(call, sums, target);
  gp_float_format format = gp_format_of_size((int)gp_type_size(target.vector->type));
  int64_t words = target.length * gp_limb_count(format, all->digit_bits) + (target.length + 1) / 2;
  return gp_new_vector(sums, call->stream, GP_I64, words) && gp_clear(call->stream, gp_whole(sums));
}

static bool redirect_terms(const gp_call *call, gp_float_sums *all) {
  gp_builder *builder = call->builder;
  EACH_INSTRUCTION(&builder->program, at) {
    if (at->op != GP_OP_SUM_TERM) continue;
    gp_span target = builder->table[gp_table_of(at)];
    int k = 0, table;
    while (k < all->count && !gp_same_span(all->table[k].target, target)) k++;
    if ((k == all->count && !make_sums(call, all, target)) ||
        !add_table_of_sums(builder, all, k, &table))
      return false;
    gp_mark_table_written(builder, table);
    at->argument[3] = (uint16_t)table;
  }
  return true;
}

// The last instruction that can run before a read has run for the last time.
static gp_id last_before(const gp_program *program, gp_id read) {
  gp_id last = read;
  for (gp_id id = read; id < program->length; id++) {
    if (gp_ends_loop(program->code[id].op) && program->code[id].argument[0] < read) last = id;
  }
  return last;
}

static bool is_read_again(const gp_builder *builder, const gp_id *last_use, gp_id store) {
  const gp_program *program = &builder->program;
  gp_span stored = builder->table[gp_table_of(&program->code[store])];
  for (gp_id id = 1; id < program->length; id++) {
    if (last_use[id] && program->code[id].op == GP_OP_ORDERED_READ &&
        gp_overlap(stored, builder->table[gp_table_of(&program->code[id])]) &&
        store < last_before(program, id))
      return true;
  }
  return false;
}

// Turns on the stores that the first pass needs. Each may need further reads.
static bool restore_needed_stores(const gp_call *call, gp_float_sums *all,
                                  const gp_instruction *whole, gp_id *last_use) {
  gp_builder *builder = call->builder;
  gp_program *program = &builder->program;
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    gp_find_last_uses(program, &program->routine[GP_LOAD], last_use);
    for (gp_id id = 1; id < program->length; id++) {
      gp_instruction *at = &program->code[id];
      if (at->op != GP_OP_STORE || at->argument[0] != GP_NEVER ||
          !is_read_again(builder, last_use, id))
        continue;
      *at = whole[id];
      has_changed = true;
      gp_vector *saved = &all->saved[gp_table_of(at)];
      if (gp_is_freed(saved) && !gp_clone(call->stream, saved, builder->table[gp_table_of(at)]))
        return false;
    }
  }
  return true;
}

static bool undo_stores(const gp_call *call, gp_float_sums *all) {
  for (int k = 0; k < call->builder->program.table_count; k++) {
    if (!gp_is_freed(&all->saved[k]) &&
        !gp_copy_bytes(call->stream, call->builder->table[k], gp_whole(&all->saved[k])))
      return gp_fail_without_retry();
  }
  return true;
}

// Runs the program with its terms as instructions `op`, and its other effects turned off.
static bool run_first_pass(const gp_call *call, int64_t length, gp_float_sums *all, gp_op op) {
  gp_program *program = &call->builder->program;
  size_t bytes = program->length * sizeof *program->code;
  gp_instruction *whole = malloc(bytes + program->length * sizeof(gp_id));
  if (!whole) return gp_fail_host_memory();
  memcpy(whole, program->code, bytes);
  bool is_whole = op == GP_OP_SUM_TERM;
  EACH_INSTRUCTION(program, at) {
    if (at->op == GP_OP_SUM_TERM) {
      at->op = (uint8_t)op;
    } else if (gp_is_effect(at->op)) {
      at->argument[0] = GP_NEVER;
      is_whole = false;
    }
  }
  gp_id fault = program->routine[GP_LOAD].fault;
  if (!is_whole) program->routine[GP_LOAD].fault = 0; // the second pass meets the same faults
  bool done = restore_needed_stores(call, all, whole, (gp_id *)(whole + program->length)) &&
              gp_launch(call, (gp_launch_parameters){.length = length}) && undo_stores(call, all);
  memcpy(program->code, whole, bytes);
  program->routine[GP_LOAD].fault = fault;
  all->has_run_whole = is_whole;
  free(whole);
  return done;
}

// The attempt's outcome is read at once, so it cannot be recorded or compiled ahead. Its tables
// are copied back whole, so they must not overlap.
static bool may_sum_exactly(const gp_call *call) {
  const gp_builder *builder = call->builder;
  const gp_observers *observers = &builder->context->observers;
  if (!gp_is_cpu(call->stream->device) || gp_active_recording(builder->context) ||
      observers->dump_job || observers->precompile_job)
    return false;
  for (int k = builder->first_own_table; k < builder->program.table_count; k++) {
    for (int other = builder->first_own_table; other < k; other++) {
      if (gp_is_table_written(builder, k) && gp_is_table_written(builder, other) &&
          gp_overlap(builder->table[k], builder->table[other]))
        return false;
    }
  }
  return true;
}

static bool has_attempt_failed(const gp_float_sums *all) {
  bool has_failed = false;
  for (int k = 0; k < all->count; k++) {
    const gp_vector *sums = &all->table[k].sums;
    has_failed |= ((const char *)sums->data)[gp_bytes_of(sums->type, sums->length - 1)] != 0;
  }
  return has_failed;
}

// Turns the terms off, after exact sums have been found.
static void remove_terms(gp_program *program) {
  EACH_INSTRUCTION(program, at) {
    if (at->op != GP_OP_SUM_TERM) continue;
    at->op = GP_OP_STORE;
    at->argument[0] = GP_NEVER;
  }
}

// Gives each table of sums new memory, for the usual passes.
static bool make_sums_again(const gp_call *call, gp_float_sums *all) {
  int count = all->count;
  for (all->count = 0; all->count < count;) {
    gp_free_vector(&all->table[all->count].sums);
    if (!make_sums(call, all, all->table[all->count].target)) return false;
  }
  return true;
}

bool gp_begin_float_sums(const gp_call *call, int64_t length, gp_float_sums *sums) {
  gp_builder *builder = call->builder;
  if (builder->accesses.terms == 0) return true;
  int digit_bits = digit_bits_for(gp_bounded_product(length, builder->accesses.terms));
  sums->digit_bits = may_sum_exactly(call) ? GP_EXACT_SUMS : digit_bits;
  builder->program.digit_bits = (uint8_t)sums->digit_bits;
  if (!redirect_terms(call, sums)) return false;
  if (sums->digit_bits == GP_EXACT_SUMS) {
    if (!run_first_pass(call, length, sums, GP_OP_SUM_TERM)) return false;
    if (!has_attempt_failed(sums)) {
      remove_terms(&builder->program);
      return true;
    }
    sums->digit_bits = digit_bits;
    builder->program.digit_bits = (uint8_t)digit_bits;
    if (!make_sums_again(call, sums)) return false;
  }
  return run_first_pass(call, length, sums, GP_OP_SUM_SCALE);
}

static bool add_totals(const gp_call *call, gp_float_sums *all, int k) {
  gp_span target = all->table[k].target;
  if (all->digit_bits == GP_EXACT_SUMS)
    return gp_copy_bytes(call->stream, target, (gp_span){&all->table[k].sums, 0, target.length, 0});
  gp_builder *builder = gp_begin_effects(call);
  uint8_t type = (uint8_t)target.vector->type;
  int to, from;
  if (!gp_add_table(builder, target, &to) || !add_table_of_sums(builder, all, k, &from))
    return false;
  gp_mark_table_written(builder, to);
  builder->program.digit_bits = (uint8_t)all->digit_bits;
  gp_term offset =
      gp_binary(builder, GP_OP_SUB, gp_index(builder), gp_immediate(builder, GP_I64, 1));
  gp_id place = gp_cast(builder, offset, GP_U64).id;
  gp_id length = gp_emit_constant(builder, GP_U64, (gp_value){.i64 = target.length});
  gp_id former = gp_emit_ordered(
      builder,
      (gp_instruction){GP_OP_ORDERED_READ, type, {GP_ALWAYS, place, length, (uint16_t)to}});
  gp_id total = gp_emit_ordered(
      builder, (gp_instruction){GP_OP_SUM_TOTAL, type, {GP_ALWAYS, place, former, (uint16_t)from}});
  gp_emit_ordered(builder,
                  (gp_instruction){GP_OP_STORE, type, {GP_ALWAYS, place, total, (uint16_t)to}});
  return gp_launch(call, (gp_launch_parameters){.length = target.length});
}

bool gp_end_float_sums(const gp_call *call, gp_float_sums *sums) {
  for (int k = 0; k < sums->count; k++) {
    if (!add_totals(call, sums, k)) return false;
  }
  return true;
}

void gp_free_float_sums(gp_float_sums *sums) {
  for (int k = 0; k < GP_MAX_TABLES; k++) {
    gp_free_vector(&sums->table[k].sums);
    gp_free_vector(&sums->saved[k]);
  }
}
