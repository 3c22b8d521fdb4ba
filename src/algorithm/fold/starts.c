// Scatters `true` to each start, in a program that also checks the starts.
#include "algorithm/fold/starts.h"

#include "base/error.h"
#include "compile/expansion.h"
#include "compile/load.h"
#include "compile/shorthands.h"
#include "runtime/transfer.h"

static bool read_starts(gp_builder *builder, const gp_sequence *starts, int64_t count,
                        gp_term *start, gp_term *previous) {
  if (gp_part_count(starts) > 1) return gp_fail("expected integers, got a zip");
  if (!gp_read(builder, starts, gp_forwards(count), false, start) ||
      !gp_read(builder, starts, gp_forwards(count), true, previous))
    return false;
  gp_type type = gp_term_type(builder, *start);
  if (type == GP_BOOL || gp_is_float(type))
    return gp_fail("expected integers, got a sequence of %s", gp_type_name(type));
  gp_add_fault(builder, GP_LOAD, gp_take_faults(builder, start, 1));
  *start = gp_cast(builder, *start, GP_I64);
  *previous = gp_cast(builder, *previous, GP_I64);
  previous->fault = 0;
  return true;
}

bool gp_mark_starts(const gp_call *call, const gp_sequence *starts, int64_t length,
                    gp_vector *marks) {
  gp_builder *builder = gp_begin_program_for(call, GP_KERNEL_SCATTER);
  gp_term start, previous;
  int64_t count;
  if (!gp_measure_on(builder->device, starts, "starts", &count)) return false;
  if (!read_starts(builder, starts, count, &start, &previous)) return gp_blame("starts");
  gp_term one = gp_immediate(builder, GP_I64, 1);
  gp_term offset = gp_cast(builder, gp_binary(builder, GP_OP_SUB, start, one), GP_U64);
  gp_term is_outside =
      gp_binary(builder, GP_OP_LT, gp_cast(builder, gp_i64_term(builder, length), GP_U64), offset);
  gp_term is_bad = gp_either(builder, is_outside, gp_binary(builder, GP_OP_LT, start, previous));
  gp_add_fault(builder, GP_LOAD, gp_fault_if(builder, is_bad.id, GP_FAULT_BAD_STARTS));
  // Of equal starts only the first writes, so no two threads write to one place.
  gp_term is_first = gp_either(builder, gp_binary(builder, GP_OP_NE, start, previous),
                               gp_binary(builder, GP_OP_EQ, gp_index(builder), one));
  gp_add_result(builder, GP_LOAD, gp_bool_term(builder, true), GP_BOOL);
  gp_add_result(
      builder, GP_LOAD,
      gp_choice(builder, is_first, offset, gp_cast(builder, gp_i64_term(builder, -1), GP_U64)),
      GP_U64);
  gp_add_result(builder, GP_STORE, gp_parameter(builder, 0, 0, GP_BOOL), GP_BOOL);
  if (!gp_new_vector(marks, call->stream, GP_BOOL, length + 1)) return false;
  builder->output[0] = gp_whole(marks);
  return gp_clear(call->stream, gp_whole(marks)) &&
         gp_launch(call, (gp_launch_parameters){.length = count, .capacity = length + 1});
}
