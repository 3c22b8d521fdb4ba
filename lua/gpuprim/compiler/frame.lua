-- One call of a Lua function, as it is inlined: its registers, upvalues and the closures that it makes.
local states = require("gpuprim.compiler.states")
local values = require("gpuprim.compiler.values")

--- A function that the operator itself makes. Each of its upvalues is a register of a running frame, a value
--- that was closed, or an upvalue of a captured function.
---@class gpuprim.Closure: gpuprim.Value
---@field proto gpuprim.Prototype
---@field cells gpuprim.Cell[]?

---@class gpuprim.Cell
---@field frame gpuprim.Frame?
---@field register integer?
---@field value gpuprim.Value?
---@field owner gpuprim.Closure?
---@field number integer?

---@class gpuprim.Frame
---@field unit gpuprim.Unit
---@field graph gpuprim.Graph
---@field closure gpuprim.Closure
---@field proto gpuprim.Prototype
---@field arguments gpuprim.Value[]
---@field depth integer
---@field is_foreign boolean? it, or a caller, is from another file than the operator
---@field site string tells this call from all others, the same in each attempt
---@field pc integer
---@field state gpuprim.State at the running instruction
---@field effect_before table<integer, gpuprim.Node> the effect when each register was last set
---@field go fun(target: number?, state: gpuprim.State?)
local Frame = {}
Frame.__index = Frame

--- The target of a return.
Frame.RETURN = math.huge

---@param unit gpuprim.Unit
---@param closure gpuprim.Closure
---@param arguments gpuprim.Value[]
---@return gpuprim.Frame
function Frame.new(unit, closure, arguments)
  local caller = unit.frame
  return setmetatable({
    unit = unit,
    graph = unit.graph,
    closure = closure,
    proto = closure.proto,
    arguments = arguments,
    depth = caller and caller.depth + 1 or 1,
    is_foreign = caller and (caller.is_foreign or caller.proto.source ~= closure.proto.source),
    site = caller and caller.site .. " " .. caller.pc or "",
    pc = 1,
    effect_before = {},
  }, Frame)
end

---@param number integer
---@return gpuprim.Cell
function Frame:cell(number)
  return self.closure.cells and self.closure.cells[number] or { owner = self.closure, number = number }
end

---@param cell gpuprim.Cell
---@return gpuprim.Value
function Frame:read_cell(cell)
  if cell.owner then
    local name = cell.owner.proto.upvalues[cell.number].name
    return self.unit.captures:upvalue(cell.owner --[[@as gpuprim.Capture]], cell.number, name)
  end
  return cell.value or cell.frame.state.registers[cell.register] or values.NIL
end

---@param source gpuprim.Source
---@return gpuprim.Value
function Frame:read(source)
  if source.register then
    return states.known(self.state, self.state.registers[source.register])
  elseif source.upvalue then
    return states.known(self.state, self:read_cell(self:cell(source.upvalue)))
  elseif type(source.constant) == "string" then
    return { kind = "string", raw = source.constant }
  end
  return source.constant == nil and values.NIL or self.graph:constant(source.constant)
end

---@param register integer
---@param value gpuprim.Value
function Frame:write(register, value)
  local state = self.state
  if value.kind == "node" and value.slot and not values.node(value).is_untyped then
    state.effect = self.graph:add_effect(state.effect, value --[[@as gpuprim.Node]]) -- a captured composition
  end
  state.registers[register], self.effect_before[register] = value, state.effect
end

---@param state gpuprim.State? a side of a test, if it can be taken
---@param old gpuprim.Value
---@param new gpuprim.Value
function Frame:narrow(state, old, new)
  if state then
    self.unit.spend(states.narrow(state, old, new) // 8)
  end
end

---@param first integer
---@param size integer -1 for all that are set
---@return gpuprim.Value[]
function Frame:read_list(first, size)
  local list = {}
  for register = first, size < 0 and self.state.top or first + size - 1 do
    list[#list + 1] = states.known(self.state, self.state.registers[register])
  end
  return list
end

---@param first integer
---@param count integer -1 for all of them
---@param list gpuprim.Value[]
function Frame:write_list(first, count, list)
  count = count < 0 and #list or count
  self.unit.spend(count)
  for k = 1, count do
    self:write(first + k - 1, list[k] or values.NIL)
  end
  self.state.top = first + count - 1
end

---@param proto gpuprim.Prototype
---@return gpuprim.Closure
function Frame:make_closure(proto)
  local cells = {}
  for number, upvalue in ipairs(proto.upvalues) do
    cells[number] = upvalue.is_register and { frame = self, register = upvalue.index }
      or self:cell(upvalue.index + 1)
  end
  return { kind = "closure", proto = proto, cells = cells, id = self.graph.count }
end

--- A closure with the present values of the registers from `first` on, whose scope is ending.
---@param value gpuprim.Value
---@param first integer
---@param closed table<gpuprim.Value, gpuprim.Value>
---@return gpuprim.Value
function Frame:close(value, first, closed)
  if value.kind ~= "closure" or closed[value] then
    return closed[value] or value
  end
  ---@cast value gpuprim.Closure
  local copy, has_changed =
    { kind = "closure", proto = value.proto, cells = {}, id = self.graph.count }, false
  closed[value] = copy
  self.unit.spend(1 + #value.cells)
  for number, cell in ipairs(value.cells) do
    local held = cell.value or cell.frame == self and cell.register >= first and self:read_cell(cell)
    copy.cells[number] = held and { value = self:close(held, first, closed) } or cell
    has_changed = has_changed or copy.cells[number].value ~= cell.value
  end
  closed[value] = has_changed and copy or value
  return closed[value]
end

return Frame
