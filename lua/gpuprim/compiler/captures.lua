-- What a function refers to: upvalues, globals and fields. Each is read by a step, which src/lua/operator/function.c
-- repeats whenever the function is passed in. Nothing but a value's signature may shape the graph.
local values = require("gpuprim.compiler.values")

local READ_UPVALUE, READ_FIELD, READ_FIELD_BY_VALUE, READ_LENGTH = 1, 2, 3, 4
local MAX_STEPS = 4000

-- A value's other signatures are "nil", "table", "sequence" and so on, or an operator's name.
local LUA_KINDS =
  { ["nil"] = true, string = true, table = true, thread = true, userdata = true, sequence = true }
local ONE_VALUE = 0 -- a composition without placeholders; any other has its number of results

---@class gpuprim.Capture: gpuprim.Value
---@field children table<integer, table<any, gpuprim.Value>>? by the kind of step and its key

---@class gpuprim.Captures
---@field internal gpuprim.Internal
---@field graph gpuprim.Graph
---@field steps any[] the fields of each step, one after another
---@field slots integer
---@field count integer of those that the graph refers to
local Captures = {}
Captures.__index = Captures

---@param internal gpuprim.Internal
---@param graph gpuprim.Graph
---@return gpuprim.Captures
function Captures.new(internal, graph)
  return setmetatable({ internal = internal, graph = graph, steps = {}, slots = 0, count = 0 }, Captures)
end

---@param signature any
---@return string
local function kind_of(signature)
  if type(signature) == "table" or type(signature) == "function" then
    return type(signature) == "table" and "function" or "native"
  end
  return LUA_KINDS[signature] and signature or "operator"
end

--- Gives a value the next slot. The first is the function itself.
---@param raw any
---@param name string?
---@return gpuprim.Capture
function Captures:add(raw, name)
  local signature = self.internal.signature(raw)
  local is_plain = signature == "number" or signature == "boolean"
  local value = { kind = kind_of(signature) }
  if is_plain or signature == "sequence" or type(signature) == "number" then
    self.count = self.count + 1
    if is_plain or signature == ONE_VALUE then
      value =
        self.graph:node(is_plain and "capture" or "call", self.count, {}, is_plain and signature or "any")
    end
    value.capture = self.count
  end
  self.slots = self.slots + 1
  value.raw, value.name, value.signature, value.slot = raw, name, signature, self.slots
  return value --[[@as gpuprim.Capture]]
end

---@param kind integer
---@param parent gpuprim.Capture
---@param key any
---@param name string?
---@param read fun(): any
---@return gpuprim.Value
function Captures:step(kind, parent, key, name, read)
  parent.children = parent.children or { {}, {}, {}, {} }
  local known = parent.children[kind]
  if not known[key] then
    if self.slots > MAX_STEPS then
      values.refuse("the operator refers to more than " .. MAX_STEPS .. " upvalues, globals and fields")
    end
    local value = self:add(read(), name)
    table.move(
      { kind, parent.slot, key, value.signature, value.capture or 0 },
      1,
      5,
      #self.steps + 1,
      self.steps
    )
    known[key] = value
  end
  return known[key]
end

---@param owner gpuprim.Capture
---@param number integer
---@param name string?
---@return gpuprim.Value
function Captures:upvalue(owner, number, name)
  return self:step(READ_UPVALUE, owner, number, name, function()
    return self.internal.upvalue(owner.raw, number)
  end)
end

---@param owner gpuprim.Capture
---@param key gpuprim.Value
---@return gpuprim.Value
function Captures:field(owner, key)
  local raw = key.raw
  if key.kind == "node" and not key.slot then
    ---@cast key gpuprim.Node
    raw = key.detail
    if key.form ~= "constant" then
      values.refuse("an operator cannot index a table by a computed key; make it a vector, with gp.vector")
    end
  elseif raw == nil then
    values.refuse_to("index a table by", key)
  end
  local name = type(raw) == "string" and raw or "[" .. (key.name or tostring(raw)) .. "]"
  if owner.name and owner.name ~= "_ENV" then
    name = owner.name .. (type(raw) == "string" and "." or "") .. name
  end
  return self:step(
    key.slot and READ_FIELD_BY_VALUE or READ_FIELD,
    owner,
    key.slot or raw,
    name:sub(-60),
    function()
      return owner.raw[raw]
    end
  )
end

---@param owner gpuprim.Capture
---@return gpuprim.Value
function Captures:length(owner)
  return self:step(READ_LENGTH, owner, 0, nil, function()
    return #owner.raw
  end)
end

return Captures
