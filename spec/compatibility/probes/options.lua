-- Calls each released function with each of its options, as a function, a method and in gp.async.
-- The fact is a digest of the results and of the vectors that the call was given, so an option that
-- changes those cannot be silently ignored. results.lua shows the effects of the other options.
local facts = require("spec.compatibility.facts")
local gp = require("gpuprim")
local released = require("spec.compatibility.released")
local _1 = gp._1

-- Valid as values, keys, counts, indices and the starts of segments.
local RISING, SHUFFLED = { 1, 2, 2, 3, 5, 5, 7, 8 }, { 5, 5, 1, 8, 2, 2, 7, 3 }

-- check.lua tries the first. The release documents the second, but refuses it.
local LEFT_OUT = { ["precompile arch"] = true, ["plot max_turns"] = true }

local function sequence(entry, parameter, option)
  local needs_order = entry.name:find("bound$") or entry.name:find("^merge") or entry.name:find("^set_")
  if needs_order or entry.name == "binary_search" or entry.name == "is_sorted" or parameter == "starts" then
    return gp.vector("i32", RISING):sort({ descending = option == "descending" })
  end
  return option == "unique" and gp.range(8):reversed():cast("i32") or gp.vector("i32", SHUFFLED)
end

local function arguments_for(entry, option)
  local by_name = { f = _1 * 2, g = _1 * 3, op = _1 + 1, pred = _1:gt(2), type = "u8", bytes = "abc" }
  by_name.device, by_name.bins, by_name.lo, by_name.hi = gp.device(), 3, 0, 9
  local arguments = {}
  for k, parameter in ipairs(entry.signatures[1].parameters) do
    if parameter.type == "Recording" then
      arguments[k] = gp.record(function() end)
    elseif parameter.type:find("^Sequence") then
      arguments[k] = sequence(entry, parameter.name, option)
    elseif not parameter.is_optional or parameter.name == "pred" then
      arguments[k] = by_name[parameter.name] or 2
    end
  end
  return arguments
end

local function is_vector(value)
  return getmetatable(value) == "gpuprim.vector"
end

--- An `out` with room for the results that the call gives without options.
local function out_for(entry)
  local parts = {}
  for k, result in ipairs({ gp[entry.name](table.unpack(arguments_for(entry))) }) do
    local length = entry.name == "partition" and 8 or is_vector(result) and #result or 1
    parts[k] = gp.vector("f64", length, 77)
  end
  parts[1] = parts[1] or gp.vector("f64", 1, 77) -- for an index that was nil
  return #parts > 1 and gp.zip(table.unpack(parts)) or parts[1], parts
end

--- The option's value, and a list of the vectors that the call writes through it.
local function value_for(entry, option, device)
  if option == "out" then
    return out_for(entry)
  elseif option == "count" then
    local count = gp.vector("i64", 1)
    return count, { count }
  end
  local makers = {
    stream = gp.stream,
    after = function()
      return gp.async.vector("u8", 1)
    end,
    keys = function()
      return gp.vector("i32", RISING)
    end,
    mask = function()
      return gp.range(8):transform(_1:gt(4))
    end,
  }
  local values = { by = -_1, device = device, init = 100, max_turns = 50, op = "add", type = "f64" }
  values.kind, values.width, values.height = "histogram", 5, 3
  return makers[option] and makers[option]() or values[option] or true, {}
end

local function show(value)
  if getmetatable(value) == getmetatable(_1) then -- a generator, in the digits that all devices share
    return ("%s %.3f"):format(gp.range(1):map(value):type(), value(1))
  elseif is_vector(value) and pcall(value.tobytes, value) then
    return value:type() .. value:tobytes()
  elseif type(value) == "table" and value.mean then
    return tostring(value)
  elseif type(value) == "table" then
    return table.concat(value, " ")
  end
  return type(value) == "userdata" and "object" or ("%q"):format(value)
end

local function call(form, entry, option, device)
  local arguments, count = arguments_for(entry, option), #entry.signatures[1].parameters + 1
  local value, written = value_for(entry, option, device)
  arguments[count] = { out = option == "count" and out_for(entry) or nil }
  arguments[count][option] = value
  local shown = {}
  for _, values in ipairs({ table.pack(form(table.unpack(arguments, 1, count))), written, arguments }) do
    for k = 1, values.n or count do
      if values.n or is_vector(values[k]) then
        shown[#shown + 1] = show(values[k])
      end
    end
  end
  return facts.digest(table.concat(shown, ";"))
end

--- Each way to call an entry, as a function of its arguments.
local function forms_of(entry)
  local name, forms = entry.name, {}
  forms["function"] = entry.home and (entry.home == "gp" and gp or gp.random)[name]
  forms.method = entry.class and function(object, ...)
    return object[name](object, ...)
  end
  forms.async = entry.has_async and function(...)
    return gp.async[name](...):wait()
  end or nil
  return forms
end

return function(device)
  local found = {}
  for _, entry in ipairs(released.entries) do
    local options = { entry.has_async and "after" or nil }
    for _, option in ipairs(entry.options) do
      options[#options + 1] = not LEFT_OUT[entry.name .. " " .. option.name] and option.name or nil
    end
    for _, option in ipairs(options) do
      local forms, outcomes = forms_of(entry), {}
      for _, kind in ipairs(option == "after" and { "async" } or { "function", "method", "async" }) do
        local outcome = forms[kind] and facts.outcome(call, forms[kind], entry, option, device)
        outcomes[#outcomes + 1] = outcome ~= outcomes[#outcomes] and outcome or nil -- forms agree
      end
      found[entry.name .. " " .. option] = table.concat(outcomes, ", but ")
    end
  end
  return found
end
