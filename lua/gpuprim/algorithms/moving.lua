-- replace_if and adjacent_difference, which are one transform each, and expand. expand scans the counts, and
-- each element of its result then finds its source from those totals: by a second scan, or a binary search.
local compat = require("gpuprim.compat")

local BEYOND_ANY_LENGTH = math.floor(2 ^ 61) -- but small enough that the sum of two does not overflow

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, define = shared.gp, shared.internal, shared.tuples, shared.define
  local op, _1, _2 = gp.op, gp._1, gp._2
  local NO_OFFSET = shared.NO_OFFSET

  define("replace_if", "seq pred x", "out", function(call, seq, pred, x)
    local types = call:input(seq, "seq")
    local holds, source = call:condition(seq, pred, #types)
    local replacement = call:stored_element(x, "x", types)
    call:output(call.options.out, "out", #types, #seq)
    local replace, given =
      tuples.tuple(tuples.where(holds, replacement, tuples.parts(#types))), call:as_given(seq)
    if given == seq then
      return call:deliver(source:map(replace))
    end
    local out = call.options.out and call:as_given(call.options.out)
    local results =
      { gp.transform(source:reshape(given:shape()), replace, call:inner_options({ out = out })) }
    return call:finish(results)
  end)

  define("adjacent_difference", "seq op?", "out", function(call, seq, difference)
    local parts = #call:input(seq, "seq")
    local own, subtract =
      tuples.parts(parts, 1), call:binary(difference == nil and "sub" or difference, parts)
    local changes = tuples.where(_1:eq(1), own, subtract(own, tuples.parts(parts, 1 + parts)))
    call:output(call.options.out, "out", parts, #seq)
    return call:deliver(
      call.blame("op", gp.map, gp.zip(gp.range(#seq), seq, internal.previous(seq)), tuples.tuple(changes))
    )
  end)

  --- The index at which each value's copies end. The sums saturate, so that an overflow cannot look like a
  --- short result.
  ---@param call gpuprim.Call
  ---@param counts gpuprim.Sequence
  ---@return gpuprim.Sequence
  local function find_ends(call, counts)
    local count = tuples.with_check(_1:ge(0), "negative_count", op.clamp(_1, 0, BEYOND_ANY_LENGTH):i64())
    local options = call:inner_options({ out = call:vector("i64", #counts), assume_associative = true })
    return gp.inclusive_scan(counts:map(count), op.min(_1 + _2, BEYOND_ANY_LENGTH), options)
  end

  --- The index of each copy's value. It is stored at the first copy, and a scan carries it to the others. That
  --- takes memory, so this gives nothing if there is too little.
  ---@param call gpuprim.Call
  ---@param ends gpuprim.Sequence
  ---@param length integer
  ---@return gpuprim.Sequence?
  local function scan_for_sources(call, ends, length)
    local sources = internal.try_allocating(call.vector, call, tuples.index_type(#ends), length)
    if not sources then
      return nil
    end
    local start = op.where(_1:eq(1), 0, gp._3)
    local firsts = gp.zip(gp.range(#ends), ends, internal.previous(ends))
      :map(gp.tuple(_1, op.where(start:lt(_2), start, NO_OFFSET)))
    internal.scatter(firsts, sources:fill(0, call:stream_option()), call:inner_options())
    return internal.scan(sources, "max", call:inner_options({ out = sources }))
  end

  --- The vector `count` must be able to hold any length that the result may have.
  ---@param call gpuprim.Call
  ---@param count gpuprim.Sequence
  ---@param capacity integer? nil if the result is discarded
  local function check_count(call, count, capacity)
    if capacity then
      internal.check_element(capacity, "count", count:type())
    elseif not count:type():find("64") then
      call.refuse("count", "it needs 64 bits, since nothing bounds the length")
    end
  end

  define("expand", "values counts", "out count", function(call, values, counts)
    local types = call:input(values, "values")
    counts = call:listed(counts, "counts", "i64")
    call:integers(counts, "counts", #values)
    local out, count = call:check_out_and_count()
    local capacity = call:output(out, "out", out ~= gp.discard and #types or nil)
    if count then
      check_count(call, count, capacity)
    end
    local ends = find_ends(call, counts)
    local total = #ends > 0 and op.at(ends, #ends) or op.i64(0)
    local function search()
      return shared.search.bound({ ends }, { _1 }, false, false, math.max(#ends, 1))
    end
    -- With `count` the host never learns the length, so this covers all of `out` and skips what lies beyond
    -- the total.
    if count then
      if capacity and #ends > 0 then
        local is_used = internal.unnumbered(_1):le(total)
        local copy = tuples.where(is_used, tuples.at(tuples.columns(values), search()), tuples.zeros(types))
        local placed = gp.zip(
          gp.range(capacity):map(tuples.tuple(copy)),
          gp.range(capacity):map(op.where(is_used, _1 - 1, NO_OFFSET))
        )
        internal.scatter(placed, out, call:inner_options())
      end
      local fits = capacity and total:le(capacity) or total:lt(BEYOND_ANY_LENGTH)
      -- `count` is written last, since it may be a slice of `values`.
      call:write(gp.constant(tuples.with_check(fits, "too_short", total), 1), count)
      return call:finish({ out })
    end
    local length = #ends > 0 and ends[#ends] or 0
    if length > (capacity or length) then
      local problem = "it is too short: the result has %s elements, and it has %s"
      call.refuse("out", problem:format(compat.tostring(length), compat.tostring(capacity)))
    end
    call.options.out = out and tuples.prefix(out, length)
    local copies = call.blame("counts", gp.range, length)
    -- On the CPU the search would take longer than a loop in Lua.
    local sources = call:suits_cpu() and (capacity or not out) and scan_for_sources(call, ends, length)
    return call:deliver(tuples.rearranged(values, sources or copies:map(search())))
  end)
end
