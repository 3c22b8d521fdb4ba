-- Checks the two inputs of a merge or a set operation, and brings them to types in which no element is
-- rounded. That is their common type, unless it is a float too narrow for the other input's integers.
local compat = require("gpuprim.compat")

--- Two inputs as the user gave them. Each list has an entry for each part.
---@class gpuprim.MergeInputs
---@field a gpuprim.Sequence[]
---@field b gpuprim.Sequence[]
---@field a_types string[]
---@field b_types string[]
---@field types string[] the common ones
---@field key_count integer how many of the parts are keys; the others are values
---@field order gpuprim.Order

--- Two inputs, as columns of keys that can be compared with each other, and columns in the result's types.
---@class gpuprim.Sides
---@field a_keys gpuprim.Sequence[]
---@field b_keys gpuprim.Sequence[]
---@field order gpuprim.Order
---@field a gpuprim.Sequence[]
---@field b gpuprim.Sequence[]? nil if the result has only elements of a
---@field types string[] of the result

---@param shared gpuprim.Shared
return function(shared)
  local gp, tuples, search = shared.gp, shared.tuples, shared.search
  local op, is_rounded = gp.op, tuples.comparable.is_rounded
  local inputs = {}

  ---@param call gpuprim.Call
  ---@param a any
  ---@param b any
  ---@param a_name string
  ---@param b_name string
  ---@param like gpuprim.MergeInputs? whose lengths they must have
  ---@return gpuprim.MergeInputs
  local function check(call, a, b, a_name, b_name, like)
    local a_types, types = call:input(a, a_name, like and #like.a[1]), {}
    local b_types = call:input_like(b, b_name, #a_types, a_name, like and #like.b[1])
    for k, a_type in ipairs(a_types) do
      types[k] = call.blame(b_name, tuples.common_type, a_type, b_types[k])
    end
    return {
      a = tuples.columns(a),
      b = tuples.columns(b),
      a_types = a_types,
      b_types = b_types,
      types = types,
      key_count = #types,
    }
  end

  ---@param call gpuprim.Call
  ---@param a any
  ---@param b any
  ---@param comparison any
  ---@return gpuprim.MergeInputs
  function inputs.check(call, a, b, comparison)
    local given = check(call, a, b, "a", "b")
    given.order = search.order(call, comparison, given.types)
    return given
  end

  --- Checks the arguments of a call that has values with its keys.
  ---@param call gpuprim.Call
  ---@param keeps_only_first boolean whether no element of the second input is kept. Its values may then be nil
  ---@param keys1 any
  ---@param keys2 any
  ---@param values1 any
  ---@param values2 any
  ---@param comparison any
  ---@return gpuprim.MergeInputs
  function inputs.check_by_key(call, keeps_only_first, keys1, keys2, values1, values2, comparison)
    local given = check(call, keys1, keys2, "keys1", "keys2")
    local values
    if keeps_only_first then
      local types = call:input(values1, "values1", #keys1)
      values = { a = tuples.columns(values1), a_types = types, types = types }
      if values2 ~= nil then
        call:input(values2, "values2", #keys2)
      end
    else
      values = check(call, values1, values2, "values1", "values2", given)
    end
    given.order = search.order(call, comparison, given.types)
    for _, field in ipairs({ "a", "b", "a_types", "b_types", "types" }) do
      given[field] = tuples.joined(given[field], values[field] or {})
    end
    return given
  end

  ---@param given gpuprim.MergeInputs
  ---@param list any[] with an entry for each part
  ---@return any[]
  local function of_keys(given, list)
    return { compat.unpack(list, 1, given.key_count) }
  end

  ---@param column gpuprim.Sequence
  ---@param own string
  ---@param wanted string
  ---@return gpuprim.Sequence
  local function cast(column, own, wanted)
    return own == wanted and column or column:map(wanted)
  end

  --- A predicate for the values that a cast from one type to the other leaves as they are.
  ---@param from string
  ---@param to string
  ---@return gpuprim.Operator
  local function survives(from, to)
    return tuples.differ_exactly({ gp._1 }, { from }, { op[to](gp._1) }, { to }):lnot()
  end

  --- The first of the common type, f64 and the integers' own type that holds all these elements.
  ---@param call gpuprim.Call
  ---@param common string
  ---@param integers gpuprim.Sequence
  ---@param floats gpuprim.Sequence? nil if none of them is in the result
  ---@return string
  local function find_holding_type(call, common, integers, floats)
    ---@param column gpuprim.Sequence
    ---@param to string
    ---@return boolean
    local function fits(column, to)
      return gp.all_of(column, survives(column:type(), to), call:inner_options())
    end
    local own = integers:type()
    return fits(integers, common) and common
      or common == "f32" and (not is_rounded(own, "f64") or fits(integers, "f64")) and "f64"
      or (not floats or fits(floats, own)) and own
      or error(("no type holds all of the %s and the %s; cast the inputs to one type"):format(own, common), 0)
  end

  --- The type of a part of the result that has these integers and floats. Where the call cannot wait to look
  --- at them, the types alone decide, and an integer that is rounded is a fault.
  ---@param call gpuprim.Call
  ---@param common string
  ---@param integers gpuprim.Sequence
  ---@param floats gpuprim.Sequence?
  ---@return string
  local function result_type(call, common, integers, floats)
    local out, own = call.options.out, integers:type()
    call:output(out, "out")
    if call:can_wait() then
      return find_holding_type(call, common, integers, floats)
    end
    local chosen = not out and common or floats and "f64" or own
    if is_rounded(own, chosen) then
      local checked = tuples.with_check(survives(own, chosen), "rounded", op.bool(true))
      gp.transform_reduce(integers, checked, "band", call:inner_options({ out = call:vector("bool", 1) }))
    end
    return chosen
  end

  --- For a result with elements of both inputs. All other arguments must have been checked.
  ---@param call gpuprim.Call
  ---@param given gpuprim.MergeInputs
  ---@return gpuprim.Sides
  function inputs.cast_both(call, given)
    local sides = { a = {}, b = {}, types = {}, order = given.order }
    for k, common in ipairs(given.types) do
      local a, b, a_type, b_type = given.a[k], given.b[k], given.a_types[k], given.b_types[k]
      local chosen = is_rounded(a_type, b_type) and result_type(call, common, a, b)
        or is_rounded(b_type, a_type) and result_type(call, common, b, a)
        or common
      sides.a[k], sides.b[k], sides.types[k] = cast(a, a_type, chosen), cast(b, b_type, chosen), chosen
    end
    sides.a_keys, sides.b_keys = of_keys(given, sides.a), of_keys(given, sides.b)
    return sides
  end

  --- For a result with only elements of a. Its type need not hold those of b, so where one type would round the
  --- other, the inputs are compared by exact keys.
  ---@param call gpuprim.Call
  ---@param given gpuprim.MergeInputs
  ---@param are_matched boolean whether each element of the result has its match in b
  ---@return gpuprim.Sides
  function inputs.cast_first(call, given, are_matched)
    local sides = { a = {}, b_keys = {}, types = {}, order = given.order }
    local has_comparison, needs_exact_keys = type(given.order) == "function", false
    local fit_b = are_matched and not has_comparison -- since they equal elements of b
    for k, common in ipairs(given.types) do
      local a, a_type, b_type = given.a[k], given.a_types[k], given.b_types[k]
      sides.types[k] = not fit_b and is_rounded(a_type, common) and result_type(call, common, a) or common
      sides.a[k], sides.b_keys[k] =
        cast(a, a_type, sides.types[k]), b_type and cast(given.b[k], b_type, common)
      if is_rounded(a_type, common) or is_rounded(b_type, common) then
        needs_exact_keys = true
      end
    end
    sides.a_keys = of_keys(given, needs_exact_keys and given.a or sides.a)
    if needs_exact_keys and has_comparison then
      sides.b_keys = given.b
    elseif needs_exact_keys then
      sides.a_keys = search.key_columns(sides.a_keys, given.a_types, given.b_types)
      sides.b_keys = search.key_columns(given.b, given.b_types, given.a_types)
    end
    return sides
  end

  return inputs
end
