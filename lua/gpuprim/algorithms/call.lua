-- One call of an algorithm: its arguments' checks, its device and stream, the vectors that it makes,
-- and how it returns. A body checks all its arguments first, since they decide the device.

---@param gp table
---@param internal gpuprim.Internal
---@param tuples gpuprim.Tuples
---@return gpuprim.Call
return function(gp, internal, tuples)
  ---@class gpuprim.Call
  ---@field options table<string, any>
  ---@field private is_async boolean
  ---@field private device string?
  ---@field private place table? the device and the stream, once work has begun
  ---@field private serial integer the device's, before that
  ---@field private made gpuprim.Sequence[]
  ---@field private is_kept table<gpuprim.Sequence, boolean>
  local Call = {}
  Call.__index = Call

  ---@param options table<string, any>
  ---@param is_async boolean
  ---@return gpuprim.Call
  function Call.new(options, is_async)
    return setmetatable({ options = options, is_async = is_async, made = {}, is_kept = {} }, Call)
  end

  --- Frees the temporary vectors, and after an error the results too.
  ---@param failure any
  function Call:__close(failure)
    for _, vector in ipairs(self.made) do
      if failure or not self.is_kept[vector] then
        vector:free()
      end
    end
  end

  ---@param argument string
  ---@param problem string
  function Call.refuse(argument, problem)
    error("argument '" .. argument .. "': " .. problem, 0)
  end

  ---@param argument string
  ---@param expected string
  ---@param value any
  function Call.expect(argument, expected, value)
    Call.refuse(argument, "expected " .. expected .. ", got " .. internal.describe_value(value))
  end

  ---@param argument string
  ---@param length integer?
  ---@param expected integer
  function Call.check_length(argument, length, expected)
    if length and length ~= expected then
      Call.refuse(argument, "wrong length: expected " .. expected .. ", got " .. length)
    end
  end

  --- Calls `work`, and lays its errors to the argument.
  ---@param argument string
  ---@param work function
  ---@return any
  function Call.blame(argument, work, ...)
    local succeeded, result = pcall(work, ...)
    if not succeeded and type(result) == "string" then
      Call.refuse(argument, (result:gsub("^argument '[^']*': ", "")))
    elseif not succeeded then
      error(result, 0)
    end
    return result
  end

  ---@private
  ---@param argument string
  ---@param device string?
  function Call:meet(argument, device)
    if device and self.device and device ~= self.device then
      local places = "a vector is on " .. device .. ", but the call runs on " .. self.device
      Call.refuse(argument, "devices are mixed: " .. places .. " (move it with :to)")
    end
    self.device = self.device or device
  end

  --- Checks a sequence that is read.
  ---@param seq any
  ---@param argument string
  ---@param length integer? which it must have
  ---@return string[] types
  function Call:input(seq, argument, length)
    local device, types = internal.describe_input(seq, argument)
    self:meet(argument, device)
    Call.check_length(argument, #seq, length or #seq)
    return types
  end

  --- As `input`, for a sequence that must have as many parts as another argument.
  ---@param seq any
  ---@param argument string
  ---@param parts integer
  ---@param other string
  ---@param length integer?
  ---@return string[] types
  function Call:input_like(seq, argument, parts, other, length)
    local types = self:input(seq, argument, length)
    if #types ~= parts then
      Call.refuse(
        argument,
        "it has " .. #types .. (#types == 1 and " part" or " parts") .. ", but " .. other .. " has " .. parts
      )
    end
    return types
  end

  --- Checks a sequence, and gives what it is sorted by.
  ---@param seq any
  ---@param argument string
  ---@return gpuprim.Sequence
  function Call:sort_keys(seq, argument)
    local parts, by = #self:input(seq, argument), self.options.by
    if by == nil then
      return seq
    end
    return Call.blame("by", gp.map, seq, (self:operator(by, "by", parts)))
  end

  --- As `input`, for a sequence of single values.
  ---@param seq any
  ---@param argument string
  ---@param length integer?
  ---@return string type
  function Call:single(seq, argument, length)
    local types = self:input(seq, argument, length)
    if #types > 1 then
      Call.refuse(argument, "expected single values, got tuples of " .. #types)
    end
    return types[1]
  end

  ---@param seq any
  ---@param argument string
  ---@param length integer?
  ---@return string type
  function Call:integers(seq, argument, length)
    local found = self:single(seq, argument, length)
    if not found:find("^[iu]") then
      Call.refuse(argument, "expected integers, got a sequence of " .. found)
    end
    return found
  end

  --- Checks a sequence that is written, if there is one.
  ---@param seq any
  ---@param argument string
  ---@param parts integer? how many it must have
  ---@param length integer?
  ---@return integer? length nil if all its parts are discarded
  function Call:output(seq, argument, parts, length)
    if seq == nil then
      return nil
    end
    local device, own_parts, own_length = internal.describe_output(seq, argument)
    self:meet(argument, device)
    if parts and parts ~= own_parts then
      Call.refuse(
        argument,
        "it takes " .. own_parts .. " of the " .. parts .. " results; give a zip with one part for each"
      )
    end
    if length then
      Call.check_length(argument, own_length, length)
    end
    return own_length
  end

  --- The options of an algorithm whose result's length depends on the data.
  ---@return gpuprim.Sequence? out
  ---@return gpuprim.Sequence? count
  function Call:check_out_and_count()
    local out, count = self.options.out, self.options.count
    self:output(out, "out")
    if count == nil then
      return out, nil
    end
    self:integers(count, "count", 1)
    if out == nil then
      Call.refuse("count", "it needs the option 'out' too")
    elseif not internal.is_stored(count) then
      Call.refuse("count", "expected a vector of one integer, got a view")
    end
    return out, count
  end

  ---@param op any
  ---@param argument string
  ---@param arity integer
  ---@return gpuprim.Operator
  ---@return boolean is_named
  function Call:operator(op, argument, arity)
    local device, checked, is_named = internal.describe_operator(op, argument, arity)
    self:meet(argument, device)
    return checked, is_named
  end

  --- The operator of a fold, which adds if none is given.
  ---@param op any
  ---@param parts integer
  ---@return gpuprim.Operator
  function Call:combining(op, parts)
    if type(op) == "number" then
      Call.refuse("op", "a number combines nothing; to start from it, write { init = " .. op .. " }")
    end
    return (self:operator(op == nil and "add" or op, "op", 2 * parts))
  end

  --- An operator on two tuples, as a function of their parts. A named one applies to each pair.
  ---@param op any
  ---@param parts integer
  ---@return fun(left: gpuprim.Operator[], right: gpuprim.Operator[]): gpuprim.Operator[]
  function Call:binary(op, parts)
    local checked, is_named = self:operator(op, "op", 2 * parts)
    return function(left, right)
      local results = {}
      local whole = not is_named and Call.blame("op", checked, tuples.tuple(left), tuples.tuple(right))
      for k = 1, parts do
        results[k] = whole and Call.blame("op", gp["_" .. k], whole)
          or Call.blame("op", checked, left[k], right[k])
      end
      if whole and pcall(gp["_" .. parts + 1], whole) then
        Call.refuse("op", "it gives more than " .. parts .. (parts == 1 and " value" or " values"))
      end
      return results
    end
  end

  --- A composition from the parts of `seq` to a bool. Without `pred`, `seq` holds the bools.
  ---@param seq gpuprim.Sequence
  ---@param pred any
  ---@param parts integer
  ---@return gpuprim.Operator
  function Call:predicate(seq, pred, parts)
    local argument = pred == nil and "seq" or "pred"
    local test = pred == nil and tuples.tuple(tuples.parts(parts)) or self:operator(pred, argument, parts)
    local types = self:input(Call.blame(argument, gp.map, seq, test), argument)
    if #types > 1 then
      Call.refuse(argument, "a predicate gives one bool, not " .. #types .. " results")
    elseif types[1] ~= "bool" then
      Call.refuse(argument, "a predicate must give a bool, not " .. types[1] .. "; compare, as in _1:ne(0)")
    end
    return test(table.unpack(tuples.parts(parts)))
  end

  --- One element as an operand for each part. For a zip that is a list.
  ---@param x any
  ---@param argument string
  ---@param parts integer
  ---@return any[]
  function Call:element(x, argument, parts)
    if parts > 1 and (type(x) ~= "table" or rawlen(x) ~= parts) then
      Call.expect(argument, "a list of " .. parts .. " values, one for each part of the zip", x)
    end
    local operands = {}
    for k = 1, parts do
      local value = x
      if parts > 1 then
        value = rawget(x, k)
      end
      if getmetatable(value) == "gpuprim.operator" then
        self:single(Call.blame(argument, gp.constant, value, 1), argument)
      elseif type(value) ~= "number" and type(value) ~= "boolean" then
        Call.expect(argument, "a number or a boolean", value)
      end
      -- As an operator a number still adapts its type, but Lua no longer computes with it.
      operands[k] = type(value) == "boolean" and gp.op.bool(value) or self:operator(value, argument, 0)
    end
    return operands
  end

  --- As `element`, for one that is stored: it gets these types, which Lua values must fit.
  ---@param x any
  ---@param argument string
  ---@param types string[]
  ---@return gpuprim.Operator[]
  function Call:stored_element(x, argument, types)
    local operands = self:element(x, argument, #types)
    for k, element_type in ipairs(types) do
      local given = rawget(#types > 1 and x or { x }, k)
      if type(given) ~= "userdata" then
        internal.check_element(given, argument, element_type)
      end
      operands[k] = gp.op[element_type](operands[k])
    end
    return operands
  end

  --- Settles the device, and lets the stream follow the option `after`.
  ---@return table place
  function Call:begin()
    if not self.place then
      local stream = self.options.stream
      self.device, self.serial =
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
    options.stream, options.max_turns = self:begin().stream, self.options.max_turns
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
