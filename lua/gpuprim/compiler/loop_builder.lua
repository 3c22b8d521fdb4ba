-- Builds a loop's node from one abstract turn. Registers that the loop carries become its variables. What a way
-- out of the loop has in its registers is brought out by further variables, which keep the last turn's value.
local paths = require("gpuprim.compiler.paths")
local states = require("gpuprim.compiler.states")
local values = require("gpuprim.compiler.values")

---@alias gpuprim.Edge { target: number, state: gpuprim.State }

local turns = {}

-- What a carried register may hold. Each shape but the first two includes those before it.
local PLAIN, BOOLEAN, MIXED, OPTIONAL, CONFLICT = 1, 2, 3, 4, 5

--- Raised when a register turns out to have a wider shape than was assumed; compiling then starts again.
turns.WIDENED = {}

---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@return integer
local function shape_of(graph, value)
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
local function wider(a, b)
  return a == b and a or math.max(a, b, MIXED)
end

---@class gpuprim.Turn
---@field graph gpuprim.Graph
---@field loop gpuprim.Node
---@field outlets table<gpuprim.Node, gpuprim.Node>
local Turn = {}
Turn.__index = Turn

---@param class gpuprim.Class
---@param init gpuprim.Node?
---@return gpuprim.Node
function Turn:variable(class, init)
  local variable = self.graph:fresh("variable", nil, {}, class)
  variable.init, variable.next = init, init
  table.insert(self.loop.variables, variable)
  return variable
end

---@param init gpuprim.Value
---@param shape integer
---@return gpuprim.Value
function Turn:open(init, shape)
  local graph = self.graph
  if shape == CONFLICT then
    return values.CONFLICT
  end
  local node = self:variable(shape == BOOLEAN and "boolean" or "any", values.node(init) or graph.FALSE)
  if shape < MIXED then
    return node
  end
  local presence = shape == OPTIONAL and self:variable("boolean", values.presence(graph, init)) or graph.TRUE
  return values.mixed(node, self:variable("boolean", values.truth(graph, init)), presence)
end

---@param carried gpuprim.Value
---@param next gpuprim.Value
function Turn:close(carried, next)
  local graph, node = self.graph, values.node(carried)
  if node then
    node.next = values.node(next) or node
  end
  if carried.kind == "mixed" then
    carried.truth.next = values.truth(graph, next)
    if carried.presence ~= graph.TRUE then
      carried.presence.next = values.presence(graph, next)
    end
  end
end

---@param node gpuprim.Node
---@return gpuprim.Node
function Turn:bring_out_node(node)
  if node.id < self.loop.id or node.is_untyped or node.slot then
    return node
  elseif not self.outlets[node] then
    local outlet = self:variable(node.class)
    outlet.next = node
    self.outlets[node] = self.graph:after(self.loop, outlet)
  end
  return self.outlets[node]
end

---@param value gpuprim.Value
---@return gpuprim.Value
function Turn:bring_out(value)
  if value.kind == "node" then
    return self:bring_out_node(value --[[@as gpuprim.Node]])
  elseif value.kind == "mixed" then
    return values.mixed(
      self:bring_out_node(value.node),
      self:bring_out_node(value.truth),
      self:bring_out_node(value.presence)
    )
  end
  return value.id and value.id >= self.loop.id and values.CONFLICT or value
end

--- A loop that counts by 1 is told its limit, which lets a kernel leave out most tests of the index.
---@param index gpuprim.Node
---@param limit gpuprim.Value
---@param step gpuprim.Value
function Turn:count(index, limit, step)
  local node = values.node(limit)
  if step == self.graph:constant(1) and node and node.class ~= "boolean" then
    self.loop.counts, self.loop.operands[3] = index, node
  end
end

--- Sets what keeps the loop going. A fault on any path ends it.
---@param again gpuprim.State?
---@param exits gpuprim.Edge[]
function Turn:finish(again, exits)
  local graph, ends = self.graph, {}
  for k = 1, #exits + 1 do
    local state = exits[k] and exits[k].state or again
    ends[k] = state and { registers = {}, top = 0, path = state.path, effect = state.effect }
  end
  -- The last branch on the way back of a loop that counts is the test of its index, which the core makes.
  local goes_on = again and paths.condition(graph, self.loop.counts and again.path.parent or again.path)
    or graph.FALSE
  self.loop.operands[2] = graph:after(states.merge(graph, ends, 0).effect, goes_on)
end

--- Moves the ways out from the paths of a turn to those of the code around the loop.
---@param path gpuprim.Path
---@param exits gpuprim.Edge[]
function Turn:leave(path, exits)
  for k, exit in ipairs(exits) do
    local state, own_path = exit.state, path
    if k < #exits then
      own_path, path =
        paths.split(self.graph, path, self:bring_out_node(paths.condition(self.graph, state.path)))
    end
    state.path, state.effect = own_path, self.loop
    for register, value in pairs(state.registers) do
      state.registers[register] = self:bring_out(states.known(state, value))
    end
  end
end

---@class gpuprim.LoopSite
---@field carried integer[]
---@field shapes table<integer, integer> what earlier attempts learnt of those registers
---@field tests_first boolean
---@field counter integer? the first of the registers of a for loop: index, limit and step
---@field run_turn fun(state: gpuprim.State): gpuprim.State?, gpuprim.Edge[] gives the way back, and those out

---@param graph gpuprim.Graph
---@param site gpuprim.LoopSite
---@param entry gpuprim.State
---@return gpuprim.Edge[] exits
---@return gpuprim.Node loop
function turns.build(graph, site, entry)
  local enters = graph:after(entry.effect, paths.condition(graph, entry.path))
  local loop = graph:fresh("loop", site.tests_first, { enters, graph.FALSE, graph.FALSE }, "boolean")
  loop.variables = {}
  local turn = setmetatable({ graph = graph, loop = loop, outlets = {} }, Turn)
  local start, shapes, carried = states.copy(entry, paths.root()), {}, {}
  start.effect = graph.TRUE
  for _, register in ipairs(site.carried) do
    local init = states.known(entry, entry.registers[register])
    local shape = shape_of(graph, init)
    shapes[register] = wider(shape, site.shapes[register] or shape)
    carried[register] = turn:open(init, shapes[register])
    start.registers[register] = carried[register]
  end

  local again, exits = site.run_turn(start)
  local has_widened = false
  for _, register in ipairs(again and site.carried or {}) do
    ---@cast again gpuprim.State
    local next = states.known(again, again.registers[register])
    local shape = wider(shapes[register], shape_of(graph, next))
    if shape == shapes[register] then
      turn:close(carried[register], next)
    else
      site.shapes[register], has_widened = shape, true
    end
  end
  if has_widened then
    error(turns.WIDENED)
  end
  local index = again and site.counter and carried[site.counter]
  if index and index.kind == "node" then
    turn:count(index, entry.registers[site.counter + 1], entry.registers[site.counter + 2])
  end
  turn:finish(again, exits)
  turn:leave(entry.path, exits)
  return exits, loop
end

return turns
