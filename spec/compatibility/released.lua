-- The release's files, and the installation under test, as `with-installed` provides them.
local released = {
  folder = assert(os.getenv("RELEASED"), "run this with make test-compatible"),
  prefix = os.getenv("INSTALLED"),
}

--- Loads a Lua module of the release. `require` might find today's module of that name.
local function load_module(name)
  local path = ("%s/lua/%s.lua"):format(released.folder, (name:gsub("%.", "/")))
  return assert(loadfile(path, "t", setmetatable({ require = load_module }, { __index = _G })))()
end

--- The released reference: each function's forms, parameters, options and example.
released.entries = load_module("gpuprim.reference.catalogue").entries

return released
