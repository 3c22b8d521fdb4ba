-- DLManagedTensorVersioned as a table, laid out as dlpack.h says.
local host = require("spec.host.host")
local model = require("spec.support.model")

local tensor = {}

local LAYOUT = "!8 I4I4 T T I8 T i4i4 i4 BBI2 T T I8"
local FIELDS = "major minor manager deleter flags data kind ordinal dimensions code bits lanes "
  .. "shape strides byte_offset"
local CODES = { i = 0, u = 1, f = 2, b = 6 }

--- The fields that describe a span.
function tensor.fields_of(span)
  return {
    major = 1,
    flags = 0,
    data = span.data,
    kind = span.device == "cpu" and 1 or 2,
    ordinal = 0,
    dimensions = 1,
    code = CODES[span.type:sub(1, 1)],
    bits = 8 * model.size(span.type),
    lanes = 1,
    shape = { span.length },
    strides = { 1 },
    byte_offset = 0,
  }
end

--- Without the minor version, and what only the producer understands.
function tensor.read(address)
  local values, fields = { LAYOUT:unpack(host.peek(address, LAYOUT:packsize())) }, {}
  for name in FIELDS:gmatch("%S+") do
    fields[name] = table.remove(values, 1)
  end
  for _, name in ipairs({ "shape", "strides" }) do
    fields[name] =
      host.read({ data = fields[name], length = fields.dimensions, type = "i64", device = "cpu" })
  end
  fields.minor, fields.manager, fields.deleter = nil, nil, nil
  return fields
end

--- A tensor of the host's for a span, with some fields changed; and the counter of its deletions.
function tensor.new(span, changes)
  local counter, values = host.new_counter(), {}
  local fields = host.with(tensor.fields_of(span), { minor = 1, manager = counter })
  fields.deleter = host.counting_deleter()
  fields = host.with(fields, changes or {})
  for name in FIELDS:gmatch("%S+") do
    local value = fields[name]
    values[#values + 1] = type(value) == "table" and host.store(model.pack("i64", value)) or value
  end
  return host.store(LAYOUT:pack(table.unpack(values))), counter
end

return tensor
