-- Abstract values: what a register can hold while a function is compiled.
--
--   node                a number or a boolean that the kernel computes; see graph.lua
--   mixed               a number, false or nil, depending on the data, as `x > 0 and x` is. It is three nodes
--   nil                 nil on every path
--   object              a table that the operator makes. Its fields are in the state; see heap.lua
--   array               what gp.op.array makes
--   element, row        a captured table that a computed key has chosen, and a row of a shape
--   closure, generator  a Lua function or a random generator that the operator makes
--   built_in            a function that only the compiler has, such as the iterator of ipairs
--   message             a string that is made from the data. It serves only for an error
--   choice              one of two other values, depending on the data
--   conflict            a value that a loop cannot carry. Using it is an error
--   undefined           the result of code that has faulted, or is refused. Nothing uses it, so it fits anywhere
--
-- The other kinds are known at compile time, and come from constants and from captures.lua: string, table, thread,
-- userdata, cdata, sequence, operator, function and c_function.
local compat = require("gpuprim.compat")
local refuse = require("gpuprim.compiler.refuse")

---@class gpuprim.Value
---@field kind string
---@field name string? for error messages
---@field id integer? how many nodes the graph had when it was made
---@field node gpuprim.Node? of a mixed value: the value, if it is not nil. Of an array: its list
---@field truth gpuprim.Node? of a mixed value: whether it is neither false nor nil
---@field presence gpuprim.Node? of a mixed value or a row: whether it is not nil
---@field absence gpuprim.Node? of a value that may be nil: a node whose fault says why it is
---@field may_be_used boolean? of a nil: other elements or calls may have a value here, so using it only faults
---@field without_nil gpuprim.Value? caches values.without_nil, so that two tests give the same value
---@field read_sites table<string, boolean>? of a vector's element: the instructions that have read it
---@field base gpuprim.Value? of an element or a row: what it is part of
---@field indices gpuprim.Node[]? and where
---@field raw any the Lua value of a capture or a string
---@field signature any of a capture: all that the graph may assume about it
---@field slot integer? of a capture: its position among all the values that were read
---@field parent gpuprim.Value? of a capture: the one that it was read or derived from
---@field is_derived boolean? of a capture: the compiler has computed it, and it is none of the user's values
---@field is_built_in boolean? of a Lua function: it is the library's own, so messages name the line of its call
---@field links gpuprim.Value? of a column: the one that has all its tables; see tables/columns.lua
---@field captures gpuprim.Captures? of a capture: what has read it
---@field capture integer? of a capture: its number among those that the graph refers to

---@class gpuprim.Choice: gpuprim.Value
---@field condition gpuprim.Node
---@field yes gpuprim.Value
---@field no gpuprim.Value
---@field depth integer of the choices within it
---@field options gpuprim.Option[]? caches values.options

--- One of the things that a value may be. Exactly one of their conditions holds.
---@alias gpuprim.Option { condition: gpuprim.Node, value: gpuprim.Value }

local values = {}

---@type gpuprim.Value
values.NIL = { kind = "nil" }

---@type gpuprim.Value
values.CONFLICT = { kind = "conflict" }

---@type gpuprim.Value
values.UNDEFINED = { kind = "undefined" }

values.NO_STRINGS =
  "an operator can only compare strings, or use them as keys; use numbers, such as a character's byte"

local MAX_CHOICE_DEPTH = 300

local NOUNS = {
  node = "number",
  mixed = "number",
  sequence = "vector",
  row = "row of",
  object = "table",
  element = "table",
  array = "table",
  closure = "function",
  generator = "function",
  built_in = "function",
  c_function = "function",
}

--- Why something, such as "compute with", cannot be done with a value.
---@param action string
---@param value gpuprim.Value
---@return string
function values.why_not(action, value)
  local kind, named = value.kind, value.name and " '" .. value.name .. "'" or ""
  if kind == "string" or kind == "message" then
    return values.NO_STRINGS
  elseif kind == "conflict" then
    return "a loop cannot pass on a function, a chain of tables, or a list that is written at computed indices, "
      .. "if it has made that itself; make it before the loop"
  elseif kind == "operator" then
    return ("an operator can only call the composition%s; compose it outside the function"):format(named)
  elseif kind == "cdata" then
    return ("an operator cannot %s the cdata%s; read it outside, or make it a vector"):format(action, named)
  elseif kind == "nil" then
    return ("cannot %s nil%s"):format(action, value.name and " (" .. value.name .. ")" or "")
  end
  local noun = kind == "row" and not value.name and "row" or NOUNS[kind] or kind
  local advice = noun == "table" and action == "return" and "; return its numbers, as in `return p.x, p.y`"
    or ""
  return ("an operator cannot %s the %s%s%s"):format(action, noun, named, advice)
end

---@param text string
---@return gpuprim.Value
function values.string(text)
  return { kind = "string", raw = text }
end

---@param graph gpuprim.Graph
---@param constant (string|number|boolean)?
---@return gpuprim.Value
function values.constant(graph, constant)
  if type(constant) == "string" then
    return values.string(constant)
  end
  return constant == nil and values.NIL or graph:constant(constant --[[@as number|boolean]])
end

---@param value gpuprim.Value
---@return boolean
function values.is_scalar(value)
  return value.kind == "node" or value.kind == "mixed" or value.kind == "nil"
end

--- Whether it is a table that may have a metatable.
---@param value gpuprim.Value
---@return boolean
function values.is_table(value)
  return value.kind == "object" or value.kind == "table" or value.kind == "element"
end

---@param node gpuprim.Node
---@param truth gpuprim.Node
---@param presence gpuprim.Node
---@return gpuprim.Value
function values.mixed(node, truth, presence)
  return { kind = "mixed", node = node, truth = truth, presence = presence }
end

--- Of a scalar.
---@param value gpuprim.Value
---@return gpuprim.Node? none for nil
function values.node(value)
  return value.kind == "node" and value --[[@as gpuprim.Node]] or value.node
end

--- An element or a row like this one, at other indices.
---@param like gpuprim.Value
---@param indices gpuprim.Node[]
---@return gpuprim.Value
function values.at(like, indices)
  return { kind = like.kind, base = like.base, name = like.name, indices = indices }
end

--- Whether one value can stand for either of the two.
---@param a gpuprim.Value
---@param b gpuprim.Value
---@return boolean
function values.are_alike(a, b)
  if a == b or values.is_scalar(a) and values.is_scalar(b) then
    return true
  elseif a.kind ~= b.kind then
    return false
  elseif a.base then
    return a.base == b.base and #a.indices == #b.indices
  elseif a.slot and b.slot then -- two functions may reach one class through upvalues of their own
    return compat.rawequal(a.raw, b.raw) and (a --[[@as gpuprim.Capture]]).captures:are_same(a, b)
  end
  return a.kind == "string" and not a.slot and not b.slot and a.raw == b.raw
end

--- What a value may be. No two of those are alike.
---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@return gpuprim.Option[]
function values.options(graph, value)
  if value.kind ~= "choice" then
    return { { condition = graph.TRUE, value = value } }
  end
  ---@cast value gpuprim.Choice
  if not value.options then
    local condition, options = value.condition, {}
    local yes, no = values.options(graph, value.yes), values.options(graph, value.no)
    graph.budget:spend(#yes * #no / 8 + #yes + #no)
    for k, own in ipairs(yes) do
      options[k] = { condition = graph:logical_and(condition, own.condition), value = own.value }
    end
    for _, other in ipairs(no) do
      local k = 1
      while yes[k] and not values.are_alike(yes[k].value, other.value) do
        k = k + 1
      end
      options[yes[k] and k or #options + 1] = {
        condition = graph:where(condition, yes[k] and yes[k].condition or graph.FALSE, other.condition),
        value = yes[k] and values.merge(graph, condition, yes[k].value, other.value) or other.value,
      }
    end
    value.options = options
  end
  return value.options
end

--- The value that is whichever of the options holds.
---@param graph gpuprim.Graph
---@param options gpuprim.Option[]
---@param pick (fun(value: gpuprim.Value): gpuprim.Value)? gives what stands for each, which is UNDEFINED to rule it out
---@return gpuprim.Value
function values.choose(graph, options, pick)
  local chosen = values.UNDEFINED
  for k = #options, 1, -1 do
    local value = options[k].value
    chosen = values.select(graph, options[k].condition, pick and pick(value) or value, chosen)
  end
  return chosen
end

--- Whether `test` holds for whichever option a value takes.
---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@param test fun(graph: gpuprim.Graph, value: gpuprim.Value): gpuprim.Node
---@return gpuprim.Node
function values.holds_for(graph, value, test)
  return values.choose(graph, values.options(graph, value), function(option)
    return test(graph, option)
  end) --[[@as gpuprim.Node]]
end

--- Whether a value is not nil.
---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@return gpuprim.Node
function values.presence(graph, value)
  if value.kind == "conflict" then
    refuse(values.why_not("test", value))
  elseif value.kind == "choice" then
    return values.holds_for(graph, value, values.presence)
  elseif value.kind == "row" and not value.presence then
    value.presence = graph:operation("is_inside", value.indices, "boolean")
    value.presence.subject = value.base.capture
  end
  return value.presence or graph:constant(value.kind ~= "nil")
end

--- Whether a value is neither false nor nil.
---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@return gpuprim.Node
function values.truth(graph, value)
  if value.kind == "choice" then
    return values.holds_for(graph, value, values.truth)
  elseif value.kind ~= "node" then
    return value.truth or values.presence(graph, value)
  end
  ---@cast value gpuprim.Node
  return value.class == "boolean" and value
    or value.class == "number" and graph.TRUE
    or graph:apply("truth", value)
end

---@param graph gpuprim.Graph
---@param condition gpuprim.Node
---@param a gpuprim.Value
---@param b gpuprim.Value
---@return gpuprim.Value
local function select_scalar(graph, condition, a, b)
  local x, y = values.node(a), values.node(b)
  if not x and not y then
    return b.may_be_used and b or a
  elseif x == a and y == b and x and y and (x.class == "boolean") == (y.class == "boolean") then
    return graph:where(condition, x, y)
  end
  local a_is_true, b_is_true = values.truth(graph, a), values.truth(graph, b)
  if (a_is_true == graph.FALSE) ~= (b_is_true == graph.FALSE) then -- `x and 1` does not take the type of x
    x, y =
      a_is_true == graph.FALSE and x and graph.FALSE or x, b_is_true == graph.FALSE and y and graph.FALSE or y
  end
  return values.mixed(
    graph:where(condition, assert(x or y), assert(y or x)),
    graph:where(condition, a_is_true, b_is_true),
    graph:where(condition, values.presence(graph, a), values.presence(graph, b))
  )
end

--- As values.select, for two that are alike.
---@param graph gpuprim.Graph
---@param condition gpuprim.Node
---@param a gpuprim.Value
---@param b gpuprim.Value
---@return gpuprim.Value
function values.merge(graph, condition, a, b)
  if a == b or not a.base then
    return a ~= b and values.is_scalar(a) and select_scalar(graph, condition, a, b) or a
  end
  local indices = {}
  for k, index in ipairs(a.indices) do
    indices[k] = graph:where(condition, index, b.indices[k])
  end
  return values.at(a, indices)
end

--- The value that is `a` if `condition` holds, and else `b`. Most choices are between temporaries that nothing reads
--- again, so their options are only worked out on demand.
---@param graph gpuprim.Graph
---@param condition gpuprim.Node
---@param a gpuprim.Value
---@param b gpuprim.Value
---@return gpuprim.Value
function values.select(graph, condition, a, b)
  if a == b or a.kind == "undefined" or b.kind == "undefined" then
    return a.kind == "undefined" and b or a
  elseif condition.form == "constant" then
    return condition.detail and a or b
  elseif values.is_scalar(a) and values.is_scalar(b) then
    return select_scalar(graph, condition, a, b)
  end
  local depth = 1 + math.max((a --[[@as gpuprim.Choice]]).depth or 0, (b --[[@as gpuprim.Choice]]).depth or 0)
  if a.kind == "conflict" or b.kind == "conflict" or depth > MAX_CHOICE_DEPTH then
    return values.CONFLICT
  end
  return { kind = "choice", condition = condition, yes = a, no = b, depth = depth }
end

--- A value where `condition` holds, and else nil.
---@param graph gpuprim.Graph
---@param condition gpuprim.Node
---@param value gpuprim.Value
---@param name string?
---@param absence gpuprim.Node? has a fault unless the condition holds
---@return gpuprim.Value
function values.optional(graph, condition, value, name, absence)
  local missing = { kind = "nil", name = name, may_be_used = true }
  if condition == graph.TRUE or condition == graph.FALSE or value.kind == "undefined" then
    return condition == graph.TRUE and value or missing
  end
  local optional = values.select(graph, condition, value, missing)
  if optional.kind == "mixed" or optional.kind == "choice" then
    local is_present = values.presence(graph, value) == graph.TRUE
    optional.name, optional.absence, optional.without_nil =
      name, is_present and absence or nil, is_present and value or nil
  end
  return optional
end

--- What is known of a value once a test has found it true, or false.
---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@param is_true boolean
---@return gpuprim.Value
function values.narrow_by_truth(graph, value, is_true)
  if value.kind == "choice" then
    return values.choose(graph, values.options(graph, value), function(option)
      local is_ruled_out = values.truth(graph, option) == graph:constant(not is_true)
      return is_ruled_out and values.UNDEFINED or values.narrow_by_truth(graph, option, is_true)
    end)
  elseif is_true or value.kind == "nil" then
    return value.kind == "mixed" and value.node or value
  end
  local presence = values.presence(graph, value)
  if presence == values.truth(graph, value) then
    return values.NIL
  elseif value.kind == "node" and values.node(value).class == "any" then
    -- If it is a number this is never reached, but what follows must still find the type it expects.
    return values.mixed(value --[[@as gpuprim.Node]], graph.FALSE, presence)
  elseif value.truth == graph.FALSE and value.node.class == "any" then -- the same, tested again
    return value
  end
  return presence == graph.TRUE and graph.FALSE or values.mixed(graph.FALSE, graph.FALSE, presence)
end

--- What is known of a value once a test has found that it is not nil.
---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@return gpuprim.Value
function values.without_nil(graph, value)
  if value.kind == "choice" then
    value.without_nil = value.without_nil
      or values.choose(graph, values.options(graph, value), function(option)
        return values.without_nil(graph, option)
      end)
  elseif value.kind == "mixed" then
    value.without_nil = value.without_nil
      or value.truth == value.presence and value.node
      or values.mixed(value.node, value.truth, graph.TRUE)
  end
  return value.without_nil or value.kind == "nil" and values.UNDEFINED or value
end

--- Lua's ==, for two scalars.
---@param graph gpuprim.Graph
---@param a gpuprim.Value
---@param b gpuprim.Value
---@return gpuprim.Node
function values.equal_scalars(graph, a, b)
  local same = graph:apply("same", assert(values.node(a)), assert(values.node(b)))
  if a.kind == "node" and b.kind == "node" then
    return same
  end
  local a_is_true, b_is_true = values.truth(graph, a), values.truth(graph, b)
  local both_absent_or_false = graph:apply("eq", values.presence(graph, a), values.presence(graph, b))
  return graph:where(
    a_is_true,
    graph:logical_and(b_is_true, same),
    graph:logical_and(graph:logical_not(b_is_true), both_absent_or_false)
  )
end

return values
