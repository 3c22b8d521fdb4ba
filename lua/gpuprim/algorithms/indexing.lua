-- v[mask] and v[indices], and assignments to them. A mask's read is a copy_if, a read at indices is a gather,
-- and an assignment is a replace_if or a scatter. Indices into a shape choose its rows.
local compat = require("gpuprim.compat")

--- A checked key, and what it chooses.
---@class gpuprim.Key
---@field flat gpuprim.Sequence its elements
---@field is_mask boolean
---@field shape integer[] of the indices; for a mask, only how many are true will be known
---@field row_count integer how many things there are to choose from
---@field row_shape integer[] the axes of each. There are none if they are single elements
---@field row_length integer

---@param shape integer[]
---@return string
local function measure_of(shape)
  return #shape > 1 and "shape" or "length"
end

---@param shared gpuprim.Shared
return function(shared)
  local gp, internal, tuples, define = shared.gp, shared.internal, shared.tuples, shared.define
  local op, _1, _2, methods = gp.op, gp._1, gp._2, internal.methods
  local text_of, length_of = shared.Lines.text_of, shared.Lines.length_of

  --- How many of the first axes a mask stands for. As in elementwise calls, a plain sequence and a shape of
  --- the same length go together.
  ---@param call gpuprim.Call
  ---@param mask_shape integer[]
  ---@param shape integer[]
  ---@return integer
  local function axes_under_mask(call, mask_shape, shape)
    if text_of(mask_shape) == text_of({ compat.unpack(shape, 1, math.min(#mask_shape, #shape)) }) then
      return #mask_shape
    elseif math.min(#mask_shape, #shape) > 1 or length_of(mask_shape) ~= length_of(shape) then
      local problem = "the mask's %s is %s, but the sequence's is %s"
      call.refuse("index", problem:format(measure_of(mask_shape), text_of(mask_shape), text_of(shape)))
    end
    return #shape
  end

  ---@param call gpuprim.Call
  ---@param v gpuprim.Sequence
  ---@param index any
  ---@return gpuprim.Key
  local function check_key(call, v, index)
    local flat = call:listed(index, "index")
    if type(index) == "table" and flat:type() == "f64" then -- a whole float is a good index
      flat = call:listed(index, "index", "i64")
    end
    local key_type = call:single(flat, "index")
    if key_type:find("^f") then
      call.refuse("index", "expected integers or bools, got a sequence of " .. key_type)
    end
    local shape, own_shape = { gp.shape(call:as_given(v)) }, { gp.shape(call:as_given(flat)) }
    local axes = key_type == "bool" and axes_under_mask(call, own_shape, shape) or 1
    local row_shape = { compat.unpack(shape, axes + 1) }
    return {
      flat = flat,
      is_mask = key_type == "bool",
      shape = own_shape,
      row_count = length_of({ compat.unpack(shape, 1, axes) }),
      row_shape = row_shape,
      row_length = length_of(row_shape),
    }
  end

  --- The indices of the flat elements that a key chooses, and their shape. For a mask it waits for their number.
  ---@param call gpuprim.Call
  ---@param key gpuprim.Key
  ---@return gpuprim.Sequence indices
  ---@return integer[] shape
  local function chosen_elements(call, key)
    local rows = key.is_mask and methods.indices_if(key.flat, { out = call:vector("i64", #key.flat) })
      or key.flat
    local shape = tuples.joined(key.is_mask and { #rows } or key.shape, key.row_shape)
    if #key.row_shape == 0 then
      return rows, shape
    end
    -- The gather makes a fault name the row's index, and not an element's.
    local before_row = gp.range(key.row_count):gather(rows):map((_1 - 1) * key.row_length)
    return gp.indices(#rows, key.row_length):map(op.at(before_row, _1) + _2):flat(), shape
  end

  ---@param call gpuprim.Call
  local function refuse_recording(call)
    if internal.is_recording() then
      call.refuse(
        "index",
        "the number of a mask's true elements cannot be waited for while recording; "
          .. "use gp.op.where, or copy_if with 'out' and 'count'"
      )
    end
  end

  define("__index", "v index", "", function(call, v, index)
    call:input(v, "v")
    local key = check_key(call, v, index)
    if key.is_mask then
      refuse_recording(call)
    end
    if key.is_mask and #key.row_shape == 0 then
      return tuples.zip({ methods.copy_if(v, key.flat) })
    end
    local indices, shape = chosen_elements(call, key)
    return tuples.zip({ call:finish_shaped(call:store(v:gather(indices)), shape) })
  end)

  --- A zip of vectors from a list of its elements, each of which is a list.
  ---@param call gpuprim.Call
  ---@param elements any[]
  ---@param types string[]
  ---@return gpuprim.Sequence
  local function listed_tuples(call, elements, types)
    local columns = {}
    for part, element_type in ipairs(types) do
      local column = {}
      for k = 1, compat.rawlen(elements) do
        local element = rawget(elements, k)
        if type(element) ~= "table" or compat.rawlen(element) ~= #types then
          call.expect("value", "a list of " .. #types .. " values for each element of the zip", element)
        end
        column[k] = rawget(element, part)
      end
      columns[part] = call:listed(column, "value", element_type)
    end
    return tuples.zip(columns)
  end

  --- Checks the right side of an assignment. As in `zip[i] = x`, one element of a zip is a list, or one value for
  --- all its parts.
  ---@param call gpuprim.Call
  ---@param value any
  ---@param types string[]
  ---@return any value a sequence, or else one element
  ---@return boolean is_sequence
  local function check_value(call, value, types)
    local is_table, first = type(value) == "table", type(value) == "table" and rawget(value, 1)
    if is_table and #types == 1 then
      value = call:listed(value, "value", types[1])
    elseif is_table and (first == nil or type(first) == "table") then
      value = listed_tuples(call, value, types)
    end
    if getmetatable(value) == "gpuprim.vector" then
      call:input_like(value, "value", #types, "the sequence")
      return value, true
    end
    if not is_table and #types > 1 then
      local parts = {}
      for k = 1, #types do
        parts[k] = value
      end
      value = parts
    end
    call:stored_element(value, "value", types)
    return value, false
  end

  ---@param call gpuprim.Call
  ---@param values gpuprim.Sequence
  ---@param shape integer[] of the chosen elements
  local function check_count(call, values, shape)
    local own = { gp.shape(call:as_given(values)) }
    if #values ~= length_of(shape) or math.min(#own, #shape) > 1 and text_of(own) ~= text_of(shape) then
      local problem = "its %s is %s, but that of the chosen elements is %s"
      call.refuse("value", problem:format(measure_of(own), text_of(own), text_of(shape)))
    end
  end

  --- A mask for scatter, so that a bad index leaves the sequence as it was. If there is one, only the bad ones are
  --- tried, and so fault. The host need not wait to know.
  ---@param call gpuprim.Call
  ---@param key gpuprim.Key of indices
  ---@return gpuprim.Sequence
  local function all_or_nothing(call, key)
    local is_inside = (_1:i64() - 1):u64():lt(key.row_count)
    local are_inside = op.at(gp.all_of(key.flat, is_inside, { out = call:vector("bool", 1) }), 1)
    local is_tried = key.flat:map(are_inside:bor(is_inside:lnot()))
    return #key.row_shape == 0 and is_tried
      or gp.indices(#is_tried, key.row_length):map(op.at(is_tried, _1)):flat()
  end

  define("__newindex", "v index value", "", function(call, v, index, value)
    local types = call:input(v, "v")
    call:output(v, "v")
    local key = check_key(call, v, index)
    local values, is_sequence = check_value(call, value, types)
    if key.is_mask and not is_sequence then
      local mask = #key.row_shape == 0 and key.flat
        or gp.indices(key.row_count, key.row_length):map(op.at(key.flat, _1)):flat()
      methods.replace_if(v, mask, values, { out = v })
      return
    elseif key.is_mask then
      refuse_recording(call)
    end
    local indices, shape = chosen_elements(call, key)
    if is_sequence then
      check_count(call, values, shape)
    end
    -- Where all the values are the same, it does not matter which of a repeated index wins.
    methods.scatter(values, indices, v, {
      mask = not key.is_mask and all_or_nothing(call, key) or nil,
      unique = key.is_mask or not is_sequence and not call:is_checked(),
    })
  end)
end
