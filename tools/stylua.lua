-- Runs StyLua on Lua 5.4 files.  Usage: lua5.4 tools/stylua.lua [--check] file...
-- The packaged StyLua parses only Lua 5.1, so each newer token is replaced with an older one
-- before formatting. Formatting keeps the tokens' order, by which the originals are then put back.

local STAND_IN = { ["//"] = "/", ["<<"] = "..", [">>"] = "..", ["&"] = "..", ["|"] = "..", ["~"] = "-" }
local SWAPPED_BACK = { ["/"] = true, [".."] = true, ["-"] = true }
local TOKENS = {
  "^%-%-%[(=*)%[.-%]%1%]",
  "^%-%-[^\n]*",
  "^%[(=*)%[.-%]%1%]",
  "^[\"']",
  "^[%w_]+",
  "^ <close>",
  "^%.%.?%.?",
  "^~=",
  "^([/<>])%1",
  "^.",
}

---@param text string
---@param replace fun(token: string): string
---@return string
local function map_tokens(text, replace)
  local pieces, first = {}, 1
  while first <= #text do
    local last
    for _, pattern in ipairs(TOKENS) do
      last = last or select(2, text:find(pattern, first))
    end
    local quote = text:match("^[\"']", first)
    if quote then
      repeat
        last = last + (text:sub(last, last) == "\\" and 2 or 1)
      until text:sub(last, last) == quote or last > #text
    end
    pieces[#pieces + 1], first = replace(text:sub(first, last)), last + 1
  end
  return table.concat(pieces)
end

---@param path string
---@param text string
local function write_file(path, text)
  local file <close> = assert(io.open(path, "w"))
  file:write(text)
end

---@param text string
---@return string
local function format(text)
  local originals, count, draft = {}, 0, os.tmpname()
  local function disguise(token)
    local stand_in = STAND_IN[token] or token
    if SWAPPED_BACK[stand_in] then
      originals[#originals + 1] = token
    end
    return token == " <close>" and "__close_" or stand_in
  end
  write_file(draft, map_tokens(text, disguise))
  local pipe = assert(io.popen("stylua - <" .. draft))
  local formatted = pipe:read("a")
  os.remove(draft)
  assert(pipe:close(), "stylua failed")
  return map_tokens(formatted, function(token)
    count = count + (SWAPPED_BACK[token] and 1 or 0)
    return SWAPPED_BACK[token] and originals[count] or (token:gsub("^([%w_]+)__close_$", "%1 <close>"))
  end)
end

local only_checks, unformatted = arg[1] == "--check", 0
for k = only_checks and 2 or 1, #arg do
  local text = assert(io.open(arg[k])):read("a")
  local formatted = format(text)
  if formatted ~= text and only_checks then
    print(arg[k] .. " is not formatted; run make format")
    unformatted = unformatted + 1
  elseif formatted ~= text then
    write_file(arg[k], formatted)
  end
end
os.exit(unformatted == 0)
