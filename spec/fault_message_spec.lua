-- What a fault's message says of where it happened, and `error` and `assert` in operators.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")
local _1, _2 = gp._1, gp._2
local assert_raises, assert_vector = helpers.assert_raises, helpers.assert_vector

local function ints(elements)
  return gp.vector("i32", elements)
end

local idiv = gp.op.idiv
local GLOBALS = setmetatable({ idiv = idiv }, { __index = _G })

--- Runs a chunk whose lines are known, and in which `assert` is Lua's own.
local function chunk(text, globals, name)
  return assert(load(text, name or "=ops", "t", setmetatable(globals or {}, { __index = GLOBALS })))()
end

--- The fault of an action, without the place and name of the call that raised it.
local function fault_of(action, ...)
  local message = assert_raises({}, function(...)
    local _ = { action(...) }
    gp.synchronize()
  end, ...)
  gp.synchronize()
  return (message:gsub("^.-gpuprim%.[%w_.]+: ", "", 1))
end

local function assert_ends(ending, action, ...)
  assert.equal(ending, fault_of(action, ...):sub(-#ending))
end

--- `length` ones, with zeros at these indices.
local function ones_but(length, ...)
  local v = gp.vector("i32", length):fill(1)
  for _, index in ipairs({ ... }) do
    v[index] = 0
  end
  return v
end

local DIVISION = "integer division by zero in the operator of "
local OUTSIDE = "an index outside a vector in the operator of "

helpers.on_each_device("a fault's message", function(it)
  it("gives the index, the length, the element, the line, and the name that Lua knows", function()
    local v = ints({ 1, 2, 3 })
    for name, text in pairs({
      own = "local own = v return function(i)\nreturn own[i] end",
      v = "return function(i)\nreturn v[i] end",
      ["world.mass"] = "return function(i)\nreturn world.mass[i] end",
    }) do
      assert.equal(
        OUTSIDE .. "transform: index -7, but '" .. name .. "' has length 3 (element 2, line 2 of ops)",
        fault_of(gp.transform, ints({ 3, -7, 9 }), chunk(text, { v = v, world = { mass = v } }))
      )
    end
    assert.equal(
      OUTSIDE .. "sum: index 18446744073709551615, but the vector has length 3 (element 1)",
      fault_of(gp.sum, v:gather(gp.range(1):map((-_1):u64())))
    )
    assert_ends("index -9223372036854775808, but the vector has length 3 (element 1)", function()
      return v:gather(gp.vector("i64", { int64.min })):sum()
    end)
  end)

  it("gives the first element in every kind of kernel, whatever else faults", function()
    local inverse = chunk("return function(x) return idiv(1, x) end")
    for _, case in ipairs({ { 5, 5 }, { 3000, 2049 }, { 2200001, 1100003 } }) do
      local length, first = case[1], case[2]
      local v = ones_but(length + 1, first + 1, length + 1):slice(2, length + 1)
      v:slice(first, length):fill(0)
      local view, ending = v:map(inverse), ("(element %d, line 1 of ops)"):format(first)
      assert_ends("transform " .. ending, gp.transform, v, inverse)
      assert_ends("sum " .. ending, gp.sum, view)
      assert_ends("inclusive_scan " .. ending, gp.inclusive_scan, view)
      assert_ends(ending, gp.inclusive_scan, gp.transform(v, "u8"):map(inverse):map("u8"), { type = "u8" })
      assert_ends("copy_if " .. ending, gp.copy_if, view, _1:gt(0))
      assert_ends("unique " .. ending, gp.unique, view)
      assert_ends("histogram " .. ending, gp.histogram, view, 2, 0, 2)
      assert_ends(
        "scatter " .. ending,
        gp.scatter,
        view,
        gp.range(length),
        gp.vector("i32", length),
        { unique = true }
      )
      assert_ends(("(element %d, line 1 of ops)"):format(length), gp.inclusive_scan, view, { reverse = true })
    end
  end)

  it("gives the index that a call in place was about to overwrite", function()
    local read = chunk("return function(i) return t[i] end", { t = ints({ 2, 1 }) })
    for _, call in ipairs({
      function(v)
        return v:transform(read, { out = v })
      end,
      function(v)
        return v:map(read):inclusive_scan({ out = v })
      end,
    }) do
      local v = ones_but(70001):slice(2, 70001)
      v[69000] = 77
      assert_ends("index 77, but 't' has length 2 (element 69000, line 1 of ops)", call, v)
    end
  end)

  it("gives the fault that Lua would meet first, on the line that Lua would run", function()
    local globals = { v = ints({ 0, 5 }) }
    globals.view = globals.v:map(idiv(10, _1))
    local op = chunk(
      [[return function(x)
        if x == 3 then return v[x] end
        if x == 4 then return idiv(1, v[x]) end
        if x == 5 then return view[x] end
        if x == 6 then return view[x] + 1 end
        local unused = idiv(1, x - 7)
        return v[x] + 1 % v[1]
      end]],
      globals
    )
    for x, ending in pairs({
      [1] = DIVISION .. "transform (element 1, line 7 of ops)",
      [3] = "index 3, but 'v' has length 2 (element 1, line 2 of ops)",
      [4] = "index 4, but 'v' has length 2 (element 1, line 3 of ops)",
      [5] = "index 5, but 'view' has length 2 (element 1, line 4 of ops)",
      [6] = "index 6, but 'view' has length 2 (element 1, line 5 of ops)",
      [7] = DIVISION .. "transform (element 1, line 6 of ops)",
      [8] = "index 8, but 'v' has length 2 (element 1, line 7 of ops)",
    }) do
      assert_ends(ending, gp.transform, ints({ x }), op)
    end
  end)

  it("follows loops, and names the one that runs away", function()
    local op = chunk(
      [[return function(n)
        local sum = 0
        for row = 1, 3 do
          for column = 1, n do sum = sum + v[row * column] end
          while n < 0 do
            sum = sum + 1
          end
        end
        for i = 1, 2, n - 2 do sum = sum + i end
        return sum
      end]],
      { v = ones_but(40) }
    )
    local n = ones_but(3000)
    for value, ending in pairs({
      [30] = "index 42, but 'v' has length 40 (element 2500, line 4 of ops)",
      [-1] = "in the operator of transform (element 2500, line 5 of ops)",
      [2] = "step is zero in the operator of transform (element 2500, line 9 of ops)",
    }) do
      n[2500] = value
      assert_ends(ending, gp.transform, n, op, { max_iterations = 5000 })
    end
  end)

  it("gives the line in a called function, and that of the call", function()
    local globals = {
      inverse = chunk("\nreturn function(x) return idiv(1, x) end", nil, "@lib/util.lua"),
      half = idiv(2, _1),
    }
    local op = chunk("return function(x)\nlocal y = half(x - 1)\nreturn inverse(x) + y end", globals)
    assert_ends(
      "(element 1, line 2 of lib/util.lua, called from line 3 of ops)",
      gp.transform,
      ints({ 0 }),
      op
    )
    assert_ends("(element 1, line 2 of ops)", gp.transform, ints({ 1 }), op)
    local text = "local idiv = ... return function(x)\nreturn (idiv(1, x)) end" .. (" "):rep(5000)
    assert_ends(
      'line 2 of [string "local idiv = ... return function(x)..."])',
      gp.transform,
      ints({ 0 }),
      load(text)(idiv)
    )
    local stripped = load(string.dump(chunk("\nreturn function(x) return 1 % x end"), true))
    -- LuaJIT strips the line of the definition too.
    local place = lua_version.is_luajit and "a stripped function" or "the stripped function defined at line 2"
    assert_ends("(element 1, " .. place .. ")", gp.transform, ints({ 0 }), stripped)
  end)

  it("tells equal code apart by its lines, names and texts, and compiles it once", function()
    local v, zero = ints({ 1 }), ints({ 0 })
    local function check(name, before, after, text)
      local source = "local %s = v return function(i)%s assert(i >= 0, %q) return %s[i]%s end"
      local op = chunk(source:format(name, before, text, name, after), { v = v }, "=" .. text)
      local place = ("(element 1, line %d of %s)"):format(1 + #before, text)
      assert_ends(("'%s' has length 1 %s"):format(name, place), gp.transform, zero, op)
      assert.equal(
        text .. " in the operator of transform " .. place,
        fault_of(gp.transform, ints({ -1 }), op)
      )
    end
    check("a", "\n", "", "one")
    local growth = helpers.growth(function()
      check("b", "\n", "", "one")
      check("a", "", "\n", "one")
      check("a", "\n", "", "two")
    end)
    assert.equal(0, growth.compiles + growth.cache_loads)
  end)

  it("tells more sites apart than a byte can", function()
    local lines = { "return function(x)" }
    for k = 2, 270 do
      lines[k] = "assert(x ~= y)" .. (k == 270 and " return x end" or " x = x - 1")
    end
    local op = chunk(table.concat(lines, "\n"), { y = 0 })
    for _, line in ipairs({ 3, 239, 240, 241, 269 }) do
      assert_ends(("(element 1, line %d of ops)"):format(line), gp.transform, ints({ line - 2 }), op)
    end
  end)

  it("gives the first spoiled result for the operator of a scan, and none for a reduction", function()
    local add = chunk("return function(a, b)\nassert(b > 0, 'not positive')\nreturn a + b end")
    local options = { assume_associative = true }
    for _, length in ipairs({ 1002, 2200002 }) do
      local v = ones_but(length, 1000, length)
      assert_ends("(element 1000 of the result, line 2 of ops)", gp.inclusive_scan, v, add, options)
      assert.equal(
        "not positive in the operator of reduce (line 2 of ops)",
        fault_of(gp.reduce, v, add, options)
      )
      assert_ends(
        "(element 250 of the result, line 2 of ops)",
        gp.reduce_by_key,
        gp.range(length):map(idiv(_1 - 1, 4)),
        v,
        add,
        options
      )
    end
    assert_ends(
      "(element 1 of the result, line 2 of ops)",
      gp.inclusive_scan,
      ones_but(4, 1),
      add,
      { reverse = true, assume_associative = true }
    )
    local look_up = chunk("return function(a, b) return idiv(1, t[b]) + a end", { t = ints({ 1 }) })
    assert.equal(
      OUTSIDE .. "reduce: 't' has length 1 (line 1 of ops)",
      fault_of(gp.reduce, ints({ 1, 2 }), look_up)
    )
  end)

  it("gives the element that breaks a precondition", function()
    local v, rising = ints({ 1, 2, 3 }), gp.range(70000):transform("i32")
    rising[66000] = 65998
    for _, name in ipairs({ "merge", "set_union", "set_intersection" }) do
      assert_ends(name .. " (element 66000 of the first input)", gp[name], rising, v)
      assert_ends(name .. " (element 66000 of the second input)", gp[name], v, rising)
    end
    assert_ends("a count is negative, in expand (element 2)", gp.expand, v, ints({ 1, -1, -1 }))
    assert_ends("in reduce_segments (element 2)", gp.reduce_segments, v, ints({ 1, 3, 2 }))
    for _, options in ipairs({ {}, { unique = true }, { op = "add" } }) do
      assert_ends(
        "in scatter: index 4, but 'dst' has length 3 (element 2)",
        gp.scatter,
        v,
        ints({ 3, 4, 1 }),
        ints({ 0, 0, 0 }),
        options
      )
    end
  end)

  it("numbers elements as the user does, or not at all", function()
    local view = ints({ 5, 5, 0, 5 }):map(idiv(1, _1))
    assert_ends("(element 2)", function()
      return view:slice(2, 4)[2]
    end)
    assert_ends("a view's element", idiv(1, _1), 0)
    assert.equal(DIVISION .. "expand", fault_of(gp.expand, view, ints({ 0, 0, 1, 1 })))
    assert.equal(DIVISION .. "set_union", fault_of(gp.set_union, gp.range(1), view:slice(3, 4)))
    local options = { op = "add" }
    assert.equal(
      DIVISION .. "scatter",
      fault_of(gp.scatter, view, ints({ 4, 3, 1, 2 }), ones_but(4), options)
    )
    local add = chunk("return function(a, b) assert(b > 0) return a + b end")
    assert_ends(
      "reduce_segments (line 1 of ops)",
      gp.reduce_segments,
      ints({ 1, 1, 1, 0 }),
      ints({ 1, 1, 3 }),
      add,
      { init = 0, assume_associative = true }
    )
    local long = ones_but(600000, 599000):map(idiv(1, _1))
    assert_ends("(element 599000)", gp.reduce, long, gp.op.max(_1, gp.op.abs(_2)))
  end)

  it("outlives the function, in a future and in a recording", function()
    local v, out = ints({ 1, 1, 1 }), ints({ 0, 0, 0 })
    local function check(x, text)
      return chunk(("return function(x) assert(x ~= %d, %q) return x end"):format(x, text))
    end
    assert_ends("late in the operator of transform (element 1, line 1 of ops)", function()
      local future = gp.async.transform(v, check(1, "late"))
      collectgarbage()
      return future:wait()
    end)
    local recording = gp.record(function()
      v:transform(check(7, "seven"), { out = out })
      v:transform(check(8, "eight"), { out = out })
    end)
    collectgarbage()
    v[2] = 8
    assert_ends("eight in the operator of transform (element 2, line 1 of ops)", recording.run, recording)
    v[3] = 7
    assert_ends("seven in the operator of transform (element 3, line 1 of ops)", function()
      lua_version.with_clean_up(function()
        recording:free()
      end, recording.run, recording)
    end)
  end)
end)

helpers.on_each_device("error and assert in an operator", function(it)
  it("fault only where Lua would raise, and leave values as Lua does", function()
    local globals = {
      tointeger = rawget(math, "tointeger") or function(x)
        return x % 1 == 0 and math.floor(x)
      end,
    }
    local op = chunk(
      [[
      local function checked(x) if x > 9 then error("too large") else return x end end
      return function(x)
        local whole = tointeger(x / 2)
        assert(whole, "odd")
        local first, _, third = assert(x >= 0 and x, nil, 3)
        for i = 1, x do if i == 7 then error("seventh", 2) end end
        return checked(whole * 4) + first + third
      end]],
      globals
    )
    assert_vector("i64", { 3, 9, 15 }, ints({ 0, 2, 4 }):transform(op))
    for x, message in pairs({
      [3] = "odd in the operator of transform (element 2, line 4 of ops)",
      [-2] = "assertion failed! in the operator of transform (element 2, line 5 of ops)",
      [8] = "seventh in the operator of transform (element 2, line 6 of ops)",
      [6] = "too large in the operator of transform (element 2, line 1 of ops, called from line 7 of ops)",
    }) do
      assert.equal(message, fault_of(gp.transform, ints({ 0, x }), op))
    end
    for _, body in ipairs({ "error('always')", "return assert(false, 'always')", "assert(nil, 'always')" }) do
      assert.matches(
        "^always in",
        fault_of(gp.transform, ints({ 1 }), chunk("return function() " .. body .. " end"))
      )
    end
  end)

  it("read a captured text each time, and show it as it is", function()
    local globals = {}
    local op = chunk("return function(x) assert(x > 0, text) return x end", globals)
    local ending = " in the operator of transform (element 1, line 1 of ops)"
    for _, text in ipairs({ "first", "%s%n%d", '"); } /* \n' }) do
      globals.text = text
      assert.equal(text .. ending, fault_of(gp.transform, ints({ 0 }), op))
    end
    globals.text = "a" .. ("é"):rep(100000)
    assert.equal("a" .. ("é"):rep(249) .. "..." .. ending, fault_of(gp.transform, ints({ 0 }), op))
  end)

  it("give the message that the data chooses, with a question mark for a number in it", function()
    for body, text in pairs({
      ["error(x > 0 and 'above' or 'below')"] = "above in the operator",
      ["error('bad ' .. x)"] = "bad ? in the operator",
      ["assert(x < 0, 'got ' .. type({}))"] = "got table in the operator",
      ["error(('%d is odd'):format(x))"] = "%d is odd in the operator",
    }) do
      helpers.assert_faults(
        text,
        gp.transform,
        ints({ 1 }),
        chunk("return function(x) " .. body .. " return x end")
      )
    end
  end)

  it("refuse a message that is no string", function()
    for body, problem in pairs({
      ["error(x)"] = "the message of 'error' must be a string",
      ["error()"] = "the message of 'error' must be a string",
      ["assert(x > 0, math)"] = "the message of 'assert' must be a string",
      ["assert()"] = "argument 1 of 'assert' is missing",
    }) do
      assert_raises(
        { "line 1", problem },
        gp.transform,
        ints({ 1 }),
        chunk("return function(x) " .. body .. " return x end")
      )
    end
  end)
end)
