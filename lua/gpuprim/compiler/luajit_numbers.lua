-- Settles two things that depend on where a function's numbers come from and go to, once its graph is complete. Both
-- arise only on LuaJIT.
--
-- A whole number is an integer there. So `i * dt` would be an i64 in one call and an f64 in the next, as dt changes.
-- Where all arguments are floats, the C part prevents that: it takes the captured numbers that are marked here as
-- floats.
--
-- Any result of arithmetic on a 64-bit cdata is one too. A function of `bit` then works in 64 bits, and the option
-- `check` lets arithmetic wrap, as it does in LuaJIT.
local walk = require("gpuprim.compiler.walk")

---@param text string
---@return table<string, boolean>
local function set_of(text)
  local set = {}
  for name in text:gmatch("%S+") do
    set[name] = true
  end
  return set
end

local FIXES_TYPE =
  set_of("to_key list_get former_value floor ceil bit_tobit i8 u8 i16 u16 i32 u32 i64 u64 f32 f64")
local NEEDS_INTEGERS = set_of("band bor bxor bnot shl shr popcount")
local ARITHMETIC = set_of("add sub mul div idiv mod fmod pow neg abs min max sqrt hypot")
local BIT_SHIFTS = set_of("bit_lshift bit_rshift bit_arshift bit_rol bit_ror")
local NONE = {}

---@param node gpuprim.Node
---@return string? name
local function operation_of(node)
  return node.form == "apply" and node.detail or nil
end

---@param node gpuprim.Node
---@return boolean
local function is_bit_function(node)
  return node.form == "apply" and node.detail:find("^bit_") ~= nil
end

--- The nodes from which a node takes its type.
---@param node gpuprim.Node
---@return gpuprim.Node[]
local function sources(node)
  local name, operands = operation_of(node), node.operands
  if node.form == "variable" then
    return { node.next, node.init }
  elseif not name or node.class == "boolean" or FIXES_TYPE[name] then
    return NONE
  elseif name == "after_effect" or BIT_SHIFTS[name] then
    return { operands[2] }
  end
  return operands
end

--- The nodes whose being integers or floats decides that for this one.
---@param node gpuprim.Node
---@return gpuprim.Node[]
local function deciding_sources(node)
  if operation_of(node) == "div" and node.operands[2].is_untyped then -- so `sum / n` leaves n fit to limit a loop
    return { node.operands[1] }
  end
  return is_bit_function(node) and NONE or sources(node)
end

--- The arguments, and what arithmetic makes of them. Where all arguments are floats, so are these.
---@param graph gpuprim.Graph
---@return table<gpuprim.Node, boolean>
local function find_floats(graph)
  local is_float = {}
  for _, node in ipairs(graph.nodes) do
    is_float[node] = node.form == "argument"
    for _, operand in ipairs(ARITHMETIC[operation_of(node)] and node.operands or NONE) do
      is_float[node] = is_float[node] or is_float[operand]
    end
  end
  return is_float
end

---@param graph gpuprim.Graph
---@param reads gpuprim.Read[]
---@param results gpuprim.Node[]
local function mark_floats(graph, reads, results)
  local integers = {}
  for _, node in ipairs(graph.nodes) do
    -- Nothing is known of a composition, which may need integers too.
    if
      node.form == "at"
      or node.form == "call"
      or node.form == "generator"
      or NEEDS_INTEGERS[operation_of(node)]
    then
      table.move(node.operands, 1, #node.operands, #integers + 1, integers)
    end
  end
  local is_float, may_be_float = find_floats(graph), {}
  local must_be_integer = walk(integers, function(node)
    return is_float[node] and NONE or deciding_sources(node)
  end)
  for node in pairs(walk(results, deciding_sources)) do
    if node.form == "capture" and node.signature == "number" and not must_be_integer[node] then
      may_be_float[node.detail] = true
    end
  end
  for _, read in ipairs(reads) do
    read.may_be_float = read.kind ~= "length" and may_be_float[read.capture]
  end
end

---@param graph gpuprim.Graph
local function mark_cdata(graph)
  local casts, users = {}, {}
  for _, node in ipairs(graph.nodes) do
    local name = operation_of(node)
    casts[#casts + 1] = (name == "i64" or name == "u64") and node or nil
  end
  for _, node in ipairs(casts[1] and graph.nodes or NONE) do
    for _, source in ipairs(sources(node)) do
      users[source] = users[source] or {}
      table.insert(users[source], node)
    end
  end
  walk(casts, function(node)
    node.is_cdata = true
    if is_bit_function(node) then
      node.operands[1] = graph.TRUE
    end
    return users[node]
  end)
end

---@param graph gpuprim.Graph
---@param reads gpuprim.Read[]
---@param results gpuprim.Node[]
return function(graph, reads, results)
  mark_floats(graph, reads, results)
  mark_cdata(graph)
end
