-- Merges and set operations. The back ends have code for single keys in the library's own order, which
-- stored_merge.lua calls. For a comparison or a zip of keys, merge_path.lua composes the same method.

--- Which elements a set operation keeps. The k-th of equal elements matches the other input's k-th, and of such
--- a pair it is a's that is kept.
---@alias gpuprim.Kept { unmatched_a: boolean?, unmatched_b: boolean?, matched: boolean? }

---@type table<string, gpuprim.Kept>
local SET_OPERATIONS = {
  set_union = { unmatched_a = true, unmatched_b = true, matched = true },
  set_intersection = { matched = true },
  set_difference = { unmatched_a = true },
  set_symmetric_difference = { unmatched_a = true, unmatched_b = true },
}

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, define = shared.gp, shared.internal, shared.tuples, shared.define
  local inputs = require("gpuprim.algorithms.merge_inputs")(shared)
  local stored = require("gpuprim.algorithms.stored_merge")(shared)
  local path = require("gpuprim.algorithms.merge_path")(shared)

  ---@param call gpuprim.Call
  ---@param given gpuprim.MergeInputs
  ---@return any ...
  local function merge(call, given)
    local out, length = call.options.out, #given.a[1] + #given.b[1]
    call:output(out, "out", #given.types, length)
    if table.concat(given.a_types) ~= table.concat(given.b_types) and call:can_wait() then
      call:vector("u8", length):free() -- refuses a result that cannot fit, before the inputs are read for its type
    end
    local sides = inputs.cast_both(call, given)
    if not stored.suits(sides) then
      local merged = out and { out } or call:vectors(sides.types, length)
      call:write(path.merged(sides, path.walk_all(call, sides, false)), tuples.zip(merged))
      return call:finish(merged)
    end
    local columns = stored.inputs(sides, function(view)
      return call:store(view)[1]
    end)
    local direct = out and stored.outputs(out, sides.types, columns)
    local merged = direct or call:vectors(sides.types, length)
    stored.run(call, columns, merged, 0)
    return call:finish(direct and { out } or out and { call:write(tuples.zip(merged), out) } or merged)
  end

  define("merge", "a b comparison?", "out descending", function(call, ...)
    return merge(call, inputs.check(call, ...))
  end)

  define("merge_by_key", "keys1 keys2 values1 values2 comparison?", "out descending", function(call, ...)
    return merge(call, inputs.check_by_key(call, false, ...))
  end)

  --- A set operation whose arguments have been checked.
  ---@class gpuprim.SetOperation
  ---@field call gpuprim.Call
  ---@field sides gpuprim.Sides
  ---@field keeps gpuprim.Kept
  ---@field most integer an upper bound on the result's length

  ---@param call gpuprim.Call
  ---@param marked gpuprim.Sequence
  ---@param out gpuprim.Sequence
  ---@param count gpuprim.Sequence
  local function select_marked(call, marked, out, count)
    internal.select(marked, count, false, nil, nil, nil, call:inner_options({ out = out }))
  end

  --- Runs internal.merge. An `out` that it cannot write gets a copy, by a selection, since only the device knows
  --- the result's length.
  ---@param operation gpuprim.SetOperation
  ---@param out gpuprim.Sequence
  ---@param count gpuprim.Sequence
  ---@param temporaries gpuprim.Sequence[] gets the vectors that it makes
  ---@return true
  local function run_stored(operation, out, count, temporaries)
    local call, sides, keeps = operation.call, operation.sides, operation.keeps
    ---@param element_type string
    ---@param length integer
    ---@return gpuprim.Sequence
    local function temporary(element_type, length)
      temporaries[#temporaries + 1] = call:vector(element_type, length)
      return temporaries[#temporaries]
    end
    local columns = stored.inputs(sides, function(view)
      local vector = temporary(view:type(), #view)
      return gp.transform(view, internal.unnumbered(gp._1), call:inner_options({ out = vector }))
    end)
    local bits = (keeps.unmatched_a and 1 or 0) + (keeps.unmatched_b and 2 or 0) + (keeps.matched and 4 or 0)
    local direct = stored.outputs(out, sides.types, columns)
    if direct then
      stored.run(call, columns, direct, bits, count)
      return true
    end
    local results, length = {}, temporary("i64", 1)
    for k, element_type in ipairs(sides.types) do
      results[k] = temporary(element_type, operation.most)
    end
    stored.run(call, columns, results, bits, length)
    local is_result = gp.range(operation.most):map(gp._1:le(gp.op.at(length, 1)))
    select_marked(call, gp.zip(is_result, tuples.zip(results)), out, count)
    return true
  end

  ---@param count gpuprim.Sequence
  ---@param most integer
  ---@return boolean
  local function can_count(count, most)
    return (pcall(internal.check_element, most, "count", count:type()))
  end

  ---@param vectors gpuprim.Sequence[]
  local function free_all(vectors)
    for _, vector in ipairs(vectors) do
      vector:free()
    end
  end

  --- internal.merge needs memory for views and for its own work. The composition can do without. If memory is
  --- short this runs twice, first to count, so it frees its temporary vectors itself.
  ---@param operation gpuprim.SetOperation
  ---@param out gpuprim.Sequence
  ---@param count gpuprim.Sequence
  local function run(operation, out, count)
    local call, sides, temporaries = operation.call, operation.sides, {}
    call:output(out, "out", #sides.types)
    if not can_count(count, operation.most) then
      call.refuse("count", ("%s cannot count up to %d"):format(count:type(), operation.most))
    end
    local is_done = stored.suits(sides)
      and internal.try_allocating(run_stored, operation, out, count, temporaries)
    free_all(temporaries)
    if is_done then
      return
    end
    local walks = path.walk_all(call, sides, true)
    local marked = path.marked(sides, walks, operation.keeps)
    local wide_count = can_count(count, #marked) and count or call:vector("i64", 1)
    select_marked(call, marked, out, wide_count)
    free_all(walks or {})
    if wide_count ~= count then
      call:write(wide_count, count)
    end
  end

  ---@param call gpuprim.Call
  ---@param given gpuprim.MergeInputs
  ---@param keeps gpuprim.Kept
  ---@return any ...
  local function set_operation(call, given, keeps)
    call:check_out_and_count()
    local a_length, b_length = #given.a[1], #given.b[1]
    local sides = keeps.unmatched_b and inputs.cast_both(call, given)
      or inputs.cast_first(call, given, not keeps.unmatched_a)
    local most = keeps.unmatched_b and a_length + b_length
      or keeps.unmatched_a and a_length
      or math.min(a_length, b_length)
    local least = keeps.unmatched_a
      and (keeps.matched and math.max(a_length, b_length) or math.max(a_length - b_length, 0))
    local operation = { call = call, sides = sides, keeps = keeps, most = most }
    return shared.select(call, {
      kept_types = sides.types,
      least = least or 0,
      most = most,
      run = function(count, out)
        run(operation, out, count)
      end,
    })
  end

  for name, keeps in pairs(SET_OPERATIONS) do
    local options, keeps_only_first = "out count descending", not keeps.unmatched_b
    define(name, "a b comparison?", options, function(call, ...)
      return set_operation(call, inputs.check(call, ...), keeps)
    end)

    local parameters = "keys1 keys2 values1 values2" .. (keeps_only_first and "?" or "") .. " comparison?"
    define(name .. "_by_key", parameters, options, function(call, keys1, keys2, values1, values2, comparison)
      local is_values = type(values2) == "table" or getmetatable(values2) == "gpuprim.vector"
      if keeps_only_first and comparison == nil and not is_values then
        values2, comparison = nil, values2
      end
      local given = inputs.check_by_key(call, keeps_only_first, keys1, keys2, values1, values2, comparison)
      return set_operation(call, given, keeps)
    end)
  end
end
