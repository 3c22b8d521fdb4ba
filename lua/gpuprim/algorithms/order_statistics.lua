-- top_k, median and quantile. Each needs only a few positions of the sorted order, which the back ends' radix
-- select finds without sorting. It works on rows that are stored, so other lines and views are copied first.
local compat = require("gpuprim.compat")

-- Many rows of up to this length are sorted faster than they are searched. The CPU's argsort is slower than its
-- sort of keys, so it has a limit of its own.
local LONGEST_SORTED_ROW, LONGEST_CPU_ARGSORTED_ROW = 1024, 128
-- Each quantile is a search of its own. For more than this many, one sort is faster.
local MOST_SEARCHES = 6

local NAN = math.abs(0 / 0) -- 0 / 0 itself may print as -nan

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, define, Lines =
    shared.gp, shared.internal, shared.tuples, shared.define, shared.Lines
  local op, _1 = gp.op, gp._1

  --- The lines of a call, one after another. Without `axis`, the whole sequence is the one row.
  ---@class gpuprim.SearchedRows
  ---@field lines gpuprim.Lines?
  ---@field count integer
  ---@field length integer
  ---@field descending boolean?

  ---@param call gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@return gpuprim.SearchedRows
  local function rows_of(call, seq)
    local lines = Lines.of(call, seq)
    return { lines = lines, count = lines and lines.count or 1, length = lines and lines.length or #seq }
  end

  ---@param call gpuprim.Call
  ---@param rows gpuprim.SearchedRows
  ---@param seq gpuprim.Sequence
  ---@return gpuprim.Sequence
  local function as_rows(call, rows, seq)
    return rows.lines and rows.lines:computed_as_rows(call, seq) or seq
  end

  ---@param rows gpuprim.SearchedRows
  ---@param longest integer?
  ---@return boolean
  local function are_short(rows, longest)
    return rows.count > 1 and rows.length <= (longest or LONGEST_SORTED_ROW)
  end

  --- The view of the row number, from 0, of each element of `count` rows of this length.
  ---@param count integer
  ---@param length integer
  ---@return gpuprim.Sequence
  local function row_numbers(count, length)
    return gp.range(count * length):map(op.idiv(_1 - 1, length))
  end

  --- For each row and each position from 0: the key at that position of the order, the next, and the last.
  ---@param call gpuprim.Call
  ---@param rows gpuprim.SearchedRows
  ---@param keys gpuprim.Sequence
  ---@param positions gpuprim.Sequence
  ---@return gpuprim.Sequence
  local function search(call, rows, keys, positions)
    local found = call:vector(keys:type(), 3 * rows.count * #positions)
    keys, positions = call:stored(keys), call:store(positions, { "i64" })[1]
    internal.order_statistics(
      keys,
      rows.count,
      rows.length,
      rows.descending,
      positions,
      found,
      call:stream_option()
    )
    return found
  end

  --- One key for each tuple, which has the same top k: 0 or 2 if the tuple comes before or after its row's k-th,
  --- whichever sorts that way, and 1 if it ties. The k-th tuple is found one part at a time. For each search, the
  --- tuples that earlier parts have decided get a key that sorts first or last.
  ---@param call gpuprim.Call
  ---@param rows gpuprim.SearchedRows
  ---@param columns gpuprim.Sequence[]
  ---@param k integer
  ---@return gpuprim.Sequence
  local function compare_to_kth(call, rows, columns, k)
    local precedes = rows.descending and internal.precedes_descending or internal.precedes_ascending
    local early, late = op.u8(rows.descending and 2 or 0), op.u8(rows.descending and 0 or 2)
    local first = op.f64(rows.descending and math.huge or -math.huge) -- a cast to an integer saturates
    local side, part, row = compat.unpack(tuples.parts(3))
    local sides = gp.constant(op.u8(1), rows.count * rows.length)
    for _, column in ipairs(columns) do
      local own_type = column:type() == "bool" and "u8" or column:type()
      local cast, last = op[own_type], own_type:find("^f") and op.f64(0 / 0) or -first
      local both = gp.zip(sides, column:map(own_type), row_numbers(rows.count, rows.length))
      local keys =
        call:store(both:map(op.where(side:eq(1), part, op.where(side:eq(early), cast(first), cast(last)))))[1]
      local kth = op.at(search(call, rows, keys, gp.constant(k - 1, 1)), 3 * row + 1)
      keys:free()
      local decided = op.where(precedes(part, kth), early, op.where(precedes(kth, part), late, side))
      sides = call:store(both:map(op.where(side:eq(1), decided, side)))[1]
    end
    return sides
  end

  --- The elements at these indices, of which there are k for each row.
  ---@param rows gpuprim.SearchedRows
  ---@param seq gpuprim.Sequence the rows
  ---@param indices gpuprim.Sequence
  ---@param k integer
  ---@return gpuprim.Sequence
  local function gather_in_rows(rows, seq, indices, k)
    return tuples.rearranged(
      seq,
      rows.count == 1 and indices or gp.zip(indices, row_numbers(rows.count, k)):map(_1 + gp._2 * rows.length)
    )
  end

  --- The indices of each row's top k, in order. The rows are not empty.
  ---@param call gpuprim.Call
  ---@param rows gpuprim.SearchedRows
  ---@param keys gpuprim.Sequence the rows
  ---@param k integer
  ---@return gpuprim.Sequence indices
  ---@return gpuprim.Sequence? keys those at the indices, if they are at hand
  local function find_top_k(call, rows, keys, k)
    local columns = tuples.columns(keys)
    if #columns == 1 and are_short(rows, call:suits_cpu() and LONGEST_CPU_ARGSORTED_ROW or nil) then
      local order = call:vector("i64", #keys)
      internal.sort(call:stored(keys), nil, order, rows.descending, rows.length, call:stream_option())
      local leading = gp.range(rows.count * k):map(op.idiv(_1 - 1, k) * (rows.length - k) + _1)
      return call:store(order:gather(leading))[1], nil
    end
    local searched = #columns == 1 and call:stored(keys) or compare_to_kth(call, rows, columns, k)
    local chosen, indices = call:vector(searched:type(), rows.count * k), call:vector("i64", rows.count * k)
    internal.top_k(searched, rows.count, rows.length, rows.descending, chosen, indices, call:stream_option())
    -- They are in the row's order, so stable sorts, from the last part to the first, put equals first to last.
    for part = #columns, 1, -1 do
      chosen = #columns == 1 and chosen or call:store(gather_in_rows(rows, columns[part], indices, k))[1]
      internal.sort(chosen, chosen, indices, rows.descending, k, call:stream_option())
    end
    return indices, #columns == 1 and chosen or nil
  end

  ---@param call gpuprim.Call
  ---@param rows gpuprim.SearchedRows
  ---@param given any
  ---@return integer
  local function check_k(call, rows, given)
    local k = compat.tointeger(given) or call.expect("k", "an integer", given)
    ---@cast k integer
    if k < 0 or k > rows.length then
      local whose = rows.lines and "a line" or "'seq'"
      call.refuse("k", ("expected 0 to %d, the length of %s, got %d"):format(rows.length, whose, k))
    end
    return k
  end

  define("top_k", "seq k", "out by least axis", function(call, seq, given_k)
    local keys, rows = call:sort_keys(seq, "seq"), rows_of(call, seq)
    local k, types = check_k(call, rows, given_k), tuples.joined({ seq:type() }, { "i64" })
    if #types > internal.limits.results then
      call.refuse(
        "seq",
        ("expected at most %d parts, got %d"):format(internal.limits.results - 1, #types - 1)
      )
    end
    local shape = rows.lines and rows.lines:result_shape(k) or { k }
    Lines.check_out(call, #types, shape)
    if rows.count * k == 0 then
      return Lines.deliver(call, tuples.zip(call:vectors(types, 0)), shape)
    end
    rows.descending = not call.options.least
    local indices, chosen = find_top_k(call, rows, as_rows(call, rows, keys), k)
    if keys ~= seq or not chosen then
      chosen = gather_in_rows(rows, as_rows(call, rows, seq), indices, k)
    elseif not call.options.out and not (rows.lines and rows.lines.inner > 1) then
      return call:finish_shaped({ chosen, indices }, shape)
    end
    local results = gp.zip(chosen, indices)
    return Lines.deliver(call, rows.lines and rows.lines:from_rows(results, k) or results, shape)
  end)

  -- The value a fraction t of the way from a to b, where t is above 0 and a is below b. The formulas are NumPy's,
  -- for its bits. Where they would overflow, or subtract infinities, a weighted mean takes their place.
  ---@alias gpuprim.Interpolation fun(a: gpuprim.Operator, b: gpuprim.Operator, t: gpuprim.Operator): gpuprim.Operator

  ---@type gpuprim.Interpolation
  local function linear(a, b, t)
    local step = b - a
    local from_nearer = op.where(t:lt(0.5), a + step * t, b - step * (1 - t))
    return op.where(op.isfinite(step), from_nearer, a * (1 - t) + b * t)
  end

  ---@type gpuprim.Interpolation
  local function midpoint(a, b, t)
    local sum = a + b
    return op.where(op.isfinite(sum), sum * t, a * t + b * t)
  end

  --- The view of `count` quantiles of each row: all rows' first, then all rows' second, and so on.
  ---@param call gpuprim.Call
  ---@param rows gpuprim.SearchedRows
  ---@param keys gpuprim.Sequence the rows, which are not empty
  ---@param fractions gpuprim.Sequence
  ---@param interpolate gpuprim.Interpolation
  ---@return gpuprim.Sequence
  local function find_quantiles(call, rows, keys, fractions, interpolate)
    local places = fractions:map(op.f64(_1) * (rows.length - 1))
    local number, row = op.idiv(_1 - 1, rows.count), (_1 - 1) % rows.count
    local place = op.at(places, number + 1)
    local found, at, successor, last
    if #fractions > MOST_SEARCHES or are_short(rows) then
      found, last = call:vector(keys:type(), #keys), (row + 1) * rows.length
      local unsorted = internal.is_stored(keys) and keys or call:write(keys, found)
      internal.sort(unsorted, found, nil, false, rows.length, call:stream_option())
      at = row * rows.length + op.i64(place) + 1
      successor = op.min(at + 1, last)
    else
      found, at = search(call, rows, keys, places), 3 * (row * #fractions + number) + 1
      successor, last = at + 1, at + 2
    end
    local a, b, t = op.f64(op.at(found, at)), op.f64(op.at(found, successor)), place - op.trunc(place)
    -- Adding 0 turns the -0 that a sort may have put here into the +0 that a search finds.
    local value = op.where(t:eq(0):bor(a:eq(b)), a, interpolate(a, b, t)) + op.f64(0)
    local has_nan = op.isnan(op.f64(op.at(found, last)))
    return gp.range(#fractions * rows.count):map(op.where(has_nan:bor(value:isnan()), op.f64(NAN), value))
  end

  --- Finishes a call of median or quantile. The result's first axis is that of the fractions, if they are a list.
  ---@param call gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@param fractions gpuprim.Sequence
  ---@param is_list boolean
  ---@param interpolate gpuprim.Interpolation
  ---@return any ...
  local function deliver_quantiles(call, seq, fractions, is_list, interpolate)
    local rows = rows_of(call, seq)
    local shape =
      tuples.joined({ is_list and #fractions or nil }, rows.lines and rows.lines:result_shape() or {})
    Lines.check_out(call, 1, shape)
    local count, is_scalar = #fractions * rows.count, #shape == 0 and not call.options.out
    local results = count * rows.length == 0 and gp.constant(op.f64(NAN), count)
      or find_quantiles(call, rows, as_rows(call, rows, seq), fractions, interpolate)
    if is_scalar then
      return call:finish(call:store(results), "scalars")
    end
    return Lines.deliver(call, results, shape)
  end

  ---@param call gpuprim.Call
  ---@param q any
  ---@param expected string
  local function check_fraction(call, q, expected)
    if type(q) ~= "number" or not (q >= 0 and q <= 1) then
      call.expect("q", expected, q)
    end
  end

  --- Checks a number, a list or a sequence, and gives it as a sequence.
  ---@param call gpuprim.Call
  ---@param q any
  ---@return gpuprim.Sequence
  local function check_fractions(call, q)
    if type(q) == "userdata" then
      call:single(q, "q")
      return q:map(tuples.with_check(op.f64(_1):ge(0):band(op.f64(_1):le(1)), "quantile", _1))
    elseif type(q) ~= "table" then
      check_fraction(call, q, "a number from 0 to 1, or a list of them")
      return gp.constant(op.f64(q), 1)
    end
    for _, fraction in ipairs(q) do
      check_fraction(call, fraction, "numbers from 0 to 1")
    end
    return call:listed(q, "q", "f64")
  end

  define("median", "seq", "out axis", function(call, seq)
    call:single(seq, "seq")
    return deliver_quantiles(call, seq, gp.constant(op.f64(0.5), 1), false, midpoint)
  end)

  define("quantile", "seq q", "out axis", function(call, seq, q)
    call:single(seq, "seq")
    return deliver_quantiles(call, seq, check_fractions(call, q), type(q) ~= "number", linear)
  end)
end
