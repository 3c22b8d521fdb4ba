-- Runs the Lua blocks of the README and docs/, and checks their links.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local snippets = require("spec.support.snippets")

local function exists(path)
  local file = io.open(path)
  return file ~= nil and file:close()
end

--- A page's Lua blocks, and its text outside all blocks.
local function parse(path)
  local blocks, prose, number, open = {}, {}, 0, nil
  for line in helpers.read_file(path):gmatch("(.-)\n") do
    local language = line:match("^%s*```(%w*)")
    number = number + 1
    if language then
      open = not open and { first_line = number + 1 } or nil
      blocks[#blocks + 1] = language == "lua" and open or nil
    else
      table.insert(open or prose, line)
    end
  end
  return blocks, table.concat(prose, "\n")
end

local pages = {}
for path in helpers.shell("ls README.md docs/*.md"):gmatch("[^\n]+") do
  pages[#pages + 1] = path
end

--- A block for only some Luas says so in its first line.
local function suits_this_lua(block)
  return block[1] ~= (lua_version.is_luajit and "-- Lua 5.4 and 5.5" or "-- LuaJIT")
end

--- Plain blocks are joined, each at its own lines, so that they share their locals.
local function run_page(path, blocks)
  local program = {}
  local prompt = snippets.new_session(path, { gp = gp, _1 = gp._1, _2 = gp._2, _3 = gp._3, _4 = gp._4 })
  for _, block in ipairs(blocks) do
    if block[1]:find("^> ") then
      snippets.replay(prompt, table.concat(block, "\n"), block.first_line)
    elseif suits_this_lua(block) then
      for k = #program + 1, block.first_line + #block - 1 do
        program[k] = block[k - block.first_line + 1] or ""
      end
    end
  end
  snippets.run(snippets.new_session(path), table.concat(program, "\n"), 1)
end

local function has_block_to_run(blocks)
  for _, block in ipairs(blocks) do
    if suits_this_lua(block) then
      return true
    end
  end
  return false
end

helpers.on_each_device("the manual", function(it)
  for _, path in ipairs(pages) do
    local blocks = parse(path)
    if #blocks > 0 and path ~= "docs/reference.md" then -- reference_spec runs that page's
      local it_or_skip = has_block_to_run(blocks) and it or pending
      it_or_skip("prints what " .. path .. " says", function()
        assert.matches("[-\n]> ", helpers.read_file(path), 1, false, "the page shows no result")
        run_page(path, blocks)
      end)
    end
  end
end)

describe("the manual", function()
  local function has_heading(path, anchor)
    for heading in ("\n" .. select(2, parse(path))):gmatch("\n#+ ([^\n]+)") do
      if heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-") == anchor then
        return true
      end
    end
    return false
  end

  it("links only to files and headings that exist", function()
    local broken = {}
    for _, path in ipairs(pages) do
      for link in select(2, parse(path)):gsub("`[^`\n]*`", ""):gmatch("%]%(([^):]*)%)") do
        local file, anchor = link:match("([^#]*)#?(.*)")
        local target = file == "" and path or (path:match(".*/") or "") .. file
        if not exists(target) or anchor ~= "" and not has_heading(target, anchor) then
          broken[#broken + 1] = path .. ": " .. link
        end
      end
    end
    assert.equal("", table.concat(broken, "\n"))
  end)

  it("has each page in the README's table", function()
    for _, path in ipairs(pages) do
      assert.is_true(
        path == "README.md" or helpers.read_file("README.md"):find("](" .. path .. ") |", 1, true) ~= nil,
        path
      )
    end
  end)

  it("shows what a reader without a GPU would see", function()
    for _, path in ipairs(pages) do
      assert.is_nil(helpers.read_file(path):match("[^\n]* on cuda:%d[^\n]*"), path)
    end
  end)

  it("is checked by a runner that notices wrong output", function()
    local session = snippets.new_session("page")
    snippets.run(session, "local x = 2\nprint(x, 3) --> 2  3\nx + 1 --> 3", 1)
    snippets.replay(session, "> x = 1 +\n>> 2\n> x\n3\n> do error('no') end\nstdin:1: no", 1)
    assert.matches("page:8", tostring(select(2, pcall(snippets.run, session, "\nprint(1) --> 2", 7))))
    assert.matches("page:3", tostring(select(2, pcall(snippets.replay, session, "> 1\n1\n> 2", 1))))
  end)
end)
