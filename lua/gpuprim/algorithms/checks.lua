-- The methods of a Call that check its arguments. A body must use them before it does any work, since the
-- arguments decide the call's device. `argument` is always the parameter's name, for errors. The elements of
-- a zip are tuples, whose values are called parts.
local compat = require("gpuprim.compat")

---@param gp table
---@param internal gpuprim.Internal
---@param tuples gpuprim.Tuples
---@return gpuprim.Checks
return function(gp, internal, tuples)
  ---@class gpuprim.Checks
  ---@field options table<string, any>
  ---@field protected device string?
  local Checks = {}

  ---@param argument string
  ---@param problem string
  function Checks.refuse(argument, problem)
    error("argument '" .. argument .. "': " .. problem)
  end

  ---@param argument string
  ---@param expected string
  ---@param value any
  function Checks.expect(argument, expected, value)
    Checks.refuse(argument, "expected " .. expected .. ", got " .. internal.describe_value(value))
  end

  --- Checks nothing if either length is nil.
  ---@param argument string
  ---@param length integer?
  ---@param expected integer?
  function Checks.check_length(argument, length, expected)
    if length and expected then
      internal.check_length(argument, length, expected)
    end
  end

  --- Calls `work` with the further arguments, and reports its failure as a mistake in `argument`.
  ---@param argument string
  ---@param work function
  ---@return any
  function Checks.blame(argument, work, ...)
    local succeeded, result = pcall(work, ...)
    if not succeeded then
      local row = result:match("^argument '%w+(%[[^']*)': ") or "" -- of nested lists, as in "[2]"
      Checks.refuse(argument .. row, (result:gsub("^argument '[^']*': ", "")))
    end
    return result
  end

  --- The first argument that has a device decides the call's, and all others must agree.
  ---@private
  ---@param argument string
  ---@param device string?
  function Checks:unify_device(argument, device)
    if device and self.device and device ~= self.device then
      internal.check_device(argument, device, self.device)
    end
    self.device = self.device or device
  end

  --- Turns a Lua list into a temporary vector, and gives any other value back. The list fixes the call's device,
  --- so check the sequences that decide it first. Nested lists give flat elements, whose shape `as_given` has.
  ---@param self gpuprim.Call
  ---@param value any
  ---@param argument string
  ---@param element_type string? inferred by default, and i64 for an empty list
  ---@return any
  function Checks.listed(self, value, argument, element_type)
    if type(value) ~= "table" then
      return value
    end
    if type(self.options.out) == "userdata" then
      self:output(self.options.out, "out")
    end
    element_type = element_type or next(value) == nil and not getmetatable(value) and "i64" or nil
    local made = element_type and { Checks.blame(argument, gp.vector, element_type, value, self:begin()) }
      or { Checks.blame(argument, gp.vector, value, self:begin()) }
    self:own(made[1])
    self:flatten(made)
    return made[1]
  end

  --- Checks a sequence that is read.
  ---@param seq any
  ---@param argument string
  ---@param length integer? which it must have
  ---@return string[] types
  function Checks:input(seq, argument, length)
    local device, types = internal.describe_input(seq, argument)
    self:unify_device(argument, device)
    Checks.check_length(argument, length and #seq, length)
    return types
  end

  --- As `input`, for a sequence that must have as many parts as another argument.
  ---@param seq any
  ---@param argument string
  ---@param parts integer
  ---@param other string
  ---@param length integer?
  ---@return string[] types
  function Checks:input_like(seq, argument, parts, other, length)
    local types = self:input(seq, argument, length)
    if #types ~= parts then
      Checks.refuse(
        argument,
        "it has " .. #types .. (#types == 1 and " part" or " parts") .. ", but " .. other .. " has " .. parts
      )
    end
    return types
  end

  --- Checks a sequence, and gives the keys to sort it by: its map by the option `by`, or else itself.
  ---@param seq any
  ---@param argument string
  ---@return gpuprim.Sequence
  function Checks:sort_keys(seq, argument)
    local parts, by = #self:input(seq, argument), self.options.by
    if by == nil then
      return seq
    end
    return Checks.blame("by", gp.map, seq, (self:operator(by, "by", parts)))
  end

  --- As `input`, for a sequence of single values.
  ---@param seq any
  ---@param argument string
  ---@param length integer?
  ---@return string type
  function Checks:single(seq, argument, length)
    local types = self:input(seq, argument, length)
    internal.check_one_part(seq, argument)
    return types[1]
  end

  ---@param seq any
  ---@param argument string
  ---@param length integer?
  ---@return string type
  function Checks:integers(seq, argument, length)
    local found = self:single(seq, argument, length)
    if not found:find("^[iu]") then
      Checks.refuse(argument, "expected integers, got a sequence of " .. found)
    end
    return found
  end

  --- Checks a sequence that is written. It may be nil.
  ---@param seq any
  ---@param argument string
  ---@param parts integer? how many it must have
  ---@param length integer?
  ---@return integer? length nil if all its parts are discarded
  function Checks:output(seq, argument, parts, length)
    if seq == nil then
      return nil
    end
    local device, _, own_length = internal.describe_output(seq, argument)
    self:unify_device(argument, device)
    if parts then
      internal.check_output_parts(seq, argument, parts)
    end
    Checks.check_length(argument, own_length, length)
    return own_length
  end

  --- Checks `out` and `count` for an algorithm whose result's length depends on the data. With `count`, the
  --- length is written to that vector. Without it, the call must wait for the length, which a recording
  --- cannot do.
  ---@return gpuprim.Sequence? out
  ---@return gpuprim.Sequence? count
  function Checks:check_out_and_count()
    local out, count = self.options.out, self.options.count
    self:output(out, "out")
    if count == nil then
      internal.expect_length()
      return out, nil
    end
    self:integers(count, "count", 1)
    if out == nil then
      Checks.refuse("count", "it needs the option 'out' too")
    elseif not internal.is_stored(count) then
      Checks.refuse("count", "expected a vector of one integer, got a view")
    elseif internal.overlap(out, count) then
      Checks.refuse("out", "two ranges that are written overlap")
    end
    return out, count
  end

  ---@param op any
  ---@param argument string
  ---@param arity integer
  ---@return gpuprim.Operator
  ---@return boolean is_named
  function Checks:operator(op, argument, arity)
    local device, checked, is_named = internal.describe_operator(op, argument, arity)
    self:unify_device(argument, device)
    return checked, is_named
  end

  --- Checks the operator of a scan or a reduction. The default is "add".
  ---@param op any
  ---@param parts integer
  ---@return gpuprim.Operator
  function Checks:combining(op, parts)
    internal.check_not_number(op)
    return (self:operator(op == nil and "add" or op, "op", 2 * parts))
  end

  --- Checks an operator on two tuples, and returns a function that composes it with their parts. A named
  --- operator is applied to each pair of parts separately.
  ---@param op any
  ---@param parts integer
  ---@return fun(left: gpuprim.Operator[], right: gpuprim.Operator[]): gpuprim.Operator[]
  function Checks:binary(op, parts)
    if compat.math_type(op) then
      Checks.expect("op", "an operator", op)
    end
    local checked, is_named = self:operator(op, "op", 2 * parts)
    return function(left, right)
      local results = {}
      local whole = not is_named and Checks.blame("op", checked, tuples.tuple(left), tuples.tuple(right))
      for k = 1, parts do
        results[k] = whole and Checks.blame("op", gp["_" .. k], whole)
          or Checks.blame("op", checked, left[k], right[k])
      end
      if whole and pcall(gp["_" .. parts + 1], whole) then
        Checks.refuse("op", "it gives more than " .. parts .. (parts == 1 and " value" or " values"))
      end
      return results
    end
  end

  ---@param mask any
  ---@param argument string
  ---@param length integer
  function Checks:mask(mask, argument, length)
    local found = self:single(mask, argument, length)
    if found ~= "bool" then
      Checks.refuse(argument, "expected bools, got a sequence of " .. found)
    end
  end

  --- As `predicate`, but `pred` may also be a sequence or a list of bools, which then becomes one more part after those
  --- of `seq`.
  ---@param self gpuprim.Call
  ---@param seq gpuprim.Sequence
  ---@param pred any
  ---@param parts integer
  ---@return gpuprim.Operator holds
  ---@return gpuprim.Sequence source the sequence whose parts are the arguments of `holds`
  function Checks.condition(self, seq, pred, parts)
    if type(pred) == "table" and type(rawget(pred, 1)) == "boolean" then
      pred = self:listed(pred, "pred", "bool")
    elseif getmetatable(pred) ~= "gpuprim.vector" then
      return self:predicate(seq, pred, parts), seq
    end
    self:mask(pred, "pred", #seq)
    Checks.blame("pred", gp.zip, self:as_given(seq), self:as_given(pred)) -- which compares their shapes
    return tuples.parts(1, parts)[1], gp.zip(seq, pred)
  end

  --- Checks a sequence and its predicate or mask, and gives a view of the bool for each element.
  ---@param self gpuprim.Call
  ---@param seq any
  ---@param pred any
  ---@return gpuprim.Sequence
  function Checks.flags(self, seq, pred)
    local holds, source = self:condition(seq, pred, #self:input(seq, "seq"))
    return source:map(holds)
  end

  --- Checks a predicate, and gives it as a composition of the parts of `seq`. Without `pred`, the elements of
  --- `seq` must be bools themselves.
  ---@param seq gpuprim.Sequence
  ---@param pred any
  ---@param parts integer
  ---@return gpuprim.Operator
  function Checks:predicate(seq, pred, parts)
    local argument = pred == nil and "seq" or "pred"
    local test = pred == nil and tuples.tuple(tuples.parts(parts)) or self:operator(pred, argument, parts)
    local types = self:input(Checks.blame(argument, gp.map, seq, test), argument)
    if #types > 1 then
      Checks.refuse(argument, "a predicate gives one bool, not " .. #types .. " results")
    elseif types[1] ~= "bool" then
      Checks.refuse(argument, "a predicate must give a bool, not " .. types[1] .. "; compare, as in _1:ne(0)")
    end
    return test(compat.unpack(tuples.parts(parts)))
  end

  --- Checks one element that the user gave as a value, or for a zip as a list.
  --- Gives an operand for each part.
  ---@param x any
  ---@param argument string
  ---@param parts integer
  ---@return any[]
  function Checks:element(x, argument, parts)
    if parts > 1 and (type(x) ~= "table" or compat.rawlen(x) ~= parts) then
      Checks.expect(argument, "a list of " .. parts .. " values, one for each part of the zip", x)
    end
    local operands = {}
    for k = 1, parts do
      local value = x
      if parts > 1 then
        value = rawget(x, k)
      end
      if getmetatable(value) == "gpuprim.operator" then
        self:single(Checks.blame(argument, gp.constant, value, 1), argument)
      elseif not compat.math_type(value) and type(value) ~= "boolean" then
        Checks.expect(argument, "a number or a boolean", value)
      end
      -- An operation on plain Lua values would be computed at once, so each becomes an operator. A number
      -- still takes its type from what it meets.
      operands[k] = type(value) == "boolean" and gp.op.bool(value) or self:operator(value, argument, 0)
    end
    return operands
  end

  --- As `element`, for one that will be stored.
  --- It is cast to these types, and a plain Lua value must fit its type.
  ---@param x any
  ---@param argument string
  ---@param types string[]
  ---@return gpuprim.Operator[]
  function Checks:stored_element(x, argument, types)
    local operands = self:element(x, argument, #types)
    for k, element_type in ipairs(types) do
      local given = rawget(#types > 1 and x or { x }, k)
      if type(given) ~= "userdata" then
        internal.check_element(given, argument, element_type)
      end
    end
    return tuples.cast(operands, types)
  end

  return Checks
end
