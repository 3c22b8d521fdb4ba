-- The class Lines: what the option `axis` makes of a shape. A line is the elements whose indices differ only
-- along that axis, such as a row or a column. kernels/common/lines.h says where they lie.
local compat = require("gpuprim.compat")

---@class (partial) gpuprim.Call
---@field lines gpuprim.Lines? for a body that wants to keep them at hand

---@param shared gpuprim.Shared
---@return gpuprim.Lines
return function(shared)
  local gp, internal = shared.gp, shared.internal

  ---@class gpuprim.Lines
  ---@field shape integer[]
  ---@field axis integer
  ---@field outer integer the product of the lengths before the axis
  ---@field length integer of each line
  ---@field inner integer the product of the lengths after it. If it is 1, the lines are rows
  ---@field count integer of lines
  local Lines = {}
  Lines.__index = Lines

  --- Checks the option `axis` against an argument that the call has checked. Gives nil if the call is on the
  --- whole sequence: without the option, or if there is no shape.
  ---@param call gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@return gpuprim.Lines?
  function Lines.of(call, seq)
    if call.options.axis == nil then
      return nil
    end
    local given = call:as_given(seq)
    local shape, axis = { gp.shape(given) }, internal.axis(given, call.options.axis)
    local outer, inner = 1, 1
    for k, length in ipairs(shape) do
      outer, inner = k < axis and outer * length or outer, k > axis and inner * length or inner
    end
    local lines = { shape = shape, axis = axis, outer = outer, length = shape[axis], inner = inner }
    lines.count = outer * inner
    return #shape > 1 and setmetatable(lines, Lines) or nil
  end

  --- The shape of a result whose lines have this length. Without a length, the axis is gone.
  ---@param length integer?
  ---@return integer[]
  function Lines:result_shape(length)
    local shape = { compat.unpack(self.shape) }
    if length then
      shape[self.axis] = length
    else
      table.remove(shape, self.axis)
    end
    return shape
  end

  --- A view of the flat elements, with one line after another.
  ---@param seq gpuprim.Sequence
  ---@return gpuprim.Sequence
  function Lines:as_rows(seq)
    return self.inner == 1 and seq or seq:reshape(self.outer, self.length, self.inner):transposed():flat()
  end

  --- As as_rows, but a view that this reorders is computed first, so that a fault in it names the right element.
  ---@param call gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@return gpuprim.Sequence
  function Lines:computed_as_rows(call, seq)
    if self.inner == 1 then
      return seq
    end
    local columns = shared.tuples.columns(seq)
    for k, column in ipairs(columns) do
      columns[k] = self:as_rows(call:stored(column))
    end
    return shared.tuples.zip(columns)
  end

  --- The reverse of as_rows, for rows of this length.
  ---@param rows gpuprim.Sequence
  ---@param length integer
  ---@return gpuprim.Sequence
  function Lines:from_rows(rows, length)
    return self.inner == 1 and rows or rows:reshape(self.outer, self.inner, length):transposed():flat()
  end

  --- A view of each flat element's index in its line.
  ---@return gpuprim.Sequence
  function Lines:positions()
    return gp.indices(self.outer, self.length, self.inner):flat():map(gp._2)
  end

  --- A view of the element before each one in its line. A line's first element stands in for its own.
  ---@param seq gpuprim.Sequence
  ---@return gpuprim.Sequence
  function Lines:previous(seq)
    local index = gp.op.where(gp._2:gt(1), gp._1 - self.inner, gp._1)
    return seq:gather(gp.zip(gp.range(#seq), self:positions()):map(index))
  end

  --- A shape as messages write it, such as "2 x 3".
  ---@param shape integer[]
  ---@return string
  function Lines.text_of(shape)
    local lengths = {}
    for k, length in ipairs(shape) do
      lengths[k] = compat.tostring(length)
    end
    return table.concat(lengths, " x ")
  end

  --- How many elements a shape has.
  ---@param shape integer[]
  ---@return integer
  function Lines.length_of(shape)
    local product = 1
    for _, length in ipairs(shape) do
      product = product * length
    end
    return product
  end

  --- Checks the option `out` for a result of this shape. It may be a plain sequence, or have that shape.
  ---@param call gpuprim.Call
  ---@param parts integer
  ---@param shape integer[]
  function Lines.check_out(call, parts, shape)
    local out = call.options.out
    call:output(out, "out", parts, Lines.length_of(shape))
    if out ~= nil and internal.is_shaped(call:as_given(out)) then
      local own, wanted = Lines.text_of({ gp.shape(call:as_given(out)) }), Lines.text_of(shape)
      if own ~= wanted then
        call.refuse("out", "its shape is " .. own .. ", but the result's is " .. wanted)
      end
    end
  end

  --- As call:deliver, for a result of this shape.
  ---@param call gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@param shape integer[]
  ---@return any ...
  function Lines.deliver(call, seq, shape)
    if call.options.out then
      return call:deliver(seq)
    end
    return call:finish_shaped(call:store(seq), shape)
  end

  return Lines
end
