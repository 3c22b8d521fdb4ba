// The Lua object that holds one node of an expression. Placeholders, named
// operators, compositions and compiled functions are all such objects.
#ifndef GPUPRIM_LUA_OPERATOR_NODE_H
#define GPUPRIM_LUA_OPERATOR_NODE_H

#include "compile/expression.h"
#include "lua/base/binding.h"

// The object's user values keep alive whatever the node points to.
typedef struct {
  gp_expr expr;
  const gp_expr *operand[];
} gpl_node;

// Pushes a new object, with `extra` bytes after the node for its operands.
gpl_node *gpl_new_node(lua_State *L, size_t extra, int user_values);

// NULL for anything but an operator object.
const gp_expr *gpl_to_operator(lua_State *L, int index);

// Takes a composition, a number or a boolean. Replaces the value at `index` by an operator object,
// which keeps the result alive.
const gp_expr *gpl_check_operand(lua_State *L, int index, const char *argument);

#endif
