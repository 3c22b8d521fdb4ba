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

  ---@param column gpuprim.Column
  ---@return gpuprim.Sequence
  local function mean(column)
    local call, may_overflow = column.call, column.type == "f64"
    -- A second sum costs a GPU nothing. The CPU first sees whether it is needed.
    if not may_overflow or call:begin().device == "cpu" and not internal.is_recording() then
      local totals = sums(column, column.values:map("f64"))
      if not may_overflow or gp.all_of(totals, _1:isfinite(), call:inner_options()) then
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

  --- Gives each element's deviation from the mean of its line, and the factor by which each line's are scaled.
  ---@param column gpuprim.Column
  ---@return gpuprim.Sequence deviations
  ---@return gpuprim.Sequence scales
  local function deviations(column)
    local call, values, length = column.call, column.values, column.length
    if column.type ~= "f64" then
      values = column.type:find("64") and #values > 0 and offsets_from_first(column) or values:map("f64")
      local totals = sums(column, values)
      local means = call:store(totals:map(_1 / length))[1]
      return gp.zip(values, spread(column, means)):map(_1 - _2), gp.constant(op.f64(1), #means)
    end
    local totals = sums(column, values:map(gp.tuple(_1, _1 * SHRINKING, _1:abs())))
    local scale =
      op.where(_3:gt(HUGE), op.f64(1 / RESCALING), op.where(_3:lt(TINY), op.f64(RESCALING), op.f64(1)))
    -- Tiny elements are scaled before the division, which would round their mean coarsely.
    local centre = op.where(_3:lt(TINY), _1 * scale / length, mean_of_f64(length) * scale)
    local stored = call:store(totals:map(gp.tuple(scale, centre)))
    return gp.zip(values, spread(column, tuples.zip(stored))):map(_1 * _2 - _3), stored[1]
  end

  --- The variance or, with `is_root`, the standard deviation.
  ---@param column gpuprim.Column
  ---@param is_root boolean
  ---@return gpuprim.Sequence
  local function dispersion(column, is_root)
    local length, scaled, scales = column.length, deviations(column)
    local totals = sums(column, scaled:map(gp.tuple(_1, _1 * _1)))
    -- The deviations would sum to 0 if the mean were exact. What they sum to instead corrects for its rounding.
    local squares = op.max(_2 - _1 * (_1 / length), 0)
    local variance = squares / (column.call.options.sample and math.max(length - 1, 0) or length)
    return gp.zip(totals, scales):map(is_root and variance:sqrt() / _3 or variance / _3 / _3)
  end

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
        results[k] = statistic(column, name == "sd")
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
