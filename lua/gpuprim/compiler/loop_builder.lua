-- Builds a loop's node from one abstract iteration. Loops are not unrolled here, because that makes kernels slow
-- to compile: NVRTC took 5 s for 5,000 unrolled operations.
--
-- Each loop-carried register becomes a variable of the loop (a phi at its header). Each value that an exit holds
-- becomes a live-out variable, which keeps the value of the last iteration.
local paths = require("gpuprim.compiler.paths")
local states = require("gpuprim.compiler.states")
local values = require("gpuprim.compiler.values")

-- How a loop-carried register is represented. These form a lattice, in which the join of the first two is MIXED.
local PLAIN = 1 -- one variable: a number, or whatever the call's types make it
local BOOLEAN = 2 -- one variable that is known to be a boolean
local MIXED = 3 -- a number or false: two variables, for the value and its truth
local OPTIONAL = 4 -- that or nil: a third variable says whether it is present
local CONFLICT = 5 -- anything else, which no variable can hold; using it is an error

---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@return integer
local function representation_of(graph, value)
  if value.kind == "node" then
    return values.node(value).class == "boolean" and BOOLEAN or PLAIN
  elseif not values.is_scalar(value) then
    return CONFLICT
  end
  return value.presence == graph.TRUE and MIXED or OPTIONAL
end

---@param a integer
---@param b integer
---@return integer
local function join(a, b)
  return a == b and a or math.max(a, b, MIXED)
end

---@class gpuprim.LoopSite
---@field carried integer[] the loop-carried registers
---@field representations table<integer, integer> what earlier attempts found that those need; updated here
---@field for_control gpuprim.Source[]? the index, limit and step of a numeric for

---@class gpuprim.LoopBuilder
---@field graph gpuprim.Graph
---@field entry gpuprim.State before the loop
---@field site gpuprim.LoopSite
---@field loop gpuprim.Node any node with a lower id was made before the loop
---@field assumed table<integer, integer> the representation of each carried register in this attempt
---@field phis table<integer, gpuprim.Value> what each carried register holds at the start of an iteration
---@field live_outs table<gpuprim.Node, gpuprim.Node> for a node of the body, what stands for it after the loop
local LoopBuilder = {}
LoopBuilder.__index = LoopBuilder

--- Raised when a register needs a wider representation than was assumed. The compiler then starts again.
LoopBuilder.WIDENED = {}

---@param class gpuprim.Class
---@param init gpuprim.Node?
---@return gpuprim.Node
function LoopBuilder:variable(class, init)
  local variable = self.graph:fresh("variable", nil, {}, class)
  variable.init, variable.next = init, init
  table.insert(self.loop.variables, variable)
  return variable
end

---@param init gpuprim.Value
---@param representation integer
---@return gpuprim.Value
function LoopBuilder:new_phi(init, representation)
  local graph = self.graph
  if representation == CONFLICT then
    return values.CONFLICT
  end
  local node =
    self:variable(representation == BOOLEAN and "boolean" or "any", values.node(init) or graph.FALSE)
  if representation < MIXED then
    return node
  end
  local presence = representation == OPTIONAL and self:variable("boolean", values.presence(graph, init))
    or graph.TRUE
  return values.mixed(node, self:variable("boolean", values.truth(graph, init)), presence)
end

---@param phi gpuprim.Value
---@param next gpuprim.Value its value in the next iteration
function LoopBuilder:set_next(phi, next)
  local graph, node = self.graph, values.node(phi)
  if node then
    node.next = values.node(next) or node
  end
  if phi.kind == "mixed" then
    phi.truth.next = values.truth(graph, next)
    if phi.presence ~= graph.TRUE then
      phi.presence.next = values.presence(graph, next)
    end
  end
end

--- Gives each phi its next value, or raises WIDENED if one cannot hold that.
---@param back_edge gpuprim.State
function LoopBuilder:close_phis(back_edge)
  local has_widened = false
  for _, register in ipairs(self.site.carried) do
    local next = states.narrowed(back_edge, back_edge.registers[register])
    local needed = join(self.assumed[register], representation_of(self.graph, next))
    if needed == self.assumed[register] then
      self:set_next(self.phis[register], next)
    else
      self.site.representations[register], has_widened = needed, true
    end
  end
  if has_widened then
    error(LoopBuilder.WIDENED)
  end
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

---@param value gpuprim.Value
---@return gpuprim.Value
function LoopBuilder:live_out(value)
  if value.kind == "node" then
    return self:live_out_node(value --[[@as gpuprim.Node]])
  elseif value.kind == "mixed" then
    return values.mixed(
      self:live_out_node(value.node),
      self:live_out_node(value.truth),
      self:live_out_node(value.presence)
    )
  end
  -- A closure or generator that was made in the body may refer to the body's nodes, so it cannot leave.
  return value.id and value.id >= self.loop.id and values.CONFLICT or value
end

--- Gives a for loop with a step of 1 its counter and limit, which lets a kernel leave out most tests of the index.
---@param control gpuprim.Source[] the index, limit and step
function LoopBuilder:find_counter(control)
  local index, registers = self.phis[control[1].register], self.entry.registers
  if not index or index.kind ~= "node" then
    return
  end
  local limit = values.node(registers[control[2].register])
  if registers[control[3].register] == self.graph:constant(1) and limit and limit.class ~= "boolean" then
    self.loop.counter, self.loop.limit = values.node(index), limit
  end
end

--- The loop continues if the back edge is taken. A fault on any path through the body ends it.
---@param back_edge gpuprim.State?
---@param exits gpuprim.Edge[]
function LoopBuilder:set_condition(back_edge, exits)
  local graph, effects = self.graph, {}
  for k = 1, #exits + 1 do
    local state = exits[k] and exits[k].state or back_edge
    effects[k] = state and { registers = {}, top = 0, path = state.path, effect = state.effect }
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
    for register, value in pairs(state.registers) do
      state.registers[register] = self:live_out(states.narrowed(state, value))
    end
  end
end

--- Begins a loop. The caller interprets the body from `start`, and then calls `close`.
---@param graph gpuprim.Graph
---@param entry gpuprim.State
---@param site gpuprim.LoopSite
---@return gpuprim.LoopBuilder
---@return gpuprim.State start
function LoopBuilder.open(graph, entry, site)
  local enters = graph:with_fault(entry.effect, paths.condition(graph, entry.path))
  local loop = graph:fresh("loop", nil, { enters }, "boolean")
  loop.variables, loop.tests_first = {}, not site.for_control
  local self = setmetatable(
    { graph = graph, entry = entry, site = site, loop = loop, assumed = {}, phis = {}, live_outs = {} },
    LoopBuilder
  )
  local start = states.copy(entry, paths.root())
  start.effect = graph.TRUE
  for _, register in ipairs(site.carried) do
    local init = states.narrowed(entry, entry.registers[register])
    local needed = representation_of(graph, init)
    self.assumed[register] = join(needed, site.representations[register] or needed)
    self.phis[register] = self:new_phi(init, self.assumed[register])
    start.registers[register] = self.phis[register]
  end
  return self, start
end

--- Completes the loop, and changes the exits' states into those after it.
---@param back_edge gpuprim.State? at the jump back to the header; nil if no path gets there
---@param exits gpuprim.Edge[]
---@return gpuprim.Node loop
function LoopBuilder:close(back_edge, exits)
  if back_edge then
    self:close_phis(back_edge)
    if self.site.for_control then
      self:find_counter(self.site.for_control)
    end
  end
  self:set_condition(back_edge, exits)
  self:export_exits(exits)
  return self.loop
end

return LoopBuilder
