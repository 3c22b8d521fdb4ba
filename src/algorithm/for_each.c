// Builds the program, and launches it with whatever its float sums and the option `check` add.
#include "algorithm/for_each.h"

#include <stdlib.h>

#include "algorithm/float_sums.h"
#include "algorithm/races.h"
#include "compile/effects/accesses.h"
#include "compile/effects/fault_details.h"

// These are too large for the C stack.
typedef struct {
  gp_races races;
  gp_float_sums sums;
} temporaries;

static bool run(const gp_call *call, int64_t length, temporaries *t) {
  if ((call->options.check && !gp_watch_for_races(call, length, &t->races)) ||
      !gp_carry_fault_details(call->builder) || !gp_begin_float_sums(call, length, &t->sums) ||
      !(t->sums.has_run_whole || gp_launch(call, (gp_launch_parameters){.length = length})))
    return false;
  // The function has run, so the call cannot be tried again.
  return (gp_end_float_sums(call, &t->sums) && gp_report_races(call, &t->races)) ||
         gp_fail_without_retry();
}

bool gp_for_each(const gp_call *call, const gp_source *source) {
  gp_builder *builder = gp_begin_effects(call);
  gp_values values;
  if (!gp_load_values(builder, source, (gp_argument){0}, false, &values)) return false;
  gp_add_fault(builder, GP_LOAD, gp_take_faults(builder, values.term, values.count));
  if (!gp_check_size(builder) || !gp_end_accesses(builder)) return gp_blame(source->transform_name);
  int64_t length = values.elements.length;
  if (length == 0 || (!call->options.check && builder->accesses.terms == 0))
    return gp_carry_fault_details(builder) &&
           gp_launch(call, (gp_launch_parameters){.length = length});
  temporaries *t = calloc(1, sizeof *t);
  if (!t) return gp_fail_host_memory();
  bool done = run(call, length, t);
  gp_free_races(&t->races);
  gp_free_float_sums(&t->sums);
  free(t);
  return done;
}
