// Finds square roots that do not depend on each other, as of the distances to a list of spheres.
// They are computed together, and share one branch for their rare cases; see
// kernels/common/square_root.cuh.
#ifndef GPUPRIM_BACKEND_CUDA_CODEGEN_ROOTS_H
#define GPUPRIM_BACKEND_CUDA_CODEGEN_ROOTS_H

#include "ir/program.h"

enum { GP_MAX_GROUP_LENGTH = 256 };
typedef enum { GP_UNUSED, GP_BEFORE_ROOTS, GP_ROOT, GP_AFTER_ROOTS } gp_turn;

// Instructions without a branch or an effect among them, of which the first and the last are roots.
typedef struct {
  int first, length;
  uint8_t turn[GP_MAX_GROUP_LENGTH]; // a gp_turn for each
} gp_root_group;

#define GP_EACH_IN_GROUP(group, wanted, id)                                                        \
  for (int id = (group)->first; id < (group)->first + (group)->length; id++)                       \
    if ((group)->turn[id - (group)->first] == (wanted))

static inline bool gp_is_exact_f32_root(const gp_instruction *instruction) {
  return instruction->op == GP_OP_SQRT && instruction->type == GP_F32 &&
         !gp_is_approximate(instruction);
}

// False unless a group of at least two roots starts at `first`.
bool gp_find_root_group(const gp_program *program, const gp_id *last_use, gp_id first,
                        gp_root_group *group);

#endif
