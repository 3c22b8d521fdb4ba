-- Reads what string.dump writes in LuaJIT 2.1, whose layout is given in LuaJIT's lj_bcdump.h. A dump has a hot
-- function's bytecode as it was before the JIT compiler patched it.
local refuse_bytecode = require("gpuprim.compiler.frontend.refuse_bytecode")

---@class gpuprim.PrototypeJIT: gpuprim.Prototype
---@field words integer[] the instructions, as LuaJIT encodes them
---@field numbers table<integer, number> from 0
---@field objects table<integer, any> from 0: a string, a child's number, a gpuprim.Integer64 or a template
---@field frame_gap 0|1 the registers between a called function and its arguments; LuaJIT's GC64 mode has one
---@field has_bit_operators boolean

local HEADER = "\27LJ\2"

-- The flags of a dump and of a prototype. Those that are only listed change nothing here. A big-endian dump is unknown.
local STRIPPED, USES_FFI, TWO_SLOT_FRAMES, BIT_OPERATORS = 0x02, 0x04, 0x08, 0x10
local DUMP_FLAGS = { STRIPPED, USES_FFI, TWO_SLOT_FRAMES, BIT_OPERATORS }
local PROTOTYPE_FLAGS = { 0x01, 0x02, 0x04, 0x80 } -- it has children, `...`, cdata constants, bit operators

-- The type tags of constants, and of the keys and values in a table's template. A string's is this plus its length.
local CHILD, TEMPLATE, INT64, UINT64, COMPLEX, STRING = 0, 1, 2, 3, 4, 5
local TEMPLATE_INTEGER, TEMPLATE_FLOAT = 3, 4

local IN_REGISTER, IMMUTABLE = 0x8000, 0x4000 -- the top bits of an upvalue's origin

-- Only the library functions that LuaJIT has written in Lua, such as table.remove, start with ISTYPE or ISNUM.
local CHECKS_TYPE = { [16] = true, [17] = true }

---@diagnostic disable-next-line: deprecated
local ldexp = math.ldexp -- luacheck: ignore 143

---@class gpuprim.ReaderJIT
---@field bytes string
---@field position integer
local Reader = {}
Reader.__index = Reader

--- Reads an unsigned integer of `size` bytes, lowest first.
---@param size integer
---@return integer
function Reader:fixed(size)
  local first, value = self.position, 0
  self:skip(size)
  for position = self.position - 1, first, -1 do
    value = value * 256 + self.bytes:byte(position)
  end
  return value
end

---@param size integer
function Reader:skip(size)
  self.position = self.position + size
  if self.position > #self.bytes + 1 then
    refuse_bytecode("it ends too early")
  end
end

---@param size integer
---@return string
function Reader:text(size)
  self:skip(size)
  return self.bytes:sub(self.position - size, self.position - 1)
end

--- Reads an unsigned integer of variable length: seven bits a byte, lowest first. The last byte has its top bit clear.
---@return integer
function Reader:uleb128()
  local value, scale = 0, 1
  repeat
    local byte = self:fixed(1)
    value, scale = value + byte % 0x80 * scale, scale * 0x80
  until byte < 0x80
  return value
end

--- The set of the `known` flags that are in `bits`, which must have no others.
---@param bits integer
---@param known integer[]
---@return table<integer, boolean>
local function split_flags(bits, known)
  local set = {}
  for _, flag in ipairs(known) do
    set[flag] = bits % (2 * flag) >= flag
    bits = set[flag] and bits - flag or bits
  end
  if bits ~= 0 then
    refuse_bytecode(("it has the flag 0x%02x"):format(bits))
  end
  return set
end

--- The float whose bits are these two halves.
---@param low integer
---@param high integer
---@return number
local function to_float(low, high)
  local exponent, fraction = math.floor(high / 2 ^ 20) % 0x800, high % 2 ^ 20 * 2 ^ 32 + low
  local magnitude
  if exponent == 0x7ff then
    magnitude = fraction == 0 and 1 / 0 or 0 / 0
  else
    magnitude = exponent == 0 and ldexp(fraction, -1074) or ldexp(2 ^ 52 + fraction, exponent - 1075)
  end
  return high >= 2 ^ 31 and -magnitude or magnitude
end

--- The lowest bit says whether the other 32 are an integer, or the low half of a float.
---@return number
function Reader:number()
  local bits = self:uleb128()
  local low = math.floor(bits / 2)
  if bits % 2 == 1 then
    return to_float(low, self:uleb128())
  end
  return low >= 2 ^ 31 and low - 2 ^ 32 or low
end

---@param count integer
function Reader:skip_words(count)
  for _ = 1, count do
    self:uleb128()
  end
end

--- A key or a value of a template.
---@return any
function Reader:template_constant()
  local tag = self:uleb128()
  if tag >= STRING then
    return self:text(tag - STRING)
  elseif tag == TEMPLATE_INTEGER or tag == TEMPLATE_FLOAT then
    local low = self:uleb128()
    return tag == TEMPLATE_FLOAT and to_float(low, self:uleb128()) or low >= 2 ^ 31 and low - 2 ^ 32 or low
  end
  return ({ false, true })[tag]
end

--- The constants of a table's constructor. Their order in a dump differs from run to run, so they are sorted.
---@return gpuprim.TemplateEntry[]
function Reader:template()
  local array_size, entries = self:uleb128(), {}
  for k = 0, array_size + self:uleb128() - 1 do
    local key = k
    if k >= array_size then
      key = self:template_constant()
    end
    local value = self:template_constant()
    entries[#entries + 1] = value ~= nil and { key = key, value = value } or nil
  end
  table.sort(entries, function(a, b)
    if type(a.key) ~= type(b.key) then
      return type(a.key) < type(b.key)
    end
    return type(a.key) == "boolean" and b.key and not a.key or type(a.key) ~= "boolean" and a.key < b.key
  end)
  return entries
end

---@param proto gpuprim.Prototype
---@param unclaimed gpuprim.Prototype[] those that have been read, and have no parent yet
---@return any
function Reader:object(proto, unclaimed)
  local tag = self:uleb128()
  if tag >= STRING then
    return self:text(tag - STRING)
  elseif tag == INT64 or tag == UINT64 then
    local low = self:uleb128()
    return { type = tag == INT64 and "i64" or "u64", low = low, high = self:uleb128() }
  elseif tag == CHILD then
    proto.children[#proto.children + 1] = table.remove(unclaimed) or refuse_bytecode("a function is missing")
    return #proto.children
  elseif tag == TEMPLATE then
    return self:template()
  elseif tag == COMPLEX then
    self:skip_words(4)
  end
  return nil
end

--- Reads the lines and the upvalues' names. The locals' names follow, and are not needed.
---@param proto gpuprim.Prototype
---@param line_count integer
function Reader:debug_information(proto, line_count)
  local size = line_count < 0x100 and 1 or line_count < 0x10000 and 2 or 4
  for pc = 1, proto.instruction_count do
    proto.lines[pc] = proto.first_line + self:fixed(size)
  end
  for _, upvalue in ipairs(proto.upvalues) do
    upvalue.name = self.bytes:match("^%Z*", self.position)
    self:skip(#upvalue.name + 1)
  end
end

---@param is_stripped boolean
---@param unclaimed gpuprim.Prototype[]
---@return gpuprim.PrototypeJIT
function Reader:prototype(is_stripped, unclaimed)
  local proto = { words = {}, upvalues = {}, objects = {}, numbers = {}, children = {}, lines = {} }
  split_flags(self:fixed(1), PROTOTYPE_FLAGS)
  proto.parameter_count = self:fixed(1)
  proto.register_count = self:fixed(1)
  local upvalue_count = self:fixed(1)
  local object_count = self:uleb128()
  local number_count = self:uleb128()
  proto.instruction_count = self:uleb128()
  local debug_size = is_stripped and 0 or self:uleb128()
  proto.first_line = debug_size > 0 and self:uleb128() or nil
  local line_count = debug_size > 0 and self:uleb128()

  for pc = 1, proto.instruction_count do
    proto.words[pc] = self:fixed(4)
  end
  proto.is_built_in = CHECKS_TYPE[(proto.words[1] or 0) % 0x100]
  for number = 1, upvalue_count do
    local origin = self:fixed(2)
    proto.upvalues[number] = { is_register = origin >= IN_REGISTER, index = origin % IMMUTABLE }
  end
  for index = object_count - 1, 0, -1 do
    proto.objects[index] = self:object(proto, unclaimed)
  end
  for index = 0, number_count - 1 do
    proto.numbers[index] = self:number()
  end
  local after = self.position + debug_size
  if line_count then
    self:debug_information(proto, line_count)
  end
  self:skip(after - self.position)
  return proto
end

--- A dump has its prototypes one after another, each behind its size and after its children.
---@param bytes string
---@return gpuprim.PrototypeJIT
return function(bytes)
  local reader, unclaimed = setmetatable({ bytes = bytes, position = 1 }, Reader), {}
  if reader:text(#HEADER) ~= HEADER then
    refuse_bytecode("its header is not that of LuaJIT 2.1")
  end
  local flags = split_flags(reader:uleb128(), DUMP_FLAGS)
  local source = not flags[STRIPPED] and reader:text(reader:uleb128()) or nil
  local size = reader:uleb128()
  while size > 0 do
    local after = reader.position + size
    local proto = reader:prototype(flags[STRIPPED], unclaimed)
    if reader.position ~= after then
      refuse_bytecode("a function has another size than it says")
    end
    proto.source = proto.first_line and source
    proto.frame_gap, proto.has_bit_operators = flags[TWO_SLOT_FRAMES] and 1 or 0, flags[BIT_OPERATORS]
    unclaimed[#unclaimed + 1], size = proto, reader:uleb128()
  end
  if #unclaimed ~= 1 then
    refuse_bytecode("it is not one function")
  end
  return unclaimed[1]
end
