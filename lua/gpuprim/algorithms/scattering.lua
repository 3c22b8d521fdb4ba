-- scatter. Where an index repeats, the result must not depend on which thread comes first. So it takes the
-- quickest of these ways that gives the same bits everywhere:
-- - An operator whose order does not matter, such as a sum of integers, is applied by atomics.
-- - Where the last value wins, the CPU stores in order, and a GPU first finds each place's last index.
-- - A sum of floats has code of its own, on the CPU and for few values on a GPU.
-- - Anything else is sorted by index; see sorted_scatter.lua.

-- Up to this many places for each value, a table with an entry for every place is worth clearing.
local MOST_PLACES_PER_VALUE = 8
-- Once a table is far larger than a GPU's L2 cache, a sort is quicker. Measured on an H200.
local MOST_TABLE_BYTES = 2 ^ 25 + 2 ^ 24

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
    local offset = internal.check_offset(FROM_ZERO, length, internal.faults.outside)
    return mask and gp.zip(indices, mask):map(op.where(_2, offset, NO_OFFSET)) or gp.map(indices, offset)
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

  --- Operands on which a way of scattering runs its kernels, and stores nothing. Where the lengths decide
  --- the way, gp.precompile runs every way on these, since later calls may have other lengths.
  ---@param values gpuprim.Sequence
  ---@param offsets gpuprim.Sequence
  ---@param dst gpuprim.Sequence
  ---@return gpuprim.Sequence values
  ---@return gpuprim.Sequence offsets
  ---@return gpuprim.Sequence dst
  local function shortened(values, offsets, dst)
    local few = math.min(#values, 2)
    return values:slice(1, few), offsets:slice(1, few), dst:slice(1, 0)
  end

  ---@alias gpuprim.Scatter fun(call: gpuprim.Call, values: any, offsets: any, dst: any, length: integer)

  ---@type gpuprim.Scatter
  local function store_last_in_one_block(call, values, offsets, dst)
    internal.scatter_by("last", gp.zip(values, offsets), dst, call:inner_options())
  end

  -- A table has an entry for each place: the index of its last value, or 0. A hash table's entries have the
  -- offset too. Both are turned into an index that is always valid, and an offset that may be NO_OFFSET.
  local INDEX_IN_ENTRY = op.max(_1:u32(), 1)
  local OFFSET_IN_TABLE = op.where(_1:ne(0), _2 - 1, NO_OFFSET)
  local OFFSET_IN_HASH_TABLE = op.where(_1:ne(0), _1:shr(32):i64(), NO_OFFSET)

  ---@param mode "max"|"hash"
  ---@return gpuprim.Scatter
  local function storing_last_by(mode)
    return function(call, values, offsets, dst, length)
      local count, options = #values, call:inner_options()
      local entries = mode == "max" and call:vector("u32", length) or call:vector("u64", 2 * count)
      gp.fill(entries, 0, call:stream_option())
      internal.scatter_by(mode, gp.zip(gp.range(count), offsets), entries, options)
      local places = mode == "max" and gp.map(gp.zip(entries, gp.range(length)), OFFSET_IN_TABLE)
        or gp.map(entries, OFFSET_IN_HASH_TABLE)
      internal.scatter(gp.zip(gp.gather(values, gp.map(entries, INDEX_IN_ENTRY)), places), dst, options)
    end
  end
  local store_last_by_table, store_last_by_hash = storing_last_by("max"), storing_last_by("hash")

  ---@type gpuprim.Scatter
  local function store_last_by_sort(call, values, offsets, dst, length)
    values, offsets = sorted.by_offset(call, values, offsets, length)
    internal.scatter(gp.zip(values, offsets), dst, call:inner_options())
  end

  ---@param count integer
  ---@param length integer
  ---@return gpuprim.Scatter
  local function way_to_store_last(count, length)
    if count <= internal.limits.short_scatter then
      return store_last_in_one_block
    elseif count >= 2 ^ 32 or length > 2 ^ 32 then
      return store_last_by_sort
    elseif length <= MOST_PLACES_PER_VALUE * count and 4 * length <= MOST_TABLE_BYTES then
      return store_last_by_table
    end
    return 16 * count <= MOST_TABLE_BYTES and store_last_by_hash or store_last_by_sort
  end

  ---@type gpuprim.Scatter
  local function store_last_on_gpu(call, values, offsets, dst, length)
    if can_fault(call, values) then
      values, offsets = store_both(call, values, offsets)
      values = tuples.zip(values)
    end
    if call.is_precompiling then
      local few_values, few_offsets, nowhere = shortened(values, offsets, dst)
      for _, way in ipairs({
        store_last_in_one_block,
        store_last_by_table,
        store_last_by_hash,
        store_last_by_sort,
      }) do
        way(call, few_values, few_offsets, nowhere, 1)
      end
    end
    way_to_store_last(#values, length)(call, values, offsets, dst, length)
  end

  local MODES = {} -- by the operator, and by its name
  for name in ("add min max band bor bxor"):gmatch("%S+") do
    MODES[name], MODES[op[name]] = name, name
  end

  --- The mode of internal.scatter_by that combines values of the type `common` into `column`, if one does.
  ---@param call gpuprim.Call
  ---@param name string of the operator
  ---@param column gpuprim.Sequence of `dst`
  ---@param common string the type that holds the values and the column's elements
  ---@param count integer of the values
  ---@return string?
  local function mode_for(call, name, column, common, count)
    local own, is_on_cpu = internal.methods.type(column), call:suits_cpu()
    if not internal.is_stored(column) or not (is_on_cpu or shared.IS_WIDE[own]) then
      return nil
    elseif name == "min" or name == "max" then
      return common == own and name or nil
    elseif own == "bool" then
      return common == own and name ~= "add" and name or nil
    elseif common ~= "f32" and common ~= "f64" then
      return name -- the low bits of the result depend only on those of the operands
    elseif name == "add" and common == own and call:is_fast() then
      return name
    end
    local can_group = is_on_cpu and count < 2 ^ 32 and #column <= MOST_PLACES_PER_VALUE * count
      or not is_on_cpu and count <= internal.limits.short_scatter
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
    local name, columns, modes = MODES[call.options.op], #types == 1 and { dst } or tuples.columns(dst), {}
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

  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@param offsets gpuprim.Sequence
  ---@param dst gpuprim.Sequence
  ---@param combine function
  ---@param types string[]
  local function combine_sorted(call, values, offsets, dst, combine, types)
    values, offsets = sorted.combine_repeated(call, values, offsets, dst, combine, types)
    internal.scatter(gp.zip(values, offsets), dst, call:inner_options())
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
      internal.scatter(gp.zip(values, offsets), dst, call:inner_options())
    elseif combine then
      if call.is_precompiling and MODES[call.options.op] == "add" and table.concat(types):find("f") then
        local few_values, few_offsets, nowhere = shortened(values, offsets, dst)
        combine_unsorted(call, few_values, few_offsets, nowhere, types)
        combine_sorted(call, few_values, few_offsets, nowhere, combine, types)
      end
      if not combine_unsorted(call, values, offsets, dst, types) then
        combine_sorted(call, values, offsets, dst, combine, types)
      end
    elseif call:suits_cpu() then
      internal.scatter_in_order(gp.zip(values, offsets), dst, call:inner_options())
    else
      store_last_on_gpu(call, values, offsets, dst, #dst)
    end
  end

  --- Turns the Lua lists among the arguments, and the option `mask`, into vectors on the device of `dst`. For a
  --- zip, a list of values is one element. As in repeat_element, values must fit `dst` unless there is an `op`.
  ---@param call gpuprim.Call
  ---@param values any
  ---@param indices any
  ---@param dst any
  ---@return any values
  ---@return any indices
  local function upload_lists(call, values, indices, dst)
    call:output(dst, "dst")
    local types = type(values) == "table" and call:input(dst, "dst") or {}
    if #types == 1 then
      values = call:listed(values, "values", call.options.op == nil and types[1] or nil)
    end
    call.options.mask = call:listed(call.options.mask, "mask", "bool")
    return values, call:listed(indices, "indices", "i64")
  end

  define(
    "scatter",
    "values indices dst",
    "mask op unique assume_associative",
    function(call, values, indices, dst)
      local options = call.options
      if type(values) == "table" or type(indices) == "table" or type(options.mask) == "table" then
        values, indices = upload_lists(call, values, indices, dst)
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
      local own_types = combine and call:input(dst, "dst") or {}
      for k = 1, #own_types do
        if own_types[k] ~= types[k] then
          types[k] = call.blame("values", tuples.common_type, own_types[k], types[k])
        end
      end

      run(call, values, offsets_of(indices, options.mask, length), dst, combine, types)
      return call:finish({ dst })
    end
  )
end
