-- Loads the compiler when the first function needs it, which halves the time of require("gpuprim").
local copy_module = require("gpuprim.copy_module")

---@param gp table
---@param internal gpuprim.Internal
return function(gp, internal)
  local own, compile = copy_module(gp), nil
  -- `require` may run again, and operators may call the functions of any module that is still in use.
  local names = setmetatable(internal.intrinsic_names, { __mode = "k" })
  for _, make in pairs(gp.random) do
    names[make] = make == gp.random.split and "gp.random.split" or "gp.random"
  end
  names[gp.op.at], names[gp.tuple] = "gp.op.at", "gp.tuple"
  names[gp.op.array] = "gp.op.array"
  for name, combine in pairs(gp.atomic) do
    names[combine] = "gp.atomic." .. name
  end
  for _, name in ipairs({ "shape", "elements" }) do
    names[internal.methods[name]] = "v:" .. name
  end
  internal.set_compiler(function(...)
    compile = compile or require("gpuprim.compiler")(own, internal)
    return compile(...)
  end)
end
