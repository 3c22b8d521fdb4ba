-- What Thrust gives for each recipe of docs/thrust.md, in plain Lua. A model takes the recipe's variables. It
-- gives the recipe's results in a list, and under its name each variable that the recipe writes.
--
-- The operators: f and gen square, pred is x > 1, g is max, h subtracts, and same is ==.
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")
local primitives = require("spec.support.primitives")
local map, gather, copy_if, joined = model.map, primitives.gather, primitives.copy_if, primitives.joined

local function f(x)
  return x * x
end

local function pred(x)
  return x > 1
end

local function add(a, b)
  return a + b
end

local function front(list, n)
  return table.move(list, 1, n, 1, {})
end

local function reversed(list)
  return map(list, function(_, i)
    return list[#list + 1 - i]
  end)
end

local function scan(list, op, init, keys, is_exclusive)
  local total
  return map(list, function(x, i)
    local before = (i == 1 or keys and keys[i] ~= keys[i - 1]) and { init } or { total }
    total = before[1] and op(before[1], x) or x
    return is_exclusive and before[1] or total
  end)
end

local function reduce(list, op, init)
  return scan(list, op, init)[#list] or init
end

local function unique_by_key(keys, values)
  local starts = primitives.run_starts(keys)
  return { gather(keys, starts), gather(values, starts) }
end

local function reduce_by_key(keys, values, op)
  local starts = primitives.run_starts(keys)
  return { gather(keys, starts), primitives.reduce_segments(values, starts, op) }
end

local function sorted_by(keys, values, descending)
  return gather(values, primitives.argsort("i64", keys, descending))
end

local thrust = {}

local function set_by_key(name, s)
  local keys, a_indices, b_indices = joined(s.a, s.b), {}, {}
  for i = 1, #keys do
    table.insert(i <= #s.a and a_indices or b_indices, i)
  end
  local kept = primitives.set_operation(name, a_indices, b_indices, function(i, j)
    return s.precedes(keys[i], keys[j])
  end)
  return { gather(keys, kept), gather(joined(s.a_values, s.b_values), kept) }
end

-- Each model is the text of a Lua table, in which the recipe's variables and the functions above are in scope.
-- each(list, "expression") maps a list, where(list, "condition") filters it, and first(list, "condition") gives
-- an index or nil. Their texts see the element e and its index i.
local ORDERED = {
  ['#v > 1 and v:slice(2):zip(v:slice(1, -2)):find_if("lt") or #v'] = [[
    (first(v, "i > 1 and precedes(e, v[i - 1])") or #v + 1) - 1]],
  ["a:lower_bound(x)"] = [[#where(a, "precedes(e, x)") + 1]],
  ["a:upper_bound(x)"] = [[#where(a, "not precedes(x, e)") + 1]],
  ["a:binary_search(x)"] = [[#where(a, "e == x") > 0]],
  ["a:slice(a:lower_bound(x), a:upper_bound(x) - 1)"] = [[where(a, "e == x")]],
  ["a:merge(b)"] = "sorted_by(joined(a, b), joined(a, b), precedes(1, 0))",
  ["a:merge_by_key(b, a_values, b_values)"] = [[
    sorted_by(joined(a, b), joined(a, b), precedes(1, 0)),
    sorted_by(joined(a, b), joined(a_values, b_values), precedes(1, 0))]],
}
for _, name in ipairs(primitives.set_operations) do
  ORDERED["a:" .. name .. "(b)"] = ("set_by_key(%q, variables)[1]"):format(name)
  local values = name == "set_intersection" and "a_values" or "a_values, b_values"
  ORDERED["a:" .. name .. "_by_key(b, " .. values .. ")"] = ("unpack(set_by_key(%q, variables))"):format(name)
end
ORDERED["a:merge(b, comp)"], ORDERED["a:set_union(b, comp)"] =
  ORDERED["a:merge(b)"], ORDERED["a:set_union(b)"]

local OTHERS = {
  ["gp.copy(v, dst)"] = "dst = v",
  ["gp.copy(v:slice(1, n), dst:slice(1, n))"] = [[dst = each(dst, "i <= n and v[i] or e")]],
  ["v:fill(x)"] = [[v = each(v, "x")]],
  ["v:slice(1, n):fill(x)"] = [[v = each(v, "i <= n and x or e")]],
  ["v:generate(gen)"] = [[v = each(v, "f(i)")]],
  ["v:generate_n(n, gen)"] = [[v = each(v, "i <= n and f(i) or e")]],
  ["v:generate(f)"] = [[v = each(v, "f(i)")]],
  ["v:generate(x + (_1 - 1) * step)"] = [[v = each(v, "x + (i - 1) * step")]],
  ["v:transform(f)"] = "map(v, f)",
  ["gp.zip(a, b):transform(g)"] = [[each(a, "max(e, b[i])")]],
  ["gp.zip(m, v, dst):transform(op.where(_1, f(_2), _3), { out = dst })"] = [[
    dst = each(dst, "m[i] and f(v[i]) or e")]],
  ["v:transform(f, { out = v })"] = "v = map(v, f)",
  ["v:replace_if(_1:eq(x), y)"] = [[each(v, "e == x and y or e")]],
  ["v:replace_if(pred, y)"] = [[each(v, "pred(e) and y or e")]],
  ["v:replace_if(m, y)"] = [[each(v, "m[i] and y or e")]],
  ["v:adjacent_difference()"] = [[each(v, "e - (v[i - 1] or 0)")]],
  ["v:adjacent_difference(g)"] = [[each(v, "max(e, v[i - 1] or e)")]],
  ["a:swap_ranges(b)"] = "a = b, b = a",
  ["gp.copy(v:reversed(), v)"] = "v = reversed(v)",
  ["v:reversed():clone()"] = "reversed(v)",
  ["v:gather(indices):clone()"] = "gather(v, indices)",
  ["gp.zip(m, indices, dst):transform(op.where(_1, op.at(v, _2), _3), { out = dst })"] = [[
    dst = each(dst, "m[i] and v[indices[i] ] or e")]],
  ["v:scatter(indices, dst)"] = "dst = reversed(v)",
  ["v:scatter(indices, dst, { mask = m })"] = [[dst = each(dst, "reversed(m)[i] and reversed(v)[i] or e")]],
  ["v:shuffle(seed)"] = "sorted_by(v, v)",
  ["v:clone():shuffle(seed)"] = "sorted_by(v, v), v = v",

  ["v:sum()"] = "reduce(v, add, 0)",
  ["v:reduce(g, { init = x })"] = "reduce(v, max, x)",
  ["v:transform_reduce(f, g, { init = x })"] = "reduce(map(v, f), max, x)",
  ["a:inner_product(b, { init = x })"] = [[reduce(each(a, "e * b[i]"), add, x)]],
  ["gp.zip(a, b):transform_reduce(h, g, { init = x })"] = [[reduce(each(a, "e - b[i]"), max, x)]],
  ["v:count(x)"] = [[#where(v, "e == x")]],
  ["v:count_if(pred)"] = "#copy_if(v, pred)",
  ["v:all_of(pred)"] = "#copy_if(v, pred) == #v",
  ["v:any_of(pred)"] = "#copy_if(v, pred) > 0",
  ["v:none_of(pred)"] = "#copy_if(v, pred) == 0",
  ["v:min_element()"] = [[first(v, "e == reduce(v, min)"), reduce(v, min)]],
  ["v:max_element()"] = [[first(v, "e == reduce(v, max)"), reduce(v, max)]],
  ["v:find(x)"] = [[first(v, "e == x")]],
  ["v:find_if(pred)"] = "first(v, 'pred(e)')",
  ["v:find_if(~pred)"] = [[first(v, "not pred(e)")]],
  ["v:find_if(pred:lnot())"] = [[first(v, "not pred(e)")]],
  ["a:equal(b)"] = [[#where(a, "e ~= b[i]") == 0]],
  ["gp.zip(a, b):all_of(same)"] = [[#where(a, "e ~= b[i]") == 0]],
  ["a:mismatch(b)"] = [[first(a, "e ~= b[i]")]],
  ["gp.zip(a, b):find_if(~same)"] = [[first(a, "e ~= b[i]")]],
  ["gp.zip(a, b):find_if(same:lnot())"] = [[first(a, "e ~= b[i]")]],
  ["keys:reduce_by_key(v)"] = "unpack(reduce_by_key(keys, v, add))",
  ["keys:reduce_by_key(v, g)"] = "unpack(reduce_by_key(keys, v, max))",
  ["v:inclusive_scan()"] = "scan(v, add)",
  ["v:inclusive_scan(g, { init = x })"] = "scan(v, max, x)",
  ["v:exclusive_scan()"] = "scan(v, add, 0, nil, true)",
  ["v:exclusive_scan(g, { init = x })"] = "scan(v, max, x, nil, true)",
  ["v:transform_inclusive_scan(f, g)"] = "scan(map(v, f), max)",
  ["v:transform_exclusive_scan(f, g, { init = x })"] = "scan(map(v, f), max, x, nil, true)",
  ["v:inclusive_scan(g, { keys = keys })"] = "scan(v, max, nil, keys)",
  ["v:exclusive_scan(g, { keys = keys, init = x })"] = "scan(v, max, x, keys, true)",

  ["v:copy_if(pred)"] = "copy_if(v, pred)",
  ["v:remove_if(pred)"] = [[where(v, "not pred(e)")]],
  ["v:remove_if(pred, { out = v })"] = [[where(v, "not pred(e)")]],
  ["v:remove_if(_1:eq(x))"] = [[where(v, "e ~= x")]],
  ["v:partition(pred)"] = [[copy_if(v, pred), where(v, "not pred(e)")]],
  ["v:copy_if(m)"] = [[where(v, "m[i]")]],
  ["v:remove_if(m)"] = [[where(v, "not m[i]")]],
  ["v:partition(m)"] = [[where(v, "m[i]"), where(v, "not m[i]")]],
  ["m:clone():sort_by_key(v, { descending = true })"] = [[v = joined(where(v, "m[i]"), where(v, "not m[i]"))]],
  ["m:is_sorted({ descending = true })"] = [[#where(m, "e and m[i - 1] == false") == 0]],
  ["m:find(false)"] = [[first(m, "not e")]],
  ["v:unique()"] = "unique_by_key(v, v)[1]",
  ["v:unique({ out = v })"] = "unique_by_key(v, v)[1]",
  ["keys:unique_by_key(v)"] = "unpack(unique_by_key(keys, v))",
  ["keys:unique_by_key(v, { out = gp.zip(keys, v) })"] = "unique_by_key(keys, v)[1]",
  ["#v:unique()"] = "#unique_by_key(v, v)[1]",

  ["v:sort()"] = "v = sorted_by(v, v)",
  ["v:sort(comp)"] = "v = sorted_by(v, v)",
  ["keys:sort_by_key(v)"] = "keys = sorted_by(keys, keys), v = sorted_by(keys, v)",
  ["v:is_sorted()"] = [[#where(v, "i > 1 and e < v[i - 1]") == 0]],
  ["v:sort({ descending = true })"] = "v = sorted_by(v, v, true)",
  ["v:sort({ by = f })"] = "v = sorted_by(map(v, f), v)",
  ["gp.zip(a, b):sort()"] = "a = sorted_by(a, a), b = sorted_by(a, b)",
  ["v:map(f):unique_by_key(v)"] = "unpack(unique_by_key(map(v, f), v))",

  ["gp.range(x, x + (n - 1))"] = [[each(front(v, n), "x + i - 1")]],
  ["gp.constant(x, n)"] = [[each(front(v, n), "x")]],
  ["v:map(f)"] = "map(v, f)",
  ["v:gather(indices)"] = "gather(v, indices)",
  ["v:reversed()"] = "reversed(v)",
  ["gp.zip(a, b)"] = "a",
  ["v:slice(n + 1)"] = [[where(v, "i > n")]],
  ["#v"] = "#v",
  ["gp.range(n):map(f)"] = [[each(front(v, n), "f(i)")]],
  ['gp.vector("i32", n)'] = [[each(front(v, n), "0")]],
  ['gp.vector("i32", n, { device = "cpu" })'] = [[each(front(v, n), "0")]],
}

local FUNCTIONS = {
  f = f,
  pred = pred,
  add = add,
  min = math.min,
  max = math.max,
  unpack = lua_version.unpack,
  map = map,
  gather = gather,
  copy_if = copy_if,
  joined = joined,
  front = front,
  reversed = reversed,
  scan = scan,
  reduce = reduce,
  unique_by_key = unique_by_key,
  reduce_by_key = reduce_by_key,
  sorted_by = sorted_by,
  set_by_key = set_by_key,
}

local function compile(models)
  local compiled = {}
  for code, text in pairs(models) do
    compiled[code] = function(variables)
      local scope = setmetatable({ variables = variables }, {
        __index = function(_, name)
          return variables[name] or FUNCTIONS[name]
        end,
      })
      local function of_element(expression)
        return assert(load("local e, i = ... return " .. expression, code, "t", scope))
      end
      function scope.each(list, expression)
        return map(list, of_element(expression))
      end
      function scope.where(list, condition)
        return gather(list, primitives.indices_if(list, of_element(condition)))
      end
      function scope.first(list, condition)
        return primitives.indices_if(list, of_element(condition))[1]
      end
      return assert(load("return {" .. text .. "}", code, "t", scope))()
    end
  end
  return compiled
end

thrust.ordered, thrust.others = compile(ORDERED), compile(OTHERS)
return thrust
