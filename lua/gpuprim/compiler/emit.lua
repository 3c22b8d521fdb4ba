-- Hands the C part (src/lua/operator/graph.c) the nodes that a function's results depend on. Dead nodes and dead
-- loop variables are left behind.
local walk = require("gpuprim.compiler.walk")

-- The fields besides `operands` by which a loop or a variable depends on other nodes.
local OTHER_INPUTS = { loop = { "continues", "limit", "counter" }, variable = { "init", "next" } }

---@param node gpuprim.Node
---@param list gpuprim.Node[]
---@return gpuprim.Node[] list
local function add_other_inputs(node, list)
  for _, field in ipairs(OTHER_INPUTS[node.form]) do
    list[#list + 1] = node[field]
  end
  return list
end

---@param node gpuprim.Node
---@return gpuprim.Node[]
local function inputs(node)
  return OTHER_INPUTS[node.form] and add_other_inputs(node, { node.operands[1] }) or node.operands
end

---@class gpuprim.Emitter
---@field internal gpuprim.Internal
---@field named table<string|integer, gpuprim.Operator>
---@field live table<gpuprim.Node, boolean>
---@field emitted table<gpuprim.Node, gpuprim.Operator>
local Emitter = {}
Emitter.__index = Emitter

---@param nodes gpuprim.Node[]
---@return gpuprim.Operand[]
function Emitter:list(nodes)
  local list = {}
  for k, node in ipairs(nodes) do
    list[k] = self:node(node)
  end
  return list
end

---@param variable gpuprim.Node
---@return gpuprim.VariableFields
function Emitter:variable(variable)
  return {
    variable = self:node(variable),
    init = variable.init and self:node(variable.init),
    next = self:node(variable.next),
  }
end

--- Hoists a loop's invariants, and returns its entry condition with them attached. The C part emits a node where it
--- first needs it, and cannot reuse after a loop what it emitted inside. Nodes from before the loop that the entry
--- condition depends on are emitted once, ahead of it.
---@param loop gpuprim.Node
---@param variables gpuprim.Node[]
---@return gpuprim.Operand
function Emitter:hoist_invariants(loop, variables)
  local function with_fault(effect, node)
    return self.internal.node("apply", { effect, self:node(node) }, nil, self.named.with_fault)
  end
  local roots, enters = add_other_inputs(loop, {}), self:node(loop.operands[1])
  local effect = enters
  walk(table.move(variables, 1, #variables, #roots + 1, roots), function(node)
    if node.id >= loop.id then
      return inputs(node)
    elseif #node.operands > 0 then
      effect = with_fault(effect, node)
    end
  end)
  return effect == enters and enters or with_fault(effect, loop.operands[1])
end

---@param loop gpuprim.Node
---@return gpuprim.Operator
function Emitter:loop(loop)
  local variables, described = {}, {}
  for _, variable in ipairs(loop.variables) do
    if self.live[variable] and variable ~= loop.counter then
      variables[#variables + 1] = variable
    end
  end
  local enters = self:hoist_invariants(loop, variables)
  for k, variable in ipairs(variables) do
    described[k] = self:variable(variable)
  end
  return self.internal.loop({
    enters = enters,
    continues = self:node(loop.continues),
    counter = loop.counter and self:variable(loop.counter),
    limit = loop.limit and self:node(loop.limit),
    variables = described,
    tests_first = loop.tests_first,
    origin = loop,
  })
end

---@param node gpuprim.Node
---@return gpuprim.Operand
function Emitter:node(node)
  local form, detail = node.form, node.detail
  if form == "constant" then
    return detail
  elseif form == "argument" then
    return self.named[detail]
  elseif form == "apply" or form == "result" or form == "generator" then
    -- The C part calls an operation, the placeholder that picks a result, or a generator, all alike.
    form, detail = "apply", self.named[detail] or detail
  end
  self.emitted[node] = self.emitted[node]
    or form == "loop" and self:loop(node)
    or self.internal.node(form, self:list(node.operands), node, detail, node.result_count)
  return self.emitted[node]
end

local emit = {}

--- The nodes that the results depend on.
---@param results gpuprim.Node[]
---@return table<gpuprim.Node, boolean>
function emit.find_live(results)
  return walk(results, inputs)
end

---@param internal gpuprim.Internal
---@param named table<string|integer, gpuprim.Operator> the operations by name, and the placeholders by number
---@param graph gpuprim.Graph
---@param results gpuprim.Node[]
---@return gpuprim.Operator
function emit.operator(internal, named, graph, results)
  local live = emit.find_live(results)
  local emitter = setmetatable({ internal = internal, named = named, live = live, emitted = {} }, Emitter)
  -- In this order a node's operands are ready, so the recursion stays shallow. A loop comes before its body, and
  -- waits for its first use.
  for _, node in ipairs(graph.nodes) do
    if live[node] and node.form ~= "loop" then
      emitter:node(node)
    end
  end
  local emitted = emitter:list(results)
  return #results == 1 and emitted[1] --[[@as gpuprim.Operator]]
    or internal.node("tuple", emitted, nil, nil, #results)
end

return emit
