-- Wraps an algorithm's body in a function that separates the arguments from the options, has the
-- options checked, and gives the body a new Call.
local compat = require("gpuprim.compat")

local COMMON_OPTIONS = " max_iterations check float fast stream"

---@param internal gpuprim.Internal
---@param Call gpuprim.Call
return function(internal, Call)
  ---@param parameters string their names. The last may be left out before the options if it ends in "?"
  ---@param options string the names of the options, besides the common ones
  ---@param body function
  ---@param is_async boolean
  ---@return function
  local function entry(parameters, options, body, is_async)
    options = options .. COMMON_OPTIONS .. (is_async and " after" or "")
    local allowed = 0
    for name in options:gmatch("%S+") do
      allowed = allowed + internal.options[name]
    end
    local names = " " .. parameters .. " " .. options .. " "
    local most, may_skip = select(2, parameters:gsub("%S+", "")), parameters:sub(-1) == "?"
    return function(...)
      local arguments = { ... }
      local count = may_skip and type(arguments[most]) == "table" and most - 1 or most
      internal.check_argument_count(count + 1, ...)
      if is_async then
        internal.expect_future()
      end
      local call = Call.new(internal.read_options(allowed, arguments[count + 1]), names, is_async)
      call:flatten(arguments)
      call:flatten(call.options)
      return internal.call_and_close(Call.close, Call.run, call, body, compat.unpack(arguments, 1, count))
    end
  end

  return entry
end
