-- Abandons the compilation of a function that cannot be an operator. compiler.lua catches this, and adds the line.

---@param problem string for the user
---@param location string? if that is not where the compiler is now
return function(problem, location)
  error({ problem = problem, location = location })
end
