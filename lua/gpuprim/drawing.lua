-- Draws the charts of `plot` as UTF-8 text, from data that is already reduced to a few numbers. A picture is a list
-- of rows, from the top.
local compat = require("gpuprim.compat")

local drawing = { DOTS_ACROSS = 2 }

-- A Braille character has 2 by 4 dots. These are their bits, by column and then from the top.
local DOTS_DOWN, DOT_BITS = 4, { [0] = 1, 2, 4, 64, 8, 16, 32, 128 }
local EIGHTHS = { [0] = " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" }

-- An image's characters, from the least value to the greatest, and for a place without any.
local SHADES, NO_SHADE = { " ", "░", "▒", "▓", "█" }, "?"

---@param value any
---@param element_type string which says whether a whole number is a float, or unsigned
---@param digits integer of a float
---@return string
function drawing.number(value, element_type, digits)
  local kind = compat.math_type(value)
  if kind == "float" or type(value) == "number" and tostring(element_type):find("^f") then
    return value ~= value and "nan" or ("%." .. digits .. "g"):format(value)
  elseif element_type == "u64" and kind == "integer" then
    return ("%u"):format(value)
  end
  return compat.tostring(value)
end

---@param value number?
---@return boolean
local function is_finite(value)
  return value ~= nil and value - value == 0
end

--- Gives a function from a value to its dot's distance from the top.
---@param lows number[]
---@param highs number[]
---@param dots integer
---@return fun(value: number): number
local function vertical_scale(lows, highs, dots)
  local low, high = math.huge, -math.huge
  for k = 1, #lows do
    if is_finite(lows[k]) then
      low, high = math.min(low, lows[k]), math.max(high, highs[k])
    end
  end
  local unit = high - low == math.huge and 0.5 or 1 -- halving keeps the difference finite
  return function(value)
    return (dots - 1) * (high > low and (high * unit - value * unit) / (high * unit - low * unit) or 0.5)
  end
end

---@param cells table<integer, integer> the dots' bits, by row * width + column
---@param width integer
---@param height integer
---@return string[]
local function braille(cells, width, height)
  local rows = {}
  for row = 0, height - 1 do
    local characters = {}
    for column = 0, width - 1 do
      local bits = cells[row * width + column]
      characters[column + 1] = bits and string.char(0xe2, 0xa0 + math.floor(bits / 64), 0x80 + bits % 64)
        or " "
    end
    rows[row + 1] = table.concat(characters)
  end
  return rows
end

--- Draws a vertical stroke from each low to its high; without highs, a line from each value to the next. NaNs and
--- infinities leave a gap.
---@param lows number[]
---@param highs number[]?
---@param width integer
---@param height integer
---@return string[]
function drawing.line(lows, highs, width, height)
  local cells, across = {}, drawing.DOTS_ACROSS
  local depth = vertical_scale(lows, highs or lows, height * DOTS_DOWN)
  local spacing = (width * across - 1) / math.max(#lows - 1, 1)

  local function stroke(x0, y0, x1, y1)
    local steps = math.ceil(math.max(x1 - x0, math.abs(y1 - y0), 1))
    for step = 0, steps do
      local x = math.floor(x0 + (x1 - x0) * step / steps + 0.5)
      local y = math.floor(y0 + (y1 - y0) * step / steps + 0.5)
      local cell = math.floor(y / DOTS_DOWN) * width + math.floor(x / across)
      local bits, dot = cells[cell] or 0, DOT_BITS[x % across * DOTS_DOWN + y % DOTS_DOWN]
      cells[cell] = bits % (2 * dot) < dot and bits + dot or bits
    end
  end

  for k, low in ipairs(lows) do
    local x, joins = (k - 1) * spacing, not highs and is_finite(lows[k + 1])
    if is_finite(low) then
      stroke(x, depth(low), joins and x + spacing or x, depth(joins and lows[k + 1] or (highs or lows)[k]))
    end
  end
  return braille(cells, width, height)
end

--- Heights are rounded up, so that no count but 0 is invisible.
---@param counts integer[]
---@param thickness integer
---@param height integer
---@return string[]
function drawing.bars(counts, thickness, height)
  local rows, most = {}, math.max(compat.unpack(counts))
  for row = 1, height do
    local characters = {}
    for k, count in ipairs(counts) do
      local eighths = math.ceil(8.0 * height * count / most) - 8 * (height - row)
      characters[k] = EIGHTHS[math.max(0, math.min(8, eighths))]:rep(thickness)
    end
    rows[row] = table.concat(characters)
  end
  return rows
end

--- Shades a grid of values, whose range is cut into equal parts. If the values are all the same, they get the
--- middle shade.
---@param values number[] row by row. At least one is not a NaN
---@param columns integer
---@param wide integer the characters across for each value
---@param tall integer and down
---@return string[] rows
---@return number low the least value
---@return number high
function drawing.image(values, columns, wide, tall)
  local low, high = math.huge, -math.huge
  for _, value in ipairs(values) do
    low, high = value < low and value or low, value > high and value or high
  end
  local rows = {}
  for skipped = 0, #values - 1, columns do
    local characters = {}
    for column = 1, columns do
      local value = values[skipped + column]
      local fraction = high > low and (value - low) / (high - low) or 0.5
      local shade = value == value and SHADES[math.min(math.floor(fraction * #SHADES) + 1, #SHADES)]
        or NO_SHADE
      characters[column] = shade:rep(wide)
    end
    for _ = 1, tall do
      rows[#rows + 1] = table.concat(characters)
    end
  end
  return rows, low, high
end

--- Says what an image's shades stand for.
---@param low string
---@param high string|false false if the image has one value
---@return string
function drawing.legend(low, high)
  return high and ("%s [%s] %s"):format(low, table.concat(SHADES), high) or ("[%s] %s"):format(SHADES[3], low)
end

--- Adds the axes.
---@param rows string[]
---@param width integer
---@param labels { top: string, bottom: string, left: string, right: string }
---@return string
function drawing.frame(rows, width, labels)
  local lines, margin = {}, math.max(#labels.top, #labels.bottom)
  for k, row in ipairs(rows) do
    local label = k == 1 and labels.top or k == #rows and labels.bottom or ""
    local drawn = row:match("^.*[^ ]") or ""
    lines[k] = (" "):rep(margin - #label) .. label .. (label == "" and " │" or " ┤") .. drawn
  end
  local gap = (" "):rep(math.max(1, width - #labels.left - #labels.right))
  lines[#lines + 1] = (" "):rep(margin) .. " └" .. ("─"):rep(width)
  lines[#lines + 1] = (" "):rep(margin + 2) .. labels.left .. gap .. labels.right
  return table.concat(lines, "\n")
end

return drawing
