-- Finds all that can be called: in the module, and in the objects that it gives.
local gp = require("gpuprim")
local scene = require("spec.misuse.scene")

--- Each has a `source` that gives it, its `key` in its table, and the function or operator as `callee`.
local targets = {}

local is_seen = {}

local function is_new(value)
  local was_seen = is_seen[value]
  is_seen[value] = true
  return not was_seen
end

local function sorted_names(tables)
  local list = {}
  for _, fields in ipairs(tables) do
    for key in next, fields do
      list[#list + 1] = type(key) == "string" and key or nil
    end
  end
  table.sort(list)
  return list
end

--- The tables in which an __index may look: itself, its upvalues, and the library's in the registry.
local function method_tables(index)
  if type(index) ~= "function" then
    return { index }
  end
  local tables = {}
  for k = 1, debug.getinfo(index, "u").nups do
    local _, value = debug.getupvalue(index, k)
    tables[#tables + 1] = type(value) == "table" and value or nil
  end
  for key, value in pairs(debug.getregistry()) do
    tables[#tables + 1] = tostring(key):find("^gpuprim") and type(value) == "table" and value or nil
  end
  return tables
end

local function field_of(object, key)
  return object[key]
end

local walk

local function walk_class(object, source)
  local metatable = debug.getmetatable(object)
  if not metatable or not is_new(metatable) then
    return false
  end
  for _, key in ipairs(sorted_names({ metatable })) do
    if type(metatable[key]) == "function" then
      walk(metatable[key], ("meta(%s).%s"):format(source, key), key)
    end
  end
  for _, key in ipairs(sorted_names(method_tables(metatable.__index))) do
    local is_found, method = pcall(field_of, object, key)
    walk(is_found and method, ("(%s).%s"):format(source, key), key)
  end
  return true
end

function walk(value, source, key)
  local kind = type(value)
  if kind ~= "function" and kind ~= "table" and kind ~= "userdata" or not is_new(value) then
    return
  end
  if kind == "function" or (debug.getmetatable(value) or {}).__call then
    targets[#targets + 1] = { source = source, key = key, callee = value }
  end
  for _, name in ipairs(kind == "table" and sorted_names({ value }) or {}) do
    walk(value[name], source .. "." .. name, name)
  end
  walk_class(value, source)
end

--- Adds what a call's result offers. Returns whether it is a new kind of object.
function targets.add_result(result, source)
  if type(result) == "function" then
    walk(result, source, "")
  end
  return (type(result) == "table" or type(result) == "userdata") and walk_class(result, source)
end

-- These come first only to give their methods short sources.
for _, source in ipairs({ "ints()", "_1", "future()", "stream()", "recording()" }) do
  walk_class(scene.evaluate(source)[1], source)
end
walk(gp, "gp")

return targets
