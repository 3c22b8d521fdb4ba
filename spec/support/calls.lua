-- A call of each algorithm that needs no length from the device, for the specs of futures and recordings.
local gp = require("gpuprim")
local cases = require("spec.support.cases")
local _1, _2 = gp._1, gp._2

local calls = {}

local N = 9001
local NPY = gp.vector("u8", { { 1, 2 }, { 3, 4 } }, { device = "cpu" }):tonpy()

--- Vectors for the calls. `calls.refill` changes the inputs.
function calls.vectors(seed)
  local v = { count = gp.vector("i64", 1), one = gp.vector("i64", 1), flag = gp.vector("bool", 1) }
  for name in ("x y sorted places out spare"):gmatch("%S+") do
    v[name] = gp.vector("i32", N)
  end
  v.long = gp.vector("i32", 2 * N)
  calls.refill(v, seed)
  return v
end

function calls.refill(v, seed)
  local sorted = cases.runs(N, 2, 1000, seed)
  table.sort(sorted)
  gp.copy(sorted, v.sorted)
  gp.copy(cases.runs(N, 3, 50, seed + 1), v.x)
  gp.copy(cases.picks({ 0, 1, 2 }, N, seed + 2), v.y)
  gp.copy(cases.picks(cases.indices(N), N, seed + 3), v.places)
end

local function collatz(x)
  local iterations = 0
  while x > 1 do
    x, iterations = x % 2 == 0 and gp.op.idiv(x, 2) or 3 * x + 1, iterations + 1
  end
  return iterations
end

--- The arguments for each function's name. Those in `reading` return Lua values, or wait for a length.
function calls.arguments(v)
  local x, y, sorted, positive = v.x, v.y, v.sorted, _1:gt(0)
  local counted, one, flag = { out = v.long, count = v.count }, { out = v.one }, { out = v.flag }
  local pair = { out = gp.zip(v.out, v.spare), count = v.count }
  local front, back = sorted:slice(1, 6000), sorted:slice(3001)
  local queued = {
    vector = { "i32", { 1, 2, 3 } },
    frombytes = { "u8", "abc" },
    fromnpy = { NPY },
    concat = { x, y, { out = v.long } },
    clone = { x },
    to = { x, x:device() },
    copy = { x:slice(1, 5000), x:slice(101, 5100) },
    cast = { x, "f32" },
    fill = { x, 0 },
    generate = { x, _1 * 3 },
    generate_n = { x, 100, 7 },
    swap_ranges = { x, y },
    for_each = {
      gp.zip(v.places, x, gp.range(N)),
      function(place, value, i)
        gp.atomic.add(y, place, value)
        v.out[i] = value - i
      end,
    },
    transform = { x, collatz, { out = x } },
    inclusive_scan = { x, { out = x } },
    exclusive_scan = { x },
    transform_inclusive_scan = { x, _1 * _1 },
    transform_exclusive_scan = { x, _1 * _1 },
    reduce = { x, one },
    transform_reduce = { x, _1 * _1, one },
    all_of = { x, positive, flag },
    any_of = { x, positive, flag },
    none_of = { x, positive, flag },
    count_if = { x, positive, one },
    sum = { x, one },
    min = { x, one },
    max = { x, one },
    min_element = { x, { out = gp.zip(v.one, v.count) } },
    max_element = { x, { out = gp.zip(v.one, v.count) } },
    count = { x, 3, one },
    inner_product = { x, y, one },
    equal = { x, y, flag },
    mismatch = { x, y, one },
    find = { x, 3, one },
    find_if = { x, positive, one },
    is_sorted = { x, flag },
    copy_if = { x, positive, { out = x, count = v.count } },
    remove_if = { x, positive, counted },
    partition = { x, positive, pair },
    indices_if = { x, positive, counted },
    unique = { x, counted },
    unique_by_key = { x, y, pair },
    reduce_by_key = { x, y, pair },
    run_length_encode = { x, pair },
    expand = { x, y, counted },
    sort = { x },
    sort_by_key = { x, y },
    sorted = { gp.zip(y, x) },
    argsort = { x },
    shuffle = { x, 5 },
    top_k = { x, 7 },
    median = { x, one },
    quantile = { x, { 0.25, 0.9 }, { out = v.out:slice(1, 2) } },
    lower_bound = { sorted, x },
    upper_bound = { sorted, x },
    binary_search = { sorted, x },
    merge = { front, back },
    merge_by_key = { sorted, sorted, x, y },
    set_union = { front, back, counted },
    set_intersection = { front, back, counted },
    set_difference = { front, back, counted },
    set_symmetric_difference = { front, back, counted },
    set_union_by_key = { sorted, sorted, x, y, pair },
    set_intersection_by_key = { front, back, x:slice(1, #front), pair },
    set_difference_by_key = { front, back, x:slice(1, #front), pair },
    set_symmetric_difference_by_key = { front, back, x:slice(1, #front), y:slice(1, #back), pair },
    scatter = { x, v.places, y, { op = "add" } },
    adjacent_difference = { x, _1 - _2, { out = x } },
    replace_if = { x, positive, 0 },
    bincount = { x:map(_1 % 10 + 1), 10, { weights = y:map(_1 / 7) } },
    mean = { x, one },
    variance = { x, one },
    sd = { x, one },
    histogram = { x, 10, -50, 50 },
    reduce_segments = { x, gp.range(1, N, 1000) },
  }
  local reading = { totable = { x }, tobytes = { x }, tonpy = { x } }
  return queued, reading
end

--- The results, and all the vectors, as plain values.
function calls.outcome(v, results)
  local function plain(value)
    return getmetatable(value) == "gpuprim.vector" and { value:tobytes() } or value
  end
  local found = {}
  for _, values in ipairs({ v, results }) do
    for key, value in pairs(values) do
      found[key] = plain(value)
    end
  end
  return found
end

return calls
