-- What a register can hold while a function is compiled. Numbers and booleans are nodes of the graph. A mixed
-- value is, depending on the data, a number or false or nil, as `x > 0 and x` is. The rest is known now.

---@class gpuprim.Value
---@field kind string node, mixed, nil, conflict, closure, generator, or a kind from captures.lua
---@field name string? for errors
---@field id integer? when it was made, by the graph's count
---@field node gpuprim.Node? a mixed value, where it is not nil
---@field truth gpuprim.Node? whether a mixed value is true
---@field presence gpuprim.Node? whether it is not nil
---@field present gpuprim.Value? what it is where it is not nil; kept, so that two tests find the same
---@field raw any what a capture or a string is now
---@field signature any a capture's; see src/lua/operator/function.c
---@field slot integer? a capture's position among the steps that read them
---@field capture integer? its number in the graph

local values = {}

---@type gpuprim.Value
values.NIL = { kind = "nil" }

--- A choice, by the data, among things other than numbers and booleans.
---@type gpuprim.Value
values.CONFLICT = { kind = "conflict" }

---@param problem string
function values.refuse(problem)
  error({ problem = problem })
end

local NOUNS = { sequence = "vector", closure = "function", generator = "function", native = "function" }

--- Refuses to do something with a value, such as "compute with".
---@param action string
---@param value gpuprim.Value
function values.refuse_to(action, value)
  local kind, named = value.kind, value.name and " '" .. value.name .. "'" or ""
  if kind == "string" then
    values.refuse("an operator cannot use strings; use numbers, such as a character's byte")
  elseif kind == "conflict" then
    values.refuse(
      "an operator cannot choose a function, table, string or vector by a test; use it within each branch"
    )
  elseif kind == "operator" then
    values.refuse(
      ("an operator can only call the composition%s; compose it outside the function"):format(named)
    )
  elseif kind == "nil" then
    values.refuse(("cannot %s nil%s"):format(action, value.name and " (" .. value.name .. ")" or ""))
  elseif kind == "mixed" and (value.presence.form ~= "constant" or not value.presence.detail) then
    values.refuse(
      ("cannot %s a value that may be nil; give it a number in every branch, or add `or 0`"):format(action)
    )
  end
  local noun = (kind == "node" or kind == "mixed") and "number" or NOUNS[kind] or kind
  values.refuse(("an operator cannot %s the %s%s"):format(action, noun, named))
end

---@param value gpuprim.Value
---@return boolean
function values.is_scalar(value)
  return value.kind == "node" or value.kind == "mixed" or value.kind == "nil"
end

---@param node gpuprim.Node
---@param truth gpuprim.Node
---@param presence gpuprim.Node
---@return gpuprim.Value
function values.mixed(node, truth, presence)
  return { kind = "mixed", node = node, truth = truth, presence = presence }
end

---@param value gpuprim.Value
---@return gpuprim.Node? none for nil
function values.node(value)
  return value.kind == "node" and value --[[@as gpuprim.Node]] or value.node
end

---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@return gpuprim.Node
function values.presence(graph, value)
  if value.kind == "conflict" then
    values.refuse_to("test", value)
  end
  return value.presence or graph:constant(value.kind ~= "nil")
end

---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@return gpuprim.Node
function values.truth(graph, value)
  if value.kind ~= "node" then
    return value.truth or values.presence(graph, value)
  end
  ---@cast value gpuprim.Node
  return value.class == "boolean" and value
    or value.class == "number" and graph.TRUE
    or graph:apply("truth", value)
end

---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@param action string
---@return gpuprim.Node
function values.operand(graph, value, action)
  local node = values.node(value)
  if not node or values.presence(graph, value) ~= graph.TRUE then
    values.refuse_to(action, value)
  end
  return assert(node)
end

---@param graph gpuprim.Graph
---@param condition gpuprim.Node
---@param a gpuprim.Value
---@param b gpuprim.Value
---@return gpuprim.Value
function values.choose(graph, condition, a, b)
  local x, y = values.node(a), values.node(b)
  if a == b or a.kind == "nil" and b.kind == "nil" then
    return a
  elseif not values.is_scalar(a) or not values.is_scalar(b) then
    return values.CONFLICT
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

--- What a value is where it has been found true, or false.
---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@param is_true boolean
---@return gpuprim.Value
function values.tested(graph, value, is_true)
  if is_true or value.kind == "nil" then
    return value.node or value
  end
  local presence = values.presence(graph, value)
  if presence == values.truth(graph, value) then
    return values.NIL
  elseif value.kind == "node" and values.node(value).class == "any" then
    -- If it is a number this is never reached, but what follows must still find the type it expects.
    return values.mixed(value --[[@as gpuprim.Node]], graph.FALSE, presence)
  end
  return presence == graph.TRUE and graph.FALSE or values.mixed(graph.FALSE, graph.FALSE, presence)
end

--- What a mixed value is where it has been found not to be nil.
---@param graph gpuprim.Graph
---@param value gpuprim.Value
---@return gpuprim.Value
function values.present(graph, value)
  value.present = value.present
    or value.truth == value.presence and value.node
    or values.mixed(value.node, value.truth, graph.TRUE)
  return value.present
end

--- Lua's ==
---@param graph gpuprim.Graph
---@param a gpuprim.Value
---@param b gpuprim.Value
---@return gpuprim.Node
function values.equal(graph, a, b)
  if a.kind == "nil" or b.kind == "nil" then
    return graph:negation(values.presence(graph, a.kind == "nil" and b or a))
  elseif not values.is_scalar(a) or not values.is_scalar(b) then
    values.refuse_to("compare", (values.is_scalar(a) or b.kind == "string") and b or a)
  end
  local same = graph:apply("same", assert(values.node(a)), assert(values.node(b)))
  if a.kind == "node" and b.kind == "node" then
    return same
  end
  local a_is_true, b_is_true = values.truth(graph, a), values.truth(graph, b)
  local both_absent_or_false = graph:apply("eq", values.presence(graph, a), values.presence(graph, b))
  return graph:where(
    a_is_true,
    graph:both(b_is_true, same),
    graph:both(graph:negation(b_is_true), both_absent_or_false)
  )
end

return values
