-- The order that a call works in: the user's comparison, or else the library's own order of keys.

--- Composes whether the left element comes strictly before the right one. Each is a list of its parts.
---@alias gpuprim.Precedes fun(left: gpuprim.Operator[], right: gpuprim.Operator[]): gpuprim.Operator

---@param shared gpuprim.Shared
---@return gpuprim.Comparison
return function(shared)
  local gp, tuples = shared.gp, shared.tuples

  ---@class gpuprim.Comparison
  local comparison = {}

  --- Checks the argument `comparison` for elements of these types. The option `descending` reverses either order.
  ---@param call gpuprim.Call
  ---@param given any nil for the order of keys
  ---@param types string[]
  ---@return gpuprim.Precedes
  function comparison.check(call, given, types)
    local descending = call.options.descending
    if given == nil then
      return function(left, right)
        return tuples.precedes(left, right, descending)
      end
    elseif type(given) == "number" or type(given) == "boolean" then
      call.expect("comparison", "a function or an operator", given)
    end
    local checked = call:operator(given, "comparison", 2 * #types)
    local function precedes(left, right)
      if descending then
        left, right = right, left
      end
      return call.blame("comparison", checked, tuples.tuple(left), tuples.tuple(right))
    end
    local sample = {}
    for k, element_type in ipairs(types) do
      sample[k] = gp.op[element_type](gp._1)
    end
    local found =
      call:input(call.blame("comparison", gp.map, gp.range(0), precedes(sample, sample)), "comparison")
    if #found > 1 or found[1] ~= "bool" then
      call.refuse("comparison", "it must give one bool, which says whether its first element comes first")
    end
    return precedes
  end

  return comparison
end
