-- The module gpuprim.ffi.
local ffi = require("ffi")
local gp = require("gpuprim")
local gp_ffi = require("gpuprim.ffi")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")

local assert_raises, wrap = helpers.assert_raises, gp_ffi.wrap

--- A wrapped buffer lets go of its owner in the collection after its vector's.
local function collect()
  for _ = 1, 4 do
    lua_version.collect()
  end
end

describe("wrap", function()
  it("shares an array or a pointer, in both directions", function()
    local array = ffi.new("float[4]", 1, 2, 3, 4)
    local whole, tail = wrap(array, "f32", 4), wrap(ffi.cast("void *", array + 2), "f32", 2)
    array[0] = 10
    whole:transform(gp._1 * 2, { out = whole })
    assert.same({ 20, 8, "cpu" }, { array[0], array[3], whole:device() })
    assert.same({ 6, 8 }, tail:totable())
    assert_raises("gpuprim.resize", whole.resize, whole, 5)
  end)

  it("takes an array of structs, and an empty buffer", function()
    local points = ffi.new("struct { int16_t x, y; }[?]", 2, { { 1, 2 }, { 3, 4 } })
    assert.same({ 1, 3 }, wrap(points, "i16", 4):strided(2):totable())
    assert.equal(0, #wrap(ffi.new("void *"), "u8", 0))
  end)

  it("refuses what is no writable memory", function()
    for _, value in ipairs({ 4096, 4096LL, "text", {}, io.stdout, ffi.cast("const char *", "text") }) do
      assert_raises(
        { "gpuprim.ffi.wrap", "argument 'pointer': expected an FFI pointer" },
        wrap,
        value,
        "u8",
        1
      )
    end
    assert_raises("the buffer's address is NULL", wrap, ffi.new("void *"), "u8", 1)
  end)

  it("refuses a bad type, length, alignment or option", function()
    local array = ffi.new("double[?]", 3)
    assert_raises("did you mean 'f64'", wrap, array, "double", 3)
    assert_raises("the array has room for 6 elements of f32, not 7", wrap, array, "f32", 7)
    assert_raises("cannot be negative", wrap, array, "f64", -1)
    assert_raises("not a multiple of the size of f64", wrap, ffi.cast("char *", array) + 1, "f64", 1)
    assert_raises("did you mean 'owner'", wrap, array, "f64", 3, { ownr = array })
    assert_raises("gpuprim.ffi.wrap", wrap, array, "f64", 3, { device = "tpu" })
  end)

  --- A table with a vector, and one that tells whether its owner has been finalized and its array collected.
  local function wrap_watched()
    local array = ffi.new("int32_t[4]")
    local watch = setmetatable({ array = array }, { __mode = "v" })
    local owner = lua_version.with_finalizer(function()
      watch.is_finalized = true
    end)
    return { vector = wrap(array, "i32", 4, { owner = owner }) }, watch
  end

  local function assert_kept(is_kept, watch)
    collect()
    assert.same({ is_kept, is_kept }, { watch.array ~= nil, not watch.is_finalized })
  end

  it("keeps the array and the owner for as long as a slice of the vector lives", function()
    local held, watch = wrap_watched()
    held.slice, held.vector = held.vector:slice(2), nil
    assert_kept(true, watch)
    assert.equal(3, #held.slice)
    held.slice = nil
    assert_kept(false, watch)
  end)

  it("keeps them for a recording that outlives the vector", function()
    local held, watch = wrap_watched()
    local recording = gp.record(function()
      held.vector:fill(7)
    end)
    held.vector = nil
    assert_kept(true, watch)
    recording:run()
    assert.equal(7, watch.array[3])
    recording:free()
    assert_kept(false, watch)
  end)

  it("lets go of them when the vector is freed, and after a failure", function()
    local held, watch = wrap_watched()
    held.vector:free()
    assert_kept(false, watch)
    local weak = setmetatable({}, { __mode = "k" })
    local function fail()
      local owner = {}
      weak[owner] = true
      assert_raises("NULL", wrap, ffi.new("void *"), "u8", 1, { owner = owner })
    end
    fail()
    collect()
    assert.is_nil(next(weak))
  end)

  it("closes the state quietly while a buffer is wrapped", function()
    local script = "v = require('gpuprim.ffi').wrap(require('ffi').new('int[2]'), 'i32', 2) collectgarbage()"
    assert.same({ "", 0 }, { helpers.run_script(script) })
  end)
end)

describe("pointer", function()
  it("has the vector's type", function()
    local TYPES = { bool = "bool", f32 = "float", f64 = "double" }
    for _, bits in ipairs({ 8, 16, 32, 64 }) do
      TYPES["i" .. bits], TYPES["u" .. bits] = "int" .. bits .. "_t", "uint" .. bits .. "_t"
    end
    for type, name in pairs(TYPES) do
      assert.equal(
        tostring(ffi.typeof(name .. " *")),
        tostring(ffi.typeof(gp_ffi.pointer(gp.vector(type, 1))))
      )
    end
  end)

  it("reads and writes the elements of a slice", function()
    local v = gp.vector("i32", { 1, 2, 3 }, { device = "cpu" })
    local pointer = gp_ffi.pointer(v:slice(2))
    pointer[1] = pointer[0] * 10
    assert.same({ 1, 2, 20 }, v:totable())
  end)

  it("refuses a view, a freed vector, and a call while recording", function()
    local v = gp.vector("i32", 1)
    assert_raises("gpuprim.ffi.pointer", gp_ffi.pointer, gp.range(3))
    assert_raises("while recording", gp.record, function()
      gp_ffi.pointer(v)
    end)
    v:free()
    assert_raises("freed", gp_ffi.pointer, v)
  end)
end)

helpers.on_each_device("a pointer that is wrapped again", function(it, device)
  it("shares the vector's memory, with the work that was queued on it", function()
    local v = gp.vector("i32", 1000, 1)
    v:inclusive_scan("add", { out = v })
    local again = wrap(gp_ffi.pointer(v), "i32", #v, { device = device, owner = v })
    assert.same({ device, 1000 }, { again:device(), again[1000] })
    again:fill(5)
    gp.synchronize()
    gp_ffi.pointer(v)
    assert.equal(5, v[1])
  end)
end)

helpers.on_gpu("wrap", function(it, device)
  it("refuses the host's memory as a GPU's", function()
    assert_raises("gpuprim.ffi.wrap", wrap, ffi.new("int[4]"), "i32", 4, { device = device })
  end)

  it("takes a download into the host's memory", function()
    local array = ffi.new("int64_t[3]")
    gp.copy(gp.range(3):clone(), wrap(array, "i64", 3))
    assert.equal(3, tonumber(array[2]))
  end)
end)

describe("gpuprim.ffi", function()
  local REFUSAL = 'gpuprim.ffi: it opens only where require "ffi" gives LuaJIT\'s FFI'

  it("opens gpuprim if it is required first", function()
    local script = "io.write(require('gpuprim.ffi').wrap(require('ffi').new('int[2]', 3), 'i32', 2):sum())"
    assert.same({ "6", 0 }, { helpers.shell(helpers.lua .. " -e " .. helpers.quote(script)) })
  end)

  it(
    "does not open where the host has taken the FFI away, even after a large integer has needed it",
    function()
      local script = "package.preload.ffi = nil local _ = gp.range(2 ^ 62, 2 ^ 62)[1] require('gpuprim.ffi')"
      assert.matches(REFUSAL, helpers.run_script(script), 1, true)
    end
  )

  describe("in a sandbox whose require refuses only ffi", function()
    local SANDBOX = [[
      package.preload.trusted = assert(load("local pointers = require('gpuprim.ffi') return { ok = true }"))
      local function guarded(name)
        assert(name ~= "ffi", "forbidden")
        %s
      end
      assert(load(%q, "script", "t", { require = guarded, pcall = pcall, assert = assert, io = io }))()
    ]]
    local function run(script, passing_on)
      return helpers.run_script(SANDBOX:format(passing_on or "return require(name)", script))
    end

    it("does not open", function()
      for _, script in ipairs({
        "require('gpuprim.ffi')",
        "assert(pcall(require, 'gpuprim.ffi'))",
        "local function get() return require('gpuprim.ffi') end get()",
        "local kept = require require = nil kept('gpuprim.ffi')",
      }) do
        assert.matches(REFUSAL, run(script), 1, true)
        assert.matches(REFUSAL, run(script, "local module = require(name) return module"), 1, true)
      end
    end)

    it("opens for a trusted module that the script loads", function()
      assert.same({ "", 0 }, { run("assert(require('trusted').ok)") })
    end)
  end)

  it("opens in an environment that passes `require` on", function()
    local script = "setfenv(1, setmetatable({}, { __index = _G })) assert(require('gpuprim.ffi').wrap)"
    assert.same({ "", 0 }, { helpers.run_script(script) })
  end)

  -- LuaJIT can lose such entries if memory runs out while the registry grows.
  it("keeps no class and no owner under an integer key of the registry", function()
    local script = [[
      local kept = require("gpuprim.ffi").wrap(require("ffi").new("float[2]"), "f32", 2)
      for key in pairs(debug.getregistry()) do assert(type(key) ~= "number", key) end
      kept:free()]]
    assert.same({ "", 0 }, { helpers.run_script(script) })
  end)

  it("has help for itself and its functions", function()
    assert.equal(gp.help("pointers"), gp.help(gp_ffi))
    assert.equal(gp.help("ffi.wrap"), gp.help(wrap))
    assert.equal(gp.help("ffi.pointer"), gp.help(gp_ffi.pointer))
  end)

  it("does not open for an imitation of the FFI", function()
    for _, result in ipairs({ "print", "1LL", "nil" }) do
      local script =
        "local fake = { typeof = function() return %s end } package.loaded.ffi = fake require('gpuprim.ffi')"
      assert.matches(REFUSAL, helpers.run_script(script:format(result)), 1, true)
    end
  end)
end)
