-- expand, and two transforms with names of their own.

local BEYOND_ANY_LENGTH = 1 << 61 -- two of them still add up

---@param kit gpuprim.Kit
return function(kit)
  local gp, internal, tuples, define = kit.gp, kit.internal, kit.tuples, kit.define
  local op, _1, _2 = gp.op, gp._1, gp._2
  local NOWHERE = kit.NOWHERE

  define("replace_if", "seq pred x", "out", function(call, seq, pred, x)
    local types = call:input(seq, "seq")
    local holds, source = call:condition(seq, pred, #types)
    local replacement = call:stored_element(x, "x", types)
    call:output(call.options.out, "out", #types, #seq)
    return call:deliver(source:map(tuples.tuple(tuples.where(holds, replacement, tuples.parts(#types)))))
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

  --- Where each value's copies end. Counts that would overflow stay beyond any length.
  ---@param call gpuprim.Call
  ---@param counts gpuprim.Sequence
  ---@return gpuprim.Sequence
  local function find_ends(call, counts)
    local count = tuples.checked(_1:ge(0), "negative_count", op.clamp(_1, 0, BEYOND_ANY_LENGTH):i64())
    local options = call:on({ out = call:vector("i64", #counts), assume_associative = true })
    return gp.inclusive_scan(counts:map(count), op.min(_1 + _2, BEYOND_ANY_LENGTH), options)
  end

  ---@param call gpuprim.Call
  ---@param count gpuprim.Sequence
  ---@param room integer? nil if the result is discarded
  local function check_count(call, count, room)
    if room then
      internal.check_element(room, "count", count:type())
    elseif not count:type():find("64") then
      call.refuse("count", "it needs 64 bits, since nothing bounds the length")
    end
  end

  define("expand", "values counts", "out count", function(call, values, counts)
    local types = call:input(values, "values")
    call:integers(counts, "counts", #values)
    local out, count = call:check_out_and_count()
    local room = call:output(out, "out", out ~= gp.discard and #types or nil)
    if count then
      check_count(call, count, room)
    end
    local ends = find_ends(call, counts)
    local total = #ends > 0 and op.at(ends, #ends) or op.i64(0)
    local source = kit.search.bound({ ends }, { _1 }, false, false, math.max(#ends, 1))
    if count then
      if room and #ends > 0 then
        local is_used = _1:le(total)
        local copy = tuples.where(is_used, tuples.at(tuples.columns(values), source), tuples.zeros(types))
        local placed = gp.zip(
          gp.range(room):map(tuples.tuple(copy)),
          gp.range(room):map(op.where(is_used, _1 - 1, NOWHERE))
        )
        internal.scatter(placed, out, call:on())
      end
      local fits = total:le(room or BEYOND_ANY_LENGTH - 1)
      call:write(gp.constant(tuples.checked(fits, "too_short", total), 1), count) -- it may lie in `values`
      return call:finish({ out })
    end
    local length = #ends > 0 and ends[#ends] or 0
    if length > (room or length) then
      call.refuse("out", "it is too short: the result has " .. length .. " elements, and it has " .. room)
    end
    call.options.out = out and tuples.front(out, length)
    return call:deliver(values:gather(call.blame("counts", gp.range, length):map(source)))
  end)
end
