-- Merges and set operations by the back ends' own code, which is the fastest way. It takes vectors, whose
-- keys are single values in the library's own order.
local compat = require("gpuprim.compat")

---@param shared gpuprim.Shared
return function(shared)
  local internal, tuples = shared.internal, shared.tuples
  local stored = {}

  --- Whether internal.merge can take these inputs, once they are stored.
  ---@param sides gpuprim.Sides
  ---@return boolean
  function stored.suits(sides)
    local columns = #sides.a + (sides.a_keys[1] == sides.a[1] and 0 or 1)
    return #sides.a_keys == 1 and type(sides.order) ~= "function" and columns <= internal.limits.results
  end

  --- The inputs' columns for internal.merge, with the keys first. Views among them are computed by `store`.
  ---@param sides gpuprim.Sides
  ---@param store fun(view: gpuprim.Sequence): gpuprim.Sequence
  ---@return { a: gpuprim.Sequence[], b: gpuprim.Sequence[] }
  function stored.inputs(sides, store)
    local a = sides.a_keys[1] == sides.a[1] and sides.a or tuples.joined(sides.a_keys, sides.a)
    local inputs = { a = { compat.unpack(a) }, b = { compat.unpack(sides.b or sides.b_keys) } }
    for _, columns in ipairs({ inputs.a, inputs.b }) do
      for k, column in ipairs(columns) do
        columns[k] = internal.is_stored(column) and column or store(column)
      end
    end
    return inputs
  end

  --- The vectors behind `out`, if internal.merge can write straight into them.
  ---@param out gpuprim.Sequence
  ---@param types string[]
  ---@param inputs { a: gpuprim.Sequence[], b: gpuprim.Sequence[] }
  ---@return gpuprim.Sequence[]? columns
  function stored.outputs(out, types, inputs)
    local columns = internal.is_stored(out) and { out } or { internal.zipped(out) }
    local others = tuples.joined(inputs.a, inputs.b)
    for k, element_type in ipairs(types) do
      local column = columns[k]
      if not column or not internal.is_stored(column) or column:type() ~= element_type then
        return nil
      end
      for _, other in ipairs(others) do
        if internal.overlap(other, column) then
          return nil
        end
      end
      others[#others + 1] = column
    end
    return columns
  end

  ---@param call gpuprim.Call
  ---@param inputs { a: gpuprim.Sequence[], b: gpuprim.Sequence[] }
  ---@param outputs gpuprim.Sequence[] for the last of the columns
  ---@param keeps integer 0 for a merge, and else the bits of kernels/common/merge_job.h
  ---@param count gpuprim.Sequence?
  function stored.run(call, inputs, outputs, keeps, count)
    local arguments = {}
    for k, column in ipairs(inputs.a) do
      local output = outputs[k - #inputs.a + #outputs]
      table.move({ output or false, column, inputs.b[k] or false }, 1, 3, #arguments + 1, arguments)
    end
    arguments[#arguments + 1] = call:stream_option()
    internal.merge(call.options.descending, keeps, count, #outputs[1], compat.unpack(arguments))
  end

  return stored
end
