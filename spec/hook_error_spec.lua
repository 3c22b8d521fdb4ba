-- An error that a hook raises within a call reaches the caller as the very value that was raised.
local calls = require("spec.support.calls")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local unpack = lua_version.unpack
local _1 = gp._1

local MAIN_THREAD = coroutine.running()

-- One string looks like a failure that the library would reword, and one table like the compiler's.
local RAISED =
  lua_version.pack("argument 'x': stop", { problem = "stop" }, false, nil, "x.lua:1: interrupted!", 7)

--- Runs the action in a coroutine that has the hook, and gives what coroutine.resume gives.
local function run_under_hook(hook, events, count, action, ...)
  local thread = coroutine.create(function(...)
    debug.sethook(function()
      if coroutine.running() ~= MAIN_THREAD then -- on LuaJIT, all threads share one hook
        hook()
      end
    end, events, count)
    action(...)
  end)
  if lua_version.is_luajit then
    require("jit").flush() -- compiled code runs no hooks
  end
  local succeeded, caught = coroutine.resume(thread, ...)
  debug.sethook(thread)
  if not lua_version.is_luajit then
    coroutine.close(thread) -- luacheck: ignore 143
  end
  return succeeded, caught
end

--- Runs the action under a hook that raises once, at its `position`th event. Returns whether that came.
local function interrupt(action, position, turn, events)
  local raised, has_raised, seen = RAISED[turn % RAISED.n + 1], false, 0
  local function hook()
    seen = seen + 1
    if seen == (events and position or 1) then
      has_raised = true
      error(raised, 0)
    end
  end
  local succeeded, caught = run_under_hook(hook, events or "", events and 0 or position, action)
  local _, expected = pcall(error, raised, 0) -- Lua 5.5 itself turns nil into a message
  if succeeded == has_raised or has_raised and not rawequal(expected, caught) then
    error(("at event %d: raised %s, but got %s"):format(position, raised, succeeded and "no error" or caught))
  end
  return has_raised
end

--- Interrupts the action at one position after another, until it ends first. Returns how often.
local function sweep(action, next_position, events)
  local position, turns = 1, 0
  while interrupt(action, position, turns, events) do
    position, turns = next_position(position), turns + 1
  end
  return turns
end

local function each(position)
  return position + 1
end

local function growing_by(fraction)
  return function(position)
    return position + 1 + math.floor(position * fraction)
  end
end

--- A copy of the module that has loaded none of its Lua parts yet.
local open_module = package.loadlib(helpers.build .. "/gpuprim.so", "luaopen_gpuprim")

helpers.on_each_device("a hook's error", function(it)
  it("passes through each instruction, call and return of the compactions", function()
    local keys, other = gp.vector("i32", { 1, 1, 2, 5, 5, 5, 5, 5, 5 }), gp.vector("i32", { 2, 3 })
    for expected, action in pairs({
      [{ 2 }] = function()
        return keys:copy_if(_1:eq(2))
      end,
      [{ 1, 2, 5 }] = function()
        return keys:reduce_by_key(keys)
      end,
      [{ 1, 1, 2, 3, 5, 5, 5, 5, 5, 5 }] = function()
        return keys:set_union(other)
      end,
    }) do
      action()
      assert.is_true(sweep(action, each) > 200)
      assert.is_true(sweep(action, each, "cr") > 50)
      assert.same(expected, action():totable())
    end
  end)

  it("passes through every algorithm, and its async form", function()
    local v = calls.vectors(1)
    for name, arguments in pairs((calls.arguments(v))) do
      for _, home in ipairs({ gp, gp.async }) do
        sweep(function()
          home[name](unpack(arguments))
        end, growing_by(0.4))
      end
      calls.refill(v, 1)
    end
    gp.synchronize()
  end)
end)

describe("a hook's error", function()
  before_each(function()
    gp.set_device("cpu")
  end)

  local function sum_to(x)
    local sum = 0
    for k = 1, x do
      sum = sum + k + gp.random.integer(1, 0, 0)(k)
    end
    return sum
  end

  local ACTIONS = {
    ["an algorithm"] = function(module)
      return module.range(9):copy_if(_1:gt(7))[2]
    end,
    ["the generators"] = function(module)
      local random = module.random
      return tostring(random.normal(_1, _1, 2) + random.uniform(_1, 0, _1) + random.integer(1, _1, 9))
    end,
    ["help"] = function(module)
      return module.help(module.sort) .. module.help("sorting")
    end,
    ["describe and plot"] = function(module)
      return tostring(module.range(9):describe()) .. module.range(9):plot()
    end,
    ["a recording"] = function(module)
      local v = module.vector("i32", { 3, 1, 2 })
      module
        .record(function()
          v:sort()
        end)
        :run()
      return v[1]
    end,
  }

  for name, action in pairs(ACTIONS) do
    it("passes through " .. name .. ", also while its files are loaded", function()
      local expected, module = action(gp), nil
      local function run()
        assert(action(module) == expected)
      end
      local position, turns = 1, 0
      repeat
        module = open_module()
        local has_raised = interrupt(run, position, turns)
        run()
        position, turns = growing_by(0.5)(position), turns + 1
      until not has_raised
      assert.is_true(sweep(run, growing_by(0.05)) > 20)
    end)
  end

  it("passes through the compiler, its loading, and the metamethods that it calls", function()
    local settings = setmetatable({}, {
      __index = function(_, key)
        return #key
      end,
    })
    local source = "local f, t = ... return function(x) return f(x) + t.four + %d end"
    local serial = 0
    local function compile_anew()
      serial = serial + 1
      local op = load(source:format(serial))(sum_to, settings)
      assert(gp.range(3):transform(op)[3] == 10 + serial)
    end
    open_module() -- which replaces the compiler by one that is not loaded
    assert.is_true(sweep(compile_anew, growing_by(0.03)) > 100)
    compile_anew()
  end)

  it("passes through the opening of the module", function()
    assert.is_true(sweep(open_module, growing_by(0.2)) > 10)
    assert.equal(2, open_module().range(2):max())
  end)

  it("passes through a call that is about to fail", function()
    local function is_refused(...)
      local _, caught = pcall(...)
      if not tostring(caught):find("^gpuprim%.") then
        error(caught, 0)
      end
    end
    local v = gp.range(3)
    assert.is_true(sweep(function()
      is_refused(gp.copy_if, v, _1 + gp._2)
      is_refused(gp.random.uniform, gp.tuple(_1, _1))
      is_refused(gp.sorted, v, { by = print })
    end, growing_by(0.01)) > 50)
  end)

  it("passes through gp.precompile", function()
    if not pcall(gp.precompile, function() end, { arch = 90 }) then
      return pending("it needs NVRTC")
    end
    assert.is_true(sweep(function()
      gp.precompile(function()
        gp.random.uniform(1)
      end, { arch = 90 })
    end, each) > 20)
  end)

  it("is an ordinary message if the hook's own call of gpuprim fails", function()
    local v, messages = gp.range(3), {}
    local function hook()
      messages[select(2, pcall(gp.vector, "i33"))] = true
    end
    assert(run_under_hook(hook, "", 10, gp.copy_if, v, _1:gt(1)))
    assert.same({ [select(2, pcall(gp.vector, "i33"))] = true }, messages)
  end)
end)

describe("an error in a table that an operator reads", function()
  it("reaches the caller as it is, if a metamethod of the user's raised it", function()
    for _, raised in ipairs({ "no such setting", {} }) do
      local settings = setmetatable({}, {
        __index = function()
          error(raised, 2)
        end,
      })
      local _, caught = pcall(gp.count_if, gp.range(3), function(x)
        return x > settings.least
      end)
      assert.equal(raised, caught)
    end
  end)

  it("has the operator's line, if the table is gpuprim's", function()
    helpers.assert_raises(
      { "gpuprim.transform: argument 'op': line ", "'sqrt'" },
      gp.transform,
      gp.range(3),
      function(x)
        return gp.op.sqrtt(x)
      end
    )
  end)
end)
