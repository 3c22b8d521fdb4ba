-- How an example reads its input, and gives up.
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

return script
