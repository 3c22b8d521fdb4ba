-- The phrases and the line breaks that gp.help, the reference page and the definitions have in common.
local wording = {}

--- What stands before the colon of each class's methods.
wording.RECEIVERS = { Sequence = "v", Composition = "x", Future = "f", Recording = "r" }

---@param text string a line for each paragraph
---@param width integer
---@param first string? what the first line starts with
---@param later string? and each other one
---@return string
function wording.wrap(text, width, first, later)
  local lines, lead = {}, first or ""
  later = later or lead
  for paragraph in text:gmatch("[^\n]+") do
    local line
    if #lines > 0 then
      lines[#lines + 1] = later:gsub("%s+$", "")
    end
    for word in paragraph:gmatch("%S+") do
      if line and #line + 1 + #word > width then
        lines[#lines + 1], line, lead = line, nil, later
      end
      line = line and line .. " " .. word or lead .. word
    end
    lines[#lines + 1], lead = line, later
  end
  return table.concat(lines, "\n")
end

--- As in "gp.sort", "gp.op.add" and "f:wait".
---@param entry gpuprim.Entry
---@return string
function wording.title(entry)
  return (entry.home and entry.home .. "." or wording.RECEIVERS[entry.class] .. ":") .. entry.name
end

--- As in "gp.sort(v: Sequence, options?) -> Sequence", for each signature.
---@param entry gpuprim.Entry
---@return string[]
function wording.usages(entry)
  local usages = { entry.constant and wording.title(entry) .. ": " .. entry.constant }
  for k, signature in ipairs(entry.signatures) do
    local list = {}
    for j = entry.home and 1 or 2, #signature.parameters do
      local parameter = signature.parameters[j]
      list[#list + 1] = parameter.name .. (parameter.is_optional and "?: " or ": ") .. parameter.type
    end
    list[#list + 1] = #entry.options > 0 and "options?" or nil
    local results = #signature.results > 0 and " -> " .. table.concat(signature.results, ", ") or ""
    usages[k] = wording.title(entry) .. "(" .. table.concat(list, ", ") .. ")" .. results
  end
  return usages
end

--- Whether sequences have a method of this name for an entry that is an operation. Their `min` and `max` are the
--- reductions.
---@param entry gpuprim.Entry
---@param name string one of the entry's names
---@return boolean
function wording.computes_at_once(entry, name)
  return entry.class == "Composition" and name ~= "min" and name ~= "max"
end

--- The other ways to call it (as a method, in gp.async, by an alias), each in backticks.
---@param entry gpuprim.Entry
---@return string[]
function wording.other_forms(entry)
  local forms, names = {}, entry.names
  if entry.home and entry.class then
    forms[1] = wording.RECEIVERS[entry.class] .. ":" .. entry.name
  end
  if entry.class == "Composition" then
    forms[2] = "v:" .. (wording.computes_at_once(entry, entry.name) and entry.name or names[2])
  end
  forms[#forms + 1] = entry.has_async and "gp.async." .. entry.name or nil
  for k = 2, #names do
    forms[#forms + 1] = entry.home .. "." .. names[k]
  end
  if names[2] == "_2" then -- the placeholders
    forms = { forms[1] .. "` to `" .. forms[#forms] }
  end
  for k, form in ipairs(forms) do
    forms[k] = "`" .. form .. "`"
  end
  return forms
end

return wording
