-- Compiles a plain Lua function into an operator.
--
-- Calling the function on placeholders cannot work: `x == 13` would be false, and an `if` would take one branch.
-- So the compiler is an abstract interpreter of its bytecode, whose registers hold the nodes of an expression
-- graph in SSA form. The graph has no element types, so it serves every call. In compiler/:
--
--   frontend                            turns bytecode into a few instructions that are the same for every Lua
--   interpreter, instructions, frame    run those, and inline calls of Lua functions
--   assertions                          handles `error` and `assert`
--   library, standard_library           handle all other calls
--   states, paths, values               fork the state at a branch, and merge states into selections (phis)
--   loop_analysis, loop_builder         find the loops, and make a node for each
--   captures                            records the upvalues, globals and fields that are read
--   luajit_numbers                      settles what LuaJIT leaves open about the types of numbers
--   graph, walk, emit                   share equal nodes, and hand the needed ones to the C part
--   budget, refuse                      give up on what cannot be an operator
local Budget = require("gpuprim.compiler.budget")
local Captures = require("gpuprim.compiler.captures")
local Graph = require("gpuprim.compiler.graph")
local LoopBuilder = require("gpuprim.compiler.loop_builder")
local compat = require("gpuprim.compat")
local emit = require("gpuprim.compiler.emit")
local interpreter = require("gpuprim.compiler.interpreter")
local library = require("gpuprim.compiler.library")
local luajit_numbers = require("gpuprim.compiler.luajit_numbers")
local paths = require("gpuprim.compiler.paths")
local refuse = require("gpuprim.compiler.refuse")
local values = require("gpuprim.compiler.values")

--- The compilation of one function. It starts again whenever a loop-carried register must be widened, until a
--- fixed point is reached. The last three fields are new in each attempt.
---@class gpuprim.Unit
---@field internal gpuprim.Internal
---@field intrinsics table<function|string, function> how to compile a call of each known C function
---@field budget gpuprim.Budget
---@field frontend gpuprim.FrontEnd chosen when the first Lua function is decoded
---@field prototypes table<table, gpuprim.LoweredPrototype> the decoded functions, by their signatures
---@field representations table<string, table<integer, integer>> for each loop, of each register that it carries
---@field graph gpuprim.Graph
---@field captures gpuprim.Captures
---@field frame gpuprim.Frame? the innermost

--- What src/lua/operator/function.c is given.
---@class gpuprim.Compiled
---@field graph gpuprim.Operator
---@field reads gpuprim.Read[]
---@field capture_count integer
---@field node_count integer

--- The start of an error message.
---@param frame gpuprim.Frame?
---@return string
local function locate(frame)
  if not frame then
    return ""
  end
  local proto = frame.proto
  local line, file = proto.lines[frame.pc], proto.source and proto.source:match("^[@=](.*)")
  if not line then
    return "in " .. frame:describe_stripped() .. ": "
  end
  return ("line %d%s: "):format(line, file and " of " .. file:sub(-60) or "")
end

--- Makes one attempt, and returns a node for each of the function's results.
---@param unit gpuprim.Unit
---@param body function
---@param argument_count integer
---@return gpuprim.Node[]
local function build_results(unit, body, argument_count)
  local graph, arguments, nodes = unit.graph, {}, {}
  for number = 1, argument_count do
    arguments[number] = graph:node("argument", number, {}, "any")
  end
  local state = { registers = {}, top = 0, path = paths.root(), effect = graph.TRUE }
  -- A function that never returns can only fault, so any result will do.
  local results = interpreter.call(unit, state, unit.captures:add(body), arguments) or { graph:constant(0) }
  local max_results = unit.internal.limits.results
  if #results < 1 or #results > max_results then
    refuse(("an operator must return from 1 to %d results, not %d"):format(max_results, #results))
  end
  for k, result in ipairs(results) do
    nodes[k] = graph:with_fault(state.effect, values.operand(graph, result, "return"))
  end
  return nodes
end

--- The public and internal operations by name, and the placeholders by number.
---@param gp table
---@param internal gpuprim.Internal
---@return table<string|integer, gpuprim.Operator>
local function named_operators(gp, internal)
  local named = setmetatable({}, { __index = internal })
  for name, op in pairs(gp.op) do
    named[name] = op
  end
  for number = 1, internal.limits.arguments do
    named[number] = gp["_" .. number]
  end
  return named
end

---@param gp table
---@param internal gpuprim.Internal
---@return fun(body: function, argument_count: integer): gpuprim.Compiled compile
return function(gp, internal)
  local intrinsics, named = library.intrinsics(gp, internal), named_operators(gp, internal)
  local result_classes = setmetatable({}, {
    __index = function(known, name)
      known[name] = internal.result_class(named[name])
      return known[name]
    end,
  })

  return function(body, argument_count)
    local budget = Budget.new(internal.limits.operations)
    local unit =
      { internal = internal, intrinsics = intrinsics, budget = budget, prototypes = {}, representations = {} }
    ---@type boolean, any
    local succeeded, outcome = false, LoopBuilder.WIDENED
    while outcome == LoopBuilder.WIDENED do
      unit.graph, unit.frame, budget.depth = Graph.new(budget, result_classes), nil, 0
      unit.captures = Captures.new(internal, unit.graph)
      succeeded, outcome = pcall(build_results, unit, body, argument_count)
    end
    if not succeeded then
      error(locate(unit.frame) .. (type(outcome) == "table" and outcome.problem or outcome))
    end
    if compat.is_luajit then
      luajit_numbers(unit.graph, unit.captures.reads, outcome)
    end
    return {
      graph = emit(internal, named, unit.graph, outcome),
      reads = unit.captures.reads,
      capture_count = unit.captures.count,
      node_count = unit.graph.count,
    }
  end
end
