-- Tables, closures and what is known when compiling, in a Lua function that is an operator.
local as_in_lua = require("spec.support.as_in_lua")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local assert_raises, unpack = helpers.assert_raises, lua_version.unpack

local function results(n, f, options)
  return gp.range(n):transform(f, options):totable()
end

helpers.on_each_device("a table that an operator makes", function(it)
  it("is the same table under every name", function()
    as_in_lua(function(x, y)
      local a, b = { n = x }, { n = y }
      local chosen, holder = x > y and a or b, { inner = a }
      chosen.n = chosen.n + 10
      holder.inner.n = holder.inner.n * 2
      return a.n, b.n, chosen == a
    end)
  end)

  it("keeps its identity through a loop that swaps it", function()
    as_in_lua(function(x, y)
      local first = { n = x }
      local front, back = first, { n = y }
      for k = 1, math.floor(x * 3) % 5 do
        back.n = front.n + k
        front, back = back, front
      end
      return first.n, front.n, back.n, front == first
    end)
  end)

  it("may gain and lose fields in branches", function()
    as_in_lua(function(x, y)
      local t = { gone = y }
      if x > 0 then
        t.added, t.gone = x, nil
      end
      return t.added or -1, t.gone == nil
    end)
  end)

  it("follows __index, __newindex and __call, as tables or functions", function()
    local Proxy = {
      __index = function(self, key)
        return key == "sum" and self.data.a + self.data.b or self.data[key]
      end,
      __newindex = function(self, key, value)
        self.data[key] = 2 * value
      end,
      __call = function(self, factor)
        return self.sum * factor, factor
      end,
    }
    as_in_lua(function(x, y)
      local proxy = setmetatable({ data = setmetatable({ a = x }, { __index = { b = 3 } }) }, Proxy)
      if y > 0 then
        proxy.b = y
      end
      return rawget(proxy, "b") == nil, proxy(y)
    end)
  end)

  it("has the length that this Lua gives it", function()
    local Sized = {
      __len = function(self)
        return self.size
      end,
    }
    as_in_lua(function(x)
      return x + #setmetatable({ 1, 2, size = x }, Sized)
    end)
  end)

  it("is read and written at computed indices", function()
    as_in_lua(function(x, y)
      local list = { x, y, 0.5, x * y, -1.0, x - y }
      for i = 2, math.floor(x + 4.5) do
        local value, j = list[i], i - 1
        while j > 0 and list[j] > value do
          list[j + 1], j = list[j], j - 1
        end
        list[j + 1] = value
      end
      return list[1], list[2], list[math.floor(y + 4)], list[math.floor(y * 9)] or 7
    end)
  end)

  it("may get its first entries in any order", function()
    as_in_lua(function(x, y)
      local list = { x, nil, 3.5 }
      list[2] = y
      list[math.floor(x + 3)] = 0.5
      return list[1] + list[2] * list[3], #list
    end)
  end)

  it("is sorted, and gains and loses entries at computed positions", function()
    as_in_lua(function(x, y)
      local list, records = { x, y, 0.5, x * y }, { { key = y, id = 1 }, { key = x + 0.001, id = 2 } }
      table.sort(list)
      table.sort(records, function(a, b)
        return a.key > b.key
      end)
      table.insert(list, math.floor(x + 3), 9.5)
      return table.remove(list, math.floor(y + 3)), list[1], list[3], #list, records[1].id
    end)
    assert_raises({ "'table.insert' gets is outside", "element 3" }, results, 3, function(i)
      local list = { 1 }
      table.insert(list, i, 0)
      return list[1]
    end)
  end)

  it("may be a stack of up to 16 tables", function()
    as_in_lua(function(x)
      local stack, count = { { low = -2, high = 2 } }, 0
      while #stack > 0 do
        local part = table.remove(stack)
        local middle = (part.low + part.high) / 2
        if part.high - part.low > math.abs(x - middle) + 0.1 then
          stack[#stack + 1] = { low = part.low, high = middle }
          stack[#stack + 1] = { low = middle, high = part.high }
        end
        count = count + 1
      end
      return count
    end)
    assert_raises(
      { "to 16 entries", "a list of numbers for each field", "element 17" },
      results,
      17,
      function(n)
        local list = {}
        for k = 1, n do
          list[k] = { k }
        end
        return list[n][1]
      end
    )
  end)

  it("finds its methods through an __index that first looks for another name", function()
    local names, Point = { "x", "y" }, {}
    function Point.__index(point, key)
      return rawget(point, names[key]) or Point[key]
    end
    function Point:product()
      return self[1] * self[2]
    end
    as_in_lua(function(x, y)
      return setmetatable({ x = x, y = y }, Point):product()
    end)
  end)

  it("may shrink in each iteration, or in a recursion whose depth is constant", function()
    local function bezier(points, first, count, t)
      if count == 1 then
        return points[first]
      end
      return (1 - t) * bezier(points, first, count - 1, t) + t * bezier(points, first + 1, count - 1, t)
    end
    as_in_lua(function(x, y)
      local points = { 0, y, 1, 2 }
      local by_recursion = bezier(points, 1, 4, x)
      while #points > 1 do
        local fewer = {}
        for k = 1, #points - 1 do
          fewer[k] = points[k] + (points[k + 1] - points[k]) * x
        end
        points = fewer
      end
      return by_recursion, points[1]
    end)
  end)

  it("is sorted though each element has its own number of entries", function()
    as_in_lua(function(x, y)
      local hits = {}
      for k, time in ipairs({ x, y + 0.001, x * y + 0.002 }) do
        if time > -1 then
          hits[#hits + 1] = { time = time, id = k }
        end
      end
      table.sort(hits, function(a, b)
        return a.time < b.time
      end)
      return hits[1] and hits[1].id or 0, #hits
    end)
  end)

  it("may be swapped with one that was written at a computed index", function()
    as_in_lua(function(x, y)
      local front, back = { 1, 2, 3, 4 }, { 5, 6, 7, 8 }
      back[math.floor(x + 3)] = 9
      for _ = 1, math.floor(y + 3) do
        front, back = back, front
      end
      return front[2]
    end)
  end)

  it("may have true and false as keys, neither of which is a number", function()
    local signs, list = { [true] = 1, [false] = -1 }, { [0] = 5, 10 }
    as_in_lua(function(x, y)
      local is_above, key, own = x > y, x > 0 and 1, { [true] = x, [false] = y }
      own[y > 0] = 7
      return signs[is_above], own[is_above], list[key] or -1
    end)
    local function sign(flag)
      return signs[flag]
    end
    assert.same({ 1, -1 }, gp.vector("bool", { true, false }):transform(sign):totable())
  end)

  it("faults where false would become a number in it", function()
    assert_raises({ "both numbers and booleans", "element 3" }, results, 3, function(i)
      local list = { 1, 2, 3 }
      list[i] = i < 3 and 8
      return list[i] or -1
    end)
  end)

  it("is new in each iteration", function()
    as_in_lua(function(x)
      local total = 0
      for round = 1, math.floor(x + 3) do
        local counts = gp.op.array("i64", 3)
        counts[round % 3 + 1] = counts[round % 3 + 1] + round
        total = total * 10 + counts[1] + counts[2] + counts[3]
      end
      return total
    end)
  end)

  it("holds up to 256 numbers, and faults beyond", function()
    local function last_of(n)
      local list = {}
      for k = 1, n do
        list[k] = k * k
      end
      return list[#list]
    end
    assert.equal(256 * 256, results(256, last_of)[256])
    assert_raises({ "n up to 256", "element 257" }, results, 257, last_of)
  end)
end)

helpers.on_each_device("gp.op.array", function(it)
  it("starts as zeros of its type, and stores as a cast does", function()
    local function wrapped(i)
      local bytes = gp.op.array("u8", 256)
      bytes[i] = 300
      return bytes[2], #bytes
    end
    local stored, length = gp.range(3):transform(wrapped)
    assert.same({ "u8", { 0, 44, 0 }, 256 }, { stored:type(), stored:totable(), length[1] })
  end)

  it("faults outside, also with `fast`", function()
    for _, fast in ipairs({ false, true }) do
      assert_raises({ "index 5", "length 4", "element 5" }, results, 5, function(i)
        local list = gp.op.array("f32", 4)
        list[i] = 1
        return list[1]
      end, { fast = fast })
    end
  end)

  it("refuses a length that is too great, or differs between elements", function()
    for _, length in ipairs({ 257, -1, false }) do
      assert_raises("an integer from 0 to 256", results, 2, function(i)
        return gp.op.array("f32", length or i)[i]
      end)
    end
  end)

  it("serves in a scan's transform, and in a view", function()
    local function square(i)
      local list = gp.op.array("i64", 8)
      list[i % 8 + 1] = i * i
      return list[i % 8 + 1]
    end
    assert.equal(333833500, gp.range(1000):transform_inclusive_scan(square)[1000])
    assert.equal(333833500, gp.range(1000):map(square):sum())
  end)
end)

helpers.on_each_device("a table that an operator refers to", function(it)
  it("is read anew at each call, without a new kernel", function()
    local items = {}
    local function weight(i)
      local item = items[i % (#items + 1)]
      return item.mass * item.scale[i % 2 + 1]
    end
    local function check(count, base)
      for k = 0, count do
        items[k] = { mass = base + k, scale = { 0.5, k + 0.25 } }
      end
      local found = results(50, weight)
      for i = 1, 50 do
        assert.equal(weight(i), found[i])
      end
    end
    check(20, 1.5)
    local growth = helpers.growth(function()
      check(20, 7.5)
      check(40, -2.5)
    end)
    assert.equal(0, growth.compiles + growth.cache_loads)
  end)

  it("keeps the type of the elements that its numbers meet", function()
    local gains = { 0.1, 0.2, 0.3 }
    local scaled = gp.vector("f32", { 1, 2, 3 }):transform(function(x)
      return x * gains[math.floor(x)]
    end)
    assert.equal("f32", scaled:type())
  end)

  it("may have 65,536 numbers and no more", function()
    local list = {}
    for k = 1, 65536 do
      list[k] = 3 * k
    end
    local function entry(i)
      return list[i]
    end
    assert.equal(3 * 65536, results(65536, entry)[65536])
    list[65537] = 0
    assert_raises({ "more than 65536 entries", "gp.vector" }, results, 1, entry)
  end)

  it("is visited by pairs in Lua's order", function()
    local weights, list = { near = 1.5, far = -2, [7] = 3 }, {}
    for k = 1, 100 do
      list[k] = k / 8
    end
    local function weigh(x)
      for key, weight in pairs(weights) do
        x = x * weight + (key == "far" and 1 or 0)
      end
      for k, entry in pairs(list) do
        x = x + k * entry
      end
      return x
    end
    as_in_lua(weigh)
    weights.near, weights.other = nil, 0.25
    as_in_lua(weigh)
  end)

  it("gives ipairs and unpack the entries that this Lua gives them", function()
    local list = setmetatable({ 1, 2 }, { __index = { 7, 8, 9 } })
    as_in_lua(function(x)
      for _, entry in ipairs(list) do
        x = x + entry
      end
      for _, entry in ipairs(setmetatable({ x }, { __index = list })) do
        x = x + entry
      end
      return x, select(3, unpack(list, 1, 3)) or 0
    end)
  end)

  it("may be linked to others, in a tree, a chain or a ring", function()
    local function tree(low, high)
      local middle = (low + high) / 2
      return high - low > 0.01 and { key = middle, left = tree(low, middle), right = tree(middle, high) }
        or nil
    end
    local root, ring = tree(-2, 2), {}
    for k = 1, 50 do
      ring[k] = { id = k }
    end
    for k, node in ipairs(ring) do
      node.near = { ring[k % 50 + 1], ring[k * 7 % 50 + 1] }
    end
    local function descend(x)
      local node, last = root, nil
      while node do
        node, last = x < node.key and node.left or node.right, node
      end
      return last.key, last == root
    end
    as_in_lua(descend)
    root.left = tree(-1, 0)
    as_in_lua(descend)
    as_in_lua(function(x, y)
      local stack, count = { root }, 0
      while #stack > 0 do
        local node = table.remove(stack)
        count = count + 1
        stack[#stack + 1] = node.key > x and node.left or nil
        stack[#stack + 1] = node.key < y and node.right or nil
      end
      return count
    end)
    as_in_lua(function(x, y)
      local node = ring[math.floor(10 * x) % 50 + 1]
      for k = 1, math.floor(10 * y) do
        node = node.near[k % 2 + 1]
      end
      return node.id
    end)
  end)

  it("may have a function as its __index", function()
    local list = setmetatable({ 10, 20 }, {
      __index = function(_, key)
        return -key
      end,
    })
    assert.same(
      { 10, 20, -3 },
      results(3, function(i)
        return list[i]
      end)
    )
  end)

  it("is nil outside, which faults when it is used", function()
    local list = { 10, 20 }
    assert.same(
      { 10, 20, -1 },
      results(3, function(i)
        return list[i] or -1
      end)
    )
    assert_raises({ "index 3", "'list'", "element 3" }, results, 3, function(i)
      return list[i] + 1
    end)
  end)

  it("keeps in a recording the numbers that it had then", function()
    local list, out = { 1, 2, 3 }, gp.vector("i64", 3)
    local recording = gp.record(function()
      out:generate(function(i)
        return list[4 - i]
      end)
    end)
    list[1] = 100
    collectgarbage()
    recording:run()
    assert.same({ 3, 2, 1 }, out:totable())
  end)

  it("keeps in a view the numbers that it had then", function()
    local list = { 1, 2, 3 }
    local view = gp.range(3):map(function(i)
      return list[4 - i]
    end)
    list = nil
    collectgarbage()
    assert.same({ 3, 2, 1 }, view:totable())
  end)

  it("may hold vectors and functions, which a captured value or the data chooses", function()
    local buffers, current = { gp.vector("i32", { 1, 2 }), gp.vector("i32", { 30, 40 }) }, 2
    local steps = { math.abs, math.floor }
    local function pick(i)
      return buffers[current][i] + buffers[i][1] + steps[i](-1.5)
    end
    assert.same({ 32.5, 68 }, results(2, pick))
    current = 1
    assert.same({ 3.5, 30 }, results(2, pick))
  end)
end)

helpers.on_each_device("an operator", function(it)
  it("reads an element of a zip as a list", function()
    local points = gp.zip(gp.vector("i32", { 1, 2 }), gp.vector("f32", { 0.5, 1.5 }))
    assert.same(
      { 5, 2.5 },
      results(2, function(i)
        local id, weight = unpack(points[3 - i])
        return id * weight + #points[i]
      end)
    )
  end)

  it("takes `v[i] or x` as x outside the vector", function()
    local v = gp.vector("i32", { 5, 6, 7 })
    assert.same(
      { 6, 12, 106 },
      results(3, function(i)
        return (v[i - 1] or 0) + (v[i + 1] or 100)
      end)
    )
  end)

  it("faults where it computes with what is nil for that element", function()
    local function half(i)
      local found
      if i < 3 then
        found = i
      end
      return found / 2
    end
    assert.same({ 0.5, 1 }, results(2, half))
    assert_raises({ "nil", "element 3" }, results, 3, half)
  end)

  it("has closures that write its locals", function()
    as_in_lua(function(x, y)
      local total, calls = x, 0
      local function add(term)
        total, calls = total + term, calls + 1
        return total > 3
      end
      while not add(1) do
        if y > 0 then
          add(y)
        end
      end
      return total, calls
    end)
  end)

  it("may loop by an iterator of its own", function()
    local function up_to(limit)
      local k = 0
      return function()
        k = k + 1
        if k <= limit then
          return k, k * k
        end
      end
    end
    as_in_lua(function(x)
      local sum = 0
      for k, square in up_to(4 * x) do
        sum = sum + k + square
      end
      return sum
    end)
  end)

  it("knows types, counts of arguments, and strings", function()
    local mode = "sum"
    local function describe(...)
      local last = select(-1, ...)
      return select("#", ...) + (type(last) == "boolean" and 10 or 0) + (mode == "sum" and 100 or 0)
    end
    local function f(x)
      return describe(x, nil, x > 0) + x, describe({}, x)
    end
    as_in_lua(f)
    mode = "other"
    as_in_lua(f)
  end)

  helpers.unless_luajit(it)("knows math.type for each type of element", function()
    local function kind(x)
      return math.type(x) == "integer" and 1 or math.type(x) == "float" and 2 or 3 -- luacheck: ignore 143
    end
    assert.same({ 1, 2 }, { gp.vector("u8", 1):transform(kind)[1], gp.vector("f32", 1):transform(kind)[1] })
  end)
end)
