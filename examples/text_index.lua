-- Indexes a text file: finds every byte's line number, counts lines and words, and checks the
-- counts against wc.  Usage: lua5.4 examples/text_index.lua [path]
local gp = require("gpuprim")
local script = dofile(arg[0]:match("^(.-)[^/]*$") .. "support/script.lua")
local fail, read_file = script.fail, script.read_file
local _1, _2 = gp._1, gp._2

local NEWLINE = 10
local IGNORED, SPACE, WORD = 1, 2, 3 -- what a byte is to a count of words

--- The text goes through a pipe, so the user's path never becomes part of a command.
---@param text string
---@return integer lines
---@return integer words
---@return integer bytes
local function wc(text)
  local report = os.tmpname()
  local pipe = assert(io.popen("LC_ALL=C wc -l -w -c >" .. report, "w"))
  pipe:write(text)
  pipe:close()
  local lines, words, bytes = read_file(report):match("(%d+)%s+(%d+)%s+(%d+)")
  os.remove(report)
  return tonumber(lines), tonumber(words), tonumber(bytes)
end

--- Versions of wc differ on unprintable bytes, so this one is asked about each sort of those. The
--- number of words it finds in the sample is the byte's class.
---@return integer[] classes by byte value + 1
local function byte_classes()
  local function class_of(byte)
    return (select(2, wc((("a?b ? ?"):gsub("?", string.char(byte))))))
  end
  local control, high, classes = class_of(0x01), class_of(0x80), {}
  for byte = 0, 255 do
    local char = string.char(byte)
    classes[byte + 1] = char:find("%s") and SPACE
      or char:find("%g") and WORD
      or byte < 128 and control
      or high
  end
  classes[0xA0 + 1] = class_of(0xA0) -- a no-break space in Latin-1
  return classes
end

---@param bytes userdata a vector of u8
---@return userdata line the line number of each byte
local function line_numbers(bytes)
  local type = #bytes < 1 << 32 and "u32" or "i64"
  return gp.transform_exclusive_scan(bytes, _1:eq(NEWLINE), "add", { init = 1, type = type })
end

---@param bytes userdata a vector of u8
---@return integer
local function count_words(bytes)
  if #bytes == 0 then
    return 0
  end
  local classes <close> = gp.vector("u8", byte_classes())
  local last_that_counts = gp.op.where(_2:eq(IGNORED), _1, _2)
  local state <close> = gp.transform_inclusive_scan(bytes, gp.op.at(classes, _1 + 1), last_that_counts)
  local in_word <close> = state:transform(_1:eq(WORD))
  local starts <close> = in_word:slice(2) & ~in_word:slice(1, -2)
  return starts:count_if() + (in_word[1] and 1 or 0)
end

--- Walks the text in plain Lua, and looks at both ends of each line.
---@param text string
---@param line userdata
local function check_line_numbers(text, line)
  local first, number = 1, 1
  while first <= #text do
    local last = text:find("\n", first, true) or #text
    if line[first] ~= number or line[last] ~= number then
      fail(("bytes %d to %d should be on line %d"):format(first, last, number))
    end
    first, number = last + 1, number + 1
  end
end

local path = arg[1] or "/usr/share/common-licenses/GPL-3"
local text = read_file(path)
local bytes = gp.frombytes("u8", text)
local line = line_numbers(bytes)
local lines, words = bytes:count_if(_1:eq(NEWLINE)), count_words(bytes)

print(("%s, indexed on %s"):format(path, bytes:device()))
print(("gpuprim: %d lines, %d words, %d bytes"):format(lines, words, #bytes))
local wc_lines, wc_words, wc_bytes = wc(text)
print(("wc:      %d lines, %d words, %d bytes"):format(wc_lines, wc_words, wc_bytes))
if lines ~= wc_lines or words ~= wc_words or #bytes ~= wc_bytes then
  fail("the counts differ")
end
check_line_numbers(text, line)
if #bytes > 0 then
  local middle = (#bytes + 1) // 2
  print(("byte %d is on line %d"):format(middle, line[middle]))
end
print("The counts agree, and the line numbers are right.")
