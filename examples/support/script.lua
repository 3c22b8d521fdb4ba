-- How an example reads its input, checks its result, and gives up.
local script = {}

local NAME = arg[0]:match("[^/]*$"):gsub("%.lua$", "")

---@param message string?
function script.fail(message)
  io.stderr:write(NAME, ": ", message, "\n")
  os.exit(1)
end

---@param message string
function script.warn(message)
  io.stdout:flush()
  io.stderr:write(NAME, ": warning: ", message, "\n")
end

---@param path string
---@return string
function script.read_file(path)
  local file, open_problem = io.open(path, "rb")
  if not file then
    return script.fail(open_problem)
  end
  local text, problem = file:read("*a")
  file:close()
  return text or script.fail(path .. ": " .. problem)
end

-- How the files begin that are most often taken for text, so that a refusal can name them.
local SIGNATURES = {
  ["\xFF\xFE"] = "UTF-16; save it as UTF-8",
  ["\xFE\xFF"] = "UTF-16; save it as UTF-8",
  ["PK\3\4"] = "a zip archive, as .xlsx and .docx files are; export or unpack it as UTF-8 text",
  ["\xD0\xCF\x11\xE0"] = "an .xls or .doc file; export it as UTF-8 text",
  ["{\\rtf"] = "RTF; export it as UTF-8 text",
  ["%PDF-"] = "a PDF; export it as UTF-8 text",
  ["\x1F\x8B"] = "compressed by gzip; unpack it",
}

-- The well-formed characters of UTF-8 beyond ASCII, given that each later byte is from 80 to BF.
local WELL_FORMED = {
  "^[\xC2-\xDF].",
  "^\xE0[\xA0-\xBF].",
  "^\xED[\x80-\x9F].",
  "^[\xE1-\xEC\xEE\xEF]..",
  "^\xF0[\x90-\xBF]..",
  "^\xF4[\x80-\x8F]..",
  "^[\xF1-\xF3]...",
}

--- LuaJIT has no utf8.len.
---@param text string
---@return integer? position of the first byte that is no part of a UTF-8 character
local function find_malformed(text)
  local is_known = {}
  for first, character in text:gmatch("()([\x80-\xFF][\x80-\xBF]*)") do
    if not is_known[character] then
      local length = 0
      for _, pattern in ipairs(WELL_FORMED) do
        length = select(2, character:find(pattern)) or length
      end
      if length < #character then
        return first + length
      end
      is_known[character] = true
    end
  end
  return nil
end

--- Reads UTF-8, and refuses anything else. It drops a byte order mark, and the ctrl-Z with which DOS
--- ends a file.
---@param path string
---@return string
function script.read_text(path)
  local text = script.read_file(path)
  for signature, problem in pairs(SIGNATURES) do
    if text:sub(1, #signature) == signature then
      script.fail(path .. ": this is " .. problem)
    end
  end
  local bad = find_malformed(text) or text:find("\0", 1, true)
  if bad then
    local message =
      "%s: byte %d (0x%02X) is not UTF-8 text; if this is Windows-1252 or UTF-16, save it as UTF-8"
    script.fail(message:format(path, bad, text:byte(bad)))
  end
  return (text:gsub("^\u{FEFF}", ""):gsub("\26$", ""))
end

--- Gives up unless a result agrees with the one from plain Lua. A NaN never does.
---@param name string
---@param found number
---@param expected number
---@param tolerance number?
function script.check(name, found, expected, tolerance)
  local agrees = math.abs(found - expected) <= (tolerance or 0)
  if not agrees then
    script.fail(("%s is %s, but %s in Lua"):format(name, found, expected))
  end
end

--- Gives up unless a file was written.
---@param written boolean?
---@param problem string?
function script.check_written(written, problem)
  if not written then
    script.fail(problem)
  end
end

---@param name string of one element
---@param found userdata a vector or view
---@param expected number[]
---@param tolerance number?
function script.check_each(name, found, expected, tolerance)
  script.check("the number of " .. name .. "s", #found:flat(), #expected)
  for i, x in ipairs(found:totable()) do
    script.check(name .. " " .. i, x, expected[i], tolerance)
  end
end

return script
