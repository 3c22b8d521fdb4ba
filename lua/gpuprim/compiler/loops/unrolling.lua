-- Decides which numeric for loops are unrolled: the short ones whose index chooses among the entries of a table. Their
-- keys are then constants. So a list that the operator makes stays in registers, and the numbers of a captured one are
-- the kernel's arguments. A last attempt unrolls all loops whose few iterations are known.
local folding = require("gpuprim.compiler.folding")
local restart = require("gpuprim.compiler.restart")
local walk = require("gpuprim.compiler.walk")

local unrolling = {}

-- A captured list of another length is compiled anew, so fewer of those are worth it.
local MOST_FOR_CAPTURED, MOST_FOR_OWN = 16, 64

--- The most iterations for which a loop is unrolled, if it is.
---@param decisions gpuprim.Decisions
---@param loop gpuprim.Loop
---@return integer?
function unrolling.limit(decisions, loop)
  local most = decisions.unrolled[loop] or decisions.unrolls == "all" and MOST_FOR_OWN
  return most ~= 0 and most or nil
end

--- For a loop whose end has turned out not to be known. The compiler starts again.
---@param decisions gpuprim.Decisions
---@param loop gpuprim.Loop
function unrolling.give_up(decisions, loop)
  decisions.unrolled[loop] = 0
  restart.now()
end

--- The index, limit and step, and the number of iterations, if they are the same in every call.
---@param bounds gpuprim.Node[]
---@return integer[]? numbers
---@return integer? iterations
function unrolling.evaluate(bounds)
  local numbers = {}
  for k, node in ipairs(bounds) do
    numbers[k] = folding.evaluate(node, true)
    if not numbers[k] then
      return nil
    end
  end
  if numbers[3] ~= 0 then
    return numbers, math.max(math.floor((numbers[2] - numbers[1]) / numbers[3]) + 1, 0)
  end
end

--- The loops whose variables a key depends on, if it depends on nothing else that varies.
---@param key gpuprim.Node
---@param takes_only_counters boolean
---@return gpuprim.LoopNode[]?
local function find_loops(key, takes_only_counters)
  local loops, is_free_of_data = {}, true
  walk({ key }, function(node)
    local loop = node.loop --[[@as gpuprim.LoopNode?]]
    if loop and loop.bounds and (node.is_counter or not takes_only_counters) then
      loops[#loops + 1] = loop
      return loop.bounds
    end
    is_free_of_data = is_free_of_data and (node.is_untyped or node.form == "apply")
    return is_free_of_data and not node.is_untyped and node.operands or nil
  end)
  return is_free_of_data and loops or nil
end

--- Called for a computed key. If unrolling can make that a constant, the compiler starts again.
---@param unit gpuprim.Unit
---@param key gpuprim.Node
---@param is_captured boolean whether the table is
function unrolling.ask(unit, key, is_captured)
  local most, wanted = is_captured and MOST_FOR_CAPTURED or MOST_FOR_OWN, {}
  for _, loop in ipairs(find_loops(key, is_captured) or {}) do
    local numbers, iterations = unrolling.evaluate(loop.bounds)
    local depends_on_loop = not (loop.bounds[1].is_untyped and loop.bounds[2].is_untyped)
    if not (numbers and iterations <= most or depends_on_loop) then
      return
    end
    wanted[#wanted + 1] = (unit.decisions.unrolled[loop.source] or 0) < most and loop.source or nil
  end
  if #wanted > 0 and unit.decisions.unrolls == "keyed" then
    for _, source in ipairs(wanted) do
      unit.decisions.unrolled[source] = most
    end
    restart.now()
  end
end

return unrolling
