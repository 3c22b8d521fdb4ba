-- mean, variance and sd. A variance takes two passes, the second over the deviations from the mean, so that a
-- large offset costs it no accuracy. Each pass is a reduction, which gives equal lines equal bits.

-- Sums of f64 elements that are scaled by this cannot overflow.
local SHRINKING = 2 ^ -64

-- If the sum of the elements' sizes lies outside TINY..HUGE, the deviations are scaled by RESCALING or its inverse.
-- Their squares then neither overflow nor underflow.
local TINY, HUGE, RESCALING = 2 ^ -300, 2 ^ 400, 2 ^ 600

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, define, Lines =
    shared.gp, shared.internal, shared.tuples, shared.define, shared.Lines
  local op, _1, _2, _3 = gp.op, gp._1, gp._2, gp._3

  --- One part of a call's argument.
  ---@class gpuprim.Column
  ---@field call gpuprim.Call
  ---@field values gpuprim.Sequence
  ---@field type string
  ---@field lines gpuprim.Lines? nil if the whole sequence is one line
  ---@field length number of a line

  --- The sums of each line, as a sequence with a part for each part of `terms`.
  ---@param column gpuprim.Column
  ---@param terms gpuprim.Sequence of f64
  ---@return gpuprim.Sequence
  local function sums(column, terms)
    local call, lines = column.call, column.lines
    local results = call:vectors({ terms:type() }, lines and lines.count or 1)
    local shaped = lines and terms:reshape(lines.outer, lines.length, lines.inner) or terms
    internal.reduce(shaped, "add", call:inner_options({ out = tuples.zip(results), axis = lines and 2 }))
    return tuples.zip(results)
  end

  --- A view that gives each element the value for its line.
  ---@param column gpuprim.Column
  ---@param of_lines gpuprim.Sequence stored
  ---@return gpuprim.Sequence
  local function spread(column, of_lines)
    local lines, parts = column.lines, tuples.columns(of_lines)
    if not lines then
      return gp.constant(0, #column.values):map(tuples.tuple(tuples.at(parts, 1)))
    end
    local index = op[tuples.index_type(#column.values + 1)]
    local offset, inner = index(_1 - 1), index(math.max(lines.inner, 1))
    local outer = offset:idiv(index(math.max(lines.length * lines.inner, 1)))
    local line = lines.inner == 1 and outer
      or lines.outer == 1 and offset % inner
      or outer * inner + offset % inner
    return gp.range(#column.values):map(tuples.tuple(tuples.at(parts, line + 1)))
  end

  --- The mean, from the sum and the shrunken sum.
  ---@param length number
  ---@return gpuprim.Operator
  local function mean_of_f64(length)
    return op.where(_1:isfinite(), _1 / length, _2 / length / SHRINKING)
  end

  --- Only f64 elements can need scaling, and the sums that find the scale cost a GPU nothing. But on the CPU it
  --- pays to go without them first, and see from the result whether that was safe.
  ---@param column gpuprim.Column
  ---@return boolean
  local function may_try_unscaled(column)
    return column.type ~= "f64" or column.call:suits_cpu() and not internal.is_recording()
  end

  ---@param column gpuprim.Column
  ---@param results gpuprim.Sequence
  ---@param is_safe gpuprim.Operator
  ---@return boolean
  local function needs_no_scale(column, results, is_safe)
    return column.type ~= "f64" or gp.all_of(results, is_safe, column.call:inner_options())
  end

  ---@param column gpuprim.Column
  ---@return gpuprim.Sequence
  local function mean(column)
    if may_try_unscaled(column) then
      local totals = sums(column, column.values:map("f64"))
      if needs_no_scale(column, totals, _1:isfinite()) then
        return totals:map(_1 / column.length)
      end
    end
    return sums(column, column.values:map(gp.tuple(_1, _1 * SHRINKING))):map(mean_of_f64(column.length))
  end

  --- How far each 64-bit integer is from the first of its line. This often fits a float where the integer does not.
  ---@param column gpuprim.Column
  ---@return gpuprim.Sequence f64
  local function offsets_from_first(column)
    local lines, values = column.lines, column.values
    local firsts = values:slice(1, 1)
    if lines then
      local line = _1 - 1
      firsts = values:gather(
        gp.range(lines.count):map(line:idiv(lines.inner) * lines.inner * (lines.length - 1) + _1)
      )
    end
    local with_first = gp.zip(values, spread(column, column.call:store(firsts:map(internal.unnumbered))[1]))
    return with_first:map(op.where(_1:ge(_2), (_1:u64() - _2:u64()):f64(), -(_2:u64() - _1:u64()):f64()))
  end

  local WITH_SQUARE = gp.tuple(_1, _1 * _1)

  --- For each line: the sum of the deviations from its mean, the sum of their squares, and the factor by which they
  --- are scaled. This form scales nothing, and gives nil if the other would have.
  ---@param column gpuprim.Column
  ---@return gpuprim.Sequence?
  local function plain_deviations(column)
    local is_wide = column.type:find("^[iu]64") and #column.values > 0
    local values = is_wide and offsets_from_first(column) or column.values:map("f64")
    local means = column.call:store(sums(column, values):map(_1 / column.length))[1]
    local totals = sums(column, gp.zip(values, spread(column, means)):map(WITH_SQUARE(_1 - _2)))
    -- The sum of the elements' sizes is from half of this to 2^49 times it.
    local size = op.max(_2:sqrt(), _3:abs())
    if needs_no_scale(column, gp.zip(totals, means), size:ge(TINY * 4):band(size:le(HUGE * SHRINKING))) then
      return totals:map(gp.tuple(_1, _2, op.f64(1)))
    end
  end

  ---@param column gpuprim.Column
  ---@return gpuprim.Sequence
  local function scaled_deviations(column)
    local values, length = column.values, column.length
    local totals = sums(column, values:map(gp.tuple(_1, _1 * SHRINKING, _1:abs())))
    local scale =
      op.where(_3:gt(HUGE), op.f64(1 / RESCALING), op.where(_3:lt(TINY), op.f64(RESCALING), op.f64(1)))
    -- Tiny elements are scaled before the division, which would round their mean coarsely.
    local centre = op.where(_3:lt(TINY), _1 * scale / length, mean_of_f64(length) * scale)
    local stored = column.call:store(totals:map(gp.tuple(scale, centre)))
    local deviations = gp.zip(values, spread(column, tuples.zip(stored))):map(WITH_SQUARE(_1 * _2 - _3))
    return gp.zip(sums(column, deviations), stored[1])
  end

  --- The variance or, with `is_root`, the standard deviation.
  ---@param column gpuprim.Column
  ---@param is_root boolean
  ---@return gpuprim.Sequence
  local function dispersion(column, is_root)
    local length = column.length
    local totals = may_try_unscaled(column) and plain_deviations(column) or scaled_deviations(column)
    -- The deviations would sum to 0 if the mean were exact. What they sum to instead corrects for its rounding.
    local squares = op.max(_2 - _1 * (_1 / length), 0)
    local variance = squares / (column.call.options.sample and math.max(length - 1, 0) or length)
    return totals:map(is_root and variance:sqrt() / _3 or variance / _3 / _3)
  end

  -- 0 / 0, as for no elements, would print as -nan.
  local UNSIGNED_NAN = op.where(_1:isnan(), op.f64(math.abs(0 / 0)), _1)

  ---@param name string
  ---@param options string
  ---@param statistic fun(column: gpuprim.Column, is_root: boolean): gpuprim.Sequence a value for each line
  local function define_statistic(name, options, statistic)
    define(name, "seq", options, function(call, seq)
      local types = call:input(seq, "seq")
      local lines, results = Lines.of(call, seq), {}
      local shape = lines and lines:result_shape() or { 1 }
      Lines.check_out(call, #types, shape)
      for k, values in ipairs(tuples.columns(seq)) do
        local column = { call = call, values = values, type = types[k], lines = lines }
        column.length = lines and lines.length or #seq
        results[k] = statistic(column, name == "sd"):map(UNSIGNED_NAN)
      end
      if lines or call.options.out then
        return Lines.deliver(call, tuples.zip(results), shape)
      end
      return call:finish(call:store(tuples.zip(results)), "scalars")
    end)
  end

  define_statistic("mean", "out axis", mean)
  define_statistic("variance", "out axis sample", dispersion)
  define_statistic("sd", "out axis sample", dispersion)
end
