-- Loads the descriptions when help is first asked for.

---@param gp table
---@param internal gpuprim.Internal
return function(gp, internal)
  local help
  gp.help = internal.public("help", function(topic)
    help = help or require("gpuprim.help")(gp, internal)
    return help(topic)
  end)
end
