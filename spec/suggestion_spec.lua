-- The "did you mean" at the end of an error about a misspelt name.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")

local function failure_of(text)
  local scope = { gp = gp, _1 = gp._1, v = gp.range(3) }
  -- After a tail call, LuaJIT would not know the caller's line.
  local succeeded, message = pcall(assert(load("local _ = " .. text, "=prompt", "t", scope)))
  assert.is_false(succeeded, text)
  return message
end

describe("a misspelling", function()
  before_each(function()
    gp.set_device("cpu")
  end)

  it("gets the name that was meant, at the caller's line", function()
    for text, meant in pairs({
      ["gp.inclusve_scan(v)"] = "inclusive_scan",
      ["gp.inclusiveScan(v)"] = "inclusive_scan",
      ["gp.Vector('f32', 1)"] = "vector",
      ["gp.async.redcue(v)"] = "reduce",
      ["gp.random.unifrom(1)"] = "uniform",
      ["gp.op.sqr(_1)"] = "sqrt",
      ["_1:flor()"] = "floor",
      ["v:srot()"] = "sort",
      ["v:cumsum()"] = "inclusive_scan",
      ["v:size()"] = "#v",
      ["v:hist()"] = "histogram",
      ["gp.async.sum(v):wiat()"] = "wait",
      ["gp.record(function() end):rnu()"] = "run",
      ["v:transform(function(x) return gp.op.srqt(x) end)"] = "sqrt",
      ["v:reduce('mx')"] = "max",
      ["v:reduce('sum')"] = "add",
      ["v:reduce_by_key(v, 'ad')"] = "add",
      ["gp.vector('float', 1)"] = "f32",
      ["gp.vector('I32', 1)"] = "i32",
      ["v:cast('f46')"] = "f64",
      ["v:to('gpu')"] = "cuda",
      ["v:inclusive_scan({ revers = true })"] = "reverse",
      ["v:sorted({ reverse = true })"] = "descending",
      ["gp.random.normal(1, { tpye = 'f64' })"] = "type",
      ["gp.random.normal(1, { type = 'double' })"] = "f64",
      ["v:sortt()"] = "sort",
      ["v:histagram()"] = "histogram",
      ["gp.sqrt(v)"] = "gp.op.sqrt",
      ["gp.sin(v)"] = "gp.op.sin",
      ["gp.arctan2(v, v)"] = "gp.op.atan2",
      ["gp.op.clip(_1, 0, 1)"] = "clamp",
      ["v:sqr()"] = "sqrt",
      ["v:clip(0, 1)"] = "clamp",
      ["v:any()"] = "any_of",
      ["v:plot({ kind = 'hist' })"] = "histogram",
    }) do
      local message = failure_of(text)
      assert.equal(meant, message:match("; did you mean '(.*)'%?$"), message)
      assert.matches("^prompt:1: gpuprim%.", message)
      assert.not_matches("compiler", message)
    end
  end)

  it("that is another library's name gets gpuprim's", function()
    for text, advice in pairs({
      ["v > v"] = "v:gt(x)",
      ["v:max(0)"] = "a:maximum(b)",
      ["gp.min(v, v)"] = "a:minimum(b)",
      ["v:sum(1)"] = "an axis is { axis = k }",
      ["v:reshape(-1, 3)"] = "-1 is not worked out",
      ["v:reshape({ 1, 3 })"] = "without braces",
      ["v:reshape(3)"] = "m:flat()",
      ["v:copy()"] = "v:clone() makes a new copy",
      ["gp.arange(3)"] = "gpuprim.arange: no such name; write gp.range(",
      ["v:prod()"] = "gpuprim.prod: no such method; write v:reduce('mul')",
      ["v:reduce('add', 0)"] = "{ init = x }",
      ["v:transform('add', v)"] = "gp.zip(a, b)",
      ["v:gather(v:transform(_1:gt(1)))"] = "use copy_if",
    }) do
      assert.matches(advice, failure_of(text), 1, true)
    end
  end)

  it("that is one of NumPy's functions gets code that runs", function()
    local v, source = gp.vector({ 3, 1, 2, 4 }), helpers.read_file("src/base/advice.c")
    local count = 0
    helpers.in_folder(function(folder)
      local scope =
        { gp = gp, io = io, math = math, select = select, name = folder .. "/v.npy", indices = { 1 } }
      helpers.write_file(scope.name, v:tonpy())
      scope.v, scope.a, scope.b, scope.m = v, v, v, v:reshape(2, 2)
      for number in ("n x k p seed first last step rows columns"):gmatch("%S+") do
        scope[number] = 2
      end
      for word in source:gmatch('{"([%l_]+) ') do
        for _, form in ipairs({ "gp.%s", "v.%s" }) do
          local code = assert(failure_of(form:format(word)):match("; write (.*)"), word):gsub(", wh.*", "")
          assert(load(code:find(" = ") and code or "return " .. code, word, "t", scope))()
        end
        count = count + 1
      end
      collectgarbage() -- which closes the files
    end)
    assert.is_true(count > 30)
  end)

  it("of an option reads the same from C and from Lua, whatever the key", function()
    for key, shown in pairs({ ["true"] = "true", ["'a\\0b'"] = "a", ["('x'):rep(99)"] = ("x"):rep(40) }) do
      for _, call in ipairs({ "v:reduce(%s)", "v:sorted(%s)", "gp.random.normal(1, %s)" }) do
        local message = failure_of(call:format("{ [" .. key .. "] = 1 }"))
        assert.equal(shown, message:match("unknown option '(.*)' %(the options are [%l_, ]+%)$"), message)
      end
    end
  end)

  it("gets no guess where nothing is close, or allowed", function()
    for _, text in ipairs({
      "v:reduce('elephant')",
      "v:reduce('')",
      "v:reduce(('add'):rep(1e5))",
      "gp.vector('complex', 1)",
      "v:transform('neg', { ini = 1 })",
      "v:sorted({ [true] = 1 })",
    }) do
      assert.not_matches("did you mean", failure_of(text))
    end
  end)

  it("is not assumed of a name that means something else in another library", function()
    local names = [[
      acosh asinh atanh cbrt cot erfc erfinv exp10 fix fmax fmin fmod frexp isin isnat ldexp logb modf modulus
      nand nor norm rem remainder signbit sinc sinpi arange cat cov cummax cumprod diff flip full iinfo inf
      nanmax nansum ones pad put randn roll std take tile tri trace var find_if_not is_sorted_until minmax_element
      partition_copy remove remove_copy remove_copy_if replace replace_copy_if reverse sequence set_union_by_key
      inclusive_scan_by_key unique_copy unique_count unzip insert move pack unpack f16 i128 u4]]
    local misled = {}
    for name in names:gmatch("%S+") do
      for _, form in ipairs({
        "gp.%s()",
        "gp.op.%s()",
        "gp.async.%s()",
        "gp.random.%s()",
        "v:%s()",
        "_1:%s()",
        "v:transform('%s')",
        "v:cast('%s')",
      }) do
        local message = failure_of(form:format(name))
        misled[#misled + 1] = message:find("did you mean") and form:format(name) .. ": " .. message or nil
      end
    end
    assert.same({}, misled)
    for _, text in ipairs({ "gp.op.sort()", "gp.op.map()", "gp.async.sqrt()", "gp.async.sin()", "gp.prod()" }) do
      assert.not_matches("did you mean", failure_of(text))
    end
  end)

  it("is told apart from a test for a field that is not there", function()
    for _, object in ipairs({ gp, gp.op, gp.async, gp.range(1), gp._1, gp.async.sum(gp.range(1)) }) do
      for _, key in ipairs({ "n", "__name", "_33", "elephant", "sort\0", ("x"):rep(1000), true }) do
        assert.is_nil(object[key])
      end
    end
    assert.is_nil(rawget(gp, "srot"))
    helpers.assert_raises("gpuprim.srot: no such name", function()
      return gp.srot
    end)
  end)
end)
