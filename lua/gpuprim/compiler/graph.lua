-- The expression graph that a function becomes. Equal nodes are made only once.

---@alias gpuprim.Class "number"|"boolean"|"any" with "any", only the types of a call tell which

---@class gpuprim.Node: gpuprim.Value
---@field form string a kind that emit.lua knows
---@field detail any a constant's value, an operation's name, or the number of an argument, capture or result
---@field operands gpuprim.Node[]
---@field class gpuprim.Class
---@field id integer
---@field line integer?
---@field is_untyped boolean? made of Lua numbers alone, so it takes the type of what it meets
---@field chooses_numbers boolean? it chooses, by the data, among nothing but such numbers
---@field result_count integer?
---@field variables gpuprim.Node[]? of a loop
---@field counts gpuprim.Node? the variable by which a loop counts to its limit
---@field init gpuprim.Node? of a variable; one without only brings a value out of its loop
---@field next gpuprim.Node? of a variable

---@class gpuprim.Graph
---@field count integer
---@field line integer?
---@field spend fun(steps: number)
---@field known table<string, gpuprim.Node>
---@field TRUE gpuprim.Node
---@field FALSE gpuprim.Node
local Graph = {}
Graph.__index = Graph

local BOOLEAN_OPERATIONS = {}
for name in ("eq ne lt le gt ge land lor lnot isnan bool truth same for_continues"):gmatch("%S+") do
  BOOLEAN_OPERATIONS[name] = "boolean"
end
local TYPE_KEEPING = {
  band = "any",
  bor = "any",
  bxor = "any",
  bnot = "any",
  min = "any",
  max = "any",
  clamp = "any",
  identity = "any",
  where = "any",
}

---@param spend fun(steps: number)
---@return gpuprim.Graph
function Graph.new(spend)
  local self = setmetatable({ count = 0, known = {}, spend = spend }, Graph)
  self.TRUE, self.FALSE = self:constant(true), self:constant(false)
  return self
end

--- A node unlike any other.
---@param form string
---@param detail any
---@param operands gpuprim.Node[]
---@param class gpuprim.Class
---@return gpuprim.Node
function Graph:fresh(form, detail, operands, class)
  self.count = self.count + 1
  return {
    kind = "node",
    form = form,
    detail = detail,
    operands = operands,
    class = class,
    id = self.count,
    line = self.line,
  }
end

---@param form string
---@param detail any
---@param operands gpuprim.Node[]
---@param class gpuprim.Class
---@return gpuprim.Node
function Graph:node(form, detail, operands, class)
  local key, is_untyped =
    ("%s %q"):format(form, detail), form ~= "argument" and form ~= "at" and form ~= "call"
  for _, operand in ipairs(operands) do
    key, is_untyped = key .. " " .. operand.id, is_untyped and operand.is_untyped == true
  end
  if not self.known[key] then
    self.known[key] = self:fresh(form, detail, operands, class)
    self.known[key].is_untyped = is_untyped
  end
  return self.known[key]
end

---@param value number|boolean
---@return gpuprim.Node
function Graph:constant(value)
  return self:node("constant", value, {}, type(value) --[[@as gpuprim.Class]])
end

---@param name string
---@param ... gpuprim.Node
---@return gpuprim.Node
function Graph:apply(name, ...)
  self.spend(1)
  return self:node("apply", name, { ... }, BOOLEAN_OPERATIONS[name] or TYPE_KEEPING[name] or "number")
end

---@param node gpuprim.Node
---@param name string
---@return boolean
local function is_operation(node, name)
  return node.form == "apply" and node.detail == name
end

---@param a gpuprim.Node
---@return gpuprim.Node
function Graph:negation(a)
  if a.form == "constant" then
    return self:constant(not a.detail)
  end
  return is_operation(a, "lnot") and a.operands[1] or self:apply("lnot", a)
end

---@param a gpuprim.Node
---@param b gpuprim.Node
---@return gpuprim.Node
function Graph:both(a, b)
  if a == self.FALSE or b == self.TRUE or a == b then
    return a
  end
  return (a == self.TRUE or b == self.FALSE) and b or self:apply("land", a, b)
end

---@param a gpuprim.Node
---@param b gpuprim.Node
---@return gpuprim.Node
function Graph:either(a, b)
  if a == self.TRUE or b == self.FALSE or a == b then
    return a
  end
  return (a == self.FALSE or b == self.TRUE) and b or self:apply("lor", a, b)
end

---@param node gpuprim.Node
---@return boolean?
local function has_only_numbers(node)
  return node.class == "number" and (node.is_untyped or node.chooses_numbers)
end

--- As where(condition, choice, other). Two Lua numbers that meet each other become i64 or f64, so each is
--- made to meet `other` instead, whose type it takes.
---@param condition gpuprim.Node
---@param choice gpuprim.Node
---@param other gpuprim.Node
---@return gpuprim.Node
function Graph:spread_numbers(condition, choice, other)
  local inner, yes, no = table.unpack(choice.operands)
  return self:where(self:both(condition, inner), yes, self:where(condition, no, other))
end

---@param condition gpuprim.Node
---@param yes gpuprim.Node
---@param no gpuprim.Node
---@return gpuprim.Node
function Graph:where(condition, yes, no)
  if condition.form == "constant" or yes == no then
    return condition == self.FALSE and no or yes
  elseif is_operation(condition, "lnot") then
    return self:where(condition.operands[1], no, yes)
  elseif yes == self.TRUE and no.class == "boolean" then
    return self:either(condition, no)
  elseif yes == self.FALSE and no.class == "boolean" then
    return self:both(self:negation(condition), no)
  elseif no == self.FALSE and yes.class == "boolean" then
    return self:both(condition, yes)
  elseif yes.chooses_numbers and not has_only_numbers(no) and no.class ~= "boolean" then
    return self:spread_numbers(condition, yes, no)
  elseif no.chooses_numbers and not has_only_numbers(yes) and yes.class ~= "boolean" then
    return self:spread_numbers(self:negation(condition), no, yes)
  end
  local node =
    self:node("apply", "where", { condition, yes, no }, yes.class == no.class and yes.class or "any")
  node.chooses_numbers = not node.is_untyped and has_only_numbers(yes) and has_only_numbers(no)
  return node
end

-- Lua runs statements in order, so a division by zero raises even if its result is not used. An effect is a
-- node that stands for the faults met so far. TRUE has none.

---@param effect gpuprim.Node
---@param node gpuprim.Node
---@return gpuprim.Node
function Graph:add_effect(effect, node)
  return effect == self.TRUE and node or self:apply("both_faults", effect, node)
end

---@param condition gpuprim.Node
---@param yes gpuprim.Node
---@param no gpuprim.Node
---@return gpuprim.Node
function Graph:choose_effect(condition, yes, no)
  return yes == no and yes or self:apply("either_fault", condition, yes, no)
end

--- The value of `node`, with the faults of `effect` in place of its own.
---@param effect gpuprim.Node
---@param node gpuprim.Node
---@return gpuprim.Node
function Graph:after(effect, node)
  return self:node("apply", "with_fault", { effect, node }, node.class)
end

return Graph
