-- Compiles a plain Lua function into an operator. docs/architecture.md gives the outline.
local Captures = require("gpuprim.compiler.captures")
local Graph = require("gpuprim.compiler.graph")
local decode = require("gpuprim.compiler.bytecode")
local emit = require("gpuprim.compiler.emit")
local flow = require("gpuprim.compiler.flow")
local library = require("gpuprim.compiler.library")
local paths = require("gpuprim.compiler.paths")
local turns = require("gpuprim.compiler.turns")
local values = require("gpuprim.compiler.values")

local MAX_ARGUMENTS, MAX_RESULTS = 32, 16
-- Far more than an operator within the limits takes, and few enough to refuse the rest at once.
local MAX_STEPS, MAX_NODES, MAX_BYTECODE_SIZE = 200000, 40000, 1 << 20

--- One attempt at compiling a function.
---@class gpuprim.Unit
---@field internal gpuprim.Internal
---@field natives table<function, function>
---@field graph gpuprim.Graph
---@field captures gpuprim.Captures
---@field shapes table<string, table<integer, integer>> for each loop; see turns.lua
---@field frame gpuprim.Frame? the innermost
---@field spend fun(steps: number) a step is about as much work as one instruction
---@field call fun(state: gpuprim.State, f: gpuprim.Value, with: gpuprim.Value[], before: gpuprim.Node?): table?

local function refuse_size()
  values.refuse("the operator is too large: it may have at most 2000 operations")
end

---@param frame gpuprim.Frame?
---@return string
local function locate(frame)
  if not frame then
    return ""
  end
  local proto = frame.proto
  local line, file = proto.lines[frame.pc], proto.source and proto.source:match("^[@=](.*)")
  if not line then
    return ("in the stripped function defined at line %d: "):format(proto.first_line)
  end
  return ("line %d%s: "):format(line, file and " of " .. file:sub(-60) or "")
end

---@param unit gpuprim.Unit
---@param body function
---@param argument_count integer
---@return gpuprim.Node[]
local function find_results(unit, body, argument_count)
  local graph, arguments, nodes = unit.graph, {}, {}
  for number = 1, argument_count do
    arguments[number] = graph:node("argument", number, {}, "any")
  end
  local state = { registers = {}, top = 0, path = paths.root(), effect = graph.TRUE }
  local results = unit.call(state, unit.captures:add(body), arguments) or { graph:constant(0) }
  if #results < 1 or #results > MAX_RESULTS then
    values.refuse(("an operator must return from 1 to %d results, not %d"):format(MAX_RESULTS, #results))
  end
  for k, result in ipairs(results) do
    nodes[k] = graph:after(state.effect, values.operand(graph, result, "return"))
  end
  return nodes
end

---@param gp table
---@param internal gpuprim.Internal
---@return function compile
return function(gp, internal)
  local natives, named = library.natives(internal), setmetatable({}, { __index = internal })
  for name, op in pairs(gp.op) do
    named[name] = op
  end
  for number = 1, MAX_ARGUMENTS do
    named[number] = gp["_" .. number]
  end

  --- Prototypes are shared by the attempts at one function, by their signatures.
  ---@param callee gpuprim.Capture
  ---@param prototypes table<table, gpuprim.Prototype>
  ---@return gpuprim.Prototype
  local function prototype_of(callee, prototypes)
    if not prototypes[callee.signature] then
      local bytes = internal.bytecode(callee.raw)
      prototypes[callee.signature] = #bytes > MAX_BYTECODE_SIZE and refuse_size() or decode(bytes)
    end
    return prototypes[callee.signature]
  end

  ---@return gpuprim.Unit
  local function new_unit()
    local unit, steps, prototypes = { internal = internal, natives = natives, shapes = {} }, 0, {}
    function unit.spend(count)
      steps = steps + count
      if steps > MAX_STEPS or unit.graph.count > MAX_NODES then
        refuse_size()
      end
    end
    function unit.call(state, callee, arguments, effect_before)
      if callee.kind == "function" then
        callee.proto = prototype_of(callee, prototypes)
      elseif callee.kind ~= "closure" then
        return library.call(unit, state, callee, arguments, effect_before)
      end
      return flow.inline(unit, state, callee, arguments)
    end
    return unit
  end

  --- Gives the list that src/lua/operator/function.c describes, or else why there is none.
  ---@param body function
  ---@param argument_count integer
  ---@return table|string
  local function compile(body, argument_count)
    local unit, succeeded = new_unit(), false
    ---@type any
    local outcome = turns.WIDENED
    while outcome == turns.WIDENED do
      unit.graph, unit.frame = Graph.new(unit.spend), nil
      unit.captures = Captures.new(internal, unit.graph)
      succeeded, outcome = pcall(find_results, unit, body, argument_count)
    end
    if not succeeded then
      local problem = tostring(type(outcome) == "table" and outcome.problem or outcome)
      -- An __index that raises blames whoever read the field, which was the compiler.
      return locate(unit.frame) .. problem:gsub("^gpuprim%.compiler%.captures:%d+: ", "")
    end
    local steps = unit.captures.steps
    return table.move(steps, 1, #steps, 3, { emit(internal, named, outcome), unit.captures.count })
  end

  return compile
end
