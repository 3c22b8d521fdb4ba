-- Runs calls with only some of the optimiser's passes, to compare them with the unoptimised program.
local gp = require("gpuprim")

local passes = {
  NAMES = {
    "invariants",
    "bounds_checks",
    "ranges",
    "division",
    "uniforms",
    "branches",
    "selection",
    "unrolling",
    "wide_loads",
  },
}

local function finish(succeeded, ...)
  gp.set_passes(nil)
  if not succeeded then
    error((...), 0)
  end
  return ...
end

--- Calls the action with those passes alone, or with all if `chosen` is nil.
function passes.with(chosen, action, ...)
  gp.set_passes(chosen)
  return finish(pcall(action, ...))
end

--- The passes that the bits of a number select.
function passes.subset(number)
  local chosen = {}
  for k, name in ipairs(passes.NAMES) do
    chosen[#chosen + 1] = math.floor(number / 2 ^ (k - 1)) % 2 == 1 and name or nil
  end
  return chosen
end

--- The bytes of the vector that the action returns, or its error.
function passes.outcome(chosen, action)
  local _, outcome = pcall(passes.with, chosen, function()
    return action():tobytes()
  end)
  return outcome
end

return passes
