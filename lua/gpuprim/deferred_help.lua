-- Adds gp.help, which loads help.lua and the reference's descriptions when it is first called.

---@param gp table
---@param internal gpuprim.Internal
return function(gp, internal)
  local help
  gp.help = internal.public("help", function(topic)
    help = help or require("gpuprim.help")(gp, internal)
    return help(topic)
  end)
end
