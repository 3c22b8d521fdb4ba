-- What each released example prints, and the digests of the pictures that all devices draw alike.
local facts = require("spec.compatibility.facts")
local helpers = require("spec.support.helpers")
local released = require("spec.compatibility.released")

local ARGUMENTS = { text_index = "README.md" }
local PICTURES = { "life.png", "mandelbrot.png" }

--- Two examples print a rounding error, which depends on the last bits of log and cos.
local function without_rounding_errors(output)
  return (output:gsub("It is within %S+", "It is within ..."):gsub("would give %S+", "would give ..."))
end

return function(device)
  local found, folder = {}, helpers.quote(released.folder)
  for name in helpers.shell("ls " .. folder .. "/examples"):gmatch("([%w_]+)%.lua\n") do
    local command = "cd %s && GPUPRIM_DEVICE=%s LUA_PATH_5_4= %s examples/%s.lua %s"
    local output, status =
      helpers.shell(command:format(folder, device, helpers.lua, name, ARGUMENTS[name] or ""))
    local has_passed = status == 0 and output:find(" on " .. device, 1, true)
    found[name] = has_passed and without_rounding_errors(output) or "FAILED: " .. output
  end
  for _, name in ipairs(PICTURES) do
    local path = released.folder .. "/" .. name
    found[name] = facts.outcome(function()
      return facts.digest(helpers.read_file(path))
    end)
    os.remove(path)
  end
  return found
end
