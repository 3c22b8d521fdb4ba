-- Bad arguments to the functions that are written in C, and the errors that they raise.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")
local pow2, unpack = int64.pow2, lua_version.unpack
local _1 = gp._1
local assert_raises = helpers.assert_raises

helpers.on_each_device("bad input", function(it)
  it("is refused with its cause, changes no vector and leaks nothing", function()
    local v, out, short, freed =
      gp.vector("u8", { 1, 2, 3 }), gp.vector("i32", { 7, 8, 9 }), gp.vector("i32", 2), gp.vector("u8", 3)
    freed:free()
    local negative_float = lua_version.is_luajit and -1e19 or -1.0 -- on LuaJIT, -1.0 is an integer
    local cases = {
      { "'type': unknown type 'f16'", gp.vector, "f16", 3 },
      { "'type': expected a name", gp.vector, "f32\0", 3 },
      { "'n': a size cannot be negative", gp.vector, "f32", -1 },
      { "'n': expected a 64-bit integer, got 1.5", gp.vector, "f32", 1.5 },
      { "'n': expected a 64-bit integer", gp.vector, "f32", 1e30 },
      { "'n': expected a length or a table", gp.vector, "f32", "3" },
      { "out of memory", gp.vector, "f64", int64.max },
      { "out of memory", gp.vector, "f64", pow2(42) },
      { "'value': 300 does not fit u8", gp.vector, "u8", 2, 300 },
      { "1.5 at index 2 does not fit u8", gp.vector, "u8", { 1, 1.5 } },
      { negative_float .. " at index 1 does not fit u64", gp.vector, "u64", { negative_float } },
      { "the string '2' at index 2", gp.vector, "i32", { 1, "2" } },
      { "1 at index 1 does not fit bool", gp.vector, "bool", { 1 } },
      { "true at index 1 does not fit f32", gp.vector, "f32", { true } },
      { "hole (nil) at index 2", gp.vector, "i32", { 1, nil, 3 } },
      { "hole (nil) at index 3", gp.vector, "i32", { 1, 2, [9] = 3 } },
      { "unknown device 'tpu'", gp.vector, "i32", 1, { device = "tpu" } },
      { "not a multiple of 4", gp.frombytes, "f32", "abcde" },
      { "'value': 256 does not fit u8", gp.fill, v, 256 },
      { "'g': -1 does not fit u8", gp.generate, v, -1 },
      { "'g': the operator reads _2", gp.generate, v, gp._2 },
      { "'v': it takes 1 of the 2 results", gp.generate, v, gp.tuple(_1, _1) },
      { "negative", v.resize, v, -1 },
      { "does not fit", v.resize, v, 9, 0.5 },
      { "out of memory", v.resize, v, pow2(45) },
      { "out of memory", v.reserve, v, int64.max },
      { "at index 2", v.append, v, { 4, 400 } },
      { "'value': the vector was freed", v.append, v, freed },
      { "'src': 0.5 at index 3", gp.copy, { 1, 2, 0.5 }, out },
      { "'dst': wrong length: expected 2, got 3", gp.copy, short, out },
      { "'dst': wrong length: expected 1, got 3", gp.copy, { 1 }, out },
      { "'seq': expected a vector, got a table", gp.transform, { 1 }, "neg" },
      { "'seq': the vector was freed", gp.inclusive_scan, freed, { out = out } },
      { "'out': the vector was freed", gp.inclusive_scan, v, { out = freed } },
      { "'out': wrong length: expected 3, got 2", gp.exclusive_scan, v, { out = short } },
      { "'out': wrong length: expected 1, got 3", gp.reduce, v, { out = out } },
      { "'out': expected a vector", gp.transform, v, "neg", { out = 3 } },
      { "'op': unknown operator '%s%n'", gp.inclusive_scan, v, "%s%n", { out = out } },
      { "'op': expected an operator, got nil", gp.transform, v },
      { "'op': 'add' takes 2 arguments, but gets 1", gp.transform, v, "add", { out = out } },
      { "'op': 'neg' takes 1 argument, but gets 2", gp.reduce, v, "neg" },
      { "'f': unknown operator 'sqr'", gp.transform_reduce, v, "sqr" },
      {
        "unknown option 'ini' (the options are out, init, type, axis, keys, starts, reverse,",
        gp.inclusive_scan,
        v,
        { ini = 1 },
      },
      { "unknown option 'keys'", gp.reduce, v, { keys = v } },
      { "'reverse': expected true or false, got 1", gp.inclusive_scan, v, { reverse = 1 } },
      { "'keys': wrong length: expected 3, got 2", gp.inclusive_scan, v, { keys = short, out = out } },
      { "'keys': the vector was freed", gp.inclusive_scan, v, { keys = freed, out = out } },
      { "'max_turns': expected at least 1, got 0", gp.transform, v, "neg", { max_turns = 0 } },
      { "'max_iterations': expected at least 1, got 0", gp.transform, v, "neg", { max_iterations = 0 } },
      { "older name of max_iterations; give only one", gp.reduce, v, { max_iterations = 5, max_turns = 5 } },
      { "'op': a number combines nothing; to start from it, write { init = 0 }", gp.reduce, v, 0 },
      { "an index 0", gp.vector, "i32", { [0] = 1, 2 } },
      { "no elements from index 1 on", gp.vector, "i32", { x = 1 } },
      {
        "unknown option 'init' (the options are out, max_iterations, max_turns, check, float, fast, stream)",
        gp.transform,
        v,
        "neg",
        { init = 1 },
      },
      { "'options': expected a table, got 10", gp.reduce, v, "add", 10 },
      { "too many arguments", gp.reduce, v, {}, "add" },
      { "'init': expected a number", gp.reduce, v, { init = "0" } },
      { "'init': the operator reads _1", gp.reduce, v, { init = _1 } },
      { "'type': unknown type 'int'", gp.cast, v, "int" },
      { "'stream': expected a stream", gp.reduce, v, { stream = 0 } },
    }
    collectgarbage()
    assert.equal(
      0,
      helpers.growth(function()
        for _, case in ipairs(cases) do
          assert_raises(case[1], unpack(case, 2))
        end
      end).bytes_in_use
    )
    assert.same({ { 1, 2, 3 }, { 7, 8, 9 } }, { v:totable(), out:totable() })
    assert.same({ 1, 3, 6 }, v:inclusive_scan({ out = out }):totable())
  end)

  it("is reported at the caller's line, with the function's name", function()
    local v = gp.vector("i32", 3)
    local lines = {
      inclusive_scan = "return v:inclusive_scan('nope')",
      reduce = "local future = gp.async.reduce(v, 'nope')",
      __add = "return v + v:slice(2)",
      __newindex = "v[1] = 0.5",
      ["random.uniform"] = "return gp.random.uniform('x')",
    }
    for name, line in pairs(lines) do
      -- LuaJIT forgets the caller in a tail call, even of a C function.
      local source = "local gp, v = ...\n"
        .. (lua_version.is_luajit and line:gsub("^return", "local _ =") or line)
      local message = select(2, pcall(assert(load(source, "=user")), gp, v))
      assert.matches("^user:2: gpuprim%." .. name .. ": argument '", message)
    end
  end)
end)
