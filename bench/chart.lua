-- Draws the time of a scan against its length, as SVG, with both axes logarithmic.
local gp = require("gpuprim")

local WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 420, 70, 700, 50, 365
local TIMES = { "1 µs", "10 µs", "100 µs", "1 ms", "10 ms" }

-- Later ones are drawn on top. Their dashes tell them apart without colour.
local SERIES = {
  { key = "thrust", name = "Thrust", style = 'stroke="#cc79a7" stroke-dasharray="10 3 2 3"' },
  { key = "cub", name = "CUB", style = 'stroke="#d55e00" stroke-dasharray="8 4"' },
  { key = "gpuprim", name = "gpuprim", style = 'stroke="#0072b2"' },
  { key = "baseline", name = "A copy", style = 'stroke="#000" stroke-dasharray="2 4"' },
}

---@param path string
---@param points { power: integer, seconds: table<string, number> }[]
return function(path, points)
  local file <close> = assert(io.open(path, "w"))
  local function put(format, ...)
    assert(file:write(format:format(...), "\n"))
  end
  local function text(x, y, anchor, words)
    put('<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>', x, y, anchor, words)
  end
  local function x_of(k)
    return LEFT + (RIGHT - LEFT) * (k - 1) / (#points - 1)
  end
  local function y_of(seconds)
    return BOTTOM - (BOTTOM - TOP) * math.log(seconds * 1e6, 10) / (#TIMES - 1)
  end

  put('<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d"', WIDTH, HEIGHT)
  put('  font-family="sans-serif" font-size="14"><rect width="100%%" height="100%%" fill="#fff"/>')
  text(WIDTH / 2, 28, "middle", "Inclusive sum of f32 on " .. gp.info():match("cuda:0: ([%w %-]+)"))
  for k, label in ipairs(TIMES) do
    local y = y_of(10 ^ (k - 7))
    put('<path d="M%d %.1f H%d" stroke="#ddd"/>', LEFT, y, RIGHT)
    text(LEFT - 8, y + 5, "end", label)
  end
  for k, point in ipairs(points) do
    text(x_of(k), BOTTOM + 24, "middle", ('2<tspan dy="-6" font-size="11">%d</tspan>'):format(point.power))
  end
  text((LEFT + RIGHT) / 2, HEIGHT - 10, "middle", "Elements")
  for row, series in ipairs(SERIES) do
    local places, y = {}, TOP + 17 * row
    for k, point in ipairs(points) do
      places[k] = ("%.1f,%.1f"):format(x_of(k), y_of(point.seconds[series.key]))
    end
    local line = table.concat(places, " ")
    put('<path d="M%d %d h40 M%s" fill="none" stroke-width="2" %s/>', LEFT + 20, y, line, series.style)
    text(LEFT + 68, y + 5, "start", series.name)
  end
  put("</svg>")
end
