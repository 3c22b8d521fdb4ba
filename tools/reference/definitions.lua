-- The descriptions as definitions for the Lua language server: those of gpuprim, and those of gpuprim.ffi.
local catalogue = require("gpuprim.reference.catalogue")
local types = require("gpuprim.reference.types")
local wording = require("gpuprim.reference.wording")

local WIDTH, FFI = 110, "gpuprim.ffi"
local ORIGIN = "-- Written by `make reference` from lua/gpuprim/reference/.\n"
local BINARY, UNARY = "add sub mul div idiv mod pow band bor bxor shl shr", "unm bnot"

local lines = {}

---@param format string
---@param ... string
local function add(format, ...)
  lines[#lines + 1] = format:format(...)
end

---@param text string
local function add_comment(text)
  add("%s", wording.wrap(text, WIDTH, "--- "))
end

--- The server has one namespace for the types of all libraries.
---@param type string
---@return string
local function qualified(type)
  return (type:gsub("%f[%w]%u", "gp.%0"))
end

---@param class string
---@param operand string
local function add_arithmetic(class, operand)
  for name in BINARY:gmatch("%S+") do
    add("---@operator %s(%s): gp.%s", name, qualified(operand), class)
  end
  for name in UNARY:gmatch("%S+") do
    add("---@operator %s: gp.%s", name, class)
  end
end

---@param described gpuprim.TypeDescription
local function add_type(described)
  local name = described[1]
  add_comment(described[2])
  if described.union then
    return add("---@alias gp.%s %s\n", name, qualified(described.union))
  end
  add("---@class gp.%s%s", name, (described.fields or name == "Async") and "" or ": userdata")
  for _, field in ipairs(described.fields or {}) do
    add_comment(field[3])
    add("---@field %s %s", field[1], qualified(field[2]))
  end
  if name == "Sequence" then
    add("---@field [integer] any\n---@field [gp.Sequence|table] any\n---@operator len: integer")
    add_arithmetic(name, "Sequence|Value")
  elseif name == "Composition" then
    add("---@overload fun(...: gp.Operand): ...: any")
    add_arithmetic(name, "Operand")
  end
  add((wording.RECEIVERS[name] or name == "Async") and "local %s = {}\n" or "", name)
end

local function add_operation_names()
  add("---@alias gp.Input gp.Sequence|gp.Operand\n")
  add("---@alias gp.Name")
  for _, entry in ipairs(catalogue.entries) do
    for _, name in ipairs(entry.class == "Composition" and entry.names or {}) do
      add("---| %q", name)
    end
  end
  add("")
end

---@type table<string, string>
local class_by_options = {}

--- Functions with the same options share a class, which is named after the first of them.
---@param entry gpuprim.Entry
---@return string? class
local function declare_options(entry)
  local keys = {}
  for k, option in ipairs(entry.options) do
    keys[k] = option.key
  end
  local list = table.concat(keys, " ")
  if keys[1] and not class_by_options[list] then
    local class = "gp.options." .. entry.name
    class_by_options[list] = class
    add("---@class %s", class)
    for _, option in ipairs(entry.options) do
      add_comment(option.text)
      add("---@field %s? %s", option.name, qualified(option.type))
      if option.older_name then
        add(
          "---@field %s? %s The older name of `%s`.",
          option.older_name,
          qualified(option.type),
          option.name
        )
      end
    end
    add("\n---@class %s.async: %s", class, class)
    add_comment(catalogue.after.text)
    add("---@field after? %s\n", qualified(catalogue.after.type))
  end
  return class_by_options[list]
end

---@param path string
---@param parameters gpuprim.Parameter[]
---@param options string? their class
---@param results string[]
local function add_function(path, parameters, options, results)
  local names = {}
  for k, parameter in ipairs(parameters) do
    names[k] = parameter.name
    local or_options = (parameter.is_optional or parameter.name == "...") and options and "|" .. options or ""
    add(
      "---@param %s%s %s",
      names[k],
      parameter.is_optional and "?" or "",
      qualified(parameter.type) .. or_options
    )
  end
  if options and names[#names] ~= "..." then
    names[#names + 1] = "options"
    add("---@param options? %s", options)
  end
  for _, result in ipairs(results) do
    add("---@return %s", qualified(result:gsub("^%.%.%.(.*)", "%1 ...")))
  end
  add("function %s(%s) end\n", path, table.concat(names, ", "))
end

---@param entry gpuprim.Entry
local function add_description(entry)
  add_comment(entry.text)
  add("--- ```lua\n--- %s\n--- ```", (entry.example:gsub("\n", "\n--- ")))
end

---@param entry gpuprim.Entry
local function add_constant(entry)
  add_description(entry)
  for _, name in ipairs(entry.names) do
    add("---@type %s\ngp.%s = %s\n", qualified(entry.constant), name, name == "async" and "Async" or "nil")
  end
end

--- Their class, once the entry of `transform` has declared it.
---@type string?
local transform_options

--- The type of an operation that is given a sequence.
---@param entry gpuprim.Entry
---@return string
local function at_once(entry)
  local operands = wording.usages(entry)[1]:match("%((.*)%)"):gsub("Operand", "gp.Input")
  return ("fun(%s, options?: %s): gp.Sequence"):format(operands, transform_options)
end

---@param entry gpuprim.Entry
local function add_entry(entry)
  local options, home = declare_options(entry), entry.home or entry.class
  local path = home .. "." .. entry.name
  transform_options = path == "gp.transform" and options or transform_options
  for _, signature in ipairs(entry.signatures) do
    add_description(entry)
    -- Of Lua values an operation gives a Lua value, as it does inside a compiled function.
    if entry.class == "Composition" then
      local values = wording.usages(entry)[1]:match("%b()"):gsub("Operand", "gp.Value")
      add("---@overload fun%s: any", values)
      add("---@overload %s", at_once(entry))
    end
    add_function(path, signature.parameters, options, signature.results)
    if entry.has_async then
      add_comment(("Queues `%s`, and returns a future for its results."):format(path))
      add_function(
        "Async." .. entry.name,
        signature.parameters,
        options and options .. ".async",
        { "Future" }
      )
    end
  end
  local count = #lines
  for _, name in ipairs(entry.names) do
    if name ~= entry.name then
      add("%s.%s = %s", home, name, path)
    end
    if entry.home and entry.class then
      add("%s.%s = %s", entry.class, name, path)
    end
    if wording.computes_at_once(entry, name) then
      add(
        "--- `%s` of each element, as a new vector.\n---@type %s\nSequence.%s = nil",
        path,
        at_once(entry),
        name
      )
    end
  end
  lines[#lines + 1] = #lines > count and "" or nil
end

add("---@meta gpuprim\n%s", ORIGIN)
add("---@class gpuprim\nlocal gp = {}\n")
add("---@class gp.op\ngp.op = {}\n\n---@class gp.random\ngp.random = {}\n")
add("---@class gp.atomic\ngp.atomic = {}\n")
for _, described in ipairs(types) do
  add_type(described)
end
add_operation_names()
for _, entry in ipairs(catalogue.entries) do
  if entry.home ~= FFI then
    (entry.constant and add_constant or add_entry)(entry)
  end
end
add("return gp\n")
local main_module = table.concat(lines, "\n")

lines = {}
add("---@meta %s\n%s", FFI, ORIGIN)
add("local gpuprim = {}\n\n---@class %s\n%s = {}\n", FFI, FFI)
for _, entry in ipairs(catalogue.entries) do
  if entry.home == FFI then
    add_entry(entry)
  end
end
add("return %s\n", FFI)
return main_module, table.concat(lines, "\n")
