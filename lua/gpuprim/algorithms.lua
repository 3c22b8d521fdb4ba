-- Registers the algorithms that are written in Lua. Each file in algorithms/ defines a family of them.
--
-- Such an algorithm has no kernel of its own. Its body checks the arguments, composes views and operators
-- from them, and hands those to a few functions in C: transform, and the scan, reduction, selection, scatter,
-- histogram, sort and merge of internal.lua. Views are computed inside the kernel that reads them, so
-- composing costs no pass over memory.

---@alias gpuprim.Sequence any a vector, slice, view or zip

--- What the files in algorithms/ share. `define` makes a function, a method and an async function
--- from a body.
---@class gpuprim.Shared
---@field gp table a copy of the module, which users cannot change
---@field internal gpuprim.Internal
---@field tuples gpuprim.Tuples
---@field define fun(name: string, parameters: string, options: string, body: fun(call: gpuprim.Call, ...): ...)
---@field select fun(call: gpuprim.Call, selection: gpuprim.Selection): ... set by compacting.lua
---@field Lines gpuprim.Lines
---@field comparison gpuprim.Comparison
---@field IS_WIDE table<string, boolean> the types of 4 and 8 bytes, which a sort can carry and a GPU has atomics for
---@field NO_OFFSET integer an offset that internal.scatter and internal.histogram skip
---@field segments gpuprim.Segments set by grouping.lua
---@field search gpuprim.Search set by searching.lua

-- The names are listed here because the files are loaded only at the first call of one of them. Loading them
-- at once would take most of the time of require("gpuprim").
local NAMES = [[
  adjacent_difference argsort binary_search concat copy_if count equal expand find find_if histogram indices_if
  inner_product is_sorted lower_bound max max_element merge merge_by_key min min_element mismatch
  partition reduce_by_key reduce_segments remove_if replace_if run_length_encode scatter set_difference
  set_difference_by_key set_intersection set_intersection_by_key set_symmetric_difference
  set_symmetric_difference_by_key set_union set_union_by_key shuffle sort sort_by_key sorted sum unique
  unique_by_key upper_bound median quantile top_k
  bincount mean sd variance
]]
local NAMES_WITHOUT_ASYNC = "describe plot"
-- In the order of loading, since some use what earlier ones add to gpuprim.Shared.
local FAMILIES = [[
  reducing compacting sorting order_statistics searching merging scattering moving grouping summarising
  indexing concatenating counting moments
]]

---@param own table
---@param internal gpuprim.Internal
---@return table<string, table<boolean, function>> entries by name, and by whether they are async
local function load_entries(own, internal)
  local tuples = require("gpuprim.algorithms.tuples")(own, internal)
  local Call = require("gpuprim.algorithms.call")(own, internal, tuples)
  local entry, entries = require("gpuprim.algorithms.signatures")(internal, Call), {}
  local function define(name, parameters, options, body)
    entries[name] =
      { [false] = entry(parameters, options, body, false), [true] = entry(parameters, options, body, true) }
  end
  local shared = { gp = own, internal = internal, tuples = tuples, define = define, NO_OFFSET = -1 }
  shared.IS_WIDE = { i32 = true, u32 = true, f32 = true, i64 = true, u64 = true, f64 = true }
  shared.Lines = require("gpuprim.algorithms.lines")(shared)
  shared.comparison = require("gpuprim.algorithms.comparison")(shared)
  for family in FAMILIES:gmatch("%S+") do
    require("gpuprim.algorithms." .. family)(shared)
  end
  return entries
end

---@param gp table
---@param internal gpuprim.Internal
return function(gp, internal)
  local own, entries = require("gpuprim.copy_module")(gp), nil

  ---@param name string
  ---@param is_async boolean
  ---@return function
  local function deferred(name, is_async)
    return function(...)
      entries = entries or load_entries(own, internal)
      return entries[name][is_async](...)
    end
  end

  internal.set_indexing(deferred("__index", false), deferred("__newindex", false))
  for name in NAMES:gmatch("%S+") do
    gp.async[name] = internal.public(name, deferred(name, true))
  end
  for name in (NAMES .. NAMES_WITHOUT_ASYNC):gmatch("%S+") do
    gp[name] = internal.public(name, deferred(name, false))
    internal.methods[name] = gp[name]
  end
end
