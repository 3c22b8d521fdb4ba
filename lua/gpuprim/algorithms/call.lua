-- One call of an algorithm: its device and stream, the vectors that it makes, and how it returns.

---@param gp table
---@param internal gpuprim.Internal
---@param tuples gpuprim.Tuples
---@return gpuprim.Call
return function(gp, internal, tuples)
  ---@class gpuprim.Call: gpuprim.Checks
  ---@field private names string of its parameters and options, between spaces
  ---@field private is_async boolean
  ---@field private place table? the device and the stream, once work has begun
  ---@field private serial integer the device's, before that
  ---@field can_go_in_order boolean from then on: the work is the CPU's, and does not stand for a GPU's
  ---@field private made gpuprim.Sequence[]
  ---@field private is_kept table<gpuprim.Sequence, boolean>
  local Call = require("gpuprim.algorithms.checks")(gp, internal, tuples)
  Call.__index = Call

  ---@param options table<string, any>
  ---@param names string
  ---@param is_async boolean
  ---@return gpuprim.Call
  function Call.new(options, names, is_async)
    return setmetatable(
      { options = options, names = names, is_async = is_async, made = {}, is_kept = {} },
      Call
    )
  end

  --- Frees the temporary vectors, and after an error the results too.
  ---@param failure any
  function Call:__close(failure)
    for _, vector in ipairs(self.made) do
      if failure or not self.is_kept[vector] then
        vector:free()
      end
    end
    if type(failure) == "string" then -- an inner function's parameter means nothing to the user
      local argument, problem = failure:match("^argument '([%w_]+)': (.*)")
      if argument and not self.names:find(" " .. argument .. "[ ?]") then
        error(problem, 0)
      end
    end
  end

  --- Settles the device, and lets the stream follow the option `after`.
  ---@return table place
  function Call:begin()
    if not self.place then
      local stream = self.options.stream
      self.device, self.serial, self.can_go_in_order =
        internal.begin({ device = self.device, stream = stream, after = self.options.after })
      self.place = { device = self.device, stream = stream }
    end
    return self.place
  end

  --- Options for a function of the module that does part of the work.
  ---@param options table?
  ---@return table
  function Call:on(options)
    options = options or {}
    options.stream, options.max_iterations = self:begin().stream, self.options.max_iterations
    return options
  end

  --- As `on`, with what the user has said about the accumulator.
  ---@param options table
  ---@return table
  function Call:folding(options)
    options.init, options.type = self.options.init, options.type or self.options.type
    options.assume_associative = options.assume_associative or self.options.assume_associative
    return self:on(options)
  end

  --- The types that a fold of `values` would work in.
  ---@param values gpuprim.Sequence
  ---@param op any
  ---@param out gpuprim.Sequence? which has a say in them
  ---@return string[]
  function Call:accumulator_types(values, op, out)
    return {
      internal.accumulator_types(values, op, self:folding({ out = out, device = self:begin().device })),
    }
  end

  --- The call frees these at its end, unless it returns them.
  ---@return gpuprim.Sequence[]
  function Call:own(...)
    local vectors = { ... }
    table.move(vectors, 1, #vectors, #self.made + 1, self.made)
    return vectors
  end

  ---@param element_type string
  ---@param length integer
  ---@return gpuprim.Sequence
  function Call:vector(element_type, length)
    return self:own(internal.allocate(element_type, length, self:begin()))[1]
  end

  ---@param types string[]
  ---@param length integer
  ---@return gpuprim.Sequence[]
  function Call:vectors(types, length)
    local list = {}
    for k, element_type in ipairs(types) do
      list[k] = self:vector(element_type, length)
    end
    return list
  end

  ---@param seq gpuprim.Sequence
  ---@param target gpuprim.Sequence
  ---@return gpuprim.Sequence target
  function Call:write(seq, target)
    local _, parts = internal.describe_output(target, "out")
    return gp.transform(seq, tuples.tuple(tuples.parts(parts)), self:on({ out = target }))
  end

  --- The parts of `seq`, each in a new vector.
  ---@param seq gpuprim.Sequence
  ---@param types string[]?
  ---@return gpuprim.Sequence[]
  function Call:store(seq, types)
    local columns = self:vectors(types or { seq:type() }, #seq)
    self:write(seq, tuples.zip(columns))
    return columns
  end

  --- What the algorithm returns: the results, read as asked, or else a future for that.
  ---@param results any[]
  ---@param reading ("scalars"|"index")? an index of 0 reads as nil
  ---@return any ...
  function Call:finish(results, reading)
    for _, result in ipairs(results) do
      self.is_kept[result] = self.is_async or not reading
    end
    local place = self:begin()
    return (self.is_async and internal.finish_async or internal.finish)(
      reading or "vectors",
      self.serial,
      results,
      place
    )
  end

  --- Finishes with the elements of `seq`, in `out` or in new vectors.
  ---@param seq gpuprim.Sequence
  ---@return any ...
  function Call:deliver(seq)
    local out = self.options.out
    return self:finish(out and { self:write(seq, out) } or self:store(seq))
  end

  return Call
end
