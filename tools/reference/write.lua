-- Writes the files that come from the descriptions, under a folder.
-- Usage, from the repository's root: lua5.4 tools/reference/write.lua folder
package.path = "lua/?.lua"

for path, writer in pairs({ ["docs/reference.md"] = "page", ["meta/gpuprim.lua"] = "definitions" }) do
  local text = dofile("tools/reference/" .. writer .. ".lua")
  local file = assert(io.open(arg[1] .. "/" .. path, "wb"))
  assert(file:write(text))
  assert(file:close())
end
