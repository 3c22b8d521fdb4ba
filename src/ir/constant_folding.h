// Computes single instructions on the host. It uses the definitions that the kernels use, so
// folding an operation at compile time gives what running it on the CPU would.
#ifndef GPUPRIM_IR_CONSTANT_FOLDING_H
#define GPUPRIM_IR_CONSTANT_FOLDING_H

#include "ir/program.h"

// A cast or a primitive. `type` is that of the operands, and `to` that of a cast's result.
typedef struct {
  gp_op op;
  gp_type type, to;
  gp_value operand[3];
} gp_computation;

gp_value gp_compute(const gp_computation *c);
gp_value gp_compute_cast(gp_value a, gp_type from, gp_type to);

// The value of instruction `id`, which is a constant, a cast or a primitive. Its operands lie at or
// after `first`, and known[k] is the value of instruction first + k.
gp_value gp_compute_instruction(const gp_program *program, const gp_value *constant, gp_id id,
                                const gp_value *known, gp_id first);

// The GP_OP_FAULT behind a fault value that was computed here, which keeps that above its byte.
static inline gp_id gp_origin_of_fault(gp_value fault) { return (gp_id)(fault.u64 >> 8); }

#endif
