-- Checks that the sources keep to the layers of docs/architecture.md, and lists what does not.
-- Usage, from the root of a tree: lua5.4 tools/layers/check.lua [build-folder object...]
-- The objects show every use of a function or variable, including one that no #include shows.

local Graph = require("tools.layers.graph")

local PUBLIC_HEADER = "src/gpuprim.h"
local MAX_FILES_IN_FOLDER = 40
local LUA_HEADERS =
  { ["lua.h"] = true, ["lua.hpp"] = true, ["luaconf.h"] = true, ["lauxlib.h"] = true, ["lualib.h"] = true }
local C_EXTENSIONS = { c = true, h = true, cu = true, cuh = true }

-- A layer may use itself and those of a lower rank, so two of one rank may not use each other.
local RANKS = {
  ["kernels/common"] = 1,
  ["kernels/block"] = 2,
  ["kernels/device"] = 3,
  ["src/base"] = 4,
  ["src/ir"] = 5,
  ["src/optimise"] = 6,
  ["src/runtime"] = 6,
  ["src/compile"] = 7,
  ["src/algorithm"] = 8,
  ["src/backend/cpu"] = 9,
  ["src/backend/cuda"] = 9,
  ["src/lua"] = 10,
}

local problems = {}

---@param format string
local function report(format, ...)
  problems[#problems + 1] = format:format(...)
end

---@param command string
---@return string[]
local function output_lines(command)
  local pipe, lines = assert(io.popen(command)), {}
  for line in pipe:lines() do
    lines[#lines + 1] = line
  end
  assert(pipe:close(), command .. " failed")
  return lines
end

local paths, texts = output_lines("find src kernels lua -type f"), {}
table.sort(paths)
for _, path in ipairs(paths) do
  local file = assert(io.open(path))
  texts[path] = file:read("*a")
  file:close()
end

---@param path string
---@return string?
local function layer_of(path)
  for layer in pairs(RANKS) do
    if path:sub(1, #layer + 1) == layer .. "/" then
      return layer
    end
  end
end

--- Why one file may not use another, or nil if it may.
---@param user string
---@param used string
---@return string?
local function objection(user, used)
  local from, to = layer_of(user), layer_of(used)
  if used == PUBLIC_HEADER then
    return nil
  elseif user == PUBLIC_HEADER then
    return "which is not installed"
  elseif not from or not to or from == to then
    return nil
  elseif RANKS[to] >= RANKS[from] then
    return RANKS[to] > RANKS[from] and "which is in a higher layer" or "which is in a layer beside its own"
  elseif from:find("^src/") and from ~= "src/backend/cuda" and to:find("^kernels/") then
    return not used:find("^kernels/common/.*%.h$") and "which is for the CUDA back end alone" or nil
  end
end

local c_modules, lua_modules = Graph.new(), Graph.new()

--- A module is the files whose paths differ only in their extension.
---@param user string
---@param used string
---@param reason string
local function add_dependency(user, used, reason)
  local why_not = objection(user, used)
  if why_not then
    -- It stays out of the graph, where it would repeat itself as many cycles.
    report("%s, %s", reason, why_not)
  else
    c_modules:add(user:match("(.*)%."), used:match("(.*)%."), reason)
  end
end

--- The file of the tree that the compiler would find for an #include, if any.
---@param path string
---@param name string
---@return string?
local function resolve_include(path, name)
  for _, folder in ipairs({ path:match("(.*)/"), "src", "kernels" }) do
    local steps = {}
    for step in (folder .. "/" .. name):gmatch("[^/]+") do
      if step == ".." then
        steps[#steps] = nil
      elseif step ~= "." then
        steps[#steps + 1] = step
      end
    end
    if texts[table.concat(steps, "/")] then
      return table.concat(steps, "/")
    end
  end
end

---@param path string
local function check_includes(path)
  if not layer_of(path) and path ~= PUBLIC_HEADER then
    report("%s is in no layer", path)
  end
  for name in ("\n" .. texts[path]):gmatch('\n[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)') do
    local included = resolve_include(path, name)
    if included then
      add_dependency(path, included, ("%s includes %s"):format(path, included))
    elseif LUA_HEADERS[name:match("[^/]*$")] and layer_of(path) ~= "src/lua" and path ~= PUBLIC_HEADER then
      report("%s includes %s, but only src/lua may know of Lua", path, name)
    end
  end
end

--- For `require("prefix." .. name)`, every string in the file is taken as a possible name.
---@param path string
local function check_requires(path)
  local code = ("\n" .. texts[path]):gsub("\n%s*%-%-[^\n]*", "")
  local function add(name)
    local required = "lua/" .. name:gsub("%.", "/") .. ".lua"
    if texts[required] then
      lua_modules:add(path, required, ("%s requires %s"):format(path, required))
    end
  end
  for name in code:gmatch("%f[%w_]require%s*%(?%s*[\"']([%w_.]+)") do
    add(name)
    if name:find("%.$") then
      for suffix in code:gmatch("[\"']([%w_]+)[\"']") do
        add(name .. suffix)
      end
    end
  end
end

--- A line of annotations, such as `---@meta`, does not say what a file is for.
---@param path string
local function check_opening_comment(path)
  if not texts[path]:find(path:find("%.lua$") and "^%-%-[-%[%s]*%w" or "^/[/*][*%s]*%S") then
    report("%s does not open with a comment on its job", path)
  end
end

local function check_folder_sizes()
  local counts = {}
  for _, path in ipairs(paths) do
    local folder = path:match("(.*)/")
    counts[folder] = (counts[folder] or 0) + 1
    if counts[folder] == MAX_FILES_IN_FOLDER + 1 then
      report("%s holds more than %d files", folder, MAX_FILES_IN_FOLDER)
    end
  end
end

--- A suffix such as -avx2 marks a further compilation of the same source.
---@param build string
---@param object string
---@return string
local function source_of(build, object)
  local stem = object:sub(#build + 2):gsub("%.o$", ""):gsub("%-%w+$", "")
  local source = stem:find("^kernels/") and stem .. ".cu" or "src/" .. stem .. ".c"
  assert(texts[source], object .. " has no source")
  return source
end

---@param build string
---@param objects string[]
local function check_symbols(build, objects)
  local definers, uses = {}, {}
  for _, line in ipairs(output_lines("nm -A -P -g '" .. table.concat(objects, "' '") .. "'")) do
    local object, symbol, kind = line:match("^(.*): (%S+) (%a)")
    if kind:find("[Uvw]") then
      uses[#uses + 1] = { source = source_of(build, object), symbol = symbol }
    else
      -- There may be several: a build links either the CUDA back end or its stand-in.
      definers[symbol] = definers[symbol] or {}
      table.insert(definers[symbol], source_of(build, object))
    end
  end
  for _, use in ipairs(uses) do
    for _, definer in ipairs(definers[use.symbol] or {}) do
      add_dependency(use.source, definer, ("%s uses %s of %s"):format(use.source, use.symbol, definer))
    end
  end
end

for _, path in ipairs(paths) do
  local extension = path:match("%.(%w+)$")
  if C_EXTENSIONS[extension] or extension == "lua" then
    check_opening_comment(path)
    local check_dependencies = extension == "lua" and check_requires or check_includes
    check_dependencies(path)
  end
end
check_folder_sizes()
if arg[2] then
  check_symbols(arg[1], table.move(arg, 2, #arg, 1, {}))
end
for _, graph in ipairs({ c_modules, lua_modules }) do
  for _, cycle in ipairs(graph:cycles()) do
    report("These form a cycle:\n  %s", table.concat(cycle, "\n  "))
  end
end

for _, problem in ipairs(problems) do
  print(problem)
end
os.exit(#problems == 0)
