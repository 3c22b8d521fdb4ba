-- The class Call: one call of an algorithm that is written in Lua. It knows the call's device and stream,
-- frees its temporary vectors, and returns its results. It also has the methods of checks.lua.
local compat = require("gpuprim.compat")

---@param gp table
---@param internal gpuprim.Internal
---@param tuples gpuprim.Tuples
---@return gpuprim.Call
return function(gp, internal, tuples)
  ---@class gpuprim.Call: gpuprim.Checks
  ---@field private names string those of its parameters and options, with a space on both sides of each
  ---@field is_async boolean
  ---@field private former_float string? the default of `float` before the call, if that has changed it
  ---@field private location table? the options `device` and `stream`, once `begin` has run
  ---@field private serial integer the number of the device's latest launch before this call
  ---@field private is_for_cpu boolean set by `begin`
  ---@field is_precompiling true? set by `begin`
  ---@field private temporaries table<gpuprim.Sequence, boolean> false for those that have become results
  ---@field private shaped table<gpuprim.Sequence, gpuprim.Sequence>? what the user gave, for each flattened argument
  local Call = require("gpuprim.algorithms.checks")(gp, internal, tuples)
  Call.__index = Call
  local configure, free = gp.configure, internal.methods.free
  local identities = {} -- by the number of parts, the operator that gives its arguments
  local main_locations = {} -- for each device, the location of its calls without the option `stream`

  ---@param options table<string, any>
  ---@param names string
  ---@param is_async boolean
  ---@return gpuprim.Call
  function Call.new(options, names, is_async)
    -- The fields that are nil reserve room, since a table that grows would cost a small call dearly.
    local call = {
      options = options,
      names = names,
      is_async = is_async,
      temporaries = {},
      device = nil,
      location = nil,
      serial = nil,
      is_for_cpu = nil,
    }
    return setmetatable(call, Call)
  end

  --- Replaces each shape among the arguments or options by its flat elements, which are all that a body sees.
  ---@param given table
  function Call:flatten(given)
    for key, value in next, given do
      if type(value) == "userdata" and internal.is_shaped(value) then
        self.shaped, given[key] = self.shaped or {}, gp.flat(value)
        self.shaped[given[key]] = value
      end
    end
  end

  --- The argument as the user gave it, with its shape.
  ---@param seq gpuprim.Sequence
  ---@return gpuprim.Sequence
  function Call:as_given(seq)
    return self.shaped and self.shaped[seq] or seq
  end

  --- Runs an algorithm's body. The option `float` is the default meanwhile, since it decides the types of
  --- views, which the body asks for in many ways.
  ---@param body function
  ---@return any ...
  function Call:run(body, ...)
    if self.options.float then
      self.former_float = configure({ float = self.options.float }).float
    end
    return body(self, ...)
  end

  --- Frees the temporary vectors, and after an error the results too. If a failure blames an argument of some
  --- inner function, that name is removed, since it would mean nothing to the user.
  ---@param has_failed boolean
  ---@param raised any the error, if it has
  function Call:close(has_failed, raised)
    if self.former_float then
      configure({ float = self.former_float })
    end
    for vector, is_temporary in next, self.temporaries do
      if has_failed or is_temporary then
        free(vector)
      end
    end
    local failure = has_failed and internal.failure_value(raised)
    if failure then
      local argument, problem = failure:match("^argument '([%w_]+)': (.*)")
      if argument and not self.names:find(" " .. argument .. "[ ?]") then
        error(problem)
      end
    end
  end

  --- Fixes the device, and makes the stream wait for the option `after`. It runs by itself before the first
  --- work, so all arguments must have been checked by then.
  ---@return table location which other calls may share, so it must not be changed
  function Call:begin()
    if self.location then
      return self.location
    end
    local stream, after, device = self.options.stream, self.options.after, self.device
    local is_plain = stream == nil and after == nil
    local location = is_plain and main_locations[device]
    self.device, self.serial, self.is_for_cpu, self.is_precompiling =
      internal.begin(location or { device = device, stream = stream, after = after })
    self.location = location or { device = self.device, stream = stream }
    if is_plain then
      main_locations[self.device] = self.location
    end
    return self.location
  end

  --- Whether the body may take steps that suit only the CPU. During gp.precompile it may not, because the CPU must
  --- then make the calls that a GPU would.
  ---@return boolean
  function Call:suits_cpu()
    self:begin()
    return self.is_for_cpu
  end

  --- Whether the body may read a value from the device. With `out`, users rely on a call not to wait.
  ---@return boolean
  function Call:can_wait()
    return not (self.is_async or self.options.out or internal.is_recording())
  end

  --- The options for an inner call that runs no operator, and so takes only the stream.
  ---@return table
  function Call:stream_option()
    return { stream = self:begin().stream }
  end

  --- Adds the call's stream, max_iterations, check and fast to the options for an inner call that runs an operator.
  ---@param options table?
  ---@return table
  function Call:inner_options(options)
    options = options or {}
    local given = self.options
    options.stream, options.max_iterations = self:begin().stream, given.max_iterations
    options.check, options.fast = given.check, given.fast
    return options
  end

  --- The option `check`, or its default.
  ---@return boolean
  function Call:is_checked()
    return self.options.check or self.options.check == nil and configure().check
  end

  --- The option `fast`, or its default.
  ---@return boolean
  function Call:is_fast()
    return self.options.fast or self.options.fast == nil and configure().fast
  end

  --- As inner_options, for a scan or a reduction. It also passes on the user's options for the accumulator.
  ---@param options table
  ---@return table
  function Call:fold_options(options)
    local given = self.options
    options.init, options.type = given.init, options.type or given.type
    options.assume_associative = options.assume_associative or given.assume_associative
    return self:inner_options(options)
  end

  --- The types that a fold of `values` would work in.
  ---@param values gpuprim.Sequence
  ---@param op any
  ---@param out gpuprim.Sequence? whose types may decide them
  ---@return string[]
  function Call:accumulator_types(values, op, out)
    return {
      internal.accumulator_types(values, op, self:fold_options({ out = out, device = self:begin().device })),
    }
  end

  --- Makes vectors temporary: the call frees them at its end, unless it returns them.
  ---@return gpuprim.Sequence[]
  function Call:own(...)
    local vectors = { ... }
    for k = 1, #vectors do
      self.temporaries[vectors[k]] = true
    end
    return vectors
  end

  --- A temporary vector, uninitialized.
  ---@param element_type string
  ---@param length integer
  ---@return gpuprim.Sequence
  function Call:vector(element_type, length)
    local vector = internal.allocate(element_type, length, self:begin())
    self.temporaries[vector] = true
    return vector
  end

  ---@param types string[]
  ---@param length integer
  ---@return gpuprim.Sequence[]
  function Call:vectors(types, length)
    local list = {}
    for k = 1, #types do
      list[k] = self:vector(types[k], length)
    end
    return list
  end

  --- Copies the elements of `seq` into `target`, casting if need be.
  ---@param seq gpuprim.Sequence
  ---@param target gpuprim.Sequence
  ---@return gpuprim.Sequence target
  function Call:write(seq, target)
    local _, parts = internal.describe_output(target, "out")
    identities[parts] = identities[parts] or tuples.tuple(tuples.parts(parts))
    return gp.transform(seq, identities[parts], self:inner_options({ out = target }))
  end

  --- Computes `seq` into temporary vectors, one for each part.
  ---@param seq gpuprim.Sequence
  ---@param types string[]?
  ---@return gpuprim.Sequence[]
  function Call:store(seq, types)
    local columns = self:vectors(types or { seq:type() }, #seq)
    self:write(seq, tuples.zip(columns))
    return columns
  end

  --- `seq` itself if it is stored, and otherwise a temporary vector with its elements.
  ---@param seq gpuprim.Sequence of one part
  ---@return gpuprim.Sequence
  function Call:stored(seq)
    return internal.is_stored(seq) and seq or self:store(seq)[1]
  end

  --- As `finish`, but each result gets these lengths. With only one, it stays a plain sequence.
  ---@param results gpuprim.Sequence[]
  ---@param shape integer[]
  ---@return any ...
  function Call:finish_shaped(results, shape)
    if #shape > 1 then
      self.shaped = self.shaped or {}
      for _, result in ipairs(results) do
        self.shaped[result] = gp.reshape(result, compat.unpack(shape))
      end
    end
    return self:finish(results)
  end

  --- Gives what the algorithm returns: the results, or in gp.async a future for them. With `read_as`, each
  --- result is a vector of one element, and that element is returned.
  ---@param results any[]
  ---@param read_as ("scalars"|"index")? an index of 0 means "not found", and is returned as nil
  ---@return any ...
  function Call:finish(results, read_as)
    local location, are_kept = self:begin(), self.is_async or not read_as
    for k = 1, are_kept and #results or 0 do
      local result = results[k]
      results[k] = self:as_given(result)
      if self.temporaries[result] then
        self.temporaries[result] = false
      end
    end
    if are_kept and not self.is_async then
      return results[1], compat.unpack(results, 2)
    end
    return (self.is_async and internal.finish_async or internal.finish)(
      read_as or "vectors",
      self.serial,
      results,
      location
    )
  end

  --- As finish, with the elements of `seq` as the result.
  --- They go to the option `out`, or else to new vectors.
  ---@param seq gpuprim.Sequence
  ---@return any ...
  function Call:deliver(seq)
    local out = self.options.out
    return self:finish(out and { self:write(seq, out) } or self:store(seq))
  end

  return Call
end
