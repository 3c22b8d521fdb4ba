-- The descriptions as the manual's reference page.
local catalogue = require("gpuprim.reference.catalogue")
local types = require("gpuprim.reference.types")
local wording = require("gpuprim.reference.wording")

local WIDTH = 120

local INTRODUCTION = [[
<!-- Written by `make reference` from lua/gpuprim/reference/. -->
# Reference

`gp.help("name")` gives the same text at the prompt. In a signature, `?` marks what may be left out, also before the
[options](#options), and `...` before a result means one for each part of a zip. The examples are lines for the
[prompt](repl.md), and `-->` is followed by a line's values, as Lua 5.4 prints them.]]

---@param text string
---@return string
local function wrap(text)
  return wording.wrap(text, WIDTH)
end

---@param rows string[][] the first has the headings
---@return string
local function table_of(rows)
  local lines = {}
  for k, row in ipairs(rows) do
    lines[k] = "| " .. table.concat(row, "\1"):gsub("|", "\\|"):gsub("\1", " | ") .. " |"
  end
  table.insert(lines, 2, ("|---"):rep(#rows[1]) .. "|")
  return table.concat(lines, "\n")
end

---@param entry gpuprim.Entry
---@return string
local function section_of(entry)
  local forms, options, notes = wording.other_forms(entry), {}, {}
  for k, option in ipairs(entry.options) do
    options[k] = "`" .. option.name .. "`"
  end
  notes[1] = options[1] and "Options: " .. table.concat(options, ", ") .. "."
  notes[#notes + 1] = forms[1] and "Also " .. table.concat(forms, ", ") .. "."
  return table.concat({
    "### " .. (entry.home == "gp" and entry.name or wording.title(entry):gsub("^gp%.", "")),
    "`" .. table.concat(wording.usages(entry), "`<br>\n`") .. "`",
    wrap(entry.text .. "\n" .. table.concat(notes, " ")),
    "```lua\n" .. entry.example .. "\n```",
  }, "\n\n")
end

---@param entry gpuprim.Entry
---@return string[]
local function row_of(entry)
  local call = wording.usages(entry)[1]:match("[%w_]+%b()"):gsub(": %a+", "")
  local aliases = entry.names[2] and ", also `" .. table.concat(entry.names, "`, `", 2) .. "`" or ""
  return { "`" .. call .. "`" .. aliases, entry.text, "`" .. entry.example .. "`" }
end

---@param family gpuprim.Family
---@return string
local function chapter_of(family)
  local parts, rows = { "## " .. family.title, wrap(family.text) }, { { "Name", "Meaning", "Example" } }
  for _, entry in ipairs(family.entries) do
    if family.is_table then
      rows[#rows + 1] = row_of(entry)
    else
      parts[#parts + 1] = section_of(entry)
    end
  end
  parts[#parts + 1] = family.is_table and table_of(rows) or nil
  return table.concat(parts, "\n\n")
end

---@return string
local function contents()
  local links = {}
  for k, family in ipairs(catalogue.families) do
    links[k] = ("[%s](#%s)"):format(family.title, (family.title:lower():gsub("[^%w ]", ""):gsub(" ", "-")))
  end
  return wrap(table.concat(links, ", ") .. ", [Options](#options), [Types](#types)")
end

---@return string
local function options_chapter()
  local rows = { { "Option", "Type", "Meaning" } }
  for k, option in ipairs(catalogue.options) do
    local scope = option.key:match("(.*)%.")
    rows[k + 1] = {
      "`" .. option.name .. "`" .. (scope and " of " .. scope or ""),
      "`" .. option.type .. "`",
      option.text,
    }
  end
  return "## Options\n\n" .. table_of(rows)
end

---@return string
local function types_chapter()
  local rows, records = { { "Type", "Meaning" } }, {}
  for k, described in ipairs(types) do
    rows[k + 1] = { "`" .. described[1] .. "`", described[2] }
    local fields = { { "Field of `" .. described[1] .. "`", "Type", "Meaning" } }
    for j, field in ipairs(described.fields or {}) do
      fields[j + 1] = { "`" .. field[1] .. "`", "`" .. field[2] .. "`", field[3] }
    end
    records[#records + 1] = described.fields and table_of(fields)
  end
  return "## Types\n\n" .. table_of(rows) .. "\n\n" .. table.concat(records, "\n\n")
end

local parts = { INTRODUCTION, contents() }
for _, family in ipairs(catalogue.families) do
  parts[#parts + 1] = chapter_of(family)
end
return table.concat(parts, "\n\n") .. "\n\n" .. options_chapter() .. "\n\n" .. types_chapter() .. "\n"
