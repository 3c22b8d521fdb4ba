-- Compiles calls of Lua's `error` and `assert` into faults. The message goes into the table of sites on the host, and
-- is no part of the kernel.
local misuse = require("gpuprim.compiler.misuse")
local refuse = require("gpuprim.compiler.refuse")
local states = require("gpuprim.compiler.states")
local values = require("gpuprim.compiler.values")

-- Here `error` is the library's own. src/lua/base/embedded.c gives Lua's under this name.
---@type function?
---@diagnostic disable-next-line: undefined-global
local standard_error = standard_error -- luacheck: ignore 113

local assertions = {}

--- Adds a fault with this message wherever `holds` is false.
---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param holds gpuprim.Node
---@param message gpuprim.Value? none for the message of a failed assert
---@param name string of the function that is called
local function fault_unless(unit, state, holds, message, name)
  local graph = unit.graph
  if not message then
    return states.fault_unless(graph, state, holds)
  end
  states.for_each_option(graph, state, values.options(graph, message), function(own, text)
    if text.kind == "conflict" or text.kind == "undefined" then
      misuse.report(unit, own, "raise", text)
    elseif text.kind ~= "string" and text.kind ~= "message" then
      refuse(("in an operator, the message of '%s' must be a string"):format(name))
    end
    states.fault_unless(
      graph,
      own,
      holds,
      not text.slot and text.raw or nil,
      text.slot and unit.captures:refer_to(text)
    )
    return {}
  end)
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param arguments gpuprim.Value[]
---@return gpuprim.Value[]? results
local function compile_assert(unit, state, arguments)
  local graph, value, message = unit.graph, arguments[1], arguments[2]
  if not value then
    refuse("argument 1 of 'assert' is missing")
  end
  local holds = values.truth(graph, value)
  if holds ~= graph.TRUE then
    fault_unless(unit, state, holds, message and message.kind ~= "nil" and message or nil, "assert")
  end
  if holds == graph.FALSE then
    return nil
  elseif value.kind == "mixed" or value.kind == "choice" then -- from here on it is neither nil nor false
    arguments[1] = values.narrow_by_truth(graph, value, true)
    states.narrow(graph, state, value, arguments[1])
  end
  return arguments
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param arguments gpuprim.Value[]
local function compile_error(unit, state, arguments)
  fault_unless(unit, state, unit.graph.FALSE, arguments[1] or values.NIL, "error")
end

--- How to compile a call of `callee`, if it is one of the two. That gives the results, or nil if it never returns.
---@param callee gpuprim.Value
---@return (fun(unit: gpuprim.Unit, state: gpuprim.State, arguments: gpuprim.Value[]): gpuprim.Value[]?)?
function assertions.find(callee)
  if callee.kind == "c_function" then
    return callee.raw == assert and compile_assert or callee.raw == standard_error and compile_error or nil
  end
end

return assertions
