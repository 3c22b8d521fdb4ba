-- gp.help: the descriptions in reference/, as plain text.
local catalogue = require("gpuprim.reference.catalogue")
local types = require("gpuprim.reference.types")
local wording = require("gpuprim.reference.wording")

local WIDTH, LONGEST_QUOTE, LABEL_WIDTH = 80, 40, 12

---@param text string
---@param first string?
---@param later string?
---@return string
local function wrap(text, first, later)
  return wording.wrap(text:gsub("`", ""), WIDTH, first, later)
end

---@param entry gpuprim.Entry
---@return string
local function usage_of(entry)
  local lines = {}
  for k, usage in ipairs(wording.usages(entry)) do
    -- A line must not end between a parameter and its type.
    lines[k] = wrap(usage:gsub("([:>]) ", "%1\1"), "", "    "):gsub("\1", " ")
  end
  return table.concat(lines, "\n")
end

--- A result that would make the line too wide gets a line of its own.
---@param line string
---@return string
local function example_line(line)
  return "  " .. (#line + 2 > WIDTH and line:gsub(" %-%-> ", "\n    --> ") or line)
end

---@param entry gpuprim.Entry
---@param family gpuprim.Family
---@return string
local function entry_help(entry, family)
  local forms, options = wording.other_forms(entry), {}
  local parts = { usage_of(entry), wrap(entry.text, "  ") }
  for k, option in ipairs(entry.options) do
    options[k] = wrap(option.name .. ": " .. option.text, "  ", "      ")
  end
  parts[#parts + 1] = options[1] and "Options:\n" .. table.concat(options, "\n")
  parts[#parts + 1] = "Example:\n" .. entry.example:gsub("[^\n]+", example_line)
  local also = forms[1] and "Also " .. table.concat(forms, ", ") .. ". " or ""
  parts[#parts + 1] = wrap(("%sSee gp.help(%q)."):format(also, family.name))
  return table.concat(parts, "\n\n")
end

---@param family gpuprim.Family
---@return string
local function family_help(family)
  local lines = {}
  for k, entry in ipairs(family.entries) do
    lines[k] = family.is_table and table.concat(entry.names, " ") or usage_of(entry)
  end
  local list = family.is_table and wrap(table.concat(lines, " ")) or table.concat(lines, "\n")
  return family.title .. "\n\n" .. wrap(family.text, "  ") .. "\n\n" .. list
end

---@param described gpuprim.TypeDescription
---@return string
local function type_help(described)
  local lines = { wrap(described[1] .. ": " .. described[2]) }
  for k, field in ipairs(described.fields or {}) do
    lines[k + 1] = wrap(field[1] .. ": " .. field[3], "  ", "      ")
  end
  return table.concat(lines, "\n")
end

local SCREEN_LINES = 24

--- Where the screen is too short, the longest families lose their last lines.
---@return string
local function overview()
  local margin, listed, count = (" "):rep(LABEL_WIDTH), {}, 1
  for k, family in ipairs(catalogue.families) do
    local names = {}
    for position, entry in ipairs(family.entries) do
      names[position] = entry.name
    end
    listed[k] = {}
    for line in
      wrap(table.concat(names, " "), family.name .. " " .. margin:sub(#family.name + 2), margin):gmatch(
        "[^\n]+"
      )
    do
      count, listed[k][#listed[k] + 1] = count + 1, line
    end
  end
  for _ = SCREEN_LINES + 1, count do
    local longest = listed[1]
    for _, own in ipairs(listed) do
      longest = #own >= #longest and own or longest
    end
    table.remove(longest)
    longest[#longest] = (longest[#longest] .. " "):sub(1, WIDTH - 3):gsub("%S*$", "") .. "..."
  end
  local lines = { 'gp.help("sort") or gp.help(gp.sort) explains one; gp.help("sorting") a family.' }
  for k, own in ipairs(listed) do
    lines[k + 1] = table.concat(own, "\n")
  end
  return table.concat(lines, "\n")
end

--- For each class, a value that can be indexed for its methods. Futures and recordings need an instance for that.
---@param gp table
---@param internal gpuprim.Internal
---@return table<string, any>
local function method_holders(gp, internal)
  local has_future, future = pcall(gp.async.vector, "u8", 0, { device = "cpu" })
  local has_recording, recording = pcall(gp.record, function() end)
  return {
    Sequence = internal.methods,
    Composition = gp._1,
    Future = has_future and future or {}, -- neither can be made while recording
    Recording = has_recording and recording or {},
  }
end

---@param gp table
---@param internal gpuprim.Internal
---@return fun(topic: any): string
return function(gp, internal)
  local homes = { gp = gp, ["gp.op"] = gp.op, ["gp.random"] = gp.random, ["gp.atomic"] = gp.atomic }
  ---@type table<string, fun(): string>, string[]
  local topics, names = {}, {}

  ---@param name string
  ---@param explain fun(): string
  local function add(name, explain)
    if not topics[name] then
      topics[name], names[#names + 1] = explain, name
    end
  end

  for _, family in ipairs(catalogue.families) do
    add(family.name, function()
      return family_help(family)
    end)
    for _, entry in ipairs(family.entries) do
      local function explain()
        return entry_help(entry, family)
      end
      for _, name in ipairs(entry.names) do
        add(name, explain)
        if entry.home then -- a name without a prefix means the one in gp: "min" is gp.min, not gp.op.min
          local path = (entry.home .. "." .. name):match("%.(.*)")
          add(path, explain)
          topics[path] = explain
        end
        if entry.class then
          add(wording.RECEIVERS[entry.class] .. ":" .. name, explain)
        end
        if entry.has_async then
          add("async." .. name, explain)
        end
      end
    end
  end
  for _, described in ipairs(types) do
    add(described[1], function()
      return type_help(described)
    end)
  end
  add("op", topics.operations)
  add("random", topics.generators)
  add("atomic", topics.writes)
  add("ffi", topics.pointers)

  ---@param value any
  ---@return string? name
  local function name_of(value)
    local holders = method_holders(gp, internal)
    for _, entry in ipairs(catalogue.entries) do
      for _, name in ipairs(entry.names) do
        if
          homes[entry.home] and rawget(homes[entry.home], name) == value
          or entry.has_async and rawget(gp.async, name) == value
        then
          return entry.home .. "." .. name
        elseif entry.class and holders[entry.class][name] == value then
          return wording.RECEIVERS[entry.class] .. ":" .. name
        elseif wording.computes_at_once(entry, name) and holders.Sequence[name] == value then
          return entry.home .. "." .. name
        end
      end
    end
    for topic, part in pairs(internal.ffi_topics or {}) do
      if part == value then
        return topic
      end
    end
    return value == gp.op and "op"
      or value == gp.random and "random"
      or value == gp.atomic and "atomic"
      or nil
  end

  return function(topic)
    if topic == nil or topic == gp then
      return overview()
    end
    local name = type(topic) == "string" and topic or name_of(topic)
    if not name then
      error(
        "argument 'topic': expected a name or a function of gpuprim, got " .. internal.describe_value(topic)
      )
    end
    local word = name:gsub("^gp%.", ""):gsub("^gpuprim%.", ""):sub(1, LONGEST_QUOTE)
    local method = word:match("^[%w_]*:(.*)") -- the name before the colon may be anything
    local explain = topics[word] or method and (topics["v:" .. method] or topics[method])
    if not explain then
      error("no help on '" .. word .. "'" .. internal.did_you_mean(word, names))
    end
    return explain()
  end
end
