-- Copies the module's table. The library's own Lua calls through a copy, so users who change `gp` cannot break it.

---@generic T: table
---@param original T
---@return T
local function copy_of(original)
  local copy = {}
  for key, value in pairs(original) do
    copy[key] = value
  end
  return copy
end

---@param gp table
---@return table
return function(gp)
  local own = copy_of(gp)
  own.op, own.random, own.atomic = copy_of(gp.op), copy_of(gp.random), copy_of(gp.atomic)
  return own
end
