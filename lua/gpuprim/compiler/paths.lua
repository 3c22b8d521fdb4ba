-- A path is the condition under which a piece of code runs. Paths form a tree, whose root is a function's or a
-- turn's start. Each has a weight, which a branch divides at random between its two sides. So paths that join
-- cover their common ancestor if their weights add up to its own, and its condition is theirs again.

---@class gpuprim.Path
---@field parent gpuprim.Path?
---@field condition gpuprim.Node? given the parent's
---@field from_root gpuprim.Node? its whole condition, once that was needed
---@field depth integer
---@field weight integer

local paths = {}

---@return gpuprim.Path
function paths.root()
  return { depth = 0, weight = 1 }
end

---@param parent gpuprim.Path
---@param condition gpuprim.Node
---@param weight integer
---@return gpuprim.Path
local function child(parent, condition, weight)
  return { parent = parent, condition = condition, depth = parent.depth + 1, weight = weight }
end

--- The finaliser of SplitMix64.
---@param bits integer
---@return integer
local function scramble(bits)
  bits = (bits ~ bits >> 30) * 0xbf58476d1ce4e5b9
  bits = (bits ~ bits >> 27) * 0x94d049bb133111eb
  return bits ~ bits >> 31
end

---@param graph gpuprim.Graph
---@param path gpuprim.Path
---@param condition gpuprim.Node
---@return gpuprim.Path yes
---@return gpuprim.Path no
function paths.split(graph, path, condition)
  local share = scramble(scramble(path.weight) + condition.id)
  return child(path, condition, share), child(path, graph:negation(condition), path.weight - share)
end

--- Given that `ancestor`, or else the root, is reached.
---@param graph gpuprim.Graph
---@param path gpuprim.Path
---@param ancestor gpuprim.Path?
---@return gpuprim.Node
function paths.condition(graph, path, ancestor)
  if path == ancestor or not path.parent then
    return graph.TRUE
  elseif ancestor then
    return graph:both(paths.condition(graph, path.parent, ancestor), path.condition)
  end
  path.from_root = path.from_root or graph:both(paths.condition(graph, path.parent), path.condition)
  return path.from_root
end

---@param graph gpuprim.Graph
---@param a gpuprim.Path
---@param b gpuprim.Path
---@return gpuprim.Path joined
---@return gpuprim.Node is_a which tells the two apart
function paths.join(graph, a, b)
  local ancestor, other = a, b
  while ancestor ~= other do
    if ancestor.depth < other.depth then
      ancestor, other = other, ancestor
    end
    ancestor = assert(ancestor.parent)
  end
  local is_a, is_b = paths.condition(graph, a, ancestor), paths.condition(graph, b, ancestor)
  local weight = a.weight + b.weight
  local joined = weight == ancestor.weight and ancestor or child(ancestor, graph:either(is_a, is_b), weight)
  return joined, a.depth <= b.depth and is_a or graph:negation(is_b)
end

return paths
