// Decides whether a scan or reduction needs an init, builds its program, and launches it.
#include "algorithm/fold.h"

#include "algorithm/fold_routines.h"
#include "base/error.h"
#include "compile/typing.h"

bool gp_scan(const gp_scan_request *request) {
  gp_builder *builder = gp_begin_program_for(&request->call, GP_KERNEL_SCAN);
  gp_fold fold;
  if (!gp_load_values(builder, &request->source, request->destination.out, request->reverse,
                      &fold.values) ||
      !gp_begin_fold(&fold, builder, &request->combiner, request->keys != NULL))
    return false;
  if (request->exclusive && !gp_can_supply_init(&request->combiner))
    return gp_fail("option 'init' is required, because the operator has no known identity");
  bool has_init = request->exclusive || request->combiner.init_count > 0;
  return gp_build_fold(&fold, (gp_fold_variant){has_init, request->exclusive, request->keys}) &&
         gp_launch_into(&request->call, &request->destination, &fold.values);
}

static bool apply_role(const gp_reduce_request *request, gp_builder *builder, gp_values *values) {
  if (request->role == GP_ANY_VALUES) return true;
  const gp_source *source = &request->source;
  const char *name = source->transform ? source->transform_name : source->input[0].name;
  gp_type type = gp_term_type(builder, values->term[0]);
  if (values->count != 1)
    return gp_fail("argument '%s': a predicate gives one bool, not %d results", name,
                   values->count);
  if (type != GP_BOOL) {
    return gp_fail("argument '%s': a predicate must give a bool, not %s; compare, as in _1:ne(0)",
                   name, gp_type_name(type));
  }
  return request->role == GP_PREDICATE ||
         gp_apply_operation(builder, GP_OP_LNOT, values->term, values->term);
}

bool gp_reduce(const gp_reduce_request *request) {
  gp_builder *builder = gp_begin_program_for(&request->call, GP_KERNEL_REDUCE);
  gp_fold fold;
  if (!gp_load_values(builder, &request->source, request->destination.out, false, &fold.values) ||
      !apply_role(request, builder, &fold.values) ||
      !gp_begin_fold(&fold, builder, &request->combiner, false))
    return false;
  // The identity serves only for an empty input: adding 0 to a sum of -0.0 would change its sign.
  bool is_empty = fold.values.elements.length == 0;
  bool has_init =
      is_empty ? gp_can_supply_init(&request->combiner) : request->combiner.init_count > 0;
  if (!gp_build_fold(&fold, (gp_fold_variant){.has_init = has_init})) return false;
  if (!is_empty || has_init)
    return gp_launch_into(&request->call, &request->destination, &fold.values);
  return !fold.values.has_out || gp_fail("option 'init' is required to fill 'out', because the "
                                         "input is empty and the operator has no known identity");
}
