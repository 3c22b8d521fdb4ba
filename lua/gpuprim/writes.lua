-- gp.atomic and gp.op.array. The compiler knows these functions, and never calls them. What they do here is for plain
-- Lua, so that a function which uses them can be tried on its own.
local compat = require("gpuprim.compat")

---@param gp table
---@param internal gpuprim.Internal
return function(gp, internal)
  local for_each, describe = gp.for_each, internal.describe_value

  local atomics = {}
  for name in ("add min max band bor bxor"):gmatch("%S+") do
    local operation = gp.op[name]
    atomics[name] = internal.public("atomic." .. name, function(...)
      internal.check_argument_count(3, ...)
      local v, i, x = ...
      if not compat.tointeger(i) then
        error("argument 'i': expected an integer, got " .. describe(i))
      elseif not compat.math_type(x) and type(x) ~= "boolean" then
        error("argument 'x': expected a number, got " .. describe(x))
      elseif type(v) == "table" then
        v[i] = operation(v[i], x)
        return
      end
      internal.describe_output(v, "v")
      internal.check_one_part(v, "v")
      for_each(1, function()
        atomics[name](v, i, x)
      end)
    end)
  end

  gp.atomic = {} -- a copy, since a script may change it
  for name, combine in pairs(atomics) do
    gp.atomic[name] = combine
  end

  gp.op.array = internal.public("op.array", function(...)
    internal.check_argument_count(2, ...)
    local element_type, length = ...
    local count, zeros = compat.tointeger(length), {}
    if not count or count < 0 or count > internal.limits.list_length then
      local problem = "argument 'n': expected an integer from 0 to %d, got %s"
      error(problem:format(internal.limits.list_length, describe(length)))
    end
    if element_type ~= "bool" then
      internal.check_element(0, "type", element_type)
    end
    for k = 1, count do
      zeros[k] = element_type ~= "bool" and (element_type:find("^f") and 0.0 or 0)
    end
    return zeros
  end)
end
