-- Loads the compiler when the first function needs it, which halves the time of require("gpuprim").
local copy_module = require("gpuprim.copy_module")

---@param gp table
---@param internal gpuprim.Internal
return function(gp, internal)
  local own, compile = copy_module(gp), nil
  table.insert(internal.modules, own)
  internal.set_compiler(function(body, argument_count)
    compile = compile or require("gpuprim.compiler")(own, internal)
    return compile(body, argument_count)
  end)
end
