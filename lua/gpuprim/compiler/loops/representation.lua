-- How a loop carries one value from an iteration to the next: as some variables, each a number or a boolean.
--
-- A representation lists the alternatives that the value may be. Each but the last has a boolean that says whether it
-- is, and then its own variables:
--
--   scalar   the number, and if need be its truth and whether it is present
--   fixed    none: it is a function, a string or a captured table that is the same in every iteration
--   indexed  the indices of an element or a row
--   record   a representation for each field of a table that the operator has made
local heap = require("gpuprim.compiler.heap")
local restart = require("gpuprim.compiler.restart")
local states = require("gpuprim.compiler.states")
local values = require("gpuprim.compiler.values")

-- The forms of a scalar are a lattice. Two that differ join to MIXED, or to OPTIONAL if either may be nil.
local NIL = 0 -- no variable
local PLAIN = 1 -- one variable: a number, or whatever the call's types make it
local BOOLEAN = 2 -- one variable that is known to be a boolean
local MIXED = 3 -- a number or false: two variables, for the value and its truth
local OPTIONAL = 4 -- that or nil: a third variable says whether it is present

-- Of tables within tables. Deeper ones are likely to be a chain that grows with each iteration.
local MAX_DEPTH = 6

---@class gpuprim.Alternative
---@field kind "scalar"|"fixed"|"indexed"|"record"
---@field example gpuprim.Value the first value that it had to hold
---@field form integer? of a scalar
---@field keys any[]? of a record
---@field fields table<any, gpuprim.Representation>?
---@field sites table<string, boolean>? the constructors of the tables that it holds
---@field aliases table[]? the older objects and the other records that it may be the same table as
---@field object gpuprim.Value? what stands for it in the body

---@class gpuprim.Representation
---@field alternatives gpuprim.Alternative[]
---@field is_conflict boolean? no variables can hold it

local representation = {}

---@param graph gpuprim.Graph
---@param value gpuprim.Value a scalar
---@return integer
local function form_of(graph, value)
  if value.kind == "node" then
    return values.node(value).class == "boolean" and BOOLEAN or PLAIN
  end
  return value.kind == "nil" and NIL or value.presence == graph.TRUE and MIXED or OPTIONAL
end

---@param form integer? of its scalar, if that is known from an earlier attempt
---@return gpuprim.Representation
function representation.new(form)
  return { alternatives = { form and { kind = "scalar", example = values.NIL, form = form } } }
end

--- The form of a representation that holds only scalars.
---@param held gpuprim.Representation
---@return integer?
function representation.scalar_form(held)
  return #held.alternatives == 1 and held.alternatives[1].form or nil
end

---@param held gpuprim.Representation
---@param value gpuprim.Value no choice
---@return integer position of the alternative that holds it, or after the last
local function find(held, value)
  for k, alternative in ipairs(held.alternatives) do
    if
      value.kind == "object" and alternative.kind == "record" or values.are_alike(alternative.example, value)
    then
      return k
    end
  end
  return #held.alternatives + 1
end

--- A field of whichever object a value is.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param value gpuprim.Value
---@param key any
---@return gpuprim.Value
local function field_of(graph, state, value, key)
  return values.choose(graph, values.options(graph, value), function(object)
    return object.kind == "object" and states.narrowed(state, heap.get(state, object, key)) or object
  end)
end

--- What widens a representation: a value in some state, at the start of a loop or at the end of its body.
---@class gpuprim.Widening
---@field graph gpuprim.Graph
---@field state gpuprim.State
---@field loop_id integer
---@field linked table<table, boolean> see gpuprim.Decisions
---@field has_widened boolean?

--- A loop that goes from a captured table to one within it, and on from there, would meet new ones in each attempt. So
--- the compiler starts again, and treats all that the first leads to as one kind of element.
---@param w gpuprim.Widening
---@param held gpuprim.Representation
---@param value gpuprim.Value a captured table or an element
local function notice_links(w, held, value)
  local is_held, count, root, outer = {}, 0, nil, (value.base or value).parent
  for _, alternative in ipairs(held.alternatives) do
    is_held[alternative.example.base or alternative.example] = true
  end
  while outer do
    count, root = is_held[outer] and count + 1 or count, is_held[outer] and outer or root
    outer = outer.parent
  end
  while root and root.is_derived do
    root = root.parent
  end
  if count >= 2 and root and root.kind == "table" and not w.linked[root.raw] then
    w.linked[root.raw] = true
    restart.now()
  end
end

---@param w gpuprim.Widening
---@param record gpuprim.Alternative
---@param object gpuprim.Object
---@param depth integer
local function widen_record(w, record, object, depth)
  for site in pairs(object.sites) do
    w.has_widened, record.sites[site] = w.has_widened or not record.sites[site], true
  end
  for _, key in ipairs(heap.keys(w.state, object)) do
    if not record.fields[key] and not heap.is_alias(key) then
      record.keys[#record.keys + 1], record.fields[key], w.has_widened = key, representation.new(), true
    end
  end
  for _, key in ipairs(record.keys) do
    representation.widen(w, record.fields[key], field_of(w.graph, w.state, object, key), depth + 1)
  end
end

---@param w gpuprim.Widening
---@param held gpuprim.Representation
---@param value gpuprim.Value no choice
---@param depth integer
local function widen_by_option(w, held, value, depth)
  local kind = values.is_scalar(value) and "scalar"
    or value.kind == "object" and "record"
    or value.base and "indexed"
  -- What the body has made may refer to its nodes, which the next iteration does not have.
  if
    value.kind == "conflict"
    or not kind and (value.id or 0) >= w.loop_id
    or kind == "record" and depth > MAX_DEPTH
  then
    held.is_conflict, w.has_widened = true, true
    return
  end
  local position = find(held, value)
  local alternative = held.alternatives[position]
  if not alternative then
    if value.kind == "table" or value.kind == "element" then
      notice_links(w, held, value)
    end
    alternative =
      { kind = kind or "fixed", example = value, keys = {}, fields = {}, sites = {}, aliases = {} }
    held.alternatives[position], w.has_widened = alternative, true
  end
  if kind == "scalar" then
    local old, form = alternative.form, form_of(w.graph, value)
    alternative.form = (old or form) == form and form
      or (old == NIL or form == NIL) and OPTIONAL
      or math.max(old or form, form, MIXED)
    w.has_widened = w.has_widened or alternative.form ~= old
  elseif kind == "record" then
    widen_record(w, alternative, value --[[@as gpuprim.Object]], depth)
  end
end

--- Makes a representation hold one more value, and sets `w.has_widened` if it did not already.
---@param w gpuprim.Widening
---@param held gpuprim.Representation
---@param value gpuprim.Value
---@param depth integer?
function representation.widen(w, held, value, depth)
  for _, option in ipairs(values.options(w.graph, value)) do
    w.graph.budget:spend(1 / 4)
    if option.value.kind ~= "undefined" and not held.is_conflict then
      widen_by_option(w, held, option.value, depth or 0)
    end
  end
end

--- The values of a loop's variables in some state.
---@class gpuprim.Flattened
---@field graph gpuprim.Graph
---@field state gpuprim.State
---@field nodes (gpuprim.Node|false)[] false where any value will do
---@field records gpuprim.Alternative[]
---@field held_by table<gpuprim.Alternative, gpuprim.Value> the objects that each record holds there

---@param flat gpuprim.Flattened
---@param alternative gpuprim.Alternative
---@param value gpuprim.Value
local function flatten_alternative(flat, alternative, value)
  local graph, nodes, is_defined = flat.graph, flat.nodes, value.kind ~= "undefined"
  if alternative.kind == "scalar" and alternative.form ~= NIL then
    nodes[#nodes + 1] = values.node(value) or false
    if alternative.form >= MIXED then
      nodes[#nodes + 1] = is_defined and values.truth(graph, value)
    end
    if alternative.form == OPTIONAL then
      nodes[#nodes + 1] = is_defined and values.presence(graph, value)
    end
  elseif alternative.kind == "indexed" then
    for k in ipairs(alternative.example.indices) do
      nodes[#nodes + 1] = is_defined and value.indices[k]
    end
  elseif alternative.kind == "record" then
    flat.records[#flat.records + 1], flat.held_by[alternative] = alternative, value
    for _, key in ipairs(alternative.keys) do
      representation.flatten(flat, alternative.fields[key], field_of(graph, flat.state, value, key))
    end
  end
end

--- Adds the nodes that a value gives its representation's variables.
---@param flat gpuprim.Flattened
---@param held gpuprim.Representation
---@param value gpuprim.Value
function representation.flatten(flat, held, value)
  local graph, options = flat.graph, values.options(flat.graph, value)
  for k, alternative in ipairs(held.is_conflict and {} or held.alternatives) do
    local condition, own = graph.FALSE, values.UNDEFINED
    for _, option in ipairs(options) do
      if option.value.kind ~= "undefined" and find(held, option.value) == k then
        condition = graph:logical_or(condition, option.condition)
        own = values.select(graph, option.condition, option.value, own)
      end
    end
    if k < #held.alternatives then
      flat.nodes[#flat.nodes + 1] = condition
    end
    flatten_alternative(flat, alternative, own)
  end
end

---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param alternative gpuprim.Alternative
---@param variable fun(class: gpuprim.Class): gpuprim.Node
---@return gpuprim.Value
local function build_alternative(graph, state, alternative, variable)
  local form = alternative.form
  if alternative.kind == "indexed" then
    local indices = {}
    for k in ipairs(alternative.example.indices) do
      indices[k] = variable("number")
    end
    return values.at(alternative.example, indices)
  elseif alternative.kind == "record" then
    alternative.object = heap.new_object(graph, state, alternative.sites)
    for _, key in ipairs(alternative.keys) do
      heap.put(
        graph,
        state,
        alternative.object,
        key,
        representation.build(graph, state, alternative.fields[key], variable)
      )
    end
    return alternative.object
  elseif alternative.kind == "fixed" or form == NIL then
    return alternative.example
  end
  local node = variable(form == BOOLEAN and "boolean" or "any")
  if form < MIXED then
    return node
  end
  local truth = variable("boolean")
  return values.mixed(node, truth, form == OPTIONAL and variable("boolean") or graph.TRUE)
end

--- The value that a representation's variables stand for. They are made in the order of representation.flatten.
---@param graph gpuprim.Graph
---@param state gpuprim.State which gets the objects
---@param held gpuprim.Representation
---@param variable fun(class: gpuprim.Class): gpuprim.Node
---@return gpuprim.Value
function representation.build(graph, state, held, variable)
  if held.is_conflict then
    return values.CONFLICT
  end
  local options = {}
  for k, alternative in ipairs(held.alternatives) do
    local condition = k < #held.alternatives and variable("boolean") or graph.TRUE
    options[k] = { condition = condition, value = build_alternative(graph, state, alternative, variable) }
  end
  return values.choose(graph, options)
end

return representation
