-- Wraps an algorithm's body in a function that separates the arguments from the options, has the
-- options checked, and gives the body a new Call.
local compat = require("gpuprim.compat")

local COMMON_OPTIONS = " max_iterations check float fast stream"

--- A table with a first element is a list, and so an argument.
---@param value any
---@return boolean
local function is_options(value)
  return type(value) == "table" and rawget(value, 1) == nil
end

--- Makes the function that says how many of the values given to a call come before its options.
---@param parameters string
---@param most integer how many of them have names
---@return fun(values: any[], given: integer): integer
local function argument_counter(parameters, most)
  local least = most - select(2, parameters:gsub("?", ""))
  if parameters:sub(-3) == "..." then
    return function(values, given)
      local ends_in_options = values[given] == nil or is_options(values[given])
      return math.max(least, ends_in_options and given - 1 or given)
    end
  end
  return function(values)
    for count = least, most - 1 do
      if is_options(values[count + 1]) then
        return count
      end
    end
    return most
  end
end

---@param internal gpuprim.Internal
---@param Call gpuprim.Call
return function(internal, Call)
  ---@param parameters string their names. The last ones may end in "?", and can then be left out before the
  --- options. A final "..." stands for any number of further arguments.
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
    local most = select(2, parameters:gsub("[%w_]+", ""))
    local count_arguments = argument_counter(parameters, most)
    return function(...)
      local given = select("#", ...)
      if given <= most and not is_async and internal.are_plain(...) then -- the usual call, which has no options
        return internal.call_and_close(Call.close, body, Call.new({}, names, false), ...)
      end
      local arguments = { ... }
      local count = count_arguments(arguments, given)
      local given_options = arguments[count + 1]
      if given > count + 1 then
        internal.check_argument_count(count + 1, ...)
      end
      if is_async then
        internal.expect_future()
      end
      local call = Call.new(
        given_options == nil and {} or internal.read_options(allowed, given_options),
        names,
        is_async
      )
      call:flatten(arguments)
      if given_options then
        call:flatten(call.options)
      end
      return internal.call_and_close(Call.close, Call.run, call, body, compat.unpack(arguments, 1, count))
    end
  end

  return entry
end
