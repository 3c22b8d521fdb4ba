-- Binary searches, as loops in a composition.

---@param kit gpuprim.Kit
return function(kit)
  local gp, internal, tuples, define = kit.gp, kit.internal, kit.tuples, kit.define
  local op = gp.op

  ---@class gpuprim.Search
  local search = {}
  kit.search = search

  --- The first index from `low` to before `high` at which `holds`, or else `high`. That must hold
  --- for all later indices too.
  ---@param low gpuprim.Operand
  ---@param high gpuprim.Operand
  ---@param most integer a bound on `high`
  ---@param holds fun(index: gpuprim.Operator): gpuprim.Operator
  ---@param can_fault boolean whether reading an element inside the bounds can
  ---@return gpuprim.Operator
  function search.first_where(low, high, most, holds, can_fault)
    local index = op[tuples.index_type(2 * most)]
    local first, last = index(low), index(high)
    local from, to = internal.node("variable", {}), internal.node("variable", {})
    local middle = (from + to) >> 1
    local found = holds(middle)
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

  ---@param columns gpuprim.Sequence[]
  ---@return boolean
  function search.can_fault(columns)
    for _, column in ipairs(columns) do
      if not internal.is_stored(column) then
        return true
      end
    end
    return false
  end

  --- The first index whose element does not precede the needle, or with `is_upper` follows it.
  ---@param columns gpuprim.Sequence[]
  ---@param needle gpuprim.Operator[]
  ---@param descending boolean?
  ---@param is_upper boolean?
  ---@param limit gpuprim.Operand? it is known to be no later than this
  ---@return gpuprim.Operator
  function search.bound(columns, needle, descending, is_upper, limit)
    local past_end = #columns[1] + 1
    return search.first_where(1, limit or past_end, past_end, function(index)
      local element = tuples.at(columns, index)
      return is_upper and tuples.precedes(needle, element, descending)
        or ~tuples.precedes(element, needle, descending)
    end, search.can_fault(columns))
  end

  --- Whether there is an element at `index` that does not follow the needle.
  ---@param columns gpuprim.Sequence[]
  ---@param index gpuprim.Operator
  ---@param needle gpuprim.Operator[]
  ---@param descending boolean?
  ---@return gpuprim.Operator
  function search.reaches(columns, index, needle, descending)
    return op.land(index:le(#columns[1]), ~tuples.precedes(needle, tuples.at(columns, index), descending))
  end

  for _, name in ipairs({ "lower_bound", "upper_bound", "binary_search" }) do
    define(name, "sorted needles", "out descending", function(call, sorted, needles)
      local parts, descending = #call:input(sorted, "sorted"), call.options.descending
      local needle, is_single = tuples.parts(parts), getmetatable(needles) ~= "gpuprim.vector"
      if is_single and parts == 1 and type(needles) == "table" then
        call.expect("needles", "a vector or one value", needles)
      elseif is_single then
        needle, needles = call:element(needles, "needles", parts), gp.range(1)
      else
        call:input_like(needles, "needles", parts, "sorted")
      end
      call:output(call.options.out, "out", 1, #needles)
      local columns = tuples.columns(sorted)
      local answer = search.bound(columns, needle, descending, name == "upper_bound")
      if name == "binary_search" then
        answer = search.reaches(columns, answer, needle, descending)
      end
      local answers = call.blame("needles", gp.map, needles, answer)
      if is_single and not call.options.out then
        return call:finish(call:store(answers), "scalars")
      end
      return call:deliver(answers)
    end)
  end
end
