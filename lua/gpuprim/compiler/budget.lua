-- Bounds the work of compiling one function, so that no function can make the compiler run for long.
local refuse = require("gpuprim.compiler.refuse")

-- Far more than an operator within the limits needs, and few enough to refuse the rest at once.
local MAX_STEPS, MAX_NODES, MAX_BYTECODE_SIZE = 200000, 40000, 2 ^ 20
-- Of the compiler's recursion, in calls. A few thousand more would overflow LuaJIT's stack.
local MAX_DEPTH = 2000

---@class gpuprim.Budget
---@field max_operations integer the limit that users are told of
---@field steps number spent by all attempts together
---@field nodes integer in the present attempt's graph
---@field depth integer of the present attempt's recursion
---@field is_spent boolean?
local Budget = {}
Budget.__index = Budget

---@param max_operations integer
---@return gpuprim.Budget
function Budget.new(max_operations)
  return setmetatable({ max_operations = max_operations, steps = 0, nodes = 0, depth = 0 }, Budget)
end

function Budget:refuse()
  self.is_spent = true
  refuse(("the operator is too large: it may have at most %d operations"):format(self.max_operations))
end

---@param steps number a step is about as much work as interpreting one instruction
function Budget:spend(steps)
  self.steps = self.steps + steps
  if self.steps > MAX_STEPS or self.nodes > MAX_NODES then
    self:refuse()
  end
end

---@param calls integer that the recursion is about to go deeper by; negative once they have returned
function Budget:descend(calls)
  self.depth = self.depth + calls
  if self.depth > MAX_DEPTH then
    self:refuse()
  end
end

---@param bytes string
function Budget:check_bytecode(bytes)
  if #bytes > MAX_BYTECODE_SIZE then
    self:refuse()
  end
end

return Budget
