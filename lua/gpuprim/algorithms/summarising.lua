-- describe and plot. The device reduces the sequence, and only a few numbers are downloaded.
local compat = require("gpuprim.compat")
local idiv = compat.idiv

-- The greatest width or height of a plot, in characters.
local MAX_CELLS = 1000

-- The least size of an image, in characters, so that a long and thin shape is more than a line.
local LEAST_WIDTH, LEAST_HEIGHT = 8, 4

-- A last axis up to this long holds a pixel's channels, such as red, green and blue.
local MOST_CHANNELS = 4

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, define = shared.gp, shared.internal, shared.define
  local drawing = require("gpuprim.drawing")
  local Sample = require("gpuprim.algorithms.sample")(shared)

  local Summary = {}

  ---@param summary table
  ---@return string
  local function summary_text(summary)
    if getmetatable(summary) ~= Summary then
      error("argument 'summary': expected what describe gives, got " .. internal.describe_value(summary), 0)
    end
    local size = summary.shape and table.concat(summary.shape, " x ") or compat.tostring(summary.count)
    local fields = { ("%s[%s]"):format(summary.type, size) }
    for _, name in ipairs({ "min", "max", "mean", "sd" }) do
      local value, value_type = summary[name], (name == "mean" or name == "sd") and "f64" or summary.type
      fields[#fields + 1] = value ~= nil and name .. " " .. drawing.number(value, value_type, 7) or nil
    end
    fields[#fields + 1] = summary.nans ~= 0 and "nans " .. compat.tostring(summary.nans) or nil
    return table.concat(fields, "  ")
  end
  Summary.__tostring = internal.public("__tostring", summary_text)

  define("describe", "seq", "", function(call, seq)
    local sample = Sample.new(call, seq, true)
    local summary = { type = sample.type, count = sample.length, nans = sample.length - sample.count }
    local given = call:as_given(seq)
    summary.shape = internal.is_shaped(given) and { gp.shape(given) } or nil
    if sample.count > 0 then
      summary.min, summary.max, summary.mean =
        sample.least, sample.greatest, sample:mean("values") / sample.scale
      summary.sd = math.sqrt(sample:mean("squares", sample:mean("offsets"))) / sample.scale
    end
    return setmetatable(summary, Summary)
  end)

  ---@param sample gpuprim.Sample
  ---@param value number
  ---@return string
  local function label(sample, value)
    return drawing.number(value, sample.type, 4)
  end

  ---@type table<string, fun(sample: gpuprim.Sample, width: integer, height: integer, shape: integer[]): string>
  local PLOTS = {}

  function PLOTS.line(sample, width, height)
    local length, columns = sample.length, width * drawing.DOTS_ACROSS
    local lows, highs
    if length > columns then
      -- Neighbouring columns share one element, so that the line has no gaps.
      lows, highs = sample:column_bounds({ steps = length - 1, cells = columns, unit = 1, overlap = 1 })
    else
      lows = sample:column_bounds(Sample.axis(length, length))
    end
    return drawing.frame(drawing.line(lows, highs, width, height), width, {
      top = label(sample, sample.greatest),
      bottom = label(sample, sample.least),
      left = "1",
      right = tostring(length),
    })
  end

  function PLOTS.histogram(sample, width, height)
    local counts = sample:bin_counts(sample:binning(width))
    local thickness = idiv(width, #counts)
    return drawing.frame(drawing.bars(counts, thickness, height), thickness * #counts, {
      top = tostring(math.max(compat.unpack(counts))),
      bottom = "0",
      left = label(sample, sample.least),
      right = label(sample, sample.greatest),
    })
  end

  --- Chooses the two axes of a shape that an image shows. It averages over the others.
  ---@param shape integer[]
  ---@return integer rows
  ---@return integer columns
  ---@return integer channels
  local function image_axes(shape)
    local rows, columns, last = shape[#shape - 2] or 0, shape[#shape - 1], shape[#shape]
    if last <= MOST_CHANNELS and math.min(rows, columns) > MOST_CHANNELS then
      return rows, columns, last
    end
    return columns, last, 1
  end

  --- Shares out some characters among the rows or the columns of an image.
  ---@param length integer
  ---@param wanted number of characters
  ---@return gpuprim.GridAxis
  ---@return integer repeats the characters of each cell, which are equally many so that the image is not distorted
  local function fit_axis(length, wanted)
    local characters = math.floor(wanted + 0.5)
    return Sample.axis(length, math.min(length, characters)), math.max(1, idiv(characters, length))
  end

  --- The value that a mean of bins stands for, as text.
  ---@param sample gpuprim.Sample
  ---@param binning gpuprim.Binning
  ---@param bin number
  ---@return string
  local function bin_label(sample, binning, bin)
    if bin == 0 or bin == binning.bins - 1 then
      return label(sample, bin == 0 and sample.least or sample.greatest)
    end
    local least = gp.op.f64(sample.type == "u64" and gp.op.i64(sample.least):u64() or sample.least)()
    local width = sample.is_float and binning.span / binning.bins or compat.tofloat(binning.bin_size)
    return drawing.number((least * sample.scale + bin * width) / sample.scale, "f64", 4)
  end

  function PLOTS.image(sample, width, height, shape)
    local rows, columns, channels = image_axes(shape)
    -- A character is about twice as high as it is wide.
    local zoom = math.min(width / columns, 2 * height / rows)
    local down, tall = fit_axis(rows, math.max(zoom * rows / 2, math.min(rows, LEAST_HEIGHT, height)))
    local across, wide = fit_axis(columns, math.max(zoom * columns, math.min(LEAST_WIDTH, width)))
    across.unit = channels
    -- As many bins as leave room for their sum, and as a float counts exactly.
    local binning = sample:binning(math.floor(2 ^ math.min(48, math.floor(62 - math.log(sample.length, 2)))))
    local picture, low, high =
      drawing.image(sample:mean_bins(down, across, binning), across.cells, wide, tall)
    local labels = { top = "1", bottom = tostring(rows), left = "1", right = tostring(columns) }
    local lines = { drawing.frame(picture, across.cells * wide, labels) }
    lines[2] =
      drawing.legend(bin_label(sample, binning, low), high > low and bin_label(sample, binning, high))
    local layers = idiv(sample.length, rows * columns)
    lines[3] = layers > 1
        and ("(the mean of %d %s)"):format(layers, layers == channels and "channels" or "layers")
      or nil
    return table.concat(lines, "\n")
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

  ---@param call gpuprim.Call
  ---@param is_shaped boolean
  ---@return string
  local function check_kind(call, is_shaped)
    local kind = call.options.kind
    if kind == nil then
      return is_shaped and "image" or "line"
    elseif kind == "image" and not is_shaped then
      call.refuse("kind", "an image needs a shape, such as seq:reshape(rows, columns)")
    elseif not PLOTS[kind] then
      local expected = (is_shaped and "'image', " or "") .. "'line' or 'histogram'"
      local problem = "expected " .. expected .. ", got " .. internal.describe_value(kind)
      call.refuse("kind", problem .. internal.did_you_mean(kind, { "image", "line", "histogram" }))
    end
    return kind
  end

  define("plot", "seq", "kind width height", function(call, seq)
    local given = call:as_given(seq)
    local kind = check_kind(call, internal.is_shaped(given))
    local width, height =
      check_cells(call, "width", 60), check_cells(call, "height", kind == "image" and 20 or 10)
    local sample = Sample.new(call, seq, false)
    local lines =
      { sample.count > 0 and PLOTS[kind](sample, width, height, { gp.shape(given) }) or "nothing to plot" }
    lines[2] = sample.count < sample.length and ("(%d not finite)"):format(sample.length - sample.count)
      or nil
    return table.concat(lines, "\n")
  end)
end
