-- Merges and set operations. internal.merge merges by one vector of keys. For a zip of keys, each element of
-- the result finds its source by a binary search instead. A set operation is a selection from a view whose
-- elements find their source, and their equal in the other input, by such searches.
local compat = require("gpuprim.compat")

--- Which elements a set operation keeps of each input: "all", or only those that are "matched" or
--- "unmatched" in the other. The k-th of equal elements matches the other input's k-th.
local SET_OPERATIONS = {
  set_union = { a = "all", b = "unmatched" },
  set_intersection = { a = "matched" },
  set_difference = { a = "unmatched" },
  set_symmetric_difference = { a = "unmatched", b = "unmatched" },
}

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, search, define =
    shared.gp, shared.internal, shared.tuples, shared.search, shared.define
  local op, position = gp.op, gp._1
  local inputs = require("gpuprim.algorithms.merge_inputs")(shared)

  --- Gives `value`, with a fault if either input is out of order at this position. Other faults name no element,
  --- since a position reads many.
  ---@param keys { a: gpuprim.Sequence[], b: gpuprim.Sequence[] }
  ---@param descending boolean?
  ---@param value gpuprim.Operator
  ---@return gpuprim.Operator
  local function with_order_check(keys, descending, value)
    for _, side in ipairs({ { keys.b, "second_unsorted" }, { keys.a, "first_unsorted" } }) do
      local columns = side[1]
      local falls =
        tuples.precedes(tuples.at(columns, position), tuples.at(columns, position - 1), descending)
      local has_previous = position:gt(1):band(position:le(#columns[1]))
      value = tuples.with_check(op.land(has_previous, falls):lnot(), side[2], value)
    end
    return internal.unnumbered(value)
  end

  --- For a position in the merged sequence: the index of the next element in each input, and whether b's
  --- comes first. This is the binary search known as merge path.
  ---@param keys { a: gpuprim.Sequence[], b: gpuprim.Sequence[] }
  ---@param descending boolean?
  ---@return gpuprim.Operator i
  ---@return gpuprim.Operator j
  ---@return gpuprim.Operator takes_b
  local function locate(keys, descending)
    local a_length, b_length = #keys.a[1], #keys.b[1]
    ---@param i gpuprim.Operator
    ---@param j gpuprim.Operator
    ---@return gpuprim.Operator
    local function b_comes_first(i, j)
      return tuples.precedes(tuples.at(keys.b, j), tuples.at(keys.a, i), descending)
    end
    local low, high = op.max(position - b_length, 1), op.min(position, a_length + 1)
    local i = search.first_where(low, high, a_length + 1, function(index)
      return b_comes_first(index, position - index)
    end, search.can_fault(tuples.joined(keys.a, keys.b)))
    local j = position + 1 - i
    return i, j, op.land(j:le(b_length), op.lor(i:gt(a_length), b_comes_first(i, j)))
  end

  --- The vectors behind `out`, if internal.merge can write straight into them.
  ---@param out gpuprim.Sequence
  ---@param all gpuprim.Sides
  ---@return gpuprim.Sequence[]? columns
  local function direct_columns(out, all)
    local columns = internal.is_stored(out) and { out } or { internal.zipped(out) }
    for k, element_type in ipairs(all.types) do
      local column = columns[k]
      if not column or not internal.is_stored(column) or column:type() ~= element_type then
        return nil
      end
      for _, input in ipairs(tuples.joined(all.a, all.b)) do
        if internal.overlap(input, column) then
          return nil
        end
      end
    end
    return columns
  end

  ---@param call gpuprim.Call
  ---@param all gpuprim.Sides the keys, which are single values, and then the values
  ---@return any ...
  local function merge_stored(call, all)
    for _, columns in ipairs({ all.a, all.b }) do
      for k, column in ipairs(columns) do
        columns[k] = internal.is_stored(column) and column or call:store(column)[1]
      end
    end
    local out, arguments = call.options.out, {}
    local direct = out and direct_columns(out, all)
    local merged = direct or call:vectors(all.types, #all.a[1] + #all.b[1])
    for k, column in ipairs(merged) do
      arguments = tuples.joined(arguments, { column, all.a[k], all.b[k] })
    end
    local settings = { call.options.descending or false, call:stream_option() }
    internal.merge(compat.unpack(tuples.joined(arguments, settings)))
    return call:finish(direct and { out } or out and { call:write(tuples.zip(merged), out) } or merged)
  end

  ---@param call gpuprim.Call
  ---@param given gpuprim.MergeInputs the keys, and then any values
  ---@param key_count integer how many of the columns are keys
  ---@return any ...
  local function merge(call, given, key_count)
    local length = #given.a[1] + #given.b[1]
    call:output(call.options.out, "out", #given.types, length)
    if table.concat(given.a_types) ~= table.concat(given.b_types) and call:can_wait() then
      call:vector("u8", length):free() -- refuses a result that cannot fit, before the inputs are read for its type
    end
    local all = inputs.cast_both(call, given)
    if key_count == 1 then
      return merge_stored(call, all)
    end
    local keys = { a = { compat.unpack(all.a, 1, key_count) }, b = { compat.unpack(all.b, 1, key_count) } }
    local i, j, takes_b = locate(keys, call.options.descending)
    takes_b = with_order_check(keys, call.options.descending, takes_b)
    return call:deliver(
      gp.range(length):map(tuples.tuple(tuples.where(takes_b, tuples.at(all.b, j), tuples.at(all.a, i))))
    )
  end

  define("merge", "a b", "out descending", function(call, a, b)
    local given = inputs.check(call, a, b, "a", "b")
    return merge(call, given, #given.types)
  end)

  define(
    "merge_by_key",
    "keys1 keys2 values1 values2",
    "out descending",
    function(call, keys1, keys2, values1, values2)
      local keys = inputs.check(call, keys1, keys2, "keys1", "keys2")
      local given = inputs.check(call, values1, values2, "values1", "values2", keys)
      for field, list in pairs(keys) do
        given[field] = tuples.joined(list, given[field])
      end
      return merge(call, given, #keys.types)
    end
  )

  --- How many elements equal to the one at `index` come before it. Where `needed` is false it gives 0 without
  --- a search.
  ---@param columns gpuprim.Sequence[]
  ---@param index gpuprim.Operator
  ---@param needed gpuprim.Operator
  ---@param descending boolean?
  ---@return gpuprim.Operator
  local function rank_among_equals(columns, index, needed, descending)
    local element = tuples.at(columns, index)
    local rises = tuples.precedes(tuples.at(columns, index - 1), element, descending)
    local repeats = op.land(needed:band(index:gt(1)), rises:lnot())
    local limit = op.where(repeats, index, 1)
    return limit - search.bound(columns, element, descending, false, limit)
  end

  ---@param rule "all"|"matched"|"unmatched"
  ---@param is_matched gpuprim.Operator
  ---@return gpuprim.Operator
  local function keeps(rule, is_matched)
    return rule == "all" and op.bool(true) or rule == "matched" and is_matched or is_matched:lnot()
  end

  --- For an operation that keeps only elements of a: whether the one at this position is kept, and its parts.
  --- Positions may run on past a's end, so that the order of all of b is checked too.
  ---@param sides gpuprim.Sides
  ---@param rules table
  ---@param descending boolean?
  ---@return gpuprim.Operator is_kept
  ---@return gpuprim.Operator[] element
  local function filter_first(sides, rules, descending)
    local exists = position:le(#sides.a[1])
    local element = tuples.at(sides.a, position)
    local partner = search.bound(sides.b, element, descending)
      + rank_among_equals(sides.a, position, exists, descending)
    local is_kept = keeps(rules.a, search.reaches(sides.b, partner, element, descending))
    element = sides.results and tuples.at(sides.results, position) or element
    return op.land(exists, is_kept), tuples.where(exists, element, tuples.zeros(sides.types))
  end

  --- For an operation that keeps elements of both: whether the one at this position of the merged sequence is
  --- kept, and its parts. Equal elements of a come before those of b, so an element of a finds its match
  --- ahead in b, and one of b finds it behind in a.
  ---@param sides gpuprim.Sides
  ---@param rules table
  ---@param descending boolean?
  ---@return gpuprim.Operator is_kept
  ---@return gpuprim.Operator[] element
  local function filter_merged(sides, rules, descending)
    local i, j, takes_b = locate(sides, descending)
    local from_a, from_b = tuples.at(sides.a, i), tuples.at(sides.b, j)
    local ahead = j + rank_among_equals(sides.a, i, takes_b:lnot(), descending)
    local behind = i - 1 - rank_among_equals(sides.b, j, takes_b, descending)
    local is_matched_in_a =
      op.land(behind:ge(1), tuples.precedes(tuples.at(sides.a, behind), from_b, descending):lnot())
    local is_matched_in_b = search.reaches(sides.b, ahead, from_a, descending)
    local is_kept = op.where(takes_b, keeps(rules.b, is_matched_in_a), keeps(rules.a, is_matched_in_b))
    return is_kept, tuples.where(takes_b, from_b, from_a)
  end

  for name, rules in pairs(SET_OPERATIONS) do
    define(name, "a b", "out count descending", function(call, a, b)
      local given, descending = inputs.check(call, a, b, "a", "b"), call.options.descending
      local sides = rules.b and inputs.cast_both(call, given)
        or inputs.cast_first(call, given, rules.a == "matched")
      local is_kept, element = (rules.b and filter_merged or filter_first)(sides, rules, descending)
      local positions = gp.range(rules.b and #a + #b or math.max(#a, #b))
      local marked =
        positions:map(gp.tuple(with_order_check(sides, descending, is_kept), compat.unpack(element)))
      local least = rules.a == "all" and math.max(#a, #b)
        or rules.a == "unmatched" and math.max(#a - #b, 0)
        or 0
      return shared.select(call, { marked = marked, least = least, most = rules.b and #positions or #a })
    end)
  end
end
