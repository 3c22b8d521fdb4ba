-- The scatter that works for any operator and type. The values with the same offset are sorted together and
-- reduced to one, so that no offset repeats.

---@param shared gpuprim.Shared
---@return gpuprim.SortedScatter
return function(shared)
  local gp, internal, tuples = shared.gp, shared.internal, shared.tuples
  local op, _1, _2 = gp.op, gp._1, gp._2
  local NO_OFFSET = shared.NO_OFFSET

  --- The offsets as keys to sort, in which `length` stands for any that is outside.
  ---@param call gpuprim.Call
  ---@param offsets gpuprim.Sequence
  ---@param length integer
  ---@return gpuprim.Sequence
  local function store_keys(call, offsets, length)
    return call:store(offsets:map(op.min(_1:u64(), length)), { tuples.index_type(length) })[1]
  end

  --- Sorts the values by offset. Of those with the same offset, the last keeps it and the
  --- others get NO_OFFSET.
  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@param offsets gpuprim.Sequence
  ---@param length integer
  ---@return gpuprim.Sequence values
  ---@return gpuprim.Sequence offsets
  ---@return gpuprim.Sequence keys the sorted offsets, none of them removed
  local function sort_by_offset(call, values, offsets, length)
    local count, keys = #offsets, store_keys(call, offsets, length)
    -- Where the sort can carry the values themselves, that saves a gather.
    local is_carried = internal.is_stored(values) and shared.IS_WIDE[values:type()]
    local carried = call:store(is_carried and values or tuples.indices(count))[1]
    internal.sort(keys, keys, carried, false, call:stream_option())
    local is_last = op.lor(_2:eq(count), op.at(keys, _2 + 1):ne(_1))
    return is_carried and carried:map(internal.unnumbered) or values:gather(carried:map(internal.unnumbered)),
      gp.zip(keys, gp.range(count)):map(op.where(is_last, internal.unnumbered(_1):i64(), NO_OFFSET)),
      keys
  end

  --- Combines each value with the element that `dst` has at its offset. The results are stored, and not left
  --- as a view, since `dst` is about to change.
  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@param offsets gpuprim.Sequence
  ---@param dst gpuprim.Sequence
  ---@param combine function
  ---@return gpuprim.Sequence
  local function combine_with_current(call, values, offsets, dst, combine)
    local types = { dst:type() }
    local own = tuples.parts(#types, 1)
    local combined = tuples.cast(combine(tuples.at(tuples.columns(dst), _1 + 1), own), types)
    local results = tuples.where(_1:u64():lt(#dst), combined, tuples.zeros(types))
    return tuples.zip(
      call:store(call.blame("op", gp.map, gp.zip(offsets, values), tuples.tuple(results)), types)
    )
  end

  --- Folds the values of each key into the front of `totals`.
  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@param keys gpuprim.Sequence the sorted offsets
  ---@param totals gpuprim.Sequence with room for every key
  ---@param length integer
  ---@return gpuprim.Sequence offsets for the totals. Those that are left over lie outside
  local function reduce_by_offset(call, values, keys, totals, length)
    local places = call:vector(keys:type(), #totals):fill(math.max(length, 1), call:stream_option())
    local marked = gp.zip(keys, internal.previous(keys)):map(gp.tuple(_1:ne(_2), _1))
    local options = call:fold_options({ out = gp.zip(places, totals), assume_associative = true })
    internal.select(marked, call:vector("i64", 1), true, false, values, call.options.op, options)
    return places:map(internal.unnumbered(_1):i64())
  end

  --- Faults unless the results are those of the plain loop, which starts from the elements of `dst`.
  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@param keys gpuprim.Sequence
  ---@param dst gpuprim.Sequence
  ---@param combine function
  ---@param types string[]
  ---@param results gpuprim.Sequence
  local function check_results(call, values, keys, dst, combine, types, results)
    local own = tuples.cast(tuples.parts(#types, 2), types)
    local first = tuples.cast(combine(tuples.at(tuples.columns(dst), _1:i64() + 1), own), types)
    local starts = op.lor(_2:eq(1), op.at(keys, _2 - 1):ne(_1))
    local taken = tuples.where(_1:u64():lt(#dst), tuples.where(starts, first, own), tuples.zeros(types))
    local sequence = gp.zip(keys, gp.range(#keys), values):map(tuples.tuple(taken))
    internal.check_totals(sequence, call.options.op, call:fold_options({ keys = keys, out = results }))
  end

  --- Combines the values of each offset, and then those with the elements of `dst`.
  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@param offsets gpuprim.Sequence
  ---@param dst gpuprim.Sequence
  ---@param combine function
  ---@param types string[]
  ---@return gpuprim.Sequence results
  ---@return gpuprim.Sequence offsets
  local function combine_repeated(call, values, offsets, dst, combine, types)
    local sorted, last_offsets, keys = sort_by_offset(call, values, offsets, #dst)
    -- Each value that the mask leaves out gets a key of its own, so that op never runs on it and cannot fault.
    if call.options.mask then
      keys = gp.zip(keys, gp.range(#keys)):map(op.where(_1:lt(#dst), _1, -_2))
    end
    sorted = sorted:map(tuples.tuple(tuples.cast(tuples.parts(#types), types)))
    local columns = call:vectors(types, #values)
    local totals = tuples.zip(columns)
    local options = call:fold_options({ keys = keys, out = totals })
    local is_doubtful = internal.is_doubtful(sorted, call.options.op, options)
    if is_doubtful or #types == internal.limits.results then -- a scan leaves each total at its last value
      options.assume_associative = true -- only the totals count, and only once they have met `dst`
      internal.scan(sorted, call.options.op, options)
    else
      totals = call.options.mask and totals or totals:slice(1, math.min(#values, #dst + 1))
      for k, column in ipairs(columns) do -- the totals that are left over are read too
        gp.fill(column:slice(1, #totals), types[k] ~= "bool" and 0, call:stream_option())
      end
      last_offsets = reduce_by_offset(call, sorted, keys, totals, #dst)
    end
    local results = combine_with_current(call, totals, last_offsets, dst, combine)
    if is_doubtful then
      check_results(call, sorted, keys, dst, combine, types, results)
    end
    return results, last_offsets
  end

  --- Faults if two offsets that are in use are equal.
  ---@param call gpuprim.Call
  ---@param offsets gpuprim.Sequence
  ---@param length integer
  local function check_unique(call, offsets, length)
    local keys = store_keys(call, offsets, length)
    internal.sort(keys, keys, nil, false, call:stream_option())
    local is_new = _1:ne(_2):bor(_1:eq(length)):bor(gp._3:eq(1))
    local checked = gp.zip(keys, internal.previous(keys), gp.range(#keys))
      :map(tuples.with_check(is_new, "repeated", is_new))
    call:own(internal.reduce(checked, "band", call:inner_options({ type = "bool" })))
  end

  ---@class gpuprim.SortedScatter
  local sorted = {
    by_offset = sort_by_offset,
    combine_with_current = combine_with_current,
    combine_repeated = combine_repeated,
    check_unique = check_unique,
  }
  return sorted
end
