-- Code in the style of Lua's game libraries, which knows nothing of gpuprim, as operators.
local Matrix = require("spec.game.matrix")
local Quaternion = require("spec.game.quaternion")
local Vector = require("spec.game.vector")
local as_in_lua = require("spec.support.as_in_lua")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local noise = require("spec.game.noise")
local unpack = require("spec.support.lua_version").unpack

local ROUGH = 1e-9
local require_that = _G.assert -- in a spec, `assert` is the test framework's

helpers.on_each_device("a vector class", function(it)
  it("has arithmetic, with a number on either side", function()
    as_in_lua(function(x, y)
      local a, b = Vector(x, y, 1), Vector({ y, 2, x })
      return ((2 * a - b * 0.5) * Vector(x) / 4 % 3 + -a):unpack()
    end)
  end)

  it("has comparisons", function()
    as_in_lua(function(x, y)
      local a, b = Vector(x, y, 0), Vector(y, 1, 0)
      return a == b, a ~= Vector.zero, a < b, a >= b, rawequal(a, b)
    end)
  end)

  it("has methods that copy, change their object, or return a shared constant", function()
    as_in_lua(function(x, y)
      local v = Vector(x, y, x * y)
      local trimmed = v:trimmed(1.5)
      v:scale_in_place(3) -- which changes `trimmed` too if that is the same table
      return trimmed.x, trimmed.z, v:normalized():reflected(Vector.up):cross(v):unpack()
    end)
  end)

  it("moves a body through a loop", function()
    local gravity = Vector(0, -9.8, 0)
    as_in_lua(function(x, y)
      local body = { position = Vector(0, y + 2, 0), speed = Vector(x, 0, 1), bounces = 0 }
      while body.bounces < 3 do
        body.speed = body.speed + gravity * 0.05
        body.position = body.position + body.speed * 0.05
        if body.position.y < 0 then
          body.position.y, body.speed = 0, body.speed:reflected(Vector.up) * 0.8
          body.bounces = body.bounces + 1
        end
      end
      return body.position:unpack()
    end)
  end)

  it("gives the program of the same function in scalars", function()
    local function instructions(f)
      return select(2, gp.explain(f, "f32", "f32", { kind = "program" }):gsub("\n", ""))
    end
    assert.equal(
      instructions(function(x, y)
        local p, q, r = x * y + y, y * y + x, x * y + x
        return math.sqrt(p * p + q * q + r * r)
      end),
      instructions(function(x, y)
        return (Vector(x, y, x) * y + Vector(y, x, x)):len()
      end)
    )
  end)

  it("faults where its own checks fail", function()
    helpers.assert_faults({ "can only add vectors", "element 2" }, gp.transform, gp.range(2), function(i)
      return (Vector(1, 2, 3) + (i == 1 and Vector.up or i)).x
    end)
  end)
end)

helpers.on_each_device("a quaternion class", function(it)
  it("turns vectors, and blends turns", function()
    local tilt = Quaternion.about(Vector(1, 2, 3), 0.7)
    as_in_lua(function(x, y)
      local turn = Quaternion.about(Vector(x, y, 1), 3 * y)
      return ((turn * tilt):slerp(tilt, (x + 2) / 4) * Vector(1, x, y)):unpack()
    end, ROUGH)
  end)
end)

helpers.on_each_device("a matrix class", function(it)
  local camera = Matrix.of({ { 2, 0, 0, 1 }, { 0, 1.5, 0.5, 0 }, { 0, -0.5, 1, 3 }, { 0, 0, 1, 0 } })

  it("multiplies by a captured matrix, and maps points", function()
    as_in_lua(function(x, y)
      local model = Matrix.new(4)
      model[1][4], model[2][2] = x, y
      return (camera * model:transposed())(x, y, 1)
    end)
  end)

  it("finds a determinant, swapping rows", function()
    as_in_lua(function(x, y)
      return Matrix.of({ { x, y, 1 }, { y, 0.5, x }, { 1, x * y, -y } }):determinant()
    end)
  end)

  it("is raised to a power that depends on the element", function()
    as_in_lua(function(x, y)
      local power, base = Matrix.new(2), Matrix.of({ { x, 1 }, { 1, 0 } })
      for _ = 1, math.floor(3 * y) do
        power = power * base
      end
      return power(1, 0)
    end)
  end)
end)

helpers.on_each_device("easing", function(it)
  local curves = {
    linear = function(t)
      return t
    end,
    back = function(t, overshoot)
      overshoot = overshoot or 1.70158
      return t * t * ((overshoot + 1) * t - overshoot)
    end,
    elastic = function(t, _, period)
      if not period then
        period = 0.3
      end
      return (t == 0 or t == 1) and t or -2 ^ (10 * (t - 1)) * math.sin((t - 1.075) * 2 * math.pi / period)
    end,
  }
  local function ease(curve, direction, t, ...)
    require_that(type(t) == "number" and t >= 0 and t <= 1, "t must be from 0 to 1, not " .. tostring(t))
    if type(curve) == "string" then
      curve = curves[curve] or error("no curve is named " .. curve)
    end
    if direction == "out" then
      return 1 - curve(1 - t, ...)
    end
    return direction == "in" and curve(t, ...) or error("bad direction")
  end

  it("takes a curve by its name, with defaults", function()
    local name = "back"
    local function blend(x, y)
      return ease(name, y > 0 and "in" or "out", (x + 2) / 4), ease(curves.back, "out", (y + 2) / 4, 3)
    end
    as_in_lua(blend)
    name = "elastic"
    as_in_lua(blend, ROUGH)
  end)

  it("takes a curve that each element chooses", function()
    local names = { "linear", "back", "elastic" }
    as_in_lua(function(x, y)
      return ease(names[math.floor(5 * y) % #names + 1], "in", (x + 2) / 4)
    end, ROUGH)
  end)

  it("faults with the text of its assert", function()
    helpers.assert_faults({ "t must be from 0 to 1", "element 2" }, gp.transform, gp.range(2), function(t)
      return ease("linear", "in", t)
    end)
  end)
end)

helpers.on_each_device("colours", function(it)
  local stops = {
    { at = -2, colour = { 0, 0, 0.3 } },
    { at = -0.5, colour = { 0.1, 0.6, 1 } },
    { at = 0.25, colour = { 1, 1, 0.5, 0.5 } },
    { at = 1.5, colour = { 1, 0, 0 } },
  }
  local function ramp(t)
    local below
    for _, stop in ipairs(stops) do
      if below and t < stop.at then
        local share, mixed = (t - below.at) / (stop.at - below.at), {}
        for channel = 1, 4 do
          local from, to = below.colour[channel] or 1, stop.colour[channel] or 1
          mixed[channel] = from + (to - from) * share
        end
        return unpack(mixed)
      end
      below = stop
    end
    local r, g, b = unpack(below.colour, 1, 3)
    return r, g, b, 1
  end

  it("follow a ramp, whose stops may move and grow in number", function()
    as_in_lua(ramp)
    stops[2].at, stops[5] = -1, { at = 1.75, colour = { 1, 1, 1 } }
    as_in_lua(ramp)
  end)

  it("convert from hue, by a list of lists", function()
    as_in_lua(function(x, y)
      local hue, value = x * 3 % 6, y + 2
      local rise, fall = value * (hue % 1), value * (1 - hue % 1)
      local sectors = {
        { value, rise, 0 },
        { fall, value, 0 },
        { 0, value, rise },
        { 0, fall, value },
        { rise, 0, value },
        { value, 0, fall },
      }
      return unpack(sectors[math.floor(hue) + 1])
    end)
  end)
end)

helpers.on_each_device("simplex noise", function(it)
  it("reads its tables, in one octave or many", function()
    as_in_lua(function(x, y)
      return noise.simplex(40 * x, 40 * y),
        noise.fractal(x, y),
        noise.fractal(y, x, { octaves = 6, gain = 0.6 })
    end, ROUGH)
  end)
end)

helpers.on_each_device("geometry", function(it)
  local function star(points, radius)
    local corners = {}
    for k = 1, 2 * points do
      local angle, reach = k * math.pi / points, k % 2 == 0 and radius or radius / 2
      corners[k] = Vector(reach * math.cos(angle), reach * math.sin(angle), 0)
    end
    return corners
  end
  local function contains(polygon, x, y)
    local is_inside, before = false, polygon[#polygon]
    for _, corner in ipairs(polygon) do
      local crosses = (corner.y > y) ~= (before.y > y)
      if crosses and x < corner.x + (y - corner.y) * (before.x - corner.x) / (before.y - corner.y) then
        is_inside = not is_inside
      end
      before = corner
    end
    return is_inside
  end

  it("finds the polygons that hold a point", function()
    local polygons = { star(3, 1), star(20, 2), star(5, 1.5) }
    as_in_lua(function(x, y)
      local count = 0
      for _, polygon in ipairs(polygons) do
        count = count + (contains(polygon, x, y) and 1 or 0)
      end
      return count, contains(polygons[1], y, x)
    end)
  end)

  it("takes a polygon as a flat list of coordinates", function()
    local flat = { -1, -1, 1.5, -1, 0.25, 0, 1, 1.5, -1, 1 }
    as_in_lua(function(x, y)
      local j, winding = #flat - 1, 0
      for i = 1, #flat, 2 do
        local side = (flat[i] - flat[j]) * (y - flat[j + 1]) - (x - flat[j]) * (flat[i + 1] - flat[j + 1])
        winding, j = winding + (side > 0 and 1 or -1), i
      end
      return winding
    end)
  end)

  it("returns a hit or nil, from objects of different classes", function()
    local Disc, Wall = {}, {}
    function Disc:hit(x, y)
      local gap = (self.centre - Vector(x, y, 0)):len() - self.radius
      return gap < 0.5 and { gap = gap, object = self } or nil
    end
    function Wall:hit(x)
      if math.abs(x - self.x) < 0.5 then
        return { gap = math.abs(x - self.x), object = self }
      end
    end
    local scene = {
      setmetatable({ centre = Vector(1, 1, 0), radius = 0.5, material = "glass" }, { __index = Disc }),
      setmetatable({ x = -1, material = "stone" }, { __index = Wall }),
      setmetatable({ centre = Vector(0, -1, 0), radius = 0.75, material = "stone" }, { __index = Disc }),
    }
    local shine = { glass = 0.9, stone = 0.1 }
    as_in_lua(function(x, y)
      local nearest
      for _, object in ipairs(scene) do
        local hit = object:hit(x, y)
        if hit and (not nearest or hit.gap < nearest.gap) then
          nearest = hit
        end
      end
      if nearest == nil then
        return 9, 0, false
      end
      return nearest.gap, shine[nearest.object.material], nearest.object == scene[3]
    end)
  end)
end)

helpers.on_each_device("a tree", function(it)
  local nodes = {}
  local function add(low, high)
    local node, position = { low = low, high = high }, #nodes + 1
    nodes[position] = node
    if high - low > 0.1 then
      node.left, node.right = add(low, (2 * low + high) / 3), add((2 * low + high) / 3, high)
    end
    return position
  end
  add(-2, 2)

  it("is walked with a stack that grows and shrinks", function()
    as_in_lua(function(x, y)
      local stack, leaves, width = { 1 }, 0, 0
      while #stack > 0 do
        local node = nodes[table.remove(stack)]
        if node.high >= x and node.low <= y then
          if node.left then
            table.insert(stack, node.left)
            stack[#stack + 1] = node.right
          else
            leaves, width = leaves + 1, width + node.high - node.low
          end
        end
      end
      return leaves, width
    end)
  end)

  it("is walked with an array and its top", function()
    as_in_lua(function(x)
      local stack, top, visits = gp.op.array("i32", 32), 1, 0
      stack[1] = 1
      repeat
        local node = nodes[stack[top]]
        top, visits = top - 1, visits + 1
        if node.left ~= nil and math.abs(node.low - x) < 2 * (node.high - node.low) then
          stack[top + 1], stack[top + 2], top = node.left, node.right, top + 2
        end
      until top == 0
      return visits
    end)
  end)
end)
