// Runs the program on each block. Threads that combine into a few places would fight over them. So
// all but the first then get tables of their own, which are combined into the job's at the end.
#include "backend/cpu/for_each.h"

#include <stdlib.h>

#include "backend/cpu/effects/atomics.h"
#include "backend/cpu/effects/exact_sums.h"
#include "backend/cpu/work.h"
#include "base/error.h"
#include "common/float_sum.h"

// Larger tables take longer to clear and combine than the threads lose by sharing them.
enum { MOST_PRIVATE_BYTES = 4 << 20 };

// How atomics change a table. The limbs of float sums count as integers that are added.
typedef struct {
  gp_op op; // 0 if none does
  gp_type type;
  int64_t length;
} target;

static size_t bytes_of(target t) { return gp_round_to_cache_lines(gp_bytes_of(t.type, t.length)); }

// False if the threads must share the tables: for the former values, or for a table with two
// atomics.
static bool find_targets(const gp_job *job, target *targets) {
  const gp_program *program = job->program;
  for (const gp_instruction *at = program->code + 1; at < program->code + program->length; at++) {
    for (int k = 0; k < gp_operand_count(at); k++) {
      if (gp_is_atomic(program->code[at->argument[k]].op)) return false;
    }
    if (!gp_is_atomic(at->op) && at->op != GP_OP_SUM_TERM) continue;
    int table = gp_table_of(at);
    target own = {at->op, at->type, job->table_length[table]};
    if (at->op == GP_OP_SUM_TERM) {
      gp_float_format format = gp_format_of_size((int)gp_type_size(at->type));
      own = (target){GP_OP_ATOMIC_ADD, GP_I64,
                     own.length * gp_limb_count(format, program->digit_bits)};
    }
    if (targets[table].op && targets[table].op != own.op) return false;
    targets[table] = own;
  }
  return true;
}

// What one thread's own tables take, or 0 if they do not pay.
static size_t private_bytes(const gp_job *job, int workers, target *targets) {
  size_t bytes = 0;
  if (!find_targets(job, targets)) return 0;
  for (int k = 0; k < job->program->table_count; k++) bytes += bytes_of(targets[k]);
  size_t share = gp_bytes_of(GP_I64, job->length / workers) << (job->program->has_loops ? 4 : 0);
  return bytes <= MOST_PRIVATE_BYTES && bytes <= share ? bytes : 0;
}

static void clear(const gp_loops *loops, target t, void *table) {
  gp_value identity = gp_identity_value(gp_operations[gp_combiner_of(t.op)].identity, t.type);
  if (t.op == GP_OP_ATOMIC_ADD && gp_is_float(t.type)) // 0 + -0 is 0, so 0 is not neutral
    identity.u64 = UINT64_C(1) << (8 * gp_type_size(t.type) - 1);
  loops->fill[t.type](table, identity, (size_t)t.length);
}

static void run_block(gp_evaluator *evaluator, int64_t first, size_t count, const void *unused) {
  (void)first;
  (void)unused;
  gp_columns no_results;
  gp_run(evaluator, GP_LOAD, count, &no_results);
}

static bool run_with_private_tables(gp_evaluator *evaluators, int workers, const target *targets,
                                    size_t bytes) {
  const gp_job *job = evaluators->job;
  size_t list_bytes = gp_round_to_cache_lines(GP_MAX_TABLES * sizeof(void *));
  char *memory = malloc((size_t)(workers - 1) * (list_bytes + bytes)), *next = memory;
  if (!memory) return gp_fail_host_memory();
  for (int worker = 1; worker < workers; worker++) {
    void **own = (void **)next;
    next += list_bytes;
    for (int k = 0; k < job->program->table_count; next += bytes_of(targets[k++])) {
      own[k] = next;
      if (targets[k].op) clear(evaluators->plan->loops, targets[k], next);
    }
    evaluators[worker].own_table = own;
  }
  gp_run_blocks(evaluators, workers, (gp_block_work){run_block, NULL, NULL});
  for (int worker = 1; worker < workers; worker++) {
    for (int k = 0; k < job->program->table_count; k++) {
      if (targets[k].op)
        gp_combine_tables(targets[k].op, targets[k].type, job->table[k],
                          evaluators[worker].own_table[k], (size_t)targets[k].length);
    }
  }
  free(memory);
  return true;
}

static bool run_with_exact_sums(gp_evaluator *evaluators, int workers) {
  const gp_job *job = evaluators->job;
  const gp_program *program = job->program;
  void **sums = calloc(GP_MAX_TABLES, sizeof *sums);
  if (!sums) return gp_fail_host_memory();
  bool has_memory = true;
  for (const gp_instruction *at = program->code + 1; at < program->code + program->length; at++) {
    if (!has_memory || at->op != GP_OP_SUM_TERM || sums[gp_table_of(at)]) continue;
    sums[gp_table_of(at)] = gp_new_exact_sums(evaluators, gp_table_of(at), at->type, workers);
    has_memory = sums[gp_table_of(at)] != NULL;
  }
  for (int worker = 0; worker < workers; worker++) evaluators[worker].own_table = sums;
  if (has_memory) gp_run_blocks(evaluators, workers, (gp_block_work){run_block, NULL, NULL});
  for (int k = 0; k < program->table_count; k++) {
    if (has_memory && sums[k]) gp_finish_exact_sums(sums[k], job->table[k], evaluators->interrupt);
    gp_free_exact_sums(sums[k]);
  }
  free(sums);
  return has_memory || gp_fail_host_memory();
}

bool gp_cpu_for_each(gp_evaluator *evaluators, int workers) {
  if (evaluators->job->program->digit_bits == GP_EXACT_SUMS)
    return run_with_exact_sums(evaluators, workers);
  target targets[GP_MAX_TABLES] = {{0}};
  size_t bytes = workers > 1 ? private_bytes(evaluators->job, workers, targets) : 0;
  if (workers == 1 || bytes > 0) evaluators->own_table = evaluators->job->table;
  if (bytes > 0) return run_with_private_tables(evaluators, workers, targets, bytes);
  gp_run_blocks(evaluators, workers, (gp_block_work){run_block, NULL, NULL});
  return true;
}
