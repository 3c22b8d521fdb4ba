-- scatter. The C part stores values at places that do not repeat, so repeats are sorted together first.

---@param kit gpuprim.Kit
return function(kit)
  local gp, internal, tuples, define = kit.gp, kit.internal, kit.tuples, kit.define
  local op, _1, _2 = gp.op, gp._1, gp._2
  local NOWHERE = kit.NOWHERE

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
    local combined = tuples.cast(combine(tuples.at(tuples.columns(dst), _1 + 1), own), types)
    local results = tuples.where(_1:u64():lt(#dst), combined, tuples.zeros(types))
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
    values = values:map(tuples.tuple(tuples.cast(tuples.parts(#types), types)))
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
      if options.mask ~= nil then
        call:mask(options.mask, "mask", #indices)
      end
      local combine = options.op ~= nil and call:binary(options.op, #types)
      if combine then
        for k, held in ipairs(call:input(dst, "dst")) do
          types[k] = call.blame("values", tuples.common_type, held, types[k])
        end
      end

      local places = places_of(indices, options.mask, length)
      call:begin()
      local goes_in_order = not options.unique and not combine and call.can_go_in_order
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
end
