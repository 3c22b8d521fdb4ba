-- Builds a loop's node from one abstract iteration. Most loops are not unrolled here, because that makes kernels slow
-- to compile: NVRTC took 5 s for 5,000 unrolled operations.
--
-- What the loop carries becomes its variables (phis at its header). Each value that an exit holds becomes a live-out
-- variable, which keeps the value of the last iteration.
local heap = require("gpuprim.compiler.heap")
local paths = require("gpuprim.compiler.paths")
local states = require("gpuprim.compiler.states")
local values = require("gpuprim.compiler.values")

---@class gpuprim.LoopNode: gpuprim.Node
---@field source gpuprim.Loop
---@field bounds gpuprim.Node[]? while its body is interpreted: the index, limit and step of a numeric for

---@class gpuprim.LoopBuilder
---@field graph gpuprim.Graph
---@field entry gpuprim.State before the loop
---@field carried gpuprim.Carried
---@field control gpuprim.Source[]? the index, limit and step of a numeric for
---@field index gpuprim.Value? the first of those, in the body
---@field loop gpuprim.LoopNode any node with a lower id was made before the loop
---@field live_outs table<gpuprim.Node, gpuprim.Node> for a node of the body, what stands for it after the loop
local LoopBuilder = {}
LoopBuilder.__index = LoopBuilder

---@param class gpuprim.Class
---@param init gpuprim.Node?
---@return gpuprim.Node
function LoopBuilder:variable(class, init)
  local variable = self.graph:fresh("variable", nil, {}, class)
  variable.init, variable.next, variable.loop = init, init, self.loop
  table.insert(self.loop.variables, variable)
  return variable
end

--- What stands for a node after the loop. One that no iteration can change stands for itself.
---@param node gpuprim.Node
---@return gpuprim.Node
function LoopBuilder:live_out_node(node)
  if node.id < self.loop.id or node.is_untyped or node.slot then
    return node
  elseif not self.live_outs[node] then
    local variable = self:variable(node.class)
    variable.next = node
    self.live_outs[node] = self.graph:with_fault(self.loop, variable)
  end
  return self.live_outs[node]
end

--- One exit's state, while its values are replaced by what stands for them after the loop.
---@alias gpuprim.Export { state: gpuprim.State, heap: gpuprim.Heap, done: table<gpuprim.Value, gpuprim.Value> }

---@param export gpuprim.Export
---@param object gpuprim.Value
function LoopBuilder:export_fields(export, object)
  local old, fields = export.state.heap[object], { keys = {}, values = {} }
  export.done[object], export.heap[object] = object, fields
  for k, key in ipairs(old.keys) do
    fields.keys[k], fields.values[key] = key, self:live_out(export, old.values[key])
  end
end

---@param export gpuprim.Export
---@param value gpuprim.Value
---@return gpuprim.Value
function LoopBuilder:export_value(export, value)
  if value.kind == "mixed" then
    local node, truth = self:live_out_node(value.node), self:live_out_node(value.truth)
    return values.mixed(node, truth, self:live_out_node(value.presence))
  elseif value.kind == "choice" then
    ---@cast value gpuprim.Choice
    local yes, no = self:live_out(export, value.yes), self:live_out(export, value.no)
    return values.select(self.graph, self:live_out_node(value.condition), yes, no)
  elseif value.indices then
    local indices = {}
    for k, index in ipairs(value.indices) do
      indices[k] = self:live_out_node(index)
    end
    return values.at(value, indices)
  elseif (value.id or 0) < self.loop.id then
    return value
  elseif value.kind == "object" or value.kind == "cell" then
    self:export_fields(export, value)
  elseif value.kind == "closure" then
    export.done[value] = value
    for _, upvalue in
      ipairs((value --[[@as gpuprim.Closure]]).upvalues)
    do
      self:live_out(export, upvalue.cell)
    end
  else -- a generator has the body's nodes, and an array lasts for one iteration
    return values.CONFLICT
  end
  return value
end

---@param export gpuprim.Export
---@param value gpuprim.Value?
---@return gpuprim.Value
function LoopBuilder:live_out(export, value)
  value = states.narrowed(export.state, value)
  if value.kind == "node" then
    return self:live_out_node(value --[[@as gpuprim.Node]])
  end
  self.graph.budget:descend(2)
  export.done[value] = export.done[value] or self:export_value(export, value)
  self.graph.budget:descend(-2)
  return export.done[value]
end

--- Of the objects that the body has made, only those stay that can still be reached.
---@param state gpuprim.State
function LoopBuilder:export_state(state)
  local export = { state = state, heap = {}, done = {} }
  for object in pairs(self.entry.heap) do
    export.heap[object] = state.heap[object]
  end
  for _, object in ipairs(heap.changed(self.entry, state)) do
    self:export_fields(export, object)
  end
  local registers = {}
  for register in pairs(state.registers) do
    registers[#registers + 1] = register
  end
  table.sort(registers)
  for _, register in ipairs(registers) do
    state.registers[register] = self:live_out(export, state.registers[register])
  end
  state.heap, state.owns_heap, state.narrowed = export.heap, true, self.entry.narrowed
end

--- Gives a for loop with a step of 1 its counter and limit, which lets a kernel leave out most tests of the index.
function LoopBuilder:find_counter()
  local index = self.index --[[@as gpuprim.Node?]]
  local limit = values.node(states.register(self.entry, self.control[2].register))
  local step = states.register(self.entry, self.control[3].register)
  if
    index
    and index.loop == self.loop
    and step == self.graph:constant(1)
    and limit
    and limit.class ~= "boolean"
  then
    self.loop.counter, self.loop.limit = index, limit
  end
end

--- The loop continues if the back edge is taken. A fault on any path through the body ends it.
---@param back_edge gpuprim.State?
---@param exits gpuprim.Edge[]
function LoopBuilder:set_condition(back_edge, exits)
  local graph, effects = self.graph, {}
  for k = 1, #exits + 1 do
    local state = exits[k] and exits[k].state or back_edge
    effects[k] = state and states.with_registers(state, nil)
  end
  local continues = graph.FALSE
  if back_edge then
    -- With a counter, the last branch before the back edge is the test of the limit, which the C part adds itself.
    continues = paths.condition(graph, self.loop.counter and back_edge.path.parent or back_edge.path)
  end
  self.loop.continues = graph:with_fault(states.merge(graph, effects, 0).effect, continues)
end

--- Rewrites the exits' states, which speak of one iteration, in the terms of the code around the loop.
---@param exits gpuprim.Edge[]
function LoopBuilder:export_exits(exits)
  local remaining = self.entry.path
  for k, exit in ipairs(exits) do
    local state, path = exit.state, remaining
    if k < #exits then
      local is_taken = self:live_out_node(paths.condition(self.graph, state.path))
      path, remaining = paths.split(self.graph, remaining, is_taken)
    end
    state.path, state.effect = path, self.loop
    self:export_state(state)
  end
end

--- Begins an attempt at a loop. The caller interprets the body from `start`, and then calls `close`.
---@param carried gpuprim.Carried
---@param source gpuprim.Loop
---@param control gpuprim.Source[]?
---@return gpuprim.LoopBuilder
---@return gpuprim.State start
function LoopBuilder.open(carried, source, control)
  local graph, entry = carried.graph, carried.entry
  local loop = graph:fresh("loop", nil, { states.guard(graph, entry) }, "boolean") --[[@as gpuprim.LoopNode]]
  loop.variables, loop.tests_first, loop.source = {}, not control, source
  local self = setmetatable(
    { graph = graph, entry = entry, carried = carried, control = control, loop = loop, live_outs = {} },
    LoopBuilder
  )
  local start = states.copy(entry, paths.root())
  start.effect = graph.TRUE
  carried:open(start, loop.id, function(class, init)
    return self:variable(class, init)
  end)
  if control then
    self.index, loop.bounds = states.register(start, control[1].register), {}
    (self.index --[[@as gpuprim.Node]]).is_counter = true
    for k, register in ipairs(control) do
      loop.bounds[k] = values.node(states.register(entry, register.register)) or graph.FALSE
    end
  end
  return self, start
end

--- Completes the loop, and changes the exits' states into those after it, unless another attempt is needed.
---@param back_edge gpuprim.State? at the jump back to the header; nil if no path gets there
---@param exits gpuprim.Edge[]
---@return gpuprim.Node? loop
function LoopBuilder:close(back_edge, exits)
  self.loop.bounds = nil
  if back_edge and not self.carried:close(back_edge) then
    return nil
  elseif back_edge and self.control then
    self:find_counter()
  end
  self:set_condition(back_edge, exits)
  self:export_exits(exits)
  return self.loop
end

return LoopBuilder
