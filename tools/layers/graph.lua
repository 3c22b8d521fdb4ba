-- A directed graph of modules that can list its cycles. Each edge keeps the reason for it, so that
-- a cycle is reported as the lines of source that form it.

---@class layers.Graph
---@field edges table<string, table<string, string>> the reason for each edge, by its source and then its target
local Graph = {}
Graph.__index = Graph

---@return layers.Graph
function Graph.new()
  return setmetatable({ edges = {} }, Graph)
end

--- Of several reasons for one edge, the first is kept. A module may depend on itself.
---@param from string
---@param to string
---@param reason string
function Graph:add(from, to, reason)
  if from ~= to then
    self.edges[from] = self.edges[from] or {}
    self.edges[from][to] = self.edges[from][to] or reason
  end
end

---@param map? table<string, any>
---@return string[]
local function sorted_keys(map)
  local keys = {}
  for key in pairs(map or {}) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

--- The modules of a shortest cycle through `start`, in order, by a breadth-first search.
---@param start string
---@return string[]?
function Graph:shortest_cycle(start)
  local paths, seen = { { start } }, {}
  for _, path in ipairs(paths) do
    for _, target in ipairs(sorted_keys(self.edges[path[#path]])) do
      if target == start then
        return path
      elseif not seen[target] then
        seen[target] = true
        paths[#paths + 1] = table.move(path, 1, #path, 1, { [#path + 1] = target })
      end
    end
  end
end

--- Enough cycles to name every module that lies on one, each as the reasons for its edges.
---@return string[][]
function Graph:cycles()
  local cycles, named = {}, {}
  for _, start in ipairs(sorted_keys(self.edges)) do
    local modules = not named[start] and self:shortest_cycle(start)
    if modules then
      local reasons = {}
      for k, module in ipairs(modules) do
        named[module], reasons[k] = true, self.edges[module][modules[k + 1] or start]
      end
      cycles[#cycles + 1] = reasons
    end
  end
  return cycles
end

return Graph
