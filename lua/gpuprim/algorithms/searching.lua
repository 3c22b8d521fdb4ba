-- lower_bound, upper_bound and binary_search, and the searches that other algorithms share. A search is a
-- loop within an operator, so searching for many needles is one map.
local compat = require("gpuprim.compat")

--- A user's comparison, or else whether the library's own order of keys is descending.
---@alias gpuprim.Order gpuprim.Precedes|boolean|nil

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, define = shared.gp, shared.internal, shared.tuples, shared.define
  local op, comparable = gp.op, tuples.comparable

  ---@class gpuprim.Search
  local search = {}
  shared.search = search

  --- The first index from `low` to `high` - 1 for which `holds` is true, or else `high`. It must be true for
  --- all later indices too.
  ---@param low gpuprim.Operand
  ---@param high gpuprim.Operand
  ---@param most integer an upper bound on `high`, which decides the type of the indices
  ---@param holds fun(index: gpuprim.Operator): gpuprim.Operator
  ---@param can_fault boolean whether reading an element within the bounds can fault
  ---@return gpuprim.Operator
  function search.first_where(low, high, most, holds, can_fault)
    local index = op[tuples.index_type(2 * most)]
    local first, last = index(low), index(high)
    local from, to = internal.node("variable", {}), internal.node("variable", {})
    local middle = (from + to):shr(1)
    local found = holds(middle)
    -- The index is always within the bounds, so for a stored sequence the read's fault can be dropped.
    found = can_fault and found or internal.with_fault(from, found)
    local next_from, next_to = op.where(found, from, middle + 1), op.where(found, middle, to)
    local loop = internal.loop({
      enters = first:lt(last),
      continues = next_from:lt(next_to),
      variables = {
        { variable = from, init = first, next = next_from },
        { variable = to, init = last, next = next_to },
      },
    })
    return op.i64(internal.with_fault(loop, from))
  end

  --- Checks the argument `comparison`, which may be nil, for elements of these types.
  ---@param call gpuprim.Call
  ---@param comparison any
  ---@param types string[]
  ---@return gpuprim.Order
  function search.order(call, comparison, types)
    return comparison ~= nil and shared.comparison.check(call, comparison, types) or call.options.descending
  end

  ---@param order gpuprim.Order
  ---@param left gpuprim.Operator[]
  ---@param right gpuprim.Operator[]
  ---@return gpuprim.Operator
  function search.precedes(order, left, right)
    return type(order) == "function" and order(left, right) or tuples.precedes(left, right, order == true)
  end

  --- A comparison can fault, as by a division by zero, and so can computing an element of a view.
  ---@param columns gpuprim.Sequence[]
  ---@param order gpuprim.Order
  ---@return boolean
  function search.can_fault(columns, order)
    for _, column in ipairs(columns) do
      if not internal.is_stored(column) then
        return true
      end
    end
    return type(order) == "function"
  end

  --- The first index whose element does not precede the needle. With `is_upper`, the first whose element
  --- follows it.
  ---@param columns gpuprim.Sequence[]
  ---@param needle gpuprim.Operator[]
  ---@param order gpuprim.Order
  ---@param is_upper boolean?
  ---@param limit gpuprim.Operand? an index that the result is known not to exceed
  ---@return gpuprim.Operator
  function search.bound(columns, needle, order, is_upper, limit)
    local past_end = #columns[1] + 1
    return search.first_where(1, limit or past_end, past_end, function(index)
      local element = tuples.at(columns, index)
      return is_upper and search.precedes(order, needle, element)
        or search.precedes(order, element, needle):lnot()
    end, search.can_fault(columns, order))
  end

  --- Whether there is an element at `index` that does not follow the needle.
  ---@param columns gpuprim.Sequence[]
  ---@param index gpuprim.Operator
  ---@param needle gpuprim.Operator[]
  ---@param order gpuprim.Order
  ---@return gpuprim.Operator
  function search.reaches(columns, index, needle, order)
    return op.land(index:le(#columns[1]), search.precedes(order, needle, tuples.at(columns, index)):lnot())
  end

  --- Views of the keys by which columns are compared exactly with values of the other types.
  ---@param columns gpuprim.Sequence[]
  ---@param types string[]
  ---@param other_types string[]
  ---@return gpuprim.Sequence[]
  function search.key_columns(columns, types, other_types)
    if #columns == 1 and types[1] == other_types[1] then
      return columns
    end
    local key_columns = {}
    for k, column in ipairs(columns) do
      local keys = comparable.keys(gp._1, types[k], other_types[k])
      key_columns[#key_columns + 1] = keys and column:map(keys[1]) or column
      key_columns[#key_columns + 1] = keys and keys[2] and column:map(keys[2])
    end
    return key_columns
  end

  --- A sequence for a Lua list of needles, in which each finds what it would find alone: an integer may stand
  --- for a u64, and beside f32 a float is rounded but an integer is not.
  ---@param call gpuprim.Call
  ---@param list table
  ---@param sorted_type string
  ---@return gpuprim.Sequence
  local function listed_needles(call, list, sorted_type)
    local needles = call:listed(list, "needles")
    if sorted_type == "u64" and needles:type() == "i64" then
      return needles:map("u64")
    elseif sorted_type ~= "f32" or needles:type() ~= "f64" then
      return needles
    end
    local is_integer = {}
    for k = 1, #needles do
      is_integer[k] = compat.math_type(rawget(list, k)) == "integer"
    end
    return gp.zip(needles, call:listed(is_integer, "needles", "bool"))
      :map(op.where(gp._2, gp._1, gp._1:f32():f64()))
  end

  for _, name in ipairs({ "lower_bound", "upper_bound", "binary_search" }) do
    define(name, "sorted needles comparison?", "out descending", function(call, sorted, needles, comparison)
      local types = call:input(sorted, "sorted")
      local parts, order = #types, search.order(call, comparison, types)
      if parts == 1 and type(needles) == "table" then
        needles = listed_needles(call, needles, types[1])
      end
      local is_single = getmetatable(needles) ~= "gpuprim.vector"
      local needle, needle_types
      if is_single then
        needle = call:element(needles, "needles", parts)
        needle_types, needles = comparable.element_types(needles, types), gp.range(1)
      else
        needle, needle_types = tuples.parts(parts), call:input_like(needles, "needles", parts, "sorted")
      end
      call:output(call.options.out, "out", 1, #needles)
      local columns = tuples.columns(sorted)
      if comparison == nil then
        columns = search.key_columns(columns, types, needle_types)
        needle = comparable.tuple(needle, needle_types, types)
      end
      local answer = search.bound(columns, needle, order, name == "upper_bound")
      if name == "binary_search" then
        answer = search.reaches(columns, answer, needle, order)
      end
      local answers = call.blame("needles", gp.map, needles, answer)
      if is_single and not call.options.out then
        return call:finish(call:store(answers), "scalars")
      end
      return call:deliver(answers)
    end)
  end
end
