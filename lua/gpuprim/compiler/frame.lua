-- One call of a Lua function while it is inlined: its registers and upvalues, its jumps, and the closures it makes.
local heap = require("gpuprim.compiler.heap")
local states = require("gpuprim.compiler.states")
local values = require("gpuprim.compiler.values")

--- A Lua function that can be inlined: one that the operator makes, or a captured one.
---@class gpuprim.Closure: gpuprim.Value
---@field proto gpuprim.LoweredPrototype
---@field upvalues gpuprim.Upvalue[]? nil for a captured function
---@field maker gpuprim.Closure? the captured function that it was made in, whose environment it has on LuaJIT

--- An upvalue is a local of the operator (`cell`), or else a captured function's (`owner` and `number`).
---@class gpuprim.Upvalue
---@field cell gpuprim.Value?
---@field owner gpuprim.Closure?
---@field number integer?

---@alias gpuprim.Edge { target: number, state: gpuprim.State }

--- The instructions that are being interpreted, a whole function or a loop's body, and where their jumps have led.
---@class gpuprim.Region
---@field first integer
---@field last integer
---@field pending table<integer, gpuprim.State[]> jumps forward within it, by their targets
---@field back_edges gpuprim.State[] jumps to `first`
---@field exits gpuprim.Edge[] all other jumps, and returns

---@class gpuprim.Frame
---@field unit gpuprim.Unit
---@field graph gpuprim.Graph
---@field closure gpuprim.Closure
---@field proto gpuprim.LoweredPrototype
---@field arguments gpuprim.Value[]
---@field depth integer
---@field is_in_other_file boolean? whether it or a caller is from another file than the operator
---@field call_path string the callers' positions, which identify this call in every attempt
---@field called_from string? the place in the operator itself whose call has led here
---@field places table<integer, string> caches Frame:place, by the line
---@field pc integer
---@field state gpuprim.State at the running instruction
---@field effect_at_write table<integer, gpuprim.Node> the state's effect when each register was last written
---@field region gpuprim.Region the innermost
---@field caller gpuprim.Frame?
---@field counted_lists table<integer, gpuprim.Value> what each generic for that only counts runs over, by its header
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
    caller = caller,
    closure = closure,
    proto = closure.proto,
    arguments = arguments,
    depth = caller and caller.depth + 1 or 1,
    is_in_other_file = caller and (caller.is_in_other_file or caller.proto.source ~= closure.proto.source),
    call_path = caller and caller:site() or "",
    called_from = caller and (caller.called_from or caller:place(caller.pc)),
    places = {},
    pc = 1,
    effect_at_write = {},
    counted_lists = {},
  }, Frame)
end

--- A chunk's name, shortened much as Lua's own messages do.
---@param source string
---@return string
local function chunk_name(source)
  if source:find("^[@=]") then
    return #source > 61 and "..." .. source:sub(-57) or source:sub(2)
  end
  local start = source:sub(1, 45):match("^[^\r\n]*")
  return '[string "' .. start .. (start == source and "" or "...") .. '"]'
end

--- How errors speak of a function that has no lines.
---@return string
function Frame:describe_stripped()
  local line = self.proto.first_line
  return line and ("the stripped function defined at line %d"):format(line) or "a stripped function"
end

--- The start of the message that refuses the running instruction.
---@return string
function Frame:locate()
  if self.caller and self.closure.is_built_in then
    return self.caller:locate()
  end
  local proto = self.proto
  local line, file = proto.lines[self.pc], proto.source and proto.source:match("^[@=](.*)")
  if not line then
    return "in " .. self:describe_stripped() .. ": "
  end
  return ("line %d%s: "):format(line, file and " of " .. file:sub(-60) or "")
end

--- What identifies the running instruction, within this call, in every attempt.
---@return string
function Frame:site()
  return self.call_path .. " " .. self.pc
end

---@param pc integer
function Frame:seek(pc)
  self.pc, self.graph.place = pc, self:place(pc)
  if not self.is_in_other_file then -- a node has a line but no file, so those keep the line of the call
    self.graph.line = self.proto.lines[pc] or self.proto.first_line
  end
end

---@param list gpuprim.State[]
---@return gpuprim.State
function Frame:merge(list)
  self.unit.budget:spend((#list - 1) * (1 + math.floor(self.proto.register_count / 8)))
  return states.merge(self.graph, list, self.proto.register_count - 1)
end

--- Where an instruction is, in the words of a fault's message.
---@param pc integer
---@return string
function Frame:place(pc)
  if self.caller and self.closure.is_built_in then
    return self.caller:place(self.caller.pc)
  end
  local proto = self.proto
  local line = proto.lines[pc] or 0
  if not self.places[line] then
    local own = proto.lines[pc] and ("line %d of %s"):format(line, chunk_name(proto.source or "=?"))
      or self:describe_stripped()
    local is_plain = not self.called_from or self.called_from == own
    self.places[line] = is_plain and own or own .. ", called from " .. self.called_from
  end
  return self.places[line]
end

--- Hands a state to the instruction at `target`, by way of the region's list for that kind of jump.
---@param target number
---@param state gpuprim.State? nil for the side of a branch that is never taken
function Frame:jump(target, state)
  local region = self.region
  if not state then
    return
  elseif target == region.first then
    table.insert(region.back_edges, state)
  elseif target > self.pc and target <= region.last then
    region.pending[target] = region.pending[target] or {}
    table.insert(region.pending[target], state)
  else
    table.insert(region.exits, { target = target, state = state })
  end
end

---@param results gpuprim.Value[]? nil after a call that never returns
function Frame:return_values(results)
  self:jump(Frame.RETURN, states.with_registers(self.state, results))
end

---@param number integer
---@return gpuprim.Upvalue
function Frame:upvalue(number)
  return self.closure.upvalues and self.closure.upvalues[number] or { owner = self.closure, number = number }
end

---@param upvalue gpuprim.Upvalue
---@return gpuprim.Value
function Frame:read_upvalue(upvalue)
  if upvalue.owner then
    local name = upvalue.owner.proto.upvalues[upvalue.number].name
    return self.unit.captures:upvalue(upvalue.owner --[[@as gpuprim.Capture]], upvalue.number, name)
  end
  return heap.get(self.state, assert(upvalue.cell), heap.CONTENT)
end

---@param source gpuprim.Source
---@return gpuprim.Value
function Frame:read(source)
  if source.register then
    return states.register(self.state, source.register)
  elseif source.upvalue then
    return states.narrowed(self.state, self:read_upvalue(self:upvalue(source.upvalue)))
  elseif source.is_environment then
    return self.unit.captures:environment((self.closure.maker or self.closure) --[[@as gpuprim.Capture]])
  elseif source.integer64 then
    return self.graph:integer64(source.integer64)
  end
  return values.constant(self.graph, source.constant)
end

---@param register integer
---@param value gpuprim.Value
---@param state gpuprim.State? on one side of a branch
function Frame:write(register, value, state)
  state = state or self.state
  -- A captured composition, such as op.at(v, 1), may fault.
  if value.kind == "node" and value.slot and not values.node(value).is_untyped then
    states.perform(self.graph, state, value --[[@as gpuprim.Node]])
  end
  local cell = state.registers[register]
  if cell and cell.kind == "cell" then
    heap.put(self.graph, state, cell, heap.CONTENT, value)
  else -- a cell is made at once, so that all branches after the variable's declaration share it
    state.registers[register] = self.proto.is_captured[register] and heap.new_cell(self.graph, state, value)
      or value
  end
  self.effect_at_write[register] = state.effect
end

--- Records that `old` is known to be `new` on one side of a branch.
---@param state gpuprim.State? nil if that side is never taken
---@param old gpuprim.Value
---@param new gpuprim.Value
function Frame:narrow(state, old, new)
  if state then
    states.narrow(self.graph, state, old, new)
  end
end

---@param first integer
---@param size integer negative for all up to the state's `top`
---@return gpuprim.Value[]
function Frame:read_list(first, size)
  local list = {}
  for register = first, size < 0 and self.state.top or first + size - 1 do
    list[#list + 1] = states.register(self.state, register)
  end
  return list
end

---@param first integer
---@param count integer -1 for all of them
---@param list gpuprim.Value[]
function Frame:write_list(first, count, list)
  count = count < 0 and #list or count
  self.unit.budget:spend(count)
  for k = 1, count do
    self:write(first + k - 1, list[k] or values.NIL)
  end
  self.state.top = first + count - 1
end

--- Gives a register that closures refer to a cell, unless it has one.
---@param register integer
---@return gpuprim.Value cell
function Frame:cell_of(register)
  local registers = self.state.registers
  if not registers[register] or registers[register].kind ~= "cell" then
    registers[register] = heap.new_cell(self.graph, self.state, registers[register] or values.NIL)
  end
  return registers[register]
end

---@param proto gpuprim.Prototype
---@return gpuprim.Closure
function Frame:make_closure(proto)
  local upvalues = {}
  for number, origin in ipairs(proto.upvalues) do
    upvalues[number] = origin.is_register and { cell = self:cell_of(origin.index) }
      or self:upvalue(origin.index + 1)
  end
  local maker = self.closure.maker or self.closure
  return { kind = "closure", proto = proto, upvalues = upvalues, maker = maker, id = self.graph.count }
end

--- Ends the scope of the registers from `first` on. Closures keep their cells, and later variables get new ones.
---@param first integer
function Frame:close(first)
  local state = self.state
  for register in pairs(self.proto.is_captured) do
    if register >= first and state.registers[register] then
      state.registers[register] = states.register(state, register)
    end
  end
end

return Frame
