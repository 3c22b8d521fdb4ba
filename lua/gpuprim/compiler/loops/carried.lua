-- All that one loop carries from an iteration to the next: registers, and the fields of older tables. At first that is
-- only the numbers in registers that it writes. Whatever else an attempt at the body turns out to change is added, and
-- the body is then interpreted again.
local heap = require("gpuprim.compiler.heap")
local representation = require("gpuprim.compiler.loops.representation")
local states = require("gpuprim.compiler.states")
local values = require("gpuprim.compiler.values")

--- A register, or else an object's field.
---@alias gpuprim.Location { register: integer?, object: gpuprim.Value?, key: any, held: gpuprim.Representation? }

---@class gpuprim.Carried
---@field graph gpuprim.Graph
---@field entry gpuprim.State before the loop
---@field forms table<integer, integer> what earlier visits of this loop found that its registers need; updated here
---@field linked table<table, boolean> see gpuprim.Decisions; likewise
---@field locations gpuprim.Location[] those without a representation have not been seen to change
---@field is_listed table<gpuprim.Value, table<any, boolean>> the fields among them
---@field loop_id integer of the present attempt
---@field variables gpuprim.Node[] of that attempt
local Carried = {}
Carried.__index = Carried

---@param state gpuprim.State
---@param location gpuprim.Location
---@return gpuprim.Value
local function value_at(state, location)
  return location.register and states.register(state, location.register)
    or states.narrowed(state, heap.get(state, location.object, location.key))
end

---@param graph gpuprim.Graph
---@param entry gpuprim.State
---@param registers integer[] that the loop writes, and that are live at its header
---@param forms table<integer, integer>
---@param linked table<table, boolean>
---@return gpuprim.Carried
function Carried.new(graph, entry, registers, forms, linked)
  local locations, is_listed = {}, {}
  for k, register in ipairs(registers) do
    local given, kind = entry.registers[register], states.register(entry, register).kind
    local is_number = kind == "node" or kind == "mixed" or kind == "nil" and forms[register]
    locations[k] = { register = register, held = is_number and representation.new(forms[register]) or nil }
    if given and given.kind == "cell" then
      is_listed[given] = { [heap.CONTENT] = true }
    end
  end
  return setmetatable({
    graph = graph,
    entry = entry,
    forms = forms,
    linked = linked,
    locations = locations,
    is_listed = is_listed,
  }, Carried)
end

--- Makes each representation hold its location's value in this state.
---@param state gpuprim.State
---@return boolean? has_widened
function Carried:widen(state)
  local w = { graph = self.graph, state = state, loop_id = self.loop_id, linked = self.linked }
  for _, location in ipairs(self.locations) do
    if location.held then
      representation.widen(w, location.held, value_at(state, location))
    end
  end
  return w.has_widened
end

--- When two values, which hold only objects, are the same table.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param a gpuprim.Value
---@param b gpuprim.Value
---@return gpuprim.Node
local function are_same(graph, state, a, b)
  return values.holds_for(graph, a, function(_, x)
    return values.holds_for(graph, b, function(_, y)
      return x.kind == "object" and y.kind == "object" and heap.are_same(graph, state, x, y) or graph.FALSE
    end)
  end)
end

---@param record gpuprim.Alternative
---@param alias table
---@return boolean is_new
local function add_alias(record, alias)
  for _, known in ipairs(record.aliases) do
    if known == alias then
      return false
    end
  end
  table.insert(record.aliases, alias)
  return true
end

--- Notes the older objects, and the later records, that each record may be the same table as.
---@param flat gpuprim.Flattened
---@return boolean has_found
function Carried:find_aliases(flat)
  local graph, state, has_found = self.graph, flat.state, false
  for k, record in ipairs(flat.records) do
    for _, option in ipairs(values.options(graph, flat.held_by[record])) do
      local object = option.value
      for _, other in ipairs(object.kind == "object" and heap.keys(state, object) or {}) do
        has_found = heap.is_alias(other) and self.entry.heap[other] and add_alias(record, other) or has_found
      end
      has_found = self.entry.heap[object] and add_alias(record, object) or has_found
    end
    for later = k + 1, #flat.records do
      local peer = flat.records[later]
      local may_be_same = are_same(graph, state, flat.held_by[record], flat.held_by[peer]) ~= graph.FALSE
      has_found = may_be_same and add_alias(record, peer) or has_found
    end
    graph.budget:spend(#flat.records / 4)
  end
  return has_found
end

--- The values of all the variables in this state. The last ones say which aliases hold.
---@param state gpuprim.State
---@return gpuprim.Flattened
---@return boolean has_new_aliases
function Carried:flatten(state)
  local flat = { graph = self.graph, state = state, nodes = {}, records = {}, held_by = {} }
  for _, location in ipairs(self.locations) do
    if location.held then
      representation.flatten(flat, location.held, value_at(state, location))
    end
  end
  local has_new_aliases = self:find_aliases(flat)
  for _, record in ipairs(flat.records) do
    for _, alias in ipairs(record.aliases) do
      local other = alias.kind == "record" and (flat.held_by[alias] or values.UNDEFINED) or alias
      table.insert(flat.nodes, are_same(self.graph, state, flat.held_by[record], other))
    end
  end
  return flat, has_new_aliases
end

--- Puts new variables in the state at the start of the body.
---@param start gpuprim.State a copy of the entry
---@param loop_id integer
---@param new_variable fun(class: gpuprim.Class, init: gpuprim.Node): gpuprim.Node
function Carried:open(start, loop_id, new_variable)
  local graph, variables = self.graph, {}
  self.loop_id, self.variables = loop_id, variables
  while self:widen(self.entry) do -- a key that one table has is nil in those before it
    graph.budget:spend(1)
  end
  local flat = self:flatten(self.entry)
  local function variable(class)
    local unused = class == "number" and graph:constant(0) or graph.FALSE
    variables[#variables + 1] = new_variable(class, flat.nodes[#variables + 1] or unused)
    return variables[#variables]
  end
  for _, location in ipairs(self.locations) do
    local phi = location.held and representation.build(graph, start, location.held, variable)
    local given = location.register and start.registers[location.register]
    if phi and (location.object or given and given.kind == "cell") then
      local holder, key = assert(location.object or given), location.key
      heap.put(graph, start, holder, key == nil and heap.CONTENT or key, phi)
    elseif phi then
      start.registers[location.register] = phi
    end
  end
  for _, record in ipairs(flat.records) do
    for _, alias in ipairs(record.aliases) do
      local is_same, other = variable("boolean"), alias.kind == "record" and alias.object or alias
      if start.heap[other] then
        heap.put(graph, start, record.object, other, is_same)
        heap.put(graph, start, other, record.object, is_same)
      end
    end
  end
end

--- Lists what the body has changed, but does not carry yet.
---@param back_edge gpuprim.State
---@return boolean has_found
function Carried:find_changes(back_edge)
  for _, object in ipairs(heap.changed(self.entry, back_edge)) do
    local is_listed = self.is_listed[object] or {}
    self.is_listed[object] = is_listed
    for _, key in ipairs(heap.keys(back_edge, object)) do
      if not is_listed[key] and not heap.is_alias(key) then
        is_listed[key], self.locations[#self.locations + 1] = true, { object = object, key = key }
      end
    end
  end
  local has_found = false
  for _, location in ipairs(self.locations) do
    local before, after = value_at(self.entry, location), value_at(back_edge, location)
    -- A test in the body may have narrowed the value, which does not change it.
    if
      not location.held
      and after ~= states.narrowed(back_edge, before)
      and not (before.kind == "nil" and after.kind == "nil")
    then
      location.held, has_found = representation.new(), true
    end
  end
  return has_found
end

--- Gives each variable its next value, unless the body must be interpreted again.
---@param back_edge gpuprim.State
---@return boolean is_closed
function Carried:close(back_edge)
  local has_found = self:find_changes(back_edge)
  if self:widen(back_edge) or has_found then
    self:widen(self.entry)
    for _, location in ipairs(self.locations) do
      if location.register and location.held then
        self.forms[location.register] = representation.scalar_form(location.held)
      end
    end
    return false
  end
  local flat, has_new_aliases = self:flatten(back_edge)
  for k, variable in ipairs(self.variables) do
    variable.next = flat.nodes[k] or variable
  end
  return not has_new_aliases
end

return Carried
