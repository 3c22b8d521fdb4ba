-- Compiles the calls of Lua's library `math`, and of LuaJIT's `bit`.
local compat = require("gpuprim.compat")
local refuse = require("gpuprim.compiler.refuse")
local values = require("gpuprim.compiler.values")

local mathematics = {}

---@type table<string, fun(call: gpuprim.LibraryCall): gpuprim.Value, gpuprim.Value?>
local MATH = {}

for name in ("abs ceil floor sqrt exp log10 sin cos tan sinh cosh tanh asin acos"):gmatch("%S+") do
  MATH[name] = function(call)
    return call:apply(name, call:operand(1))
  end
end

for _, name in ipairs({ "fmod", "pow" }) do
  MATH[name] = function(call)
    return call:apply(name, call:operand(1), call:operand(2))
  end
end

for _, name in ipairs({ "min", "max" }) do
  MATH[name] = function(call)
    local extreme = call:operand(1)
    for position = 2, #call.arguments do
      extreme = call:apply(name, extreme, call:operand(position))
    end
    return extreme
  end
end

function MATH.deg(call)
  return call:apply("mul", call:operand(1), 180 / math.pi)
end

function MATH.rad(call)
  return call:apply("mul", call:operand(1), math.pi / 180)
end

function MATH.atan(call)
  local y, x = call:operand(1), call:optional(2)
  if x and compat.is_luajit then
    refuse("LuaJIT's math.atan ignores a second argument; write math.atan2(y, x) or gp.op.atan2(y, x)")
  end
  return x and call:apply("atan2", y, x) or call:apply("atan", y)
end

--- log(x) / log(base) rounds three times, so it can miss an exact result such as log(243, 3) or log(8, 4). The
--- nearest sixteenth takes its place if that is within a few ulp, and the base to that power is x.
---@param call gpuprim.LibraryCall
---@param x gpuprim.Node
---@param base gpuprim.Node
---@return gpuprim.Node
local function log_to_any_base(call, x, base)
  local graph = call.graph
  if not x.is_untyped and not base.is_untyped then -- takes both logarithms in the quotient's type
    x, base = call:apply("div", x, 1), call:apply("div", base, 1)
    x, base = graph:apply("where", graph.TRUE, x, base), graph:apply("where", graph.TRUE, base, x)
  end
  local quotient = call:apply("div", call:apply("log", x), call:apply("log", base))
  local nearest = call:apply("mul", call:apply("round", call:apply("mul", quotient, 16)), 1 / 16)
  local nudged = call:apply("fma", call:apply("sub", nearest, quotient), 1 / 16, quotient)
  local is_near, is_power =
    call:apply("eq", nudged, quotient), call:apply("eq", call:apply("pow", base, nearest), x)
  return graph:where(graph:logical_and(is_near, is_power), nearest, quotient)
end

function MATH.log(call)
  local graph, x, base = call.graph, call:operand(1), call:optional(2)
  if not base then
    return call:apply("log", x)
  end
  local result = log_to_any_base(call, x, base)
  for _, own in ipairs({ 2, 10 }) do -- as in Lua, these have functions of their own
    local is_own = base.form == "constant" and graph:constant(base.detail == own)
      or call:apply("eq", base, own)
    result = graph:where(is_own, call:apply("log" .. own, x), result)
  end
  return result
end

--- The integer nearest below x, and whether it equals x.
---@param call gpuprim.LibraryCall
---@param x gpuprim.Node
---@return gpuprim.Node integer
---@return gpuprim.Node is_exact
local function to_integer(call, x)
  local graph, whole = call.graph, call:apply("floor", x)
  -- 2^63 saturates to math.maxinteger, which rounds to 2^63 again. Only for a float is x - 1 equal to x.
  local saturates =
    graph:logical_and(call:apply("ge", x, 2 ^ 63), call:apply("eq", call:apply("sub", x, 1), x))
  return whole, graph:logical_and(call:apply("eq", whole, x), graph:logical_not(saturates))
end

function MATH.ult(call)
  local a, a_is_exact = to_integer(call, call:operand(1))
  local b, b_is_exact = to_integer(call, call:operand(2))
  local problem = "bad argument to 'ult' (number has no integer representation)"
  call:fault_unless(call.graph:logical_and(a_is_exact, b_is_exact), problem)
  return call:apply("lt", call:apply("u64", a), call:apply("u64", b))
end

function MATH.modf(call)
  local graph, x = call.graph, call:operand(1)
  local whole = graph:where(call:apply("lt", x, 0), call:apply("ceil", x), call:apply("floor", x))
  local fraction = call:apply("add", call:apply("fmod", x, graph:float(1)), graph:float(0)) -- which turns -0 into 0
  return whole, graph:where(call:apply("eq", call:apply("abs", x), math.huge), graph:float(0), fraction)
end

function MATH.tointeger(call)
  local whole, is_whole = to_integer(call, call:operand(1))
  return values.mixed(whole, is_whole, is_whole)
end

function MATH.type(call)
  local is_float = call.graph:apply("is_float", call:operand(1))
  return values.select(call.graph, is_float, values.string("float"), values.string("integer"))
end

if compat.is_luajit then
  MATH.atan2 = function(call)
    return call:apply("atan2", call:operand(1), call:operand(2))
  end
end

--- Applies a function of `bit`, for which src/compile/bit_library.c has an operation. Its first operand says whether
--- to work in 64 bits, and is set later, by luajit_numbers.lua.
---@param graph gpuprim.Graph
---@param name string
---@param ... gpuprim.Node
---@return gpuprim.Node
function mathematics.apply_bit(graph, name, ...)
  return graph:apply("bit_" .. name, graph.FALSE, ...)
end

---@type table<string, fun(call: gpuprim.LibraryCall): gpuprim.Value>
local BIT = {}

for name in ("tobit bnot bswap"):gmatch("%S+") do
  BIT[name] = function(call)
    return mathematics.apply_bit(call.graph, name, call:operand(1))
  end
end

for name in ("lshift rshift arshift rol ror"):gmatch("%S+") do
  BIT[name] = function(call)
    return mathematics.apply_bit(call.graph, name, call:operand(1), call:operand(2))
  end
end

for name in ("band bor bxor"):gmatch("%S+") do
  BIT[name] = function(call)
    return mathematics.apply_bit(call.graph, name, call:operand(1), compat.unpack(call:operands(), 2))
  end
end

function BIT.tohex()
  refuse(values.NO_STRINGS)
  return values.NIL
end

--- Adds how to compile each function, by its compat.identity_of.
---@param intrinsics table<function|string, fun(call: gpuprim.LibraryCall): ...>
---@param internal gpuprim.Internal
function mathematics.add(intrinsics, internal)
  for library, builders in pairs({ math = MATH, bit = compat.is_luajit and BIT or nil }) do
    local functions = internal.open_library(library)
    for name, build in pairs(builders) do
      intrinsics[compat.identity_of(functions[name] or name)] = build
    end
  end
end

return mathematics
