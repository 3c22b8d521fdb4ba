// Orders the passes, and packs their result and what the host must do for it into one allocation.
#include "optimise/pipeline.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "ir/verifier.h"
#include "optimise/passes.h"

struct gp_optimised {
  const gp_program *program, *analysed;
  int step_count, assumption_count;
  const gp_host_step *step;
  const gp_assumption *assumption;
  gp_interval *interval;

  // Those of the latest call, which the next one mostly repeats.
  gp_value *constant;
  int64_t length; // -1 before the first
  bool is_accepted;
};

static bool has_indexing(const gp_program *program) {
  if (program->has_ordered) return true;
  for (gp_id id = 1; id < program->length; id++) {
    gp_op op = program->code[id].op;
    if (op == GP_OP_AT || op == GP_OP_IDIV || op == GP_OP_MOD || gp_starts_loop(op)) return true;
  }
  return false;
}

static void run(gp_optimiser *o, bool is_wanted, void pass(gp_optimiser *)) {
  if (is_wanted && !o->has_overflowed) pass(o);
}

static void run_and_simplify(gp_optimiser *o, bool is_wanted, void pass(gp_optimiser *)) {
  run(o, is_wanted, pass);
  run(o, is_wanted, gp_simplify_program);
}

// Hoisting a check needs its invariants hoisted. Unrolling looks for a constant count. Only the
// host can find a multiplier, and a device must use the very numbers by which the host has tested
// the ranges. Those gain too little in a program without indexing to be worth a second kernel.
static bool run_passes(gp_optimiser *o, unsigned passes) {
#define WANTS(pass) (passes >> GP_PASS_##pass & 1)
  o->keeps_hints = true;
  if (!gp_lower_faults(o)) return false;
  run(o, true, gp_simplify_program);
  run_and_simplify(o, WANTS(INVARIANTS) || WANTS(BOUNDS_CHECKS), gp_hoist_invariants);
  run_and_simplify(o, WANTS(BOUNDS_CHECKS), gp_hoist_bounds_checks);
  run(o, WANTS(RANGES) && has_indexing(&o->to->program), gp_use_ranges);
  o->keeps_hints = false;
  run(o, true, gp_simplify_program);
  run(o, WANTS(DIVISION), gp_divide_by_multipliers);
  run(o, WANTS(UNIFORMS) || WANTS(DIVISION) || WANTS(RANGES) || WANTS(UNROLLING),
      gp_move_uniforms_to_host);
  run_and_simplify(o, WANTS(INVARIANTS), gp_hoist_invariants);
  run(o, WANTS(BRANCHES), gp_form_branches);
  run(o, WANTS(SELECTION), gp_select_cheap_branches);
  run(o, WANTS(UNROLLING), gp_unroll_loops);
  run(o, WANTS(WIDE_LOADS), gp_widen_loads);
  return !o->has_overflowed;
}

// Marks what the other routines need, and the cold path if it is still needed.
static void find_unchanged(gp_optimiser *o, const gp_program *original, bool can_fault,
                           gp_id *is_kept) {
  memset(is_kept, 0, original->length * sizeof *is_kept);
  const gp_routine cold = {.fault = can_fault ? original->routine[GP_LOAD].fault : 0};
  for (int k = 0; k < GP_ROUTINE_COUNT; k++) {
    gp_find_last_uses(original, k == GP_LOAD ? &cold : &original->routine[k], o->last_use);
    for (gp_id id = 1; id < original->length; id++) is_kept[id] |= o->last_use[id];
  }
}

// Puts the optimised routine after those. NULL if there is no room for both.
static const gp_program *assemble(gp_optimiser *o, const gp_program *original) {
  gp_begin_pass(o);
  const gp_program *load = &o->from->program;
  gp_program *whole = &o->to->program;
  if (original->length + load->length > GP_MAX_INSTRUCTIONS) return NULL;
  bool can_fault = load->routine[GP_LOAD].fault != 0;
  find_unchanged(o, original, can_fault, o->note[0]);
  gp_copy_live(whole, original, o->note[0], o->map);
  for (int k = 0; k < GP_ROUTINE_COUNT; k++) {
    if (k != GP_LOAD) gp_renumber_routine(&whole->routine[k], o->map);
  }
  whole->detailed_fault = can_fault ? o->map[original->routine[GP_LOAD].fault] : 0;
  whole->first_optimised = whole->length;
  gp_find_last_uses(load, &load->routine[GP_LOAD], o->last_use);
  gp_copy_live(whole, load, o->last_use, o->map);
  gp_renumber_routine(&whole->routine[GP_LOAD], o->map);
  return whole;
}

static size_t rounded(size_t bytes) {
  return (bytes + _Alignof(gp_interval) - 1) / _Alignof(gp_interval) * _Alignof(gp_interval);
}

static void *place(char **next, const void *from, size_t bytes) {
  void *placed = from ? memcpy(*next, from, bytes) : *next;
  *next += rounded(bytes);
  return placed;
}

static gp_optimised *pack(const gp_optimiser *o, const gp_program *program, size_t *bytes) {
  bool assumes = o->assumption_count > 0;
  size_t size[] = {sizeof(gp_optimised),
                   gp_program_size(program),
                   assumes ? gp_program_size(&o->analysed) : 0,
                   (size_t)o->step_count * sizeof *o->step,
                   (size_t)o->assumption_count * sizeof *o->assumption,
                   assumes ? o->analysed.length * sizeof(gp_interval) : 0,
                   program->constant_count * sizeof(gp_value)};
  *bytes = 0;
  for (size_t k = 0; k < sizeof size / sizeof *size; k++) *bytes += rounded(size[k]);
  char *next = malloc(*bytes);
  if (!next) return NULL;
  gp_optimised *packed = place(&next, NULL, size[0]);
  *packed = (gp_optimised){.step_count = o->step_count, o->assumption_count, .length = -1};
  packed->program = place(&next, program, size[1]);
  packed->analysed = place(&next, &o->analysed, size[2]);
  packed->step = place(&next, o->step, size[3]);
  packed->assumption = place(&next, o->assumption, size[4]);
  packed->interval = place(&next, NULL, size[5]);
  packed->constant = place(&next, NULL, size[6]);
  return packed;
}

static gp_optimised *optimise_with(gp_optimiser *o, const gp_program *original, unsigned passes,
                                   size_t *bytes) {
  o->has_overflowed = false;
  o->step_count = o->assumption_count = o->assignment_count = 0;
  o->to = &o->draft[0];
  memcpy(&o->to->program, original, gp_program_size(original));
  const gp_program *program = run_passes(o, passes) ? assemble(o, original) : NULL;
  if (!program) {
    program = original;
    o->step_count = o->assumption_count = 0;
  }
  if (!gp_verify_program(program)) return NULL;
  gp_optimised *optimised = pack(o, program, bytes);
  if (!optimised) (void)gp_fail_host_memory();
  return optimised;
}

gp_optimised *gp_optimise(const gp_program *program, unsigned passes, size_t *bytes) {
  gp_optimiser *o = malloc(sizeof *o); // a small program touches few of its pages
  if (!o) (void)gp_fail_host_memory();
  gp_optimised *optimised = o ? optimise_with(o, program, passes, bytes) : NULL;
  free(o);
  return optimised;
}

const gp_program *gp_program_of(const gp_optimised *optimised) { return optimised->program; }
const gp_value *gp_constants_of(const gp_optimised *optimised) { return optimised->constant; }
bool gp_has_assumptions(const gp_optimised *optimised) { return optimised->assumption_count > 0; }

static bool meets_assumptions(const gp_optimised *optimised) {
  if (!gp_has_assumptions(optimised)) return true;
  gp_find_intervals(optimised->analysed, optimised->constant, optimised->length,
                    optimised->interval);
  for (int k = 0; k < optimised->assumption_count; k++) {
    if (!gp_assumption_holds(&optimised->assumption[k], optimised->interval)) return false;
  }
  return true;
}

bool gp_accept_call(gp_optimised *optimised, const gp_value *constant, int64_t length) {
  int given = optimised->program->constant_count - optimised->step_count;
  size_t bytes = (size_t)given * sizeof *constant;
  if (length == optimised->length && memcmp(optimised->constant, constant, bytes) == 0)
    return optimised->is_accepted;
  memcpy(optimised->constant, constant, bytes);
  optimised->length = length;
  gp_run_host_steps(optimised->step, optimised->step_count, optimised->constant, given);
  return optimised->is_accepted = meets_assumptions(optimised);
}
