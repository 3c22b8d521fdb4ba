-- Abandons the compilation of a function that cannot be an operator. compiler.lua catches this, and adds the line.

---@param problem string for the user
return function(problem)
  error({ problem = problem })
end
