// Finds the table in which the library keeps the CPU's compiled programs, and frees them. The
// table is private to gp_find_plan, so it is recognised as the one that gp_find_plan adds to.
#include "plans.h"

#include <stdlib.h>

#include "allocations.h"
#include "backend/cpu/plan.h"
#include "ir/kernel_table.h"

STAND_IN_FOR(gp_find_plan);
STAND_IN_FOR(gp_add_kernel);
STAND_IN_FOR(free);

static bool is_finding_plan;
static gp_kernel_table *plans;

bool wrapped_gp_find_plan(gp_context *context, const gp_program *program, const gp_plan **found) {
  is_finding_plan = true;
  bool was_found = gp_find_plan(context, program, found);
  is_finding_plan = false;
  return was_found;
}

bool wrapped_gp_add_kernel(gp_kernel_table *table, const gp_program *program, unsigned variant,
                           void *kernel) {
  if (is_finding_plan) plans = table;
  return gp_add_kernel(table, program, variant, kernel);
}

void drop_kept_plans(void) {
  if (plans) gp_clear_kernel_table(plans, wrapped_free);
}
