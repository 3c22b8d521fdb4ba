-- The order that a call works in: the user's comparison, or else the library's own order of keys.
local compat = require("gpuprim.compat")

--- Composes whether the left element comes strictly before the right one. Each is a list of its parts.
---@alias gpuprim.Precedes fun(left: gpuprim.Operator[], right: gpuprim.Operator[]): gpuprim.Operator

---@param shared gpuprim.Shared
---@return gpuprim.Comparison
return function(shared)
  local gp, internal, tuples = shared.gp, shared.internal, shared.tuples

  ---@class gpuprim.Comparison
  local comparison = {}

  --- For tuples, table.sort's function(a, b) would compare two parts of the left one, and give a useless order.
  ---@param given gpuprim.Operator|function
  ---@param parts integer
  ---@return boolean
  local function reads_only_left(given, parts)
    local arity = internal.arity(given)
    -- A function may read further arguments through `...`. It then does not compile without them.
    return arity > 0 and arity <= parts and pcall(internal.describe_operator, given, "comparison", arity)
  end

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
    if #types > 1 and reads_only_left(type(given) == "function" and given or checked, #types) then
      local gets = ("it gets the %d parts of the left tuple, and then the %d of the right"):format(
        #types,
        #types
      )
      call.refuse("comparison", gets .. ", but reads none of the right's")
    end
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

  --- A stable sort into temporary vectors, one for each part.
  ---@param call gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@param precedes gpuprim.Precedes
  ---@return gpuprim.Sequence[]
  function comparison.sort(call, seq, precedes)
    local columns, are_stored = tuples.columns(seq), true
    local arguments = { precedes(tuples.parts(#columns), tuples.parts(#columns, #columns)) }
    for _, column in ipairs(columns) do
      are_stored = are_stored and internal.is_stored(column)
    end
    if #seq < 2 then
      return call:store(seq)
    end
    local sorted = are_stored and call:vectors({ seq:type() }, #seq) or call:store(seq)
    for k, column in ipairs(sorted) do
      arguments[2 * k], arguments[2 * k + 1] = are_stored and columns[k] or column, column
    end
    arguments[#arguments + 1] = call:inner_options()
    internal.merge_sort(compat.unpack(arguments))
    return sorted
  end

  return comparison
end
