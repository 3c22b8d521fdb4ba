-- The expression graph that a function becomes. Equal nodes are made only once (hash consing), and logic on
-- constants is simplified as the nodes are made.
local compat = require("gpuprim.compat")
local folding = require("gpuprim.compiler.folding")

--- What is known of a node's type. "any" is a number or a boolean, depending on the element types of the call.
---@alias gpuprim.Class "number"|"boolean"|"any"

--- A node's form says what its `detail` is:
---   constant                   its value
---   argument                   its number
---   apply                      the name of the operation
---   capture, call, at, length  the number of the captured value, composition or sequence
---   result                     which result of its operand it is
---   generator                  the composition that computes random numbers
---   assert                     the number of the captured string that is its message, if it has one
---   loop, variable             nothing; loops/builder.lua makes these
---@alias gpuprim.Form string

---@class gpuprim.Node: gpuprim.Value
---@field form gpuprim.Form
---@field detail any
---@field operands gpuprim.Node[] a loop has one: whether it is entered
---@field class gpuprim.Class
---@field id integer counts up as nodes are made
---@field line integer?
---@field place string? where a fault of it is, in words
---@field text string? of an `at`, the vector's name; of an `assert`, a message that is a literal
---@field is_checked boolean? written with one of Lua's operators, and not as a call of gp.op
---@field is_cdata boolean? LuaJIT would have a 64-bit integer here, and not a float
---@field is_in_effect boolean? whether some state's effect has its fault
---@field is_untyped boolean? made of Lua numbers alone, so it takes the type of what it is combined with
---@field selects_untyped boolean? a `where` whose condition depends on the data, and whose branches are untyped
---@field is_known boolean? a constant that arithmetic and comparisons fold; see Graph:known
---@field is_static boolean? a boolean that follows from the call's types alone
---@field subject integer? of an operation on a sequence: that one's number among the captures
---@field variety string? of a write, its function of gp.atomic; of a new list, its declared type
---@field is_ordered boolean? an `at` whose first operand is its path, after all earlier writes
---@field is_optional boolean? an `at` that does not fault outside its sequence
---@field loop gpuprim.Node? of a variable
---@field is_counter boolean? of a variable: it is the index of a numeric for
---@field result_count integer?
---@field variables gpuprim.Node[]? of a loop
---@field continues gpuprim.Node? of a loop: whether another iteration follows
---@field tests_first boolean? of a loop: its last iteration only finds that it has ended, and is not counted
---@field counter gpuprim.Node? of a loop: the variable that counts by 1 up to `limit`
---@field limit gpuprim.Node?
---@field init gpuprim.Node? of a variable: its first value; nil for a live-out
---@field next gpuprim.Node? of a variable: its value after an iteration

---@class gpuprim.Graph
---@field count integer of its nodes
---@field nodes gpuprim.Node[] by their ids
---@field object_count integer of heap.lua's objects
---@field random_low integer the state of paths.lua's generator
---@field random_high integer
---@field line integer? the source line that new nodes get
---@field place string? and the place
---@field budget gpuprim.Budget
---@field result_classes table<string, gpuprim.Class> by the operation's name
---@field shared table<string, gpuprim.Node> the shared nodes, by their forms, details and operands
---@field TRUE gpuprim.Node
---@field FALSE gpuprim.Node
---@field folds_literals boolean? see best_attempt in compiler.lua
local Graph = {}
Graph.__index = Graph

local TESTS_TYPE = { is_bool = true, is_float = true }
local LOGIC = { lnot = true, land = true, lor = true }

---@param budget gpuprim.Budget
---@param result_classes table<string, gpuprim.Class>
---@return gpuprim.Graph
function Graph.new(budget, result_classes)
  local self = setmetatable({
    count = 0,
    nodes = {},
    shared = {},
    budget = budget,
    result_classes = result_classes,
    object_count = 0,
    random_low = 1,
    random_high = 1,
  }, Graph)
  self.TRUE, self.FALSE = self:constant(true), self:constant(false)
  return self
end

--- A new node, which is never shared with an equal one.
---@param form string
---@param detail any
---@param operands gpuprim.Node[]
---@param class gpuprim.Class
---@return gpuprim.Node
function Graph:fresh(form, detail, operands, class)
  self.count = self.count + 1
  self.budget.nodes = self.count
  local node = {
    kind = "node",
    form = form,
    detail = detail,
    operands = operands,
    class = class,
    id = self.count,
    line = self.line,
    place = self.place,
  }
  self.nodes[node.id] = node
  return node
end

---@param form string
---@param detail any
---@param operands gpuprim.Node[]
---@param class gpuprim.Class
---@return gpuprim.Node
function Graph:node(form, detail, operands, class)
  local key = form
    .. " "
    .. (type(detail) == "number" and compat.EXACT_NUMBER:format(detail) or tostring(detail))
  local is_untyped = form ~= "argument" and form ~= "at" and form ~= "call"
  for _, operand in ipairs(operands) do
    key, is_untyped = key .. " " .. operand.id, is_untyped and operand.is_untyped == true
  end
  if not self.shared[key] then
    self.shared[key] = self:fresh(form, detail, operands, class)
    self.shared[key].is_untyped = is_untyped
  end
  return self.shared[key]
end

---@param value number|boolean
---@return gpuprim.Node
function Graph:constant(value)
  return self:node("constant", value, {}, type(value) --[[@as gpuprim.Class]])
end

--- A number that decides the shape of the code, such as a list's length or the index of an unrolled loop. What follows
--- from it is a constant too. Literals are not folded, since a branch that is never taken still has a say in types.
---@param value number
---@return gpuprim.Node
function Graph:known(value)
  local node = self:node("known", value, {}, "number")
  node.form, node.is_known = "constant", true
  return node
end

--- One of LuaJIT's constants such as 1LL, which is typed. Its halves are joined by the C part, which has 64 bits.
---@param integer gpuprim.Integer64
---@return gpuprim.Node
function Graph:integer64(integer)
  local high = self:apply("shl", self:constant(integer.high), self:constant(32))
  return self:apply(integer.type, self:apply("bor", high, self:constant(integer.low)))
end

--- A whole number as a float. On LuaJIT a constant would be an integer, but a quotient is not.
---@param value integer
---@return gpuprim.Node
function Graph:float(value)
  return compat.is_luajit and self:apply("div", self:constant(value), self:constant(1))
    or self:constant(value + 0.0)
end

---@param name string
---@param ... gpuprim.Node
---@return gpuprim.Node
function Graph:apply(name, ...)
  self.budget:spend(1)
  local operands = { ... }
  local folded = folding.of_known(name, operands, self.folds_literals)
  if folded ~= nil then
    return type(folded) == "number" and self:known(folded) or self:constant(folded)
  end
  local node = self:node("apply", name, operands, self.result_classes[name])
  node.is_static = TESTS_TYPE[name] or LOGIC[name] and operands[1].is_static and operands[#operands].is_static
  return node
end

--- An operation that is never shared, and need not be one of those whose results have a fixed class.
---@param name string
---@param operands gpuprim.Node[]
---@param class gpuprim.Class
---@return gpuprim.Node
function Graph:operation(name, operands, class)
  self.budget:spend(1)
  return self:fresh("apply", name, operands, class)
end

--- The i64 under which a table has the value for a key.
---@param key gpuprim.Node
---@return gpuprim.Node
function Graph:to_key(key)
  local is_integer = key.form == "constant" and compat.math_type(key.detail) == "integer"
  return is_integer and self:known(key.detail) or self:node("apply", "to_key", { key }, "number")
end

---@param key gpuprim.Node
---@param first gpuprim.Node
---@param last gpuprim.Node
---@return gpuprim.Node
function Graph:is_between(key, first, last)
  return self:logical_and(self:apply("le", first, key), self:apply("le", key, last))
end

---@param node gpuprim.Node
---@param name string
---@return boolean
local function is_operation(node, name)
  return node.form == "apply" and node.detail == name
end

---@param a gpuprim.Node
---@return gpuprim.Node
function Graph:logical_not(a)
  if a.form == "constant" then
    return self:constant(not a.detail)
  end
  return is_operation(a, "lnot") and a.operands[1] or self:apply("lnot", a)
end

---@param a gpuprim.Node
---@param b gpuprim.Node
---@return gpuprim.Node
function Graph:logical_and(a, b)
  if a == self.FALSE or b == self.TRUE or a == b then
    return a
  end
  return (a == self.TRUE or b == self.FALSE) and b or self:apply("land", a, b)
end

---@param a gpuprim.Node
---@param b gpuprim.Node
---@return gpuprim.Node
function Graph:logical_or(a, b)
  if a == self.TRUE or b == self.FALSE or a == b then
    return a
  end
  return (a == self.FALSE or b == self.TRUE) and b or self:apply("lor", a, b)
end

---@param node gpuprim.Node
---@return boolean?
local function is_untyped_number(node)
  return node.class == "number" and (node.is_untyped or node.selects_untyped)
end

--- Rewrites where(c, where(d, a, b), other) as where(c and d, a, where(c, b, other)), for untyped a and b. Combined
--- with each other they would become i64 or f64. This way each takes the type of `other`.
---@param condition gpuprim.Node
---@param choice gpuprim.Node
---@param other gpuprim.Node
---@return gpuprim.Node
function Graph:distribute_where(condition, choice, other)
  local inner, yes, no = compat.unpack(choice.operands)
  local both = self:logical_and(condition, inner)
  self.budget:descend(1)
  local rest = self:where(condition, no, other)
  self.budget:descend(-1)
  return self:where(both, yes, rest)
end

---@param node gpuprim.Node
---@return boolean?
local function is_settled(node)
  return node.is_static or node.form == "constant" and node.class == "boolean"
end

--- The selection `yes` if `condition`, else `no`.
---@param condition gpuprim.Node
---@param yes gpuprim.Node
---@param no gpuprim.Node
---@return gpuprim.Node
function Graph:where(condition, yes, no)
  if condition.form == "constant" or yes == no then
    return condition == self.FALSE and no or yes
  elseif is_operation(condition, "lnot") then
    return self:where(condition.operands[1], no, yes)
  elseif condition.is_static and not (is_settled(yes) and is_settled(no)) then
    return self:node(
      "apply",
      "static_where",
      { condition, yes, no },
      yes.class == no.class and yes.class or "any"
    )
  elseif yes == self.TRUE and no.class == "boolean" then
    return self:logical_or(condition, no)
  elseif yes == self.FALSE and no.class == "boolean" then
    return self:logical_and(self:logical_not(condition), no)
  elseif no == self.FALSE and yes.class == "boolean" then
    return self:logical_and(condition, yes)
  elseif yes.selects_untyped and not is_untyped_number(no) and no.class ~= "boolean" then
    return self:distribute_where(condition, yes, no)
  elseif no.selects_untyped and not is_untyped_number(yes) and yes.class ~= "boolean" then
    return self:distribute_where(self:logical_not(condition), no, yes)
  end
  local node =
    self:node("apply", "where", { condition, yes, no }, yes.class == no.class and yes.class or "any")
  node.selects_untyped = not node.is_untyped and is_untyped_number(yes) and is_untyped_number(no)
  return node
end

-- Lua runs statements in order, so a division by zero raises even if its result is not used. So each state has
-- an effect: a node whose value does not matter, and which carries the faults so far. TRUE is the empty effect.

--- Whether every path to here has met a node's fault. It does not look into branches.
---@param effect gpuprim.Node
---@param node gpuprim.Node
---@return boolean
local function has_met(effect, node)
  while effect.id > node.id and is_operation(effect, "both_faults") and effect.operands[2] ~= node do
    effect = effect.operands[1]
  end
  return effect == node or is_operation(effect, "both_faults") and effect.operands[2] == node
end

---@param effect gpuprim.Node
---@param node gpuprim.Node
---@return gpuprim.Node
function Graph:add_effect(effect, node)
  if not node.is_in_effect then
    node.is_in_effect = true
  elseif has_met(effect, node) then
    return effect
  else -- the node is shared, and has the place where it first stood
    node = self:fresh("apply", "relocate", { node }, "boolean")
  end
  return effect == self.TRUE and node or self:apply("both_faults", effect, node)
end

---@param condition gpuprim.Node
---@param yes gpuprim.Node
---@param no gpuprim.Node
---@return gpuprim.Node
function Graph:select_effect(condition, yes, no)
  return yes == no and yes
    or self:apply(condition.is_static and "static_where" or "either_fault", condition, yes, no)
end

--- The value of `node`, with the faults of `effect` in place of its own, but for those of the option `check`.
---@param effect gpuprim.Node
---@param node gpuprim.Node
---@return gpuprim.Node
function Graph:with_fault(effect, node)
  return self:node("apply", "after_effect", { effect, node }, node.class)
end

return Graph
