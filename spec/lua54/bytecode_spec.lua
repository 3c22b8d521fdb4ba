-- The front ends for Lua 5.4 and 5.5: what their dumps hold, what is refused, and the syntax that is new in 5.5.
local busted = require("busted")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")

local IS_55 = lua_version.name == "5.5"
local UNREADABLE = "cannot read this Lua's bytecode"

local function chunk(text, ...)
  return assert(load(text, "=stdin"))(...)
end

local function apply(f, elements, type)
  return gp.vector(type or "i64", elements):transform(f):totable()
end

local function assert_as_lua(f, elements, type)
  local expected = {}
  for k, x in ipairs(elements) do
    expected[k] = f(x)
  end
  assert.same(expected, apply(f, elements, type))
end

local function replace(bytes, position, byte)
  return bytes:sub(1, position - 1) .. string.char(byte) .. bytes:sub(position + 1)
end

-- No Lua writes a bad dump, so these call the decoder itself, from its source.
describe("the decoder", function()
  local path, decode = package.path, nil
  setup(function()
    package.path = "lua/?.lua;" .. path
    decode = require("gpuprim.compiler.frontend." .. (IS_55 and "lua55" or "lua54") .. ".decoder")
    package.path = path
  end)

  local sample = chunk([[
    local scale = 2.5
    return function(x) local function inner() return "text", "text" .. x end
      ]] .. ("\n"):rep(200) .. [[
      return inner() == nil, x * scale + 1e100, x // 0x7000000000000000
    end]])

  local function assert_refused(detail, bytes)
    local succeeded, refusal = pcall(decode, bytes)
    assert.is_false(succeeded)
    assert.is_table(refusal, refusal)
    assert.matches(UNREADABLE, refusal.problem, 1, true)
    assert.matches(detail, refusal.problem)
  end

  it("finds the lines that Lua's debug library does", function()
    local lines = {}
    for _, line in ipairs(decode(string.dump(sample)).lines) do
      lines[line] = true
    end
    assert.same(debug.getinfo(sample, "L").activelines, lines)
  end)

  it("refuses a change to any byte of the header, and says which part is foreign", function()
    local bytes = string.dump(sample)
    for position = 1, IS_55 and 40 or 31 do
      local detail = position <= 5 and "not that of Lua"
        or position <= 12 and "official format"
        or "its numbers"
      assert_refused(detail, replace(bytes, position, bytes:byte(position) ~ 1))
    end
  end)

  it("refuses the header of a Lua that is built with LUA_32BITS", function()
    local numbers = IS_55 and string.pack("Bi4BI4Bi4Bf", 4, -0x5678, 4, 0x12345678, 4, -0x5678, 4, -370.5)
      or string.pack("BBBi4f", 4, 4, 4, 0x5678, 370.5)
    local bytes = string.dump(sample)
    assert_refused(
      "64%-bit integers and doubles",
      bytes:sub(1, 12) .. numbers .. bytes:sub(IS_55 and 41 or 32)
    )
  end)

  it("refuses a dump that is cut anywhere, or that goes on", function()
    for _, bytes in ipairs({ string.dump(sample), string.dump(sample, true) }) do
      for size = 0, #bytes - 1 do
        assert_refused("cut short", bytes:sub(1, size))
      end
      assert_refused("goes on", bytes .. "\0")
    end
  end)

  it("refuses a constant of an unknown type", function()
    local bytes = string.dump(sample)
    assert_refused("unknown type 35", replace(bytes, bytes:find(string.pack("d", 1e100), 1, true) - 1, 35))
  end)

  it("either reads or refuses a dump with any one byte changed", function()
    local bytes = string.dump(sample)
    for position = 1, #bytes do
      for _, byte in ipairs({ 0, 0x7f, 0x80, 0xff }) do
        local _, outcome = pcall(decode, replace(bytes, position, byte))
        assert.is_table(outcome, outcome)
      end
    end
  end)
end)

describe("an operator's bytecode", function()
  -- Lua loads a dump without looking at its opcodes.
  it("is refused if it has an unknown opcode, even one that is never reached", function()
    local bytes = string.dump(chunk("return function(x) return -x end"))
    local negation = assert(bytes:find(string.pack("I4", 49 | 1 << 7), 1, true))
    for opcode = IS_55 and 85 or 83, 127 do
      for _, position in ipairs({ negation, negation + 8 }) do
        local f = assert(load(replace(bytes, position, opcode)))
        helpers.assert_raises({ UNREADABLE, "unknown opcode " .. opcode }, apply, f, { 1 })
      end
    end
  end)

  it("keeps integer constants of every size", function()
    for bit = 0, 63 do
      local power = 1 << bit
      for _, constant in ipairs({ power - 1, power, -power, ~power }) do
        assert.same(
          { constant ~ 1 },
          apply(chunk(("return function(x) return x ~ %q end"):format(constant)), { 1 })
        )
      end
    end
  end)

  it("is read whatever the length of the strings before its instructions, stripped or not", function()
    for length = 1, 8 do
      local text = [[return function(x)
        local function first() return math.%s end
        local function second(y) return math.abs(y) + math.abs(x) end
        return second(x - 3)
      end]]
      local f = chunk(text:format(("n"):rep(length)))
      assert_as_lua(f, { -2, 5 })
      assert_as_lua(load(string.dump(f, true)), { -2, 5 })
    end
  end)
end)

-- In 5.5, a numeric for keeps its variable where its step was.
helpers.on_each_device("a numeric for", function(it)
  it("keeps its step, in nested loops with calls and closures", function()
    assert_as_lua(function(x)
      local sum = 0
      for i = 1, x, 2 do
        local before = i * 3
        for j = x, i, -(x % 3 + 1) do
          local inside = j + before
          local function weigh(scale)
            return (i + 2 * j + 3 * inside + 4 * before + x) * scale
          end
          for k = 1, 2 do
            sum = sum + math.max(weigh(k), 7, k)
          end
          if sum > 5000 then
            return sum + j
          end
        end
        local after = before + i
        sum = sum + after
      end
      for i = 3, 1, -1 do
        sum = sum * 2 + i
      end
      return sum
    end, { 0, 1, 2, 5, 9, 30 })
  end)
end)

helpers.on_each_device("Lua 5.5's syntax", function(device_it)
  local it = IS_55 and device_it or function(name)
    busted.pending(name)
  end

  it("reads named varargs by a constant key, and counts them", function()
    local f = chunk(
      [[
      local function describe(first, ...rest)
        return first + 10 * rest.n + 100 * (rest[1] or 7) + 1000 * (rest[2.0] or 8)
          + (rest[0] or rest[-1] or rest[1.5] or rest[3] or rest.m or 0)
      end
      local function count(a, b, ...rest) return rest.n end
      local function second(...all) local a, b = ... return all[2] + b end
      return function(x) return describe(x) + 3 * describe(1, x) + 5 * describe(2, 3, x) + count(x) + second(1, x) end]]
    )
    assert_as_lua(f, { 1, 20 })
    local pairs = gp.zip(gp.vector("i32", { 1, 2 }), gp.vector("i32", { 10, 20 }))
    assert.same(
      { 11, 20 },
      pairs:transform(chunk("return function(...t) return t[2] - t[1] + t.n end")):totable()
    )
  end)

  local function with_named_varargs(body)
    return chunk("local captured, name = 1, 'n' return function(...t) " .. body .. " end")
  end

  it("takes named varargs as a table like any other", function()
    local zipped = gp.zip(gp.vector("i64", { 1, 2 }), gp.vector("i64", { 10, 20 }))
    for _, body in ipairs({
      "return #t",
      "return t[t[1]]",
      "return t[t[1] + 1] or -1",
      "return t[t[1] > 1 and 1 or 2]",
      "return t[captured]",
      "return t[name]",
      "t[1] = 5 return (...)",
      "t[3], t.n = 7, 3 return (select(3, ...))",
      "t.n = 0 return select('#', ...)",
      "return (function() return t[1] end)()",
    }) do
      local f = with_named_varargs(body)
      assert.same({ f(1, 10), f(2, 20) }, zipped:transform(f):totable(), body)
    end
  end)

  it("refuses `...` unless the field n of named varargs is a small count", function()
    for count, problem in pairs({
      ["t[1]"] = "must be a small count",
      ["-1"] = "must be a small count",
      ["1.0"] = "must be a small count",
      ["1 << 24"] = "too large",
    }) do
      local f = with_named_varargs("t.n = " .. count .. " return select('#', ...)")
      helpers.assert_raises(problem, apply, f, { 1 })
    end
  end)

  it("compiles declarations of globals, but not their definitions", function()
    assert_as_lua(chunk("return function(x) global <const> math return math.abs(x) end"), { -3 })
    assert_as_lua(chunk("return function(x) global * return math.abs(x) end"), { -3 })
    for _, definition in ipairs({ "global unset = x", "global function unset() end" }) do
      local f = chunk("return function(x) " .. definition .. " return x end")
      helpers.assert_raises("cannot write to a global", apply, f, { 1 })
    end
  end)
end)
