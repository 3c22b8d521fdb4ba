-- Records what a function reads from its surroundings: upvalues, globals and fields. src/lua/operator/function.c
-- repeats these reads whenever the function is passed in, and reuses the graph if each value has the same signature.
-- So the graph may depend on a value's signature, but on the value itself only by way of a fact.
local compat = require("gpuprim.compat")
local refuse = require("gpuprim.compiler.refuse")

-- The signatures that are also kinds of value. Any other string is "number", "boolean", in CASTS, a sequence's,
-- or an operation's name.
local LUA_KINDS = {
  ["nil"] = true,
  string = true,
  table = true,
  thread = true,
  userdata = true,
  cdata = true,
}
-- A composition's signature is its number of results, or this if it has one result and no placeholders.
local ONE_VALUE = 0
-- LuaJIT's 64-bit integers are typed, as its constants such as 1LL are.
local CASTS = { int64_t = "i64", uint64_t = "u64" }

--- One read from a value that was read before. Slots number the values: the function itself is in slot 1, and each
--- read fills the next.
---@class gpuprim.Read
---@field kind "upvalue"|"environment"|"field"|"field_by_slot"|"length"|"derived"|"fact"
---@field parent integer the slot of the function or table that is read
---@field key any the upvalue's number, the field's key, the slot that holds the key, or the function that derives
---@field other integer? the slot of that function's second argument
---@field signature any of the value that was found
---@field capture integer? the value's number in the graph, if the graph refers to it
---@field may_be_float boolean? a whole number is taken as a float if all arguments are floats; see luajit_numbers.lua

---@class gpuprim.Capture: gpuprim.Value
---@field children table<string, table<any, gpuprim.Value>>? what has been read from it, by kind and key
---@field captures gpuprim.Captures

---@class gpuprim.Captures
---@field internal gpuprim.Internal
---@field graph gpuprim.Graph
---@field reads gpuprim.Read[]
---@field slots integer how many are filled
---@field count integer of the values that the graph refers to: numbers, booleans, sequences, compositions and messages
local Captures = {}
Captures.__index = Captures

---@param internal gpuprim.Internal
---@param graph gpuprim.Graph
---@return gpuprim.Captures
function Captures.new(internal, graph)
  return setmetatable({ internal = internal, graph = graph, reads = {}, slots = 0, count = 0 }, Captures)
end

---@param signature any
---@return string
local function kind_of(signature)
  if type(signature) == "table" or type(signature) == "function" then
    return type(signature) == "table" and "function" or "c_function"
  end
  return LUA_KINDS[signature] and signature or tostring(signature):match("^sequence") or "operator"
end

--- Puts a Lua value in the next slot, and returns its abstract value.
---@param raw any
---@param name string?
---@return gpuprim.Capture
function Captures:add(raw, name)
  local signature = self.internal.signature(raw)
  local is_plain = signature == "number" or signature == "boolean"
  local value = { kind = kind_of(signature) }
  if CASTS[signature] then
    self.count = self.count + 1
    value = self.graph:apply(CASTS[signature], self.graph:node("capture", self.count, {}, "number"))
    value.capture = self.count
  elseif is_plain or value.kind == "sequence" or type(signature) == "number" then
    self.count = self.count + 1
    if is_plain or signature == ONE_VALUE then
      value =
        self.graph:node(is_plain and "capture" or "call", self.count, {}, is_plain and signature or "any")
    end
    value.capture = self.count
  end
  self.slots = self.slots + 1
  value.raw, value.name, value.signature, value.slot, value.captures = raw, name, signature, self.slots, self
  return value --[[@as gpuprim.Capture]]
end

--- Makes and records a read, unless the same one was made before.
---@param kind string
---@param parent gpuprim.Capture
---@param key any
---@param name string?
---@param fetch fun(read: gpuprim.Read): any
---@return gpuprim.Value
function Captures:read(kind, parent, key, name, fetch)
  parent.children = parent.children or {}
  local known = parent.children[kind] or {}
  parent.children[kind] = known
  if not known[key] then
    local max_reads = self.internal.limits.captured_reads
    if self.slots > max_reads then
      refuse("the operator refers to more than " .. max_reads .. " upvalues, globals and fields")
    end
    local read = { kind = kind, parent = parent.slot, key = key }
    local raw = fetch(read)
    local value = self:add(kind == "fact" and "" or raw, name)
    if kind == "fact" then
      value.raw, value.signature = raw, raw
    end
    value.parent, value.is_derived = parent, kind == "derived"
    read.signature, read.capture = value.signature, value.capture
    self.reads[#self.reads + 1], known[key] = read, value
  end
  return known[key]
end

--- Lets the graph refer to a captured string, and gives its number there. Most strings are only keys.
---@param value gpuprim.Value
---@return integer
function Captures:refer_to(value)
  if not value.capture then
    self.count = self.count + 1
    value.capture, self.reads[value.slot - 1].capture = self.count, self.count
  end
  return value.capture
end

---@param owner gpuprim.Capture
---@param number integer
---@param name string?
---@return gpuprim.Value
function Captures:upvalue(owner, number, name)
  return self:read("upvalue", owner, number, name, function()
    return self.internal.upvalue(owner.raw, number)
  end)
end

--- The table in which LuaJIT finds a function's globals. It is named as the upvalue that the other Luas have for that.
---@param owner gpuprim.Capture
---@return gpuprim.Value
function Captures:environment(owner)
  return self:read("environment", owner, 0, "_ENV", function()
    return self.internal.environment(owner.raw)
  end)
end

--- How messages speak of a table's field.
---@param owner gpuprim.Value
---@param key any
---@param key_name string?
---@return string
function Captures.name_of_field(owner, key, key_name)
  local name = type(key) == "string" and key or "[" .. (key_name or tostring(key)) .. "]"
  if owner.name and owner.name ~= "_ENV" then
    name = owner.name .. (type(key) == "string" and "." or "") .. name
  end
  return name:sub(-60)
end

---@param owner gpuprim.Capture
---@param key any a constant
---@param captured_key gpuprim.Value? the capture that holds the key, if one does
---@return gpuprim.Value
function Captures:field(owner, key, captured_key)
  local name = Captures.name_of_field(owner, key, captured_key and captured_key.name)
  local kind = captured_key and "field_by_slot" or "field"
  return self:read(kind, owner, captured_key and captured_key.slot or key, name, function()
    return self.internal.field(owner.raw, key)
  end)
end

--- A way to compute a value from one capture or two, which each call repeats. Equal ones have equal labels.
---@alias gpuprim.Derivation { label: string, compute: (fun(raw: any, other: any): any), other: gpuprim.Value? }

---@param captures gpuprim.Captures
---@param kind "derived"|"fact"
---@param parent gpuprim.Value
---@param how gpuprim.Derivation
---@param name string?
---@return gpuprim.Value
local function derive(captures, kind, parent, how, name)
  local other = how.other or parent
  return captures:read(
    kind,
    parent --[[@as gpuprim.Capture]],
    how.label .. " " .. other.slot,
    name,
    function(read)
      read.key, read.other = how.compute, other.slot
      return how.compute(parent.raw, other.raw)
    end
  )
end

---@param parent gpuprim.Value
---@param how gpuprim.Derivation
---@param name string?
---@return gpuprim.Capture
function Captures:derive(parent, how, name)
  return derive(self, "derived", parent, how, name) --[[@as gpuprim.Capture]]
end

--- Gives a string, a boolean or an integer that the graph may depend on. A call for which it differs is compiled anew.
---@param parent gpuprim.Value
---@param how gpuprim.Derivation
---@return any
function Captures:fact(parent, how)
  return derive(self, "fact", parent, how).raw
end

--- Whether a capture is another, or a constant string.
---@param value gpuprim.Value
---@param other gpuprim.Value
---@return boolean
function Captures:are_same(value, other)
  if other.slot then
    return value == other or self:fact(value, { label = "same", compute = compat.rawequal, other = other })
  end
  local text = other.raw
  return self:fact(value, {
    label = "is " .. text,
    compute = function(raw)
      return raw == text
    end,
  })
end

--- The text of a string, captured or not.
---@param value gpuprim.Value
---@return string
function Captures:text_of(value)
  return value.slot and self:fact(value, { label = "text", compute = tostring }) or value.raw
end

---@param owner gpuprim.Capture
---@return gpuprim.Value
function Captures:length(owner)
  return self:read("length", owner, 0, nil, function()
    return self.internal.length(owner.raw)
  end)
end

return Captures
