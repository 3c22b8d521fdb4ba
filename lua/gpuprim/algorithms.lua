-- The algorithms that are written in Lua, over the C part's maps, folds, selections and sorts.

---@alias gpuprim.Sequence any a vector, slice, view or zip

--- What the files in algorithms/ share.
---@class gpuprim.Kit
---@field gp table the module's own functions, whatever users do to the module
---@field internal gpuprim.Internal
---@field tuples gpuprim.Tuples
---@field define fun(name: string, parameters: string, options: string, body: fun(call: gpuprim.Call, ...): ...)
---@field select fun(call: gpuprim.Call, selection: gpuprim.Selection): ...
---@field NOWHERE integer a place that the C part's scatter and tally skip
---@field search gpuprim.Search

---@param gp table
---@param internal gpuprim.Internal
return function(gp, internal)
  local own = require("gpuprim.copy_module")(gp)
  local tuples = require("gpuprim.algorithms.tuples")(own, internal)
  local Call = require("gpuprim.algorithms.call")(own, internal, tuples)
  local define = require("gpuprim.algorithms.signatures")(gp, internal, Call)
  local kit = { gp = own, internal = internal, tuples = tuples, define = define, NOWHERE = -1 }
  for family in ("reducing compacting sorting searching merging scattering moving grouping"):gmatch("%S+") do
    require("gpuprim.algorithms." .. family)(kit)
  end
end
