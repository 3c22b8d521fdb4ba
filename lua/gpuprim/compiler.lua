-- Compiles a plain Lua function into an operator.
--
-- Calling the function on placeholders cannot work: `x == 13` would be false, and an `if` would take one branch.
-- So the compiler is an abstract interpreter of its bytecode, whose registers hold the nodes of an expression
-- graph in SSA form. The graph has no element types, so it serves every call. In compiler/:
--
--   frontend                            turns bytecode into a few instructions that are the same for every Lua
--   interpreter, instructions, frame    run those, and inline calls of Lua functions
--   operators, tables, library          arithmetic and comparisons, indexing, and the calls that are not inlined
--   loops                               makes a node of each loop, or unrolls it
--   states, paths, values, heap         fork the state at a branch, and merge states into selections (phis)
--   captures                            records the upvalues, globals and fields that are read
--   luajit_numbers                      settles what LuaJIT leaves open about the types of numbers
--   graph, folding, walk, emit          share equal nodes, and hand the needed ones to the C part
--   budget, misuse, refuse, restart     give up on what cannot be an operator, or on one attempt at it
local Budget = require("gpuprim.compiler.budget")
local Captures = require("gpuprim.compiler.captures")
local Graph = require("gpuprim.compiler.graph")
local compat = require("gpuprim.compat")
local emit = require("gpuprim.compiler.emit")
local interpreter = require("gpuprim.compiler.interpreter")
local library = require("gpuprim.compiler.library")
local luajit_numbers = require("gpuprim.compiler.luajit_numbers")
local misuse = require("gpuprim.compiler.misuse")
local paths = require("gpuprim.compiler.paths")
local refuse = require("gpuprim.compiler.refuse")
local restart = require("gpuprim.compiler.restart")
local tables = require("gpuprim.compiler.tables")

--- What earlier attempts at a function have found out. A site is an instruction within one call; see Frame:site.
---@class gpuprim.Decisions
---@field optional_reads table<string, boolean> the sites that read a vector's element, which is then tested for nil
---@field arrays table<string, boolean> the sites that make a table, which is then written at computed keys
---@field linked table<table, boolean> the captured tables from which a loop follows links
---@field forms table<string, table<integer, integer>> for the site of each loop, of the numbers that it carries
---@field unrolled table<gpuprim.Loop, integer> the most iterations for which each loop is unrolled
---@field unrolls "none"|"keyed"|"all"
---@field takes_numbers boolean? `type` takes each element to be a number

--- What all attempts at one function share.
---@class gpuprim.Request
---@field internal gpuprim.Internal
---@field intrinsics table<function|string, function> how to compile a call of each known C function
---@field operations table<string, any> gp.op
---@field result_classes table<string, gpuprim.Class>
---@field decoded { frontend: gpuprim.FrontEnd?, prototypes: table<any, gpuprim.LoweredPrototype> } by their signatures
---@field body function
---@field argument_count integer
---@field may_write boolean it is the function of a for_each
---@field call function interpreter.call, for the modules below that
---@field index function tables.index, likewise

--- One attempt.
---@class gpuprim.Unit: gpuprim.Request
---@field decisions gpuprim.Decisions
---@field budget gpuprim.Budget
---@field graph gpuprim.Graph
---@field captures gpuprim.Captures
---@field frame gpuprim.Frame the innermost
---@field loop_depth integer of the loops that become nodes
---@field last_write integer the id of the latest node that writes to memory, or 0
---@field deferred { problem: string, location: string }? see misuse.refuse
---@field is_outdated boolean? a decision has changed, so another attempt must follow
---@field has_tested_type boolean?
---@field results gpuprim.Node[]? if it has succeeded
---@field problem string? if it has not

--- What src/lua/operator/function.c is given.
---@class gpuprim.Compiled
---@field graph gpuprim.Operator
---@field reads gpuprim.Read[]
---@field capture_count integer
---@field node_count integer

--- Returns a node for each of the function's results.
---@param unit gpuprim.Unit
---@return gpuprim.Node[]
local function build_results(unit)
  local graph, arguments, nodes = unit.graph, {}, {}
  for number = 1, unit.argument_count do
    arguments[number] = graph:node("argument", number, {}, "any")
  end
  local state = { registers = {}, top = 0, path = paths.root(), effect = graph.TRUE, heap = {} }
  local results = interpreter.call(unit, state, unit.captures:add(unit.body), arguments)
  if not results or unit.may_write then -- all that counts is its faults and writes, so any result will do
    results = { graph:constant(0) }
  end
  local max_results = unit.internal.limits.results
  if #results < 1 or #results > max_results then
    refuse(("an operator must return from 1 to %d results, not %d"):format(max_results, #results))
  end
  for k, result in ipairs(results) do
    nodes[k] = misuse.operand(unit, state, "return", result)
  end
  for k, node in ipairs(nodes) do
    nodes[k] = graph:with_fault(state.effect, node)
  end
  return nodes
end

---@param unit gpuprim.Unit
---@param raised any
---@return string
local function describe_refusal(unit, raised)
  ---@type { problem: string, location: string? }
  local refusal = unit.deferred or type(raised) == "table" and raised or { problem = raised }
  return (refusal.location or unit.frame and unit.frame:locate() or "") .. refusal.problem
end

--- Makes attempts until no decision changes, and returns the last.
---@param request gpuprim.Request
---@param unrolls "none"|"keyed"|"all" which loops; see loops/unrolling.lua
---@return gpuprim.Unit
local function attempt(request, unrolls)
  local budget = Budget.new(request.internal.limits.operations)
  local decisions =
    { optional_reads = {}, arrays = {}, linked = {}, forms = {}, unrolled = {}, unrolls = unrolls }
  while true do
    budget.depth = 0
    local graph = Graph.new(budget, request.result_classes)
    graph.folds_literals = unrolls == "all"
    local captures = Captures.new(request.internal, graph)
    local unit = {
      decisions = decisions,
      budget = budget,
      graph = graph,
      captures = captures,
      loop_depth = 0,
      last_write = 0,
    }
    setmetatable(unit, { __index = request })
    local succeeded, outcome = pcall(build_results, unit)
    if not succeeded and unit.has_tested_type and outcome ~= restart.SIGNAL then
      decisions.takes_numbers = true
    elseif outcome ~= restart.SIGNAL and not unit.is_outdated then
      unit.results = succeeded and outcome or nil
      unit.problem = not succeeded and describe_refusal(unit, outcome) or nil
      return unit
    end
  end
end

local BOOKKEEPING =
  { both_faults = true, either_fault = true, after_effect = true, relocate = true, truth = true }

--- Whether an attempt is well within the limits, and so compiles soon.
---@param unit gpuprim.Unit
---@return boolean
local function is_moderate(unit)
  local limits, operations, numbers = unit.internal.limits, 0, 0
  for node in pairs(emit.find_live(assert(unit.results))) do
    operations = operations + (node.form == "apply" and not BOOKKEEPING[node.detail] and 1 or 0)
    numbers = numbers + ((node.form == "constant" or node.form == "capture") and 1 or 0)
  end
  return operations <= 3 / 4 * limits.operations and numbers <= 3 / 4 * limits.numbers
end

--- If unrolling has made the function large, it is tried without. If it is refused, it is tried with all that can be
--- done while compiling, which ends a recursion of constant depth. That comes last since it drops branches, and a
--- branch that is never taken still has a say in types.
---@param request gpuprim.Request
---@return gpuprim.Unit
local function best_attempt(request)
  local unit = attempt(request, "keyed")
  if next(unit.decisions.unrolled) ~= nil and not (unit.results and is_moderate(unit)) then
    local rolled = attempt(request, "none")
    unit = rolled.results and rolled or unit
  end
  local eager = not unit.results and not unit.budget.is_spent and attempt(request, "all")
  return eager and eager.results and eager or unit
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
---@return fun(body: function, argument_count: integer, may_write: boolean): gpuprim.Compiled compile
return function(gp, internal)
  local intrinsics, named = library.intrinsics(gp, internal), named_operators(gp, internal)
  local result_classes = setmetatable({}, {
    __index = function(known, name)
      known[name] = internal.result_class(named[name])
      return known[name]
    end,
  })

  return function(body, argument_count, may_write)
    local unit = best_attempt({
      internal = internal,
      intrinsics = intrinsics,
      operations = gp.op,
      result_classes = result_classes,
      decoded = { prototypes = {} },
      body = body,
      argument_count = argument_count,
      may_write = may_write,
      call = interpreter.call,
      index = tables.index,
    })
    local results = unit.results or error(unit.problem)
    if compat.is_luajit then
      luajit_numbers(unit.graph, unit.captures.reads, results)
    end
    return {
      graph = emit.operator(internal, named, unit.graph, results),
      reads = unit.captures.reads,
      capture_count = unit.captures.count,
      node_count = unit.graph.count,
    }
  end
end
