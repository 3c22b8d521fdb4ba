-- scatter, expand, and two transforms with names of their own.

local NOWHERE = -1 -- a place that the C part's scatter skips
local BEYOND_ANY_LENGTH = 1 << 61 -- two of them still add up

---@param kit gpuprim.Kit
return function(kit)
  local gp, internal, tuples, define = kit.gp, kit.internal, kit.tuples, kit.define
  local op, _1, _2 = gp.op, gp._1, gp._2

  define("replace_if", "seq pred x", "out", function(call, seq, pred, x)
    local types = call:input(seq, "seq")
    local holds, replacement = call:predicate(seq, pred, #types), call:stored_element(x, "x", types)
    call:output(call.options.out, "out", #types, #seq)
    return call:deliver(seq:map(tuples.tuple(tuples.where(holds, replacement, tuples.parts(#types)))))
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

  --- Offsets from 0. Those that the mask leaves out, and those that fault, are outside 0..length - 1.
  ---@param indices gpuprim.Sequence
  ---@param mask gpuprim.Sequence?
  ---@param length integer
  ---@return gpuprim.Sequence
  local function places_of(indices, mask, length)
    local offset = _1:i64() - 1
    local place = tuples.checked(offset:u64():lt(length), "outside", offset)
    return mask and gp.zip(indices, mask):map(op.where(_2, place, NOWHERE)) or indices:map(place)
  end

  --- Sorts the values by place, and leaves a place only to the last that has it.
  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@param places gpuprim.Sequence
  ---@param length integer
  ---@return gpuprim.Sequence values
  ---@return gpuprim.Sequence places
  ---@return gpuprim.Sequence keys the sorted places
  local function group_by_place(call, values, places, length)
    local count = #places
    local keys = call:store(places:map(op.min(_1:u64(), length)), { tuples.index_type(length) })[1]
    local order = call:store(tuples.indices(count))[1]
    internal.sort(keys, keys, order, false, { stream = call:begin().stream })
    local is_last = op.lor(_2:eq(count), op.at(keys, _2 + 1):ne(_1))
    return values:gather(order), gp.zip(keys, gp.range(count)):map(op.where(is_last, _1:i64(), NOWHERE)), keys
  end

  --- What `dst` holds at each place, combined with the value. It is stored, since `dst` will change.
  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@param places gpuprim.Sequence
  ---@param dst gpuprim.Sequence
  ---@param combine function
  ---@return gpuprim.Sequence
  local function combine_with_held(call, values, places, dst, combine)
    local types = { dst:type() }
    local own = tuples.parts(#types, 1)
    local results = tuples.where(_1:u64():lt(#dst), combine(tuples.at(tuples.columns(dst), _1 + 1), own), own)
    return tuples.zip(
      call:store(call.blame("op", gp.map, gp.zip(places, values), tuples.tuple(results)), types)
    )
  end

  --- One element for each index. As an operand of `op` it only adapts to the types of `dst`.
  ---@param call gpuprim.Call
  ---@param x any
  ---@param dst any
  ---@param count integer
  ---@return gpuprim.Sequence
  local function repeat_element(call, x, dst, count)
    local types = call:input(dst, "dst")
    local parts = call.options.op == nil and call:stored_element(x, "values", types)
      or call.blame(
        "values",
        tuples.where,
        op.bool(true),
        call:element(x, "values", #types),
        tuples.zeros(types)
      )
    return call.blame("values", gp.map, gp.range(count), tuples.tuple(parts))
  end

  --- At the last value of each place, the fold of all its values.
  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@param keys gpuprim.Sequence the sorted places, in which `length` stands for none
  ---@param length integer
  ---@param types string[]
  ---@return gpuprim.Sequence
  local function fold_by_place(call, values, keys, length, types)
    if call.options.mask then -- each skipped value gets a key of its own, since op could fault on it
      keys = gp.zip(keys, gp.range(#keys)):map(op.where(_1:lt(length), _1, -_2))
    end
    local totals = tuples.zip(call:vectors(types, #values))
    return internal.scan(values, call.options.op, call:folding({ keys = keys, out = totals }))
  end

  define(
    "scatter",
    "values indices dst",
    "mask op unique assume_associative",
    function(call, values, indices, dst)
      local options = call.options
      call:integers(indices, "indices")
      if getmetatable(values) ~= "gpuprim.vector" then
        values = repeat_element(call, values, dst, #indices)
      end
      local types = call:input(values, "values")
      call.check_length("indices", #indices, #values)
      local length = call:output(dst, "dst", #types)
      if not length then
        return call.refuse(
          "dst",
          dst == nil and "expected a vector, got nil" or "all its parts are discarded"
        )
      end
      if options.mask ~= nil and call:single(options.mask, "mask", #indices) ~= "bool" then
        call.refuse("mask", "expected bools, got a sequence of " .. options.mask:type())
      end
      local combine = options.op ~= nil and call:binary(options.op, #types)
      if combine then
        for k, held in ipairs(call:input(dst, "dst")) do
          types[k] = call.blame("values", tuples.common_type, held, types[k])
        end
      end

      local places = places_of(indices, options.mask, length)
      local goes_in_order = not options.unique and not combine and call:begin().device == "cpu"
      if not options.unique and not goes_in_order then
        local keys
        values, places, keys = group_by_place(call, values, places, length)
        values = combine and fold_by_place(call, values, keys, length, types) or values
      end
      if combine then
        values = combine_with_held(call, values, places, dst, combine)
      end
      local scatter = goes_in_order and internal.scatter_in_order or internal.scatter
      scatter(gp.zip(values, places), dst, call:on())
      return call:finish({ dst })
    end
  )

  --- Where each value's copies end. Counts that would overflow stay beyond any length.
  ---@param call gpuprim.Call
  ---@param counts gpuprim.Sequence
  ---@return gpuprim.Sequence
  local function find_ends(call, counts)
    local count = tuples.checked(_1:ge(0), "negative_count", op.clamp(_1, 0, BEYOND_ANY_LENGTH):i64())
    local options = call:on({ out = call:vector("i64", #counts), assume_associative = true })
    return gp.inclusive_scan(counts:map(count), op.min(_1 + _2, BEYOND_ANY_LENGTH), options)
  end

  --- Whether a vector or slice among the parts of `out` holds the count's element.
  ---@param out gpuprim.Sequence
  ---@param count gpuprim.Sequence
  ---@return boolean
  local function covers(out, count)
    local found = internal.is_stored(out) and internal.overlap(out, count)
    for _, part in ipairs({ internal.zipped(out) }) do
      found = found or covers(part, count)
    end
    return found
  end

  ---@param call gpuprim.Call
  ---@param count gpuprim.Sequence
  ---@param room integer? nil if the result is discarded
  local function check_count(call, count, room)
    if covers(call.options.out, count) then
      call.refuse("out", "two ranges that are written overlap")
    elseif room then
      internal.check_element(room, "count", count:type())
    elseif not count:type():find("64") then
      call.refuse("count", "it needs 64 bits, since nothing bounds the length")
    end
  end

  define("expand", "values counts", "out count", function(call, values, counts)
    local parts = #call:input(values, "values")
    call:integers(counts, "counts", #values)
    local out, count = call:check_out_and_count()
    local room = call:output(out, "out", parts)
    if count then
      check_count(call, count, room)
    end
    local ends = find_ends(call, counts)
    local total = #ends > 0 and op.at(ends, #ends) or op.i64(0)
    local source = kit.search.bound({ ends }, { _1 }, false, false, math.max(#ends, 1))
    if count then
      if room and #ends > 0 then
        local positions = gp.range(room)
        local places = positions:map(op.where(_1:le(total), _1 - 1, NOWHERE))
        local sources = positions:map(op.where(_1:le(total), source, 1))
        internal.scatter(gp.zip(values:gather(sources), places), out, call:on())
      end
      local fits = total:le(room or BEYOND_ANY_LENGTH)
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
