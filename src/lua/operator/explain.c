// Builds an operator's program for gp.explain, and has the code generator print it.
// This needs no GPU.
#include "lua/operator/explain.h"

#include <stdlib.h>

#include "backend/cuda/codegen/source.h"
#include "compile/expansion.h"
#include "lua/base/values.h"
#include "lua/operator/operator.h"

#define TEXT "gpuprim.text"

static int free_text(lua_State *L) {
  free(*(char **)lua_touserdata(L, 1));
  return 0;
}

static bool write_source(gp_builder *builder, const gp_expr *op, const gp_type *type, int count,
                         char **source) {
  gp_begin_program(builder, NULL, GP_KERNEL_MAP);
  gp_term term[GP_MAX_ARGUMENTS] = {{0}};
  for (int k = 0; k < count; k++) term[k] = gp_declare_input(builder, type[k]);
  if (!gp_expand(builder, op, term, count, GP_MAX_OPERATIONS, term)) return gp_blame("op");
  for (int k = 0; k < op->result_count; k++)
    gp_add_result(builder, GP_LOAD, term[k], gp_term_type(builder, term[k]));
  *source = gp_check_size(builder) ? gp_operator_source(&builder->program) : NULL;
  return *source != NULL;
}

static int explain(lua_State *L) {
  gp_type type[GP_MAX_ARGUMENTS];
  gpl_check_argument_count(L, 1 + GP_MAX_ARGUMENTS);
  int count = lua_gettop(L) > 0 ? lua_gettop(L) - 1 : 0;
  const gp_expr *op = gpl_check_operator(L, 1, "op", count);
  for (int k = 0; k < count; k++) type[k] = gpl_check_type(L, 2 + k, "type");
  // A userdata owns the C string, since copying it into Lua may raise an error.
  gpl_new_class(L, GPL_CLASS_TEXT, TEXT, (const gpl_function[]){{"__gc", free_text, 0}, {0}});
  char **source = gpl_new_object(L, gpl_state_of(L), GPL_CLASS_TEXT, sizeof *source, 0);
  GPL_TRY(L, write_source(gpl_builder(L), op, type, count, source));
  lua_pushstring(L, *source);
  return 1;
}

const gpl_function gpl_explain_functions[] = {{"explain", explain, 0}, {0}};
