-- Bad arguments to the primitives that are written in Lua, and the errors that they raise.
local cases = require("spec.support.cases")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")
local lua_version = require("spec.support.lua_version")
local primitives = require("spec.support.primitives")
local pow2, unpack = int64.pow2, lua_version.unpack
local _1, _2 = gp._1, gp._2
local assert_raises, assert_vector = helpers.assert_raises, helpers.assert_vector

local POSITIVE = _1:gt(0)

local ON_ONE = [[sum min max min_element max_element is_sorted unique run_length_encode sort sorted argsort
  adjacent_difference]]
local WITH_PREDICATE = "find_if copy_if remove_if partition indices_if"
local ON_TWO_OF_ONE_LENGTH = "inner_product equal mismatch unique_by_key reduce_by_key expand sort_by_key"
local ON_TWO = [[ lower_bound upper_bound binary_search merge reduce_segments set_union set_intersection
  set_difference set_symmetric_difference]]
local WITH_FIXED_OUT =
  [[sum min find sorted argsort merge lower_bound adjacent_difference replace_if histogram
  reduce_segments]]

local function ints(list)
  return gp.vector("i32", list)
end

local function three()
  return ints({ 1, 2, 3 })
end

--- Good arguments for each primitive.
local function good_calls()
  local calls = {
    count = { three(), 1 },
    find = { three(), 1 },
    shuffle = { three(), 1 },
    histogram = { three(), 2, 0, 4 },
    replace_if = { three(), POSITIVE, 1 },
    scatter = { three(), three(), three() },
    merge_by_key = { three(), three(), three(), three() },
  }
  for name in ON_ONE:gmatch("%S+") do
    calls[name] = { three() }
  end
  for name in WITH_PREDICATE:gmatch("%S+") do
    calls[name] = { three(), POSITIVE }
  end
  for name in (ON_TWO_OF_ONE_LENGTH .. ON_TWO):gmatch("%S+") do
    calls[name] = { three(), three() }
  end
  return calls
end

local function assert_refused(texts, name, ...)
  local arguments = lua_version.pack(...)
  texts = primitives.joined({ "gpuprim." .. name .. ":" }, type(texts) == "table" and texts or { texts })
  cases.assert_no_leak(function()
    assert_raises(texts, gp[name], unpack(arguments, 1, arguments.n))
  end)
end

--- Puts a bad value in the place of each sequence of each primitive.
local function check_each_sequence(text, bad)
  for name, arguments in pairs(good_calls()) do
    for k, argument in ipairs(arguments) do
      if getmetatable(argument) == "gpuprim.vector" then
        local spoilt = primitives.joined(arguments, {})
        spoilt[k] = bad
        assert_refused({ "argument '", text }, name, unpack(spoilt))
      end
    end
  end
end

local function check_each_option(text, options)
  for name, arguments in pairs(good_calls()) do
    assert_refused(text, name, unpack(primitives.joined(arguments, { options })))
    assert_vector("i32", { 1, 2, 3 }, arguments[1], name)
  end
end

helpers.on_each_device("every primitive", function(it)
  it("refuses what is no sequence, and a freed vector", function()
    check_each_sequence("the string 'v'", "v")
    local freed = three()
    freed:free()
    check_each_sequence("freed", freed)
  end)

  it("refuses bad options", function()
    check_each_option("unknown option 'ascending'", { ascending = true })
    check_each_option("unknown option 'after'", { after = {} })
    check_each_option("argument 'stream'", { stream = 1 })
    check_each_option("argument 'max_turns'", { max_turns = 0 })
    check_each_option("argument 'max_iterations'", { max_iterations = 0 })
    check_each_option("older name of max_iterations; give only one", { max_iterations = 5, max_turns = 5 })
    check_each_option("'out'", { out = 1 })
  end)

  it("names the caller's line", function()
    local line = debug.getinfo(1, "l").currentline + 2
    assert_raises("primitive_errors_spec.lua:" .. line .. ": gpuprim.sort: argument 'descending'", function()
      three():sort({ descending = 1 })
    end)
  end)
end)

helpers.on_gpu("every primitive", function(it, device)
  it("refuses to mix devices", function()
    local on_cpu = three():to("cpu")
    for name, arguments in pairs(good_calls()) do
      if getmetatable(arguments[2]) == "gpuprim.vector" then
        assert_refused("devices are mixed", name, on_cpu, unpack(arguments, 2))
      end
    end
    assert_refused("devices are mixed", "sorted", three(), { out = on_cpu })
    assert_refused("devices are mixed", "unique", three(), { out = three(), count = on_cpu:slice(3) })
    assert_refused("devices are mixed", "copy_if", three(), _1:gt(gp.op.at(on_cpu, 1)))
    assert_refused({ "cpu", device }, "sort", on_cpu, { stream = gp.stream() })
  end)

  it("runs views without vectors where the other arguments are", function()
    local on_cpu, range = three():to("cpu"), gp.range(3)
    assert.equal(14, range:inner_product(range, { out = on_cpu:slice(3) })[1])
    assert.equal("cpu", range:set_union(on_cpu):device())
    assert_vector("i32", { 7, 7, 7 }, gp.scatter(7, range, on_cpu))
  end)
end)

helpers.on_each_device("a primitive's arguments", function(it)
  it("must have lengths that agree", function()
    local v, short = three(), ints({ 1, 2 })
    for name in ON_TWO_OF_ONE_LENGTH:gmatch("%S+") do
      assert_refused("wrong length: expected 3, got 2", name, v, short)
    end
    assert_refused({ "'indices'", "wrong length" }, "scatter", v, short, v)
    assert_refused({ "'mask'", "wrong length" }, "scatter", v, v, v, { mask = gp.vector("bool", 2) })
    assert_refused({ "'values2'", "wrong length" }, "merge_by_key", v, short, v, v)
    local calls = good_calls()
    for name in WITH_FIXED_OUT:gmatch("%S+") do
      local arguments = primitives.joined(calls[name], { { out = gp.vector("i32", 5) } })
      assert_refused({ "'out'", "wrong length" }, name, unpack(arguments))
    end
  end)

  it("must have parts and types that agree", function()
    local v, floats, unsigned = three(), gp.vector("f32", 3), gp.vector("u64", 3)
    local zip = gp.zip(v, floats)
    for _, name in ipairs({ "equal", "merge", "set_union", "lower_bound" }) do
      assert_refused("it has 2 parts", name, v, zip)
      assert_refused("no common type", name, v, unsigned)
    end
    assert_refused("a list of 2 values", "count", zip, 1)
    assert_refused("expected single values", "histogram", zip, 2, 0, 1)
    assert_refused("one part for each", "reduce_by_key", v, v, { out = three() })
    assert_refused("gp.zip(accepted, rejected)", "partition", v, POSITIVE, { out = three() })
    assert_refused({ "'indices'", "expected integers" }, "scatter", v, floats, v)
    assert_refused({ "'counts'", "expected integers" }, "expand", v, floats)
    assert_refused({ "'starts'", "expected integers" }, "reduce_segments", v, floats)
    assert_refused({ "'mask'", "expected bools" }, "scatter", v, v, v, { mask = v })
    assert_refused("1.5 does not fit i32", "replace_if", v, POSITIVE, 1.5)
    assert_refused("300 does not fit u8", "scatter", 300, v, gp.vector("u8", 3))
  end)

  it("must be writable where they are written, and apart", function()
    local v = three()
    assert_refused("cannot be written to", "sort", gp.range(3))
    assert_refused("cannot be written to", "shuffle", v:map(_1), 1)
    assert_refused("cannot be written to", "scatter", v, v, gp.range(3))
    assert_refused("discarded", "scatter", v, v, gp.discard)
    assert_refused("overlap", "sort_by_key", v, v)
    assert_refused("overlap", "unique", three(), { out = v, count = v:slice(3) })
    assert_refused("overlap", "expand", three(), three(), { out = v, count = v:slice(3) })
  end)

  it("must be operators of the right kind", function()
    assert_raises({ "'options'", "{ by = op }" }, gp.sort, three(), "gt", "abs")
    local v = three()
    assert_refused("must give a bool", "copy_if", v, _1)
    assert_refused("must give a bool", "find_if", v)
    assert_refused({ "'by'", "reads _2" }, "sort", v, { by = _2 })
    assert_refused("more than 1 value", "adjacent_difference", v, gp.tuple(_1, _2))
    assert_refused("not associative", "reduce_by_key", v, v, "sub")
    assert_refused("not associative", "reduce_segments", v, v, "sub")
    assert_refused("not associative", "scatter", v, v, v, { op = "sub" })
    assert_refused("init = 0", "reduce_by_key", v, v, 0)
    assert_vector("i32", { 1, 2, 3 }, v)
  end)

  it("must make sense as a count, a seed, bins or bounds", function()
    local v, long = three(), gp.vector("i32", 300)
    assert_refused("needs the option 'out'", "unique", v, { count = gp.vector("i64", 1) })
    assert_refused({ "'count'", "wrong length" }, "unique", v, { out = v, count = long })
    assert_refused({ "'count'", "integers" }, "unique", v, { out = v, count = gp.vector("f32", 1) })
    assert_refused({ "'count'", "300" }, "unique", long, { out = long, count = gp.vector("u8", 1) })
    assert_refused({ "'count'", "300" }, "expand", v, v, { out = long, count = gp.vector("u8", 1) })
    assert_refused({ "'count'", "64 bits" }, "expand", v, v, { out = gp.discard, count = gp.vector("u8", 1) })
    assert_refused("it is empty", "min", v:slice(1, 0), { out = v:slice(3) })
    assert_refused("'counts'", "expand", gp.range(5), gp.vector("i64", 5, int64.max))
    assert_refused("'seed'", "shuffle", v, 0.5)
    for _, bins in ipairs({ 0, -1, 1.5, pow2(31) }) do
      assert_refused("'bins'", "histogram", v, bins, 0, 1)
    end
    assert_refused("'lo'", "histogram", v, 2, 0 / 0, 1)
    for _, hi in ipairs({ 0, -1, math.huge }) do
      assert_refused("'hi'", "histogram", v, 2, 0, hi)
    end
  end)

  it("are refused at once if the result cannot fit", function()
    assert_raises("memory", gp.partition, gp.range(pow2(46)), POSITIVE)
    assert_raises("memory", gp.set_union, gp.range(pow2(46)), three())
  end)

  it("are the only ones that an error names", function()
    local deep = three()
    for _ = 1, 99 do
      deep = deep:map(_1 + 1)
    end
    assert.is_nil(assert_raises("nested more than 100 deep", gp.unique, deep):find("'op'"))
  end)

  it("do not put their function's name on the error of a finalizer that interrupts it", function()
    local v, messages = three(), {}
    local function fail()
      messages[#messages + 1] = select(2, pcall(gp.vector, "nope", 1))
    end
    while #messages < 200 do
      lua_version.with_finalizer(fail)
      v:sort()
    end
    for _, message in ipairs(messages) do
      assert.matches("gpuprim.vector: ", message, 1, true)
    end
  end)

  it("stay as they were if memory runs out", function()
    local list = cases.runs(9001, 1, 1000)
    local keys, values = ints(list), ints(list)
    for _, spare in ipairs({ 0, 6 * #list }) do
      cases.within_memory(spare, function()
        assert_refused("memory", "sort_by_key", keys, values, { by = "abs" })
        assert_refused("memory", "sorted", keys:map(-_1), { out = keys })
        assert_refused("memory", "partition", gp.zip(keys, values), POSITIVE)
      end)
    end
    assert_vector("i32", list, keys)
    assert_vector("i32", list, values)
  end)
end)
