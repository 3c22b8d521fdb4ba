-- How an example reads its input, checks its result, and gives up.
local script = {}

local NAME = arg[0]:match("[^/]*$"):gsub("%.lua$", "")

---@param message string?
function script.fail(message)
  io.stderr:write(NAME, ": ", message, "\n")
  os.exit(1)
end

---@param path string
---@return string
function script.read_file(path)
  local file <close>, open_problem = io.open(path, "rb")
  if not file then
    return script.fail(open_problem)
  end
  local text, problem = file:read("a")
  return text or script.fail(path .. ": " .. problem)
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

---@param name string of one element
---@param found userdata a vector or view
---@param expected number[]
---@param tolerance number?
function script.check_each(name, found, expected, tolerance)
  script.check("the number of " .. name .. "s", #found, #expected)
  for i, x in ipairs(found:totable()) do
    script.check(name .. " " .. i, x, expected[i], tolerance)
  end
end

return script
