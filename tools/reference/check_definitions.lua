-- Has the language server judge the definitions: it must accept each description's example, and object to each
-- mistake below.  Usage, from the repository's root: lua5.4 tools/reference/check_definitions.lua scratch_folder
package.path = "lua/?.lua"
local catalogue = require("gpuprim.reference.catalogue")

local MISTAKES = {
  "gp.inclusive_scna(v)",
  "v:inclusive_scna()",
  "gp.async.sort(v):wiat()",
  "_1:sqtr()",
  "v:sqrt():gt(2):sqtr()",
  'gp.vector("f16", 3)',
  'v:reduce("maxx")',
  'v:sort({ descending = "yes" })',
  "v:histogram()",
  'require("gpuprim.ffi").wrap(v, "f32")',
  "v:sorted():capacity(1)",
}

local scratch = arg[1]
local folder = scratch .. "/definitions"

---@param path string
---@param text string
local function write(path, text)
  local file = assert(io.open(folder .. "/" .. path, "wb"))
  assert(file:write(text))
  assert(file:close())
end

local lines = { 'local gp = require("gpuprim") local _1, _2, v = gp._1, gp._2, gp.range(3)' }
table.move(MISTAKES, 1, #MISTAKES, 2, lines)
for _, entry in ipairs(catalogue.entries) do
  local code = ("\n" .. entry.example):gsub("\n(%w+, %w+ = )", "\nlocal %1"):gsub("\n(%w+ = )", "\nlocal %1")
  lines[#lines + 1] = "do" .. code:gsub("([^\n]*) %-%->[^\n]*", "print(%1)") .. "\nend"
end
assert(os.execute(("mkdir -p '%s' && cp meta/*.lua '%s'"):format(folder, folder)))
write("uses.lua", table.concat(lines, "\n"))
write(".luarc.json", '{ "runtime.version": "LuaJIT" }')

local command = "lua-language-server --check='%s' --checklevel=Warning --logpath='%s' --metapath='%s/meta'"
local server = assert(io.popen(command:format(folder, scratch, scratch)))
local is_flagged, problems = {}, {}
for file, number, complaint in
  server:read("*a"):gsub("\27%[[%d;]*m", ""):gmatch("([%a_]+)%.lua:(%d+):%d+ ([^\n]*)")
do
  local mistake = file == "uses" and MISTAKES[number - 1]
  if mistake then
    is_flagged[mistake] = true
  else
    problems[#problems + 1] = ("%s/%s.lua:%s: %s"):format(folder, file, number, complaint)
  end
end
for _, mistake in ipairs(MISTAKES) do
  problems[#problems + 1] = not is_flagged[mistake] and "the language server accepts " .. mistake or nil
end
if problems[1] then
  io.stderr:write(table.concat(problems, "\n"), "\n")
  os.exit(1)
end
