// Builds an operator's program for gp.explain, and has that or its CUDA source printed.
// This needs no GPU.
#include "lua/operator/explain.h"

#include <stdlib.h>
#include <string.h>

#include "backend/cuda/codegen/source.h"
#include "compile/expansion.h"
#include "ir/printer.h"
#include "lua/base/options.h"
#include "lua/base/values.h"
#include "lua/operator/operator.h"

#define TEXT "gpuprim.text"

static int free_text(lua_State *L) {
  free(*(char **)lua_touserdata(L, 1));
  return 0;
}

// The arguments' types. GP_NO_TYPE stands for the element's index.
typedef struct {
  int count;
  gp_type type[GP_MAX_ARGUMENTS];
  bool shows_program;
  gp_operator_options options;
} request;

// The length only decides what the optimiser may assume.
static bool write_text(gp_builder *builder, const gp_expr *op, const request *asked, char **text) {
  gp_begin_program(builder, NULL, GP_KERNEL_MAP);
  builder->options = asked->options;
  gp_term term[GP_MAX_ARGUMENTS] = {{0}};
  for (int k = 0; k < asked->count; k++)
    term[k] = asked->type[k] == GP_NO_TYPE ? gp_index(builder)
                                           : gp_declare_input(builder, asked->type[k]);
  if (!gp_expand(builder, op, term, asked->count, GP_MAX_OPERATIONS, term)) return gp_blame("op");
  for (int k = 0; k < op->result_count; k++)
    gp_add_result(builder, GP_LOAD, term[k], gp_term_type(builder, term[k]));
  gp_job job = {.length = 1};
  if (!gp_check_size(builder) || !gp_finish_program(builder, &job, GP_FITTING_FORM)) return false;
  *text = asked->shows_program ? gp_print_program(job.program, job.constant)
                               : gp_operator_source(job.program);
  return *text != NULL;
}

static bool is_name(lua_State *L, int index, const char *argument, const char *name) {
  return strcmp(gpl_check_name(L, index, argument), name) == 0;
}

static void read_options(lua_State *L, int index, request *asked) {
  gpl_options options = {0};
  gpl_read_options(L, index, GPL_ALLOW(GPL_KIND) | GPL_OPERATOR_OPTIONS, &options);
  gpl_apply_operator_options(L, &options, &asked->options);
  int kind = options.index[GPL_KIND];
  asked->shows_program = kind && is_name(L, kind, "kind", "program");
  if (kind && !asked->shows_program && !is_name(L, kind, "kind", "cuda"))
    gpl_raise_expected(L, kind, "kind", "'cuda' or 'program'");
}

static int explain(lua_State *L) {
  bool has_options = lua_gettop(L) > 1 && lua_istable(L, -1);
  gpl_check_argument_count(L, 1 + GP_MAX_ARGUMENTS + has_options);
  request asked = {lua_gettop(L) > 0 ? lua_gettop(L) - 1 - has_options : 0,
                   .options = gpl_context(L)->defaults};
  if (has_options) read_options(L, lua_gettop(L), &asked);
  const gp_expr *op = gpl_check_operator(L, 1, "op", asked.count);
  for (int k = 0; k < asked.count; k++)
    asked.type[k] =
        is_name(L, 2 + k, "type", "index") ? GP_NO_TYPE : gpl_check_type(L, 2 + k, "type");
  // A userdata owns the C string, since copying it into Lua may raise an error.
  gpl_new_class(L, GPL_CLASS_TEXT, TEXT, (const gpl_function[]){{"__gc", free_text, 0}, {0}});
  char **source = gpl_new_object(L, gpl_state_of(L), GPL_CLASS_TEXT, sizeof *source, 0);
  GPL_TRY(L, write_text(gpl_builder(L), op, &asked, source));
  lua_pushstring(L, *source);
  return 1;
}

const gpl_function gpl_explain_functions[] = {{"explain", explain, 0}, {0}};
