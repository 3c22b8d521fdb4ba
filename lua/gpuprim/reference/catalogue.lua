-- Reads the descriptions in this folder, for gp.help, the reference page and the editor's definitions.
--
-- A description starts with one or more signatures, whose beginning says where the function is found:
--   sort(v: Sequence): Sequence         in gp, in gp.async, and as a method of its first parameter
--   gp.op.abs(x: Operand): Composition  in that table; and as a method too, given `is_method`
--   :wait(f: Future): ...any            only as a method
--   gp.discard: Sequence                a constant
-- `name?` is an optional parameter, and `...Type` a result for each part of a zip.

---@class gpuprim.Description
---@field [integer] string the signatures
---@field text string Markdown with no markup but backticks; an empty line starts a paragraph
---@field example string lines for the prompt, which has gp, _1 and _2; `-->` gives a line's values
---@field options string? the keys of its options in options.lua, separated by spaces
---@field aliases string? other names in the same table
---@field has_async boolean? overrides whether the signature puts it in gp.async
---@field is_method boolean? it is a method too, though its signature starts with a table
---@field needs_nvrtc boolean? the example cannot run without NVRTC
---@field needs_luajit boolean? the function exists only there

---@class gpuprim.FamilyDescription
---@field [integer] gpuprim.Description
---@field title string
---@field text string
---@field is_table boolean? its entries are short enough for a row each

---@alias gpuprim.Parameter { name: string, type: string, is_optional: boolean }
---@alias gpuprim.Signature { parameters: gpuprim.Parameter[], results: string[] }
---@alias gpuprim.DescribedOption { key: string, name: string, type: string, text: string, older_name: string? }

---@class gpuprim.Entry
---@field name string
---@field names string[] its name and its aliases
---@field home string? "gp", "gp.op", "gp.random", "gp.atomic" or "gpuprim.ffi"
---@field class string? whose method it is
---@field has_async boolean
---@field constant string? its type, if it is not a function
---@field signatures gpuprim.Signature[]
---@field options gpuprim.DescribedOption[]
---@field text string
---@field example string
---@field needs_nvrtc boolean?
---@field needs_luajit boolean?

---@alias gpuprim.Family { name: string, title: string, text: string, is_table: boolean?, entries: gpuprim.Entry[] }

local FAMILIES = [[
  vectors views shapes transforms writes scans reductions compaction sorting searching grouping
  statistics operators operations generators queues resources pointers inspection
]]

---@param text string?
---@param pattern string
---@return string[]
local function split(text, pattern)
  local list = {}
  for item in (text or ""):gmatch(pattern) do
    list[#list + 1] = item
  end
  return list
end

--- Leaves each paragraph on one line.
---@param text string
---@return string
local function unwrap(text)
  local lines = text:match("^%s*(.*%S)"):gsub("%s*\n%s*", function(gap)
    return gap:find("\n%s*\n") and "\n" or " "
  end)
  return lines
end

---@param code string
---@return string
local function unindent(code)
  return ("\n" .. code):gsub("\n" .. code:match("^ *"), "\n"):match("^\n(.*%S)")
end

---@type gpuprim.DescribedOption[], table<string, gpuprim.DescribedOption>
local options, option_by_key = {}, {}
for k, row in ipairs(require("gpuprim.reference.options")) do
  options[k] = { key = row[1], name = row[1]:match("[^.]+$"), type = row[2], text = unwrap(row[3]) }
  options[k].older_name, option_by_key[row[1]] = row.older_name, options[k]
end

---@param text string
---@return gpuprim.Signature
local function read_signature(text)
  local parameters = split(text:match("%((.*)%)"), "[^ ,]+ [^ ,]+") --[[@as table]]
  for k, parameter in ipairs(parameters) do
    local name, mark, type = parameter:match("^([^?:]+)(%??): (.*)")
    parameters[k] = { name = name, type = type, is_optional = mark == "?" }
  end
  return { parameters = parameters, results = split(text:match("%): (.*)"), "[^ ,]+") }
end

---@param description gpuprim.Description
---@return gpuprim.Entry
local function read_entry(description)
  local prefix, name, rest = description[1]:match("^(.-)([%w_]+)([(:].*)")
  local entry = {
    name = name,
    names = split(name .. " " .. (description.aliases or ""), "%S+"),
    home = prefix == "" and "gp" or prefix:match("(.*)%.$"),
    class = (description.is_method or not prefix:find("^gp")) and rest:match(": (%a+)") or nil,
    has_async = description.has_async or prefix == "" and description.has_async == nil,
    constant = rest:match("^: (.*)"),
    signatures = {},
    options = {},
    text = unwrap(description.text),
    example = unindent(description.example),
    needs_nvrtc = description.needs_nvrtc,
    needs_luajit = description.needs_luajit,
  }
  if entry.class == "Operand" then
    entry.class = "Composition" -- the only operand that has methods
  end
  for k = 1, entry.constant and 0 or #description do
    entry.signatures[k] = read_signature(description[k])
  end
  for k, key in ipairs(split(description.options, "%S+")) do
    entry.options[k] = option_by_key[key] or error(name .. " has the undescribed option " .. key)
  end
  return entry
end

---@type gpuprim.Family[], gpuprim.Entry[]
local families, entries = {}, {}
for k, name in ipairs(split(FAMILIES, "%S+")) do
  local described = require("gpuprim.reference." .. name) --[[@as gpuprim.FamilyDescription]]
  local own = {}
  for j, description in ipairs(described) do
    own[j] = read_entry(description)
    entries[#entries + 1] = own[j]
  end
  local text = unwrap(described.text)
  families[k] =
    { name = name, title = described.title, text = text, is_table = described.is_table, entries = own }
end

return { families = families, entries = entries, options = options, after = option_by_key.after }
