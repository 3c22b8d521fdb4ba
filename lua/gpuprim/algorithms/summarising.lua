-- describe and plot. The device reduces the sequence, and only a few numbers are downloaded.
local compat = require("gpuprim.compat")
local idiv = compat.idiv

-- The greatest width or height of a plot, in characters.
local MAX_CELLS = 1000

--- What one pass finds out about a sequence.
---@class gpuprim.Extent
---@field seq gpuprim.Sequence of numbers; bools have become 0 and 1
---@field type string
---@field is_float boolean
---@field is_counted gpuprim.Operator whether an element is taken into account, which a NaN never is
---@field count integer how many are
---@field least number
---@field greatest number

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, define = shared.gp, shared.internal, shared.define
  local op, _1 = gp.op, gp._1
  local drawing = require("gpuprim.drawing")

  -- These combine two ranges (least, greatest), and two of (least, greatest, count).
  local WIDEN = gp.tuple(op.min(_1, gp._3), op.max(gp._2, gp._4))
  local WIDEN_AND_COUNT = gp.tuple(WIDEN(_1, gp._2, gp._4, gp._5), gp._3 + gp._6)
  local IS_NUMBER, IS_FINITE = _1:isnan():lnot(), _1:abs():lt(math.huge)

  --- An element as a range (least, greatest). One that is not counted gives an empty range.
  ---@param value gpuprim.Operator a float
  ---@param is_counted gpuprim.Operator
  ---@return gpuprim.Operator
  local function bounds(value, is_counted)
    return gp.tuple(op.where(is_counted, value, math.huge), op.where(is_counted, value, -math.huge))
  end

  ---@param call gpuprim.Call
  ---@param seq any
  ---@param is_float_counted gpuprim.Operator
  ---@return gpuprim.Extent
  local function measure(call, seq, is_float_counted)
    local element_type = call:single(seq, "seq")
    local is_float = element_type:find("^f") ~= nil
    local is_counted = is_float and is_float_counted or op.bool(true)
    seq = element_type == "bool" and seq:map("u8") or seq
    local start = gp.tuple(is_float and bounds(_1, is_counted) or gp.tuple(_1, _1), is_counted:i64())
    local least, greatest, count =
      gp.transform_reduce(seq, start, WIDEN_AND_COUNT, call:inner_options({ assume_associative = true }))
    return {
      seq = seq,
      type = element_type,
      is_float = is_float,
      is_counted = is_counted,
      count = count or 0,
      least = least,
      greatest = greatest,
    }
  end

  --- A power of two that scales the largest element to about 1, so that sums and squares neither
  --- overflow nor underflow.
  ---@param extent gpuprim.Extent
  ---@return number
  local function scale_of(extent)
    local size = extent.is_float and math.max(-extent.least, extent.greatest) or 0
    return size > 0 and size < math.huge and 2.0 ^ -math.max(math.floor(math.log(size, 2)), -1022) or 1.0
  end

  --- How far an integer element is above the least. This difference is exact, and often fits a float where
  --- the element itself does not.
  ---@param extent gpuprim.Extent
  ---@return gpuprim.Operator u64
  local function above_least(extent)
    return _1:u64() - op.i64(extent.least):u64()
  end

  ---@param call gpuprim.Call
  ---@param extent gpuprim.Extent
  ---@return number mean
  ---@return number sd
  local function moments(call, extent)
    ---@param value gpuprim.Operator
    ---@return number
    local function mean_of(value)
      return gp.transform_reduce(extent.seq, op.where(extent.is_counted, value, 0), call:inner_options())
        / extent.count
    end
    local scale = scale_of(extent)
    local value = _1:f64() * scale
    local offset = extent.is_float and value - extent.least * scale or above_least(extent):f64()
    return mean_of(value) / scale, math.sqrt(mean_of((offset - mean_of(offset)):square())) / scale
  end

  local Summary = {}

  ---@param summary table
  ---@return string
  local function summary_text(summary)
    if getmetatable(summary) ~= Summary then
      error("argument 'summary': expected what describe gives, got " .. internal.describe_value(summary), 0)
    end
    local fields = { ("%s[%s]"):format(summary.type, compat.tostring(summary.count)) }
    for _, name in ipairs({ "min", "max", "mean", "sd" }) do
      local value, value_type = summary[name], (name == "mean" or name == "sd") and "f64" or summary.type
      fields[#fields + 1] = value ~= nil and name .. " " .. drawing.number(value, value_type, 7) or nil
    end
    fields[#fields + 1] = summary.nans ~= 0 and "nans " .. compat.tostring(summary.nans) or nil
    return table.concat(fields, "  ")
  end
  Summary.__tostring = internal.public("__tostring", summary_text)

  define("describe", "seq", "", function(call, seq)
    local extent = measure(call, seq, IS_NUMBER)
    local summary = { type = extent.type, count = #seq, nans = #seq - extent.count }
    if extent.count > 0 then
      summary.min, summary.max = extent.least, extent.greatest
      summary.mean, summary.sd = moments(call, extent)
    end
    return setmetatable(summary, Summary)
  end)

  --- The least and the greatest element in each column of a line plot. Neighbouring columns share one
  --- element, so that the line has no gaps.
  ---@param call gpuprim.Call
  ---@param extent gpuprim.Extent
  ---@param columns integer fewer than the elements
  ---@return number[] lows
  ---@return number[] highs
  local function column_bounds(call, extent, columns)
    local lows, highs = call:vector("f64", columns), call:vector("f64", columns)
    local pairs_of_bounds, out = extent.seq:map(bounds(_1:f64(), extent.is_counted)), gp.zip(lows, highs)
    local steps, first = #extent.seq - 1, 1
    for k = 1, columns do
      local last = 1 + idiv(steps, columns) * k + idiv(steps % columns * k, columns)
      local options = call:inner_options({ out = out:slice(k, k), assume_associative = true })
      gp.reduce(pairs_of_bounds:slice(first, last), WIDEN, options)
      first = last
    end
    return gp.totable(lows, call:stream_option()), gp.totable(highs, call:stream_option())
  end

  ---@param extent gpuprim.Extent
  ---@param value number
  ---@return string
  local function label(extent, value)
    return drawing.number(value, extent.type, 4)
  end

  ---@type table<string, fun(call: gpuprim.Call, extent: gpuprim.Extent, width: integer, height: integer): string>
  local PLOTS = {}

  function PLOTS.line(call, extent, width, height)
    local length, columns = #extent.seq, width * drawing.DOTS_ACROSS
    local lows, highs
    if length > columns then
      lows, highs = column_bounds(call, extent, columns)
    else
      lows = gp.totable(call:store(extent.seq, { "f64" })[1], call:stream_option())
    end
    return drawing.frame(drawing.line(lows, highs, width, height), width, {
      top = label(extent, extent.greatest),
      bottom = label(extent, extent.least),
      left = "1",
      right = tostring(length),
    })
  end

  --- An operator that gives an element's bin, and the number of bins. For integers, all bins span the same
  --- whole number of values; otherwise evenly spread data would give bars of alternating heights.
  ---@param extent gpuprim.Extent
  ---@param most integer at least 2
  ---@return gpuprim.Operator bin from 0
  ---@return integer bins
  local function binning(extent, most)
    if not extent.is_float or extent.least == extent.greatest then
      local span = extent.is_float and op.u64(0) or above_least(extent)(op.i64(extent.greatest))
      local size = op.i64((span:idiv(most) + 1)()):u64()
      return extent.is_float and op.i32(0) or above_least(extent):idiv(size), span:idiv(size)() + 1
    end
    local scale = scale_of(extent)
    local low, high = extent.least * scale, extent.greatest * scale
    return op.min((_1:f64() * scale - low) * most / (high - low), most - 1), most
  end

  function PLOTS.histogram(call, extent, width, height)
    local bin, bins = binning(extent, width)
    local histogram = call:vector("i64", bins)
    internal.histogram(
      extent.seq,
      op.where(extent.is_counted, bin:i32(), shared.NO_OFFSET),
      histogram,
      call:inner_options()
    )
    local counts = gp.totable(histogram, call:stream_option())
    local thickness = idiv(width, bins)
    return drawing.frame(drawing.bars(counts, thickness, height), thickness * bins, {
      top = tostring(math.max(compat.unpack(counts))),
      bottom = "0",
      left = label(extent, extent.least),
      right = label(extent, extent.greatest),
    })
  end

  ---@param call gpuprim.Call
  ---@param name string
  ---@param default integer
  ---@return integer
  local function check_cells(call, name, default)
    local given = call.options[name]
    local cells = given == nil and default or compat.tointeger(given) or 0
    if cells < 2 or cells > MAX_CELLS then
      call.expect(name, "an integer from 2 to " .. MAX_CELLS, given)
    end
    return cells
  end

  define("plot", "seq", "kind width height", function(call, seq)
    local kind = call.options.kind == nil and "line" or call.options.kind
    if not PLOTS[kind] then
      local problem = "expected 'line' or 'histogram', got " .. internal.describe_value(kind)
      call.refuse("kind", problem .. internal.did_you_mean(kind, { "line", "histogram" }))
    end
    local width, height = check_cells(call, "width", 60), check_cells(call, "height", 10)
    local extent = measure(call, seq, IS_FINITE)
    local lines = { extent.count > 0 and PLOTS[kind](call, extent, width, height) or "nothing to plot" }
    lines[2] = extent.count < #seq and ("(%d not finite)"):format(#seq - extent.count) or nil
    return table.concat(lines, "\n")
  end)
end
