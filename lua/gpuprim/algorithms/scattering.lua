-- scatter. Where an index repeats, the result must not depend on which thread comes first. So it takes the
-- quickest of these ways that gives the same bits everywhere:
-- - An operator whose order does not matter, such as a sum of integers, is applied by atomics.
-- - Where the last value wins, the CPU stores in order, and a GPU first finds each place's last index.
-- - Anything else is sorted by index; see sorted_scatter.lua.

local LONGEST_FOR_U32 = 2 ^ 32 - 1
-- Up to this many places for each value, a table with an entry for every place is worth clearing.
local MOST_PLACES_PER_VALUE = 4

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, define = shared.gp, shared.internal, shared.tuples, shared.define
  local sorted = require("gpuprim.algorithms.sorted_scatter")(shared)
  local op, _1, _2 = gp.op, gp._1, gp._2
  local NO_OFFSET, FROM_ZERO = shared.NO_OFFSET, _1:i64() - 1

  --- Turns indices from 1 into offsets from 0. One that the mask leaves out, or that faults, lies outside
  --- 0..length - 1 and so is skipped.
  ---@param indices gpuprim.Sequence
  ---@param mask gpuprim.Sequence?
  ---@param length integer
  ---@return gpuprim.Sequence
  local function offsets_of(indices, mask, length)
    local offset = internal.check_offset(FROM_ZERO, length)
    return mask and gp.zip(indices, mask):map(op.where(_2, offset, NO_OFFSET)) or indices:map(offset)
  end

  --- A sequence of `count` copies of `x`. Without the option `op`, x must fit the types of `dst`. With it, x
  --- is only an operand, and is promoted with those types as in arithmetic.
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

  --- Computes the offsets and then the values into vectors, and so meets their faults in that order. A fault in
  --- a value names no element, as when it is sorted.
  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@param offsets gpuprim.Sequence
  ---@return gpuprim.Sequence[] columns of the values
  ---@return gpuprim.Sequence offsets
  local function store_both(call, values, offsets)
    offsets = call:store(offsets)[1]
    return call:store(values:gather(gp.range(#values):map(internal.unnumbered))), offsets
  end

  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@return boolean
  local function can_fault(call, values)
    return not internal.is_stored(values)
      and internal.can_fault(values, call:inner_options({ device = call:begin().device }))
  end

  ---@alias gpuprim.Scatter fun(call: gpuprim.Call, values: gpuprim.Sequence, offsets: gpuprim.Sequence, dst: gpuprim.Sequence, length: integer)

  ---@type gpuprim.Scatter
  local function store_last_in_one_block(call, values, offsets, dst)
    internal.scatter_by("last", gp.zip(values, offsets), dst, call:inner_options())
  end

  --- Stores the values whose indices are in `winners`, where 0 stands for none.
  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@param winners gpuprim.Sequence
  ---@param offsets gpuprim.Sequence for each winner
  ---@param dst gpuprim.Sequence
  local function store_winners(call, values, winners, offsets, dst)
    local places = gp.zip(winners, offsets):map(op.where(_1:ne(0), _2, NO_OFFSET))
    internal.scatter(gp.zip(values:gather(winners:map(op.max(_1, 1))), places), dst, call:inner_options())
  end

  --- Finds the greatest index for each place.
  ---@type gpuprim.Scatter
  local function store_last_by_table(call, values, offsets, dst, length)
    local winners = call:vector("u32", length):fill(0, call:stream_option())
    internal.scatter_by("max", gp.zip(gp.range(#values), offsets), winners, call:inner_options())
    store_winners(call, values, winners, gp.range(0, length - 1), dst)
  end

  --- Likewise in a hash table, which is half full at most. An entry is an offset, and below it an index.
  ---@type gpuprim.Scatter
  local function store_last_by_hash(call, values, offsets, dst, length)
    local slots = length > 0 and 2 * #values or 0
    local entries = call:vector("u64", slots):fill(0, call:stream_option())
    local offset = _1:u64()
    local mixed = offset:u32() * 0x9E3779B1
    mixed = mixed:bxor(mixed:shr(15)) * 0x85EBCA6B
    local slot =
      op.where(offset:lt(length), internal.high_product(mixed:u64():shl(32), slots):i64(), NO_OFFSET)
    local entered = gp.zip(offsets, gp.range(#values)):map(gp.tuple(offset:shl(32):bor(_2:u64()), slot))
    internal.scatter_by("hash", entered, entries, call:inner_options())
    store_winners(call, values, entries:map("u32"), entries:map(_1:shr(32):i64()), dst)
  end

  ---@type gpuprim.Scatter
  local function store_last_on_gpu(call, values, offsets, dst, length)
    local count = #values
    if count > LONGEST_FOR_U32 or length > LONGEST_FOR_U32 then
      values, offsets = sorted.by_offset(call, values, offsets, length)
      return internal.scatter(gp.zip(values, offsets), dst, call:inner_options())
    elseif can_fault(call, values) then
      values, offsets = store_both(call, values, offsets)
      values = tuples.zip(values)
    end
    if call.is_precompiling then -- later calls may have other lengths, so each way runs, on no places
      for _, way in ipairs({ store_last_in_one_block, store_last_by_table, store_last_by_hash }) do
        way(call, values, offsets, dst:slice(1, 0), 0)
      end
    end
    local way = count <= internal.limits.short_scatter and store_last_in_one_block
      or length <= MOST_PLACES_PER_VALUE * count and store_last_by_table
      or store_last_by_hash
    way(call, values, offsets, dst, length)
  end

  local MODES = {}
  for name in ("add min max band bor bxor"):gmatch("%S+") do
    MODES[tostring(op[name])] = name
  end

  --- The mode of internal.scatter_by that combines values of the type `common` into `column`, if one does.
  ---@param call gpuprim.Call
  ---@param name string of the operator
  ---@param column gpuprim.Sequence of `dst`
  ---@param common string the type that holds the values and the column's elements
  ---@param count integer of the values
  ---@return string?
  local function mode_for(call, name, column, common, count)
    local own, is_on_cpu = column:type(), call.can_scatter_in_order
    if not internal.is_stored(column) or not (is_on_cpu or own:find("[36][24]")) then
      return nil
    elseif name == "min" or name == "max" then
      return common == own and name or nil
    elseif own == "bool" then
      return common == own and name ~= "add" and name or nil
    elseif not common:find("^f") then -- the low bits of the result depend only on those of the operands
      return name
    elseif name == "add" and common == own and call:is_fast() then
      return name
    end
    local can_group = is_on_cpu and count <= LONGEST_FOR_U32 and #column <= MOST_PLACES_PER_VALUE * count
    return name == "add" and common == own and can_group and "pairwise add" or nil
  end

  --- Applies a named operator without a sort. Does nothing and returns false, unless that suits every part.
  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@param offsets gpuprim.Sequence
  ---@param dst gpuprim.Sequence
  ---@param types string[]
  ---@return boolean
  local function combine_unsorted(call, values, offsets, dst, types)
    local checked, is_named = call:operator(call.options.op, "op", 2 * #types)
    local name, columns, modes = is_named and MODES[tostring(checked)], tuples.columns(dst), {}
    for k, column in ipairs(columns) do
      modes[k] = name and mode_for(call, name, column, types[k], #values)
      if not modes[k] then
        return false
      end
    end
    local parts = { values }
    if #columns > 1 or can_fault(call, values) then -- one column of dst may be what another reads
      parts, offsets = store_both(call, values, offsets)
    end
    for k, column in ipairs(columns) do
      internal.scatter_by(modes[k], gp.zip(parts[k], offsets), column, call:inner_options())
    end
    return true
  end

  --- Runs a scatter whose arguments have been checked.
  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@param offsets gpuprim.Sequence
  ---@param dst gpuprim.Sequence
  ---@param combine function|false
  ---@param types string[]
  local function run(call, values, offsets, dst, combine, types)
    call:begin()
    if call.options.unique then
      if call:is_checked() then
        sorted.check_unique(call, offsets, #dst)
      end
      values = combine and sorted.combine_with_current(call, values, offsets, dst, combine) or values
    elseif combine then
      if combine_unsorted(call, values, offsets, dst, types) then
        return
      end
      values, offsets = sorted.combine_repeated(call, values, offsets, dst, combine, types)
    elseif call.can_scatter_in_order then
      return internal.scatter_in_order(gp.zip(values, offsets), dst, call:inner_options())
    else
      return store_last_on_gpu(call, values, offsets, dst, #dst)
    end
    internal.scatter(gp.zip(values, offsets), dst, call:inner_options())
  end

  define(
    "scatter",
    "values indices dst",
    "mask op unique assume_associative",
    function(call, values, indices, dst)
      local options = call.options
      if type(indices) == "table" then -- it goes to the device of dst
        call:output(dst, "dst")
        indices = call:listed(indices, "indices")
      end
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
        for k, current in ipairs(call:input(dst, "dst")) do
          types[k] = call.blame("values", tuples.common_type, current, types[k])
        end
      end

      run(call, values, offsets_of(indices, options.mask, length), dst, combine, types)
      return call:finish({ dst })
    end
  )
end
