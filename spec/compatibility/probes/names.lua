-- The type of every released function, method, constant, metamethod and field of a returned table.
local gp = require("gpuprim")
local released = require("spec.compatibility.released")

local OPERATORS = "add sub mul div idiv mod pow unm band bor bxor bnot shl shr call len index newindex"
local METAMETHODS = OPERATORS .. " eq lt le concat pairs tostring close"

return function()
  local found = {}
  local function note(name, value)
    found[name] = value ~= nil and type(value) or nil
  end
  local tables = { gp = gp, ["gp.op"] = gp.op, ["gp.random"] = gp.random }
  local objects = {
    Sequence = gp.vector("u8", 1),
    Composition = gp._1,
    Future = gp.async.vector("u8", 1),
    Recording = gp.record(function() end),
    Stream = gp.stream(),
  }
  local function look_up(holder, prefix, name)
    local exists, value = pcall(function()
      return holder[name]
    end)
    note(prefix .. name, exists and value or nil)
  end

  for _, entry in ipairs(released.entries) do
    for _, name in ipairs(entry.names) do
      if entry.home then
        look_up(tables[entry.home], entry.home .. ".", name)
      end
      if entry.class then
        look_up(objects[entry.class], entry.class .. ":", name)
      end
      if entry.has_async then
        look_up(gp.async, "gp.async.", name)
      end
    end
  end
  for class, object in pairs(objects) do
    for name in METAMETHODS:gmatch("%S+") do
      found[class .. ".__" .. name] = debug.getmetatable(object)["__" .. name] and "metamethod"
    end
  end
  for class, fields in pairs({ Stats = gp.stats(), Summary = gp.range(3):describe() }) do
    for name, value in pairs(fields) do
      note(class .. "." .. name, value)
    end
  end
  return found
end
