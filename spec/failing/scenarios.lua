-- What is done while memory is short. Each `run` is given the module and the setting of trial.lua, and
-- returns values whose text is `result`. The other fields:
--   writes     the inputs that its one call changes, and what they then hold
--   starts     "state" if it opens the module itself; "process" if no kernel may be loaded yet
--   only       the kind of device that it is for
--   compiles   it needs NVRTC
local lua_version = require("spec.support.lua_version")

local scenarios = {}

local function add(name, result, run, details)
  local scenario = details or {}
  scenario.name, scenario.result, scenario.run = name, result, run
  scenarios[#scenarios + 1] = scenario
end

local function open_and_use(given)
  local gp = require("gpuprim")
  gp.set_device(given.device)
  return gp.vector("i32", { 1, 2 })
end

add("opening the module", "{1 2}", function(_, given)
  return open_and_use(given)
end, { starts = "state" })

add("the host's settings", "true", function(_, given)
  given.host.set_memory_limit(2 ^ 20)
  given.host.set_cache(given.folder)
  given.host.set_kernels(given.folder)
  return true
end, { starts = "state" })

add("a stream of the host's context", "{1 2}", function(_, given)
  given.host.give_stream(given.device)
  return open_and_use(given)
end, { starts = "state", only = "cuda" })

add("a kernel's first use", "{-5 -3 -8 -1 -9 -2}", function(_, given)
  return -given.x
end, { starts = "process" })

add("making and reading vectors", "{0 0} {7 7} {97 98} {5 3 8 1 9 2} 8 {3 8} ab true", function(gp, given)
  local bytes, x = gp.frombytes("u8", "ab"), given.x:clone()
  local moved, text = x:slice(2, 3):to("cpu"), tostring(x)
  return gp.vector("i32", 2),
    gp.vector("i32", 2, 7),
    bytes,
    x:totable(),
    x[3],
    moved,
    bytes:tobytes(),
    #text > 9
end)

add("growing and shrinking", "{1 2 0 4 5 3 8 1 9 2} 10", function(gp, given)
  local v = gp.vector("i32", { 1, 2 })
  v:resize(3)
  v:append(4)
  v:append(given.x)
  v:reserve(100)
  v:shrink_to_fit()
  return v, v:capacity()
end)

add("appending to an input", "", function(_, given)
  given.x:append({ 6, 7 })
end, { writes = { x = "{5 3 8 1 9 2 6 7}" } })

add("a doubtful operator", "20.5", function(gp, given)
  return given.x:map("f64"):reduce(gp.op.min(gp._1 + gp._2, 20.5))
end)

add("views", "{2 9 1 8 3 5} {3 1 2}", function(gp, given)
  local x = given.x
  return gp.zip(x:reversed(), gp.range(6)):transform(gp._1), x:gather(gp.range(2, 6, 2)):totable()
end)

add("a copy that overlaps its input", "", function(gp, given)
  gp.copy(given.x:reversed(), given.x)
end, { writes = { x = "{2 9 1 8 3 5}" } })

add("a composed operator", "{11 -3 17 -1 19 -2} 7 true", function(gp, given)
  local odd = gp._1 * 2 + 1
  local op = gp.op.where(gp._1:gt(4), odd, -gp._1)
  local source = gp.explain(op, "i32")
  return given.x:transform(op), odd(3), source:sub(-2) == "}\n"
end)

add("a function with a loop", "{15 6 36 1 45 3}", function(_, given)
  local step = 1
  return given.x:transform(function(n)
    local total = 0
    for k = 1, n, step do
      total = total + k
    end
    return total
  end)
end)

add("scans and reductions", "{5 8 16 17 26 28} {5 8 8 1 10 12} 28", function(gp, given)
  local x = given.x
  return x:inclusive_scan(), x:inclusive_scan(gp._1 + gp._2, { keys = given.keys }), x:reduce()
end)

add("a sort in place", "", function(gp, given)
  gp.sort_by_key(given.x, given.keys)
end, { writes = { x = "{1 2 3 5 8 9}", keys = "{3 3 1 1 2 3}" }, only = "cpu" }) -- a GPU sorts so few without memory

add("a sort of more than a tile", "1", function(gp)
  return gp.range(9000):reversed():clone():sort()[1]
end)

add("a sort by an operator", "", function(gp, given)
  gp.zip(given.x, given.keys):sort({ by = -gp._1 })
end, { writes = { x = "{9 8 5 3 2 1}", keys = "{3 2 1 1 3 3}" } })

add("a merge", "{1 1 1 2 2 3 3 3 3 5 8 9}", function(gp, given)
  return gp.merge(given.x:sorted(), given.keys)
end)

add("a selection", "{5 8 9}", function(gp, given)
  return given.x:copy_if(gp._1:gt(4))
end)

add("a scatter with repeats", "{3 8 2}", function(gp, given)
  return gp.scatter(given.x, given.keys, gp.vector("i32", 3))
end)

add("a histogram on several threads", "{70000 70000}", function(gp)
  return gp.range(140000):histogram(2, 1, 140001)
end)

add("sums by group on several threads", "{35000.5 35000.5}", function(gp)
  return gp.range(140002):map(gp._1 % 2 + 1):bincount(2, { weights = gp.constant(0.5, 140002) })
end)

add("a summary", "9 5", function(gp)
  local summary = gp.range(9):clone():describe()
  return summary.max, math.floor(summary.mean)
end)

add("futures and downloads", "{5 8 16 17 26 28} 28 4", function(gp, given)
  local sums = gp.async.inclusive_scan(given.x)
  local total = gp.async.reduce(given.x, { after = sums })
  local list, bytes = gp.async.totable((sums:wait())), gp.async.tobytes(given.x:slice(1, 1))
  return list:await(), total:wait(), #bytes:wait()
end)

add("streams", "{5 8 16 17 26 28}", function(gp, given)
  local first, second = gp.stream(), gp.stream()
  local copy = given.x:clone({ stream = first })
  local sums = copy:inclusive_scan({ stream = second })
  gp.synchronize()
  gp.trim()
  return sums
end)

-- A step that a retry repeated would change the result.
add("a recording within a recording", "{4 12 26} 42", function(gp)
  local v, total = gp.vector("i32", { 1, 1, 1 }), gp.vector("i64", 1)
  local inner = gp.record(function()
    v:inclusive_scan({ out = v }):inclusive_scan({ out = v })
  end)
  local outer = gp.record(function()
    inner:run()
    v[1] = 4
    gp.copy(gp.vector("i32", { 4 }), v:slice(2, 2))
    inner:run()
    v:reduce({ out = total })
  end)
  return lua_version.with_clean_up(function()
    outer:free()
  end, function()
    outer:run({ stream = gp.stream() })
    return v, total[1]
  end)
end)

add("a recorded sort and merge", "{1 1 1 2 2 3 3 3 3 5 8 9}", function(gp, given)
  local merged
  gp.record(function()
    merged = gp.merge(given.x:sorted(), given.keys)
  end):run()
  return merged
end)

add("for_each with a sum of floats, a table and `check`", "{14.5 14.5} {10 6 16 2 18 4}", function(gp, given)
  local x, sums, slots = given.x:clone(), gp.vector("f32", 2, 0.5), { 1, 2, 2, 2, 1, 2 }
  gp.for_each(6, function(i)
    x[i] = 2 * x[i]
    gp.atomic.add(sums, slots[i], x[i] / 2)
  end, { check = true })
  return sums, x
end)

add("shapes and a list", "{5 1 3 9 8 2} {11 21 21 31}", function(gp, given)
  return given.x:reshape(2, 3):transposed():clone():flat(),
    gp.indices(2, 2)
      :transform(function(y, x)
        local list = gp.op.array("i32", 2)
        list[y], list[x] = 1, 1
        return 10 * (y + x - 1) + list[y]
      end)
      :flat()
end)

add("buffers and tensors", "{5 8 16 17 26 28} {3 8}", function(_, given)
  local wrapped, copy
  return lua_version.with_clean_up(function()
    return copy and copy:free(), wrapped and wrapped:free()
  end, function()
    wrapped = given.host.wrap(given.x)
    copy = given.x:clone()
    return wrapped:inclusive_scan(), given.host.pass_through_dlpack(copy:slice(2, 3))
  end)
end)

add("precompiling, into the cache and from it", "1 1", function(gp, given)
  local function negate()
    return -given.x
  end
  given.host.set_cache(given.folder)
  return gp.precompile(negate, { arch = 90 }), gp.precompile(negate, { arch = 90 })
end, { only = "cpu", compiles = true })

return scenarios
