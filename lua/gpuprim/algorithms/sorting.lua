-- The sorts, and shuffle. internal.sort sorts one vector of keys, and can reorder one vector of values with
-- it, or give their order. For anything else, indices are sorted by each part of the keys, from the last part to
-- the first, which works because the sort is stable. The elements are then gathered once.
--
-- internal.sort can keep within rows or segments. Along any other axis, the lines are first copied into rows.
local compat = require("gpuprim.compat")

-- On a GPU, longer rows get their order sooner from a sort that carries 32-bit indices along.
local LONGEST_GPU_ARGSORT = 2 ^ 17

local OPTIONS = "descending by axis starts"

--- How one call sorts.
---@class gpuprim.SortPlan
---@field call gpuprim.Call
---@field keys gpuprim.Sequence
---@field precedes gpuprim.Precedes? the user's comparison
---@field lines gpuprim.Lines?
---@field starts gpuprim.Sequence? a vector of i64, which is not empty

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, define = shared.gp, shared.internal, shared.tuples, shared.define
  local op, _1, Lines = gp.op, gp._1, shared.Lines

  --- Checks the sequence that is sorted, and the options and the comparison that say how.
  ---@param call gpuprim.Call
  ---@param seq any
  ---@param argument string
  ---@param comparison any
  ---@return gpuprim.SortPlan
  local function plan_sort(call, seq, argument, comparison)
    local keys, options = call:sort_keys(seq, argument), call.options
    if options.axis ~= nil and options.starts ~= nil then
      call.refuse("starts", "it cannot be given together with 'axis'")
    end
    return {
      call = call,
      keys = keys,
      precedes = comparison ~= nil and shared.comparison.check(call, comparison, { keys:type() }) or nil,
      lines = Lines.of(call, seq),
    }
  end

  --- Checks the option `starts`. This begins the call's work, so it is the last check.
  ---@param plan gpuprim.SortPlan
  local function add_starts(plan)
    local call = plan.call
    if call.options.starts == nil then
      return
    end
    local starts, length = call:listed(call.options.starts, "starts", "i64"), #plan.keys
    call:integers(starts, "starts")
    starts = #starts > 0 and starts or gp.range(length + 1, length + 1)
    local checked =
      call:store(shared.segments.spans(starts, length):map(shared.segments.checked(length, _1)))[1]
    -- A fault leaves its own output unspecified. The sort must see the bad starts, so that it moves nothing.
    plan.starts = call:write(starts, checked)
  end

  ---@param plan gpuprim.SortPlan
  ---@return boolean
  local function has_columns(plan)
    return plan.lines ~= nil and plan.lines.inner ~= 1
  end

  ---@param plan gpuprim.SortPlan
  ---@param seq gpuprim.Sequence
  ---@return gpuprim.Sequence
  local function as_rows(plan, seq)
    return plan.lines and plan.lines:computed_as_rows(plan.call, seq) or seq
  end

  ---@param plan gpuprim.SortPlan
  ---@param rows gpuprim.Sequence
  ---@return gpuprim.Sequence
  local function from_rows(plan, rows)
    return plan.lines and plan.lines:from_rows(rows, plan.lines.length) or rows
  end

  --- Finishes the call with a result whose lines come one after another.
  ---@param plan gpuprim.SortPlan
  ---@param rows gpuprim.Sequence
  ---@return any ...
  local function deliver(plan, rows)
    return Lines.deliver(plan.call, from_rows(plan, rows), plan.lines and plan.lines.shape or {})
  end

  --- As deliver, for temporary vectors, which become the result if they can.
  ---@param plan gpuprim.SortPlan
  ---@param columns gpuprim.Sequence[]
  ---@return any ...
  local function deliver_vectors(plan, columns)
    if plan.call.options.out or has_columns(plan) then
      return deliver(plan, tuples.zip(columns))
    end
    return plan.call:finish_shaped(columns, plan.lines and plan.lines.shape or {})
  end

  ---@param plan gpuprim.SortPlan
  ---@param unsorted gpuprim.Sequence
  ---@param keys gpuprim.Sequence?
  ---@param values gpuprim.Sequence?
  local function sort(plan, unsorted, keys, values)
    local call, within = plan.call, plan.starts or plan.lines and plan.lines.length
    internal.sort(unsorted, keys, values, call.options.descending, within, call:stream_option())
  end

  --- Whether internal.sort can write its result straight to the option `out`. Otherwise that is written only
  --- after the sort has got all its memory, so that a failure leaves it unchanged.
  ---@param plan gpuprim.SortPlan
  ---@param element_type string
  ---@return boolean
  local function can_sort_into_out(plan, element_type)
    local out = plan.call.options.out
    return out ~= nil and not has_columns(plan) and internal.is_stored(out) and out:type() == element_type
  end

  --- Whether internal.sort alone is the best way to the keys' order.
  ---@param plan gpuprim.SortPlan
  ---@return boolean
  local function suits_argsort(plan)
    local length = plan.lines and plan.lines.length or #plan.keys
    return not (plan.precedes or select(2, plan.keys:type()))
      and (length <= LONGEST_GPU_ARGSORT or plan.starts ~= nil or plan.call:suits_cpu())
  end

  --- Gives `positions`, filled with the order of each line, as indices within the line.
  ---@param plan gpuprim.SortPlan
  ---@param positions gpuprim.Sequence
  ---@return gpuprim.Sequence
  local function argsort(plan, positions)
    local keys = as_rows(plan, plan.keys)
    if internal.is_stored(keys) then
      sort(plan, keys, nil, positions)
    else
      local stored = plan.call:store(keys)[1]
      sort(plan, stored, nil, positions)
      stored:free()
    end
    return positions
  end

  --- A number for each element that rises from one line or segment to the next. Nil for a sort of the whole.
  ---@param plan gpuprim.SortPlan
  ---@return gpuprim.Sequence?
  local function group_numbers(plan)
    local call, length = plan.call, #plan.keys
    if plan.lines then
      return tuples.indices(length):map((_1 - 1):idiv(math.max(plan.lines.length, 1)))
    elseif not plan.starts then
      return nil
    end
    -- Each element before the first segment is a group of its own.
    local next_segment = shared.search.bound({ plan.starts }, { _1 }, false, true)
    local numbers = gp.range(length):map(op.where(next_segment:gt(1), next_segment, _1 - length))
    -- Computed here, since the user's max_iterations must not limit the search.
    return gp.transform(numbers, _1, { out = call:vector("i64", length), stream = call:begin().stream })
  end

  --- Sorts by the user's comparison. Gives a vector for each part of the keys, and then one for `carried`.
  ---@param plan gpuprim.SortPlan
  ---@param carried gpuprim.Sequence?
  ---@return gpuprim.Sequence[]
  local function sort_by_comparison(plan, carried)
    local sources, groups = { as_rows(plan, plan.keys), carried }, group_numbers(plan)
    local parts = select("#", plan.keys:type())
    sources[#sources + 1] = groups
    local most = internal.limits.results - (#sources - 1)
    if parts > most then
      plan.call.refuse(
        "comparison",
        ("here its tuples can have at most %d parts, not %d"):format(most, parts)
      )
    end
    local sorted = shared.comparison.sort(plan.call, tuples.zip(sources), function(left, right)
      local precedes = plan.precedes(table.move(left, 1, parts, 1, {}), table.move(right, 1, parts, 1, {}))
      local a, b = left[#left], right[#right]
      return groups and op.where(op.eq(a, b), precedes, op.lt(a, b)) or precedes
    end)
    if groups then
      table.remove(sorted):free()
    end
    return sorted
  end

  --- The indices that put the keys in order, when their lines come one after another.
  ---@param plan gpuprim.SortPlan
  ---@return gpuprim.Sequence
  local function sort_order(plan)
    local call, length = plan.call, #plan.keys
    if plan.precedes then
      return table.remove(sort_by_comparison(plan, tuples.indices(length)))
    elseif not plan.lines and suits_argsort(plan) then
      return argsort(plan, call:vector("i64", length))
    end
    local columns = tuples.columns(as_rows(plan, plan.keys))
    local order = call:store(tuples.indices(length))[1]
    for k = #columns, 1, -1 do
      local column = call:store(k == #columns and columns[k] or tuples.rearranged(columns[k], order))[1]
      sort(plan, column, column, order)
      column:free()
    end
    return order
  end

  --- Sorts `seq` into `out` or new vectors, and finishes the call.
  ---@param plan gpuprim.SortPlan
  ---@param seq gpuprim.Sequence
  ---@param out gpuprim.Sequence?
  ---@return any ...
  local function sort_into(plan, seq, out)
    local call, element_type, second = plan.call, seq:type()
    call.options.out = out
    if plan.keys == seq and plan.precedes then
      return deliver_vectors(plan, sort_by_comparison(plan))
    elseif plan.keys ~= seq or second then
      return deliver(plan, tuples.rearranged(as_rows(plan, seq), sort_order(plan)))
    end
    local rows = as_rows(plan, seq)
    local is_stored = internal.is_stored(rows)
    if
      is_stored
      and can_sort_into_out(plan, element_type)
      and (seq == out or not internal.overlap(seq, out))
    then
      sort(plan, seq, out)
      return call:finish({ out })
    end
    local sorted = call:vector(element_type, #seq)
    sort(plan, is_stored and rows or call:write(rows, sorted), sorted)
    return deliver_vectors(plan, { sorted })
  end

  ---@param plan gpuprim.SortPlan
  ---@param parts integer
  local function check_out(plan, parts)
    if plan.lines then
      Lines.check_out(plan.call, parts, plan.lines.shape)
    else
      plan.call:output(plan.call.options.out, "out", parts, #plan.keys)
    end
  end

  define("sort", "v comparison?", OPTIONS, function(call, v, comparison)
    local plan = plan_sort(call, v, "v", comparison)
    call:output(v, "v")
    add_starts(plan)
    return sort_into(plan, v, v)
  end)

  define("sorted", "seq comparison?", "out " .. OPTIONS, function(call, seq, comparison)
    local plan = plan_sort(call, seq, "seq", comparison)
    check_out(plan, select("#", seq:type()))
    add_starts(plan)
    return sort_into(plan, seq, call.options.out)
  end)

  define("argsort", "seq comparison?", "out " .. OPTIONS, function(call, seq, comparison)
    local plan, out = plan_sort(call, seq, "seq", comparison), call.options.out
    check_out(plan, 1)
    add_starts(plan)
    if not suits_argsort(plan) then
      local within_line = plan.lines and (_1 - 1) % math.max(plan.lines.length, 1) + 1 or _1
      return deliver(plan, sort_order(plan):map(within_line:i64()))
    elseif
      can_sort_into_out(plan, "i64")
      and not (internal.is_stored(plan.keys) and internal.overlap(plan.keys, out))
    then
      return call:finish({ argsort(plan, out) })
    end
    return deliver_vectors(plan, { argsort(plan, call:vector("i64", #seq)) })
  end)

  define("sort_by_key", "keys values comparison?", OPTIONS, function(call, keys, values, comparison)
    local plan = plan_sort(call, keys, "keys", comparison)
    call:output(keys, "keys")
    call:input(values, "values", #keys)
    local both = gp.zip(keys, values)
    call:output(both, "values")
    if plan.lines and internal.is_shaped(call:as_given(values)) then
      call.blame("values", gp.zip, call:as_given(keys), call:as_given(values)) -- refuses another shape
    end
    add_starts(plan)
    if
      plan.keys == keys
      and not (plan.precedes or has_columns(plan))
      and internal.is_stored(keys)
      and internal.is_stored(values)
      and shared.IS_WIDE[values:type()]
    then
      sort(plan, keys, keys, values)
    else
      call:write(from_rows(plan, as_rows(plan, both):gather(sort_order(plan))), both)
    end
    return call:finish({ keys, values })
  end)

  define("shuffle", "v seed", "", function(call, v, seed)
    call:input(v, "v")
    call:output(v, "v")
    local key = compat.tointeger(seed) or call.expect("seed", "an integer", seed)
    -- Sorts by random keys. They are the second half of Philox's output, so they are unrelated to what
    -- gp.random.uniform gives for the same seed.
    return sort_into({ call = call, keys = gp.range(#v):map(internal.philox_second(key, gp._1)) }, v, v)
  end)
end
