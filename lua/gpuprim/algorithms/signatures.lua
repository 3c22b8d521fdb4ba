-- Makes an algorithm's body a function that checks how it is called.

local FLAGS = { descending = true, unique = true, assume_associative = true }
local LOOP_LIMITS = { max_iterations = true, max_turns = true } -- the second is the older name
local COMMON_OPTIONS = " max_iterations max_turns stream"

---@param text string
---@return string[]
local function words(text)
  local list = {}
  for word in text:gmatch("%S+") do
    list[#list + 1] = word
  end
  return list
end

---@param internal gpuprim.Internal
---@param Call gpuprim.Call
return function(internal, Call)
  ---@param given any
  ---@param allowed table<string|integer, string|true> the names, as a list and as a set
  ---@return table options a copy, without what a metatable might add
  local function check_options(given, allowed)
    local options = {}
    if allowed.by and (type(given) == "function" or type(given) == "string") then
      Call.refuse(
        "options",
        "sorts take no comparison; write { descending = true }, or { by = op } to compute keys"
      )
    elseif given ~= nil and type(given) ~= "table" then
      Call.expect("options", "a table", given)
    end
    for name, value in next, given or options do
      if type(name) ~= "string" or not allowed[name] then
        error(internal.unknown_option(name, allowed), 0)
      elseif FLAGS[name] and type(value) ~= "boolean" then
        Call.expect(name, "true or false", value)
      elseif LOOP_LIMITS[name] and (type(value) == "number" and math.tointeger(value) or 0) < 1 then
        Call.expect(name, "an integer of at least 1", value)
      end
      options[name] = value
    end
    if options.max_iterations and options.max_turns then
      Call.refuse("max_turns", "this is an older name of max_iterations; give only one")
    end
    options.max_iterations, options.max_turns = options.max_iterations or options.max_turns, nil
    return options
  end

  ---@param parameters string the last may be left out before the options if it ends in "?"
  ---@param options string
  ---@param body function
  ---@param is_async boolean
  ---@return function
  local function entry(parameters, options, body, is_async)
    local allowed = words(options .. COMMON_OPTIONS .. (is_async and " after" or "")) --[[@as table]]
    for _, name in ipairs(allowed) do
      allowed[name] = true
    end
    local names = " " .. parameters .. " " .. table.concat(allowed, " ") .. " "
    local most, may_skip = #words(parameters), parameters:sub(-1) == "?"
    return function(...)
      local arguments = table.pack(...)
      local count = may_skip and type(arguments[most]) == "table" and most - 1 or most
      for k = arguments.n, count + 2, -1 do
        if arguments[k] ~= nil then
          error("too many arguments: the last is " .. internal.describe_value(arguments[k]), 0)
        end
      end
      if is_async then
        internal.expect_future()
      end
      local call <close> = Call.new(check_options(arguments[count + 1], allowed), names, is_async)
      return body(call, table.unpack(arguments, 1, count))
    end
  end

  return entry
end
