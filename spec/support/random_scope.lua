-- The variables that a piece of a random function can see, and the dice that choose among them.
local Scope = {}
Scope.__index = Scope

function Scope.pick(list)
  return list[math.random(#list)]
end

function Scope.chance(probability)
  return math.random() < probability
end

--- A field that a scope lacks is its parent's.
function Scope.new(parent, fields)
  local scope = setmetatable(fields or {}, { __index = parent or Scope })
  scope.variables = parent and table.move(parent.variables, 1, #parent.variables, 1, {}) or {}
  scope.serial = parent and parent.serial or { last = 0 }
  return scope
end

function Scope:fresh_name(prefix)
  self.serial.last = self.serial.last + 1
  return prefix .. self.serial.last
end

--- It hides any other of its name. The function that is its `owner` assigns to it, unless it `is_constant`.
function Scope:declare(variable)
  self.variables = self:select(function(other)
    return other.name ~= variable.name
  end)
  table.insert(self.variables, variable)
  return variable.name
end

function Scope:select(accepts)
  local found = {}
  for _, variable in ipairs(self.variables) do
    found[#found + 1] = accepts(variable) and variable or nil
  end
  return found
end

--- Prefers recent variables, which depend on more of the function.
function Scope:find(accepts)
  local found = self:select(accepts)
  return found[1] and found[math.max(math.random(#found), math.random(#found), math.random(#found))]
end

function Scope:find_typed(type)
  return self:find(function(variable)
    return variable.type == type
  end)
end

-- A closure may assign to these too. No test narrows them, so that cannot make a later use invalid.
local SHARED_TYPES = { int = true, float = true, bool = true, record = true }

function Scope:find_assignable()
  return self:find(function(variable)
    local is_shared = self.has_tables and variable.owner and SHARED_TYPES[variable.type]
    return (variable.owner == self.owner or is_shared) and not variable.is_constant
  end)
end

--- Often the name of an existing local, which is then shadowed.
function Scope:local_name()
  local shadowed = Scope.chance(0.15) and self:find(function(variable)
    return variable.owner
  end)
  return shadowed and shadowed.name or self:fresh_name("v")
end

return Scope
