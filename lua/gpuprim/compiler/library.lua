-- Compiles the calls that are not inlined: those of Lua's own libraries, of gp.op, of compositions, and of gp.random.
local compat = require("gpuprim.compat")
local refuse = require("gpuprim.compiler.refuse")
local standard_library = require("gpuprim.compiler.standard_library")
local values = require("gpuprim.compiler.values")

local library = {}

local DIVIDES = { idiv = true, mod = true, fmod = true }
-- These ignore a fault in an operand whose value they do not need.
local LAZY = { where = true, land = true, lor = true }

--- Applies an operation, and adds it to the state's effect if it might divide by zero.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param name string
---@param ... gpuprim.Node
---@return gpuprim.Node
function library.compute(graph, state, name, ...)
  local node, divisor = graph:apply(name, ...), DIVIDES[name] and select(2, ...)
  if divisor and not (divisor.form == "constant" and divisor.class == "number" and divisor.detail ~= 0) then
    state.effect = graph:add_effect(state.effect, node)
  end
  return node
end

--- Reads vector[index], which faults if the index is outside.
---@param graph gpuprim.Graph
---@param state gpuprim.State
---@param vector gpuprim.Value
---@param index gpuprim.Value
---@return gpuprim.Node
function library.element(graph, state, vector, index)
  if vector.kind ~= "sequence" then
    values.refuse_to("index", vector)
  end
  local node = graph:node("at", vector.capture, { values.operand(graph, index, "index with") }, "any")
  node.text = vector.name
  state.effect = graph:add_effect(state.effect, node)
  return node
end

--- A call that is being compiled.
---@class gpuprim.LibraryCall
---@field graph gpuprim.Graph
---@field state gpuprim.State
---@field callee any
---@field name string
---@field arguments gpuprim.Value[]
local Call = {}
Call.__index = Call

---@param position integer
---@return gpuprim.Node
function Call:operand(position)
  if not self.arguments[position] then
    refuse(("argument %d of '%s' is missing"):format(position, self.name))
  end
  return values.operand(self.graph, self.arguments[position], "call '" .. self.name .. "' with")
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
  return library.compute(self.graph, self.state, name, compat.unpack(nodes))
end

--- Calls a composition that has `count` results. `form` is "call" for a captured one, or else "generator".
---@param form string
---@param detail any
---@param count integer
---@param operands gpuprim.Node[]
---@return gpuprim.Node ...
function Call:compose(form, detail, count, operands)
  local graph, results = self.graph, {}
  local node = graph:fresh(form, detail, operands, "any")
  node.result_count = count
  for k = 1, count do
    results[k] = count == 1 and node or graph:node("result", k, { node }, "any")
    self.state.effect = graph:add_effect(self.state.effect, results[k])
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

--- How to compile a call of each C function that an operator may use. gpuprim's own are listed under their
--- internal.intrinsic_names.
---@param gp table
---@param internal gpuprim.Internal
---@return table<function|string, fun(call: gpuprim.LibraryCall): ...>
function library.intrinsics(gp, internal)
  local intrinsics = {}
  standard_library.add(intrinsics, internal)
  intrinsics["gp.op.at"] = function(call)
    return library.element(call.graph, call.state, call.arguments[1] or values.NIL, call:operand(2))
  end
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
  local advice = name:find("pairs$") and "write `for i = 1, #v`"
    or "write it in Lua, or call it outside the operator"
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
  if LAZY[name] and effect_before_arguments and effect_before_arguments ~= call.state.effect then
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
    graph = unit.graph,
    state = state,
    callee = callee.raw,
    name = callee.name or "?",
    arguments = arguments,
  }, Call)
  if callee.kind == "c_function" or callee.kind == "function" then -- the latter is built into LuaJIT
    local identity = unit.internal.intrinsic_names[callee.raw] or compat.identity_of(callee.raw)
    return { (unit.intrinsics[identity] or refuse_c_function(callee))(call) }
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
    values.refuse_to("call", callee)
  end
  return { apply_named(unit, call, callee, effect_before_arguments) }
end

return library
