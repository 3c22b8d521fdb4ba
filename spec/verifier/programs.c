// Changes one instruction of a valid program at a time, and prints what the verifier says.
#include <stdio.h>

#include "base/error.h"
#include "ir/verifier.h"

static const gp_program valid = {.length = 13,
                                 .input_count = 1,
                                 .routine[GP_LOAD] = {.count = 1, .result = {12}},
                                 .code = {
                                     [1] = {GP_OP_INPUT, GP_U32, {0}},
                                     [2] = {GP_OP_LT, GP_BOOL, {1, 1}},
                                     [3] = {GP_OP_VARIABLE, GP_U32, {1, 4}},
                                     [4] = {GP_OP_FOR, GP_U32, {2, 1}},
                                     [5] = {GP_OP_IF, GP_BOOL, {2, true}},
                                     [6] = {GP_OP_ADD, GP_U32, {3, 4}},
                                     [7] = {GP_OP_END_IF, GP_BOOL, {5}},
                                     [8] = {GP_OP_WHERE, GP_U32, {2, 6, 3}},
                                     [9] = {GP_OP_ASSIGN, GP_U32, {3, 8}},
                                     [10] = {GP_OP_END_FOR, GP_BOOL, {4}},
                                     [11] = {GP_OP_NEG, GP_U32, {3}},
                                     [12] = {GP_OP_NEG, GP_U32, {11}},
                                 }};

static const struct {
  gp_id id;
  gp_instruction instruction;
} changes[] = {
    {11, {GP_OP_ABS, GP_U32, {3}}},
    {11, {GP_OP_NEG, GP_U32, {12}}},
    {11, {GP_OP_NEG, GP_U32, {10}}},
    {11, {GP_OP_NEG, GP_U32, {8}}},
    {8, {GP_OP_WHERE, GP_U32, {2, 3, 6}}},
    {6, {GP_OP_ADD, GP_U32, {3, 2}}},
    {1, {GP_OP_INPUT, GP_U32, {1}}},
    {9, {GP_OP_ASSIGN, GP_U32, {1, 8}}},
    {10, {GP_OP_NEG, GP_U32, {3}}},
    {6, {GP_OP_FOR, GP_U32, {2, 1}}},
    {7, {GP_OP_END_FOR, GP_BOOL, {4}}},
    {11, {GP_OP_UNLIKELY, GP_BOOL, {2}}},
    {12, {GP_OP_IF, GP_BOOL, {2, true}}},
    {11, {GP_OP_STORE, GP_U32, {2, 1, 1, 0}}},
    {11, {GP_OP_ARRAY_READ, GP_U32, {2, 1, 1}}},
};

int main(void) {
  static gp_program changed;
  for (size_t k = 0; k < sizeof changes / sizeof *changes; k++) {
    changed = valid;
    changed.code[changes[k].id] = changes[k].instruction;
    puts(gp_verify_program(&changed) ? "valid" : gp_last_error()->message);
  }
  return 0;
}
