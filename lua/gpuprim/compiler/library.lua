-- Compiles the calls that are not inlined: those of Lua's own libraries, of gp.op, of compositions, and of gp.random.
local arrays = require("gpuprim.compiler.tables.arrays")
local basics = require("gpuprim.compiler.library.basics")
local compat = require("gpuprim.compat")
local lists = require("gpuprim.compiler.library.lists")
local mathematics = require("gpuprim.compiler.library.mathematics")
local misuse = require("gpuprim.compiler.misuse")
local operators = require("gpuprim.compiler.operators")
local refuse = require("gpuprim.compiler.refuse")
local sequences = require("gpuprim.compiler.tables.sequences")
local states = require("gpuprim.compiler.states")
local values = require("gpuprim.compiler.values")

local library = {}

-- These ignore a fault in an operand whose value they do not need.
local LAZY = { where = true, land = true, lor = true }

--- A call that is being compiled.
---@class gpuprim.LibraryCall
---@field unit gpuprim.Unit
---@field graph gpuprim.Graph
---@field state gpuprim.State
---@field callee any
---@field captured_callee gpuprim.Capture
---@field name string
---@field arguments gpuprim.Value[]
local Call = {}
Call.__index = Call

---@param position integer
---@return gpuprim.Value
function Call:argument(position)
  if not self.arguments[position] then
    refuse(("argument %d of '%s' is missing"):format(position, self.name))
  end
  return states.narrowed(self.state, self.arguments[position])
end

---@param position integer
---@return gpuprim.Node
function Call:operand(position)
  return misuse.operand(self.unit, self.state, "call '" .. self.name .. "' with", self:argument(position))
end

--- Runs `action` on the first argument, for each thing that it may be. That must have one of the kinds.
---@param kinds string
---@param action fun(state: gpuprim.State, value: gpuprim.Value): gpuprim.Value?
---@return gpuprim.Value
function Call:with_first(kinds, action)
  local handlers = {}
  for kind in kinds:gmatch("%S+") do
    handlers[kind] = action
  end
  return misuse.dispatch(self.unit, self.state, "call '" .. self.name .. "' with", self:argument(1), handlers)
end

---@return gpuprim.Node[]
function Call:operands()
  local nodes = {}
  for position = 1, #self.arguments do
    nodes[position] = self:operand(position)
  end
  return nodes
end

---@param position integer
---@return gpuprim.Node?
function Call:optional(position)
  return self.arguments[position] and self.arguments[position].kind ~= "nil" and self:operand(position) or nil
end

---@param holds gpuprim.Node
---@param problem string
function Call:fault_unless(holds, problem)
  states.fault_unless(self.graph, self.state, holds, problem)
end

--- Operands may be Lua numbers.
---@param name string
---@param ... gpuprim.Node|number
---@return gpuprim.Node
function Call:apply(name, ...)
  ---@type any[]
  local nodes = { ... }
  for k, node in ipairs(nodes) do
    nodes[k] = type(node) == "number" and self.graph:constant(node) or node
  end
  return operators.compute(self.graph, self.state, name, compat.unpack(nodes))
end

--- Calls a composition that has `count` results. `form` is "call" for a captured one, or else "generator".
---@param form string
---@param detail any
---@param count integer
---@param operands gpuprim.Node[]
---@return gpuprim.Node ...
function Call:compose(form, detail, count, operands)
  local graph, results = self.graph, {}
  if self.unit.may_write and form == "call" and operands[1] then -- it may read what has been written
    operands[1] = graph:with_fault(self.state.effect, operands[1])
  end
  local node = graph:fresh(form, detail, operands, "any")
  node.result_count = count
  for k = 1, count do
    results[k] = count == 1 and node or graph:node("result", k, { node }, "any")
    states.perform(graph, self.state, results[k])
  end
  return compat.unpack(results)
end

--- A generator that is made inside the operator. Its seed and bounds may depend on the data, so `raw` takes them as
--- arguments after the index, and `operands` holds them.
---@class gpuprim.Generator: gpuprim.Value
---@field operands gpuprim.Node[]

---@param make function
---@param ... gpuprim.Operand
---@return gpuprim.Operator
local function make_generator(make, ...)
  local is_made, made = pcall(make, ...)
  if not is_made then
    refuse(made)
  end
  return made
end

--- Calls a function of gp.random with placeholders for its operands, once it has accepted the constant ones.
---@param make function
---@param operands gpuprim.Node[]
---@param placeholders gpuprim.Operator[]
---@return gpuprim.Operator
local function compose_random(make, operands, placeholders)
  local with_constants = {}
  for k, operand in ipairs(operands) do
    with_constants[k] = operand.form == "constant" and operand.detail or placeholders[k]
  end
  make_generator(make, compat.unpack(with_constants, 1, #operands))
  return make_generator(make, compat.unpack(placeholders, 1, #operands))
end

local ELEMENT_TYPES = " bool i8 u8 i16 u16 i32 u32 i64 u64 f32 f64 "

--- Adds the functions that work on sequences and arrays.
---@param intrinsics table<function|string, fun(call: gpuprim.LibraryCall): ...>
---@param gp table
local function add_memory_functions(intrinsics, gp)
  intrinsics["gp.op.at"] = function(call)
    local index = call:operand(2)
    return call:with_first("sequence row", function(state, sequence)
      return sequences.at(call.unit, state, sequence, index)
    end)
  end
  intrinsics["v:shape"] = function(call)
    return compat.unpack(sequences.lengths(call.graph, call:argument(1)))
  end
  intrinsics["gp.op.array"] = function(call)
    local name = call:argument(1).kind == "string" and call.unit.captures:text_of(call:argument(1)) or ""
    if not (name:find("^%w+$") and ELEMENT_TYPES:find(" " .. name .. " ")) then
      refuse("the first argument of gp.op.array must be the name of a type, such as 'f32'")
    end
    return arrays.new(call.unit, call.state, call:operand(2), name)
  end
  for name in pairs(gp.atomic) do
    intrinsics["gp.atomic." .. name] = function(call)
      return call:with_first("sequence row", function(state, sequence)
        local write = sequences.write(call.unit, state, sequence, call:argument(2), call:argument(3), name)
        return call.graph:operation("former_value", { write }, "any")
      end)
    end
  end
end

--- How to compile a call of each C function that an operator may use. gpuprim's own are listed under their
--- internal.intrinsic_names.
---@param gp table
---@param internal gpuprim.Internal
---@return table<function|string, fun(call: gpuprim.LibraryCall): ...>
function library.intrinsics(gp, internal)
  local intrinsics = {}
  basics.add(intrinsics)
  lists.add(intrinsics)
  mathematics.add(intrinsics, internal)
  add_memory_functions(intrinsics, gp)
  intrinsics["gp.tuple"] = function(call)
    return compat.unpack(call:operands())
  end
  intrinsics["gp.random"] = function(call)
    local operands = call:operands()
    local made = compose_random(call.callee, operands, { gp._2, gp._3, gp._4 })
    return { kind = "generator", raw = made, operands = operands, id = call.graph.count }
  end
  intrinsics["gp.random.split"] = function(call)
    local operands = call:operands()
    local made = compose_random(call.callee, operands, { gp._1, gp._2, gp._3 })
    return call:compose("generator", made, 1, operands)
  end
  return intrinsics
end

---@param callee gpuprim.Value
local function refuse_c_function(callee)
  local name = callee.name or "?"
  if callee.raw == math.random or name:find("random$") then
    refuse("an operator cannot call math.random, which keeps state; write gp.random.uniform(seed)(i)")
  end
  local advice = "write it in Lua, or call it outside the operator"
  local subject = callee.name and "the C function '" .. name .. "'" or "this C function"
  refuse(("an operator cannot call %s; %s"):format(subject, advice))
end

---@param unit gpuprim.Unit
---@param call gpuprim.LibraryCall
---@param callee gpuprim.Capture
---@param effect_before_arguments gpuprim.Node?
---@return gpuprim.Node
local function apply_named(unit, call, callee, effect_before_arguments)
  local name, arity = callee.signature, unit.internal.arity(callee.raw)
  if arity ~= #call.arguments then
    refuse(
      ("'%s' takes %d argument%s, but gets %d"):format(name, arity, arity == 1 and "" or "s", #call.arguments)
    )
  end
  local node = call:apply(name, compat.unpack(call:operands()))
  local has_written = effect_before_arguments and unit.last_write > effect_before_arguments.id
  if
    LAZY[name]
    and effect_before_arguments
    and effect_before_arguments ~= call.state.effect
    and not has_written
  then
    -- Drops the arguments' faults, since the node itself carries those that count.
    call.state.effect = call.graph:add_effect(effect_before_arguments, node)
  end
  return node
end

---@param unit gpuprim.Unit
---@param state gpuprim.State
---@param callee gpuprim.Capture
---@param arguments gpuprim.Value[]
---@param effect_before_arguments gpuprim.Node?
---@return gpuprim.Value[]
function library.call(unit, state, callee, arguments, effect_before_arguments)
  local call = setmetatable({
    unit = unit,
    graph = unit.graph,
    state = state,
    callee = callee.raw,
    captured_callee = callee,
    name = callee.name or "?",
    arguments = arguments,
  }, Call)
  if callee.kind == "c_function" or callee.kind == "function" then -- the latter is built into LuaJIT
    local identity = unit.internal.intrinsic_names[callee.raw] or compat.identity_of(callee.raw)
    return { (unit.intrinsics[identity] or refuse_c_function(callee))(call) }
  elseif callee.kind == "built_in" then
    return {
      (callee --[[@as table]]).compile(call),
    }
  elseif callee.kind == "generator" then
    return {
      call:compose("generator", callee.raw, 1, {
        call:operand(1),
        compat.unpack((callee --[[@as gpuprim.Generator]]).operands),
      }),
    }
  elseif type(callee.signature) == "number" then
    return { call:compose("call", callee.capture, math.max(callee.signature, 1), call:operands()) }
  elseif callee.kind ~= "operator" then
    return { misuse.report(unit, state, "call", callee), values.UNDEFINED, values.UNDEFINED, values.UNDEFINED }
  end
  return { apply_named(unit, call, callee, effect_before_arguments) }
end

return library
