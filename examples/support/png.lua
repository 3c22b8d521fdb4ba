-- Writes PNG files of up to 256 colours. They are not compressed, so that no library is needed.
local png = {}

local SIGNATURE = "\137PNG\r\n\26\n"
local BITS_PER_PIXEL, INDEXED_COLOUR, UNFILTERED = 8, 3, "\0"
local ZLIB_HEADER, LONGEST_BLOCK, ADLER_MODULUS = "\x78\x01", 65535, 65521

local CRC_OF_BYTE = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do
    crc = crc >> 1 ~ (crc & 1) * 0xEDB88320
  end
  CRC_OF_BYTE[byte] = crc
end

---@param data string
---@return integer
local function crc32(data)
  local crc, byte = 0xFFFFFFFF, string.byte
  for i = 1, #data do
    crc = crc >> 8 ~ CRC_OF_BYTE[(crc ~ byte(data, i)) & 0xFF]
  end
  return crc ~ 0xFFFFFFFF
end

---@param data string
---@return integer
local function adler32(data)
  local low, high, byte = 1, 0, string.byte
  for i = 1, #data do
    low = (low + byte(data, i)) % ADLER_MODULUS
    high = high + low
  end
  return high % ADLER_MODULUS << 16 | low
end

---@param data string
---@return string stream a zlib stream of stored blocks
local function store(data)
  local blocks = {}
  for first = 1, #data, LONGEST_BLOCK do
    local block = data:sub(first, first + LONGEST_BLOCK - 1)
    local is_last = first + LONGEST_BLOCK > #data
    blocks[#blocks + 1] = string.pack("<BI2I2", is_last and 1 or 0, #block, #block ~ 0xFFFF) .. block
  end
  return ZLIB_HEADER .. table.concat(blocks) .. string.pack(">I4", adler32(data))
end

---@param name string
---@param data string
---@return string
local function chunk(name, data)
  return string.pack(">I4", #data) .. name .. data .. string.pack(">I4", crc32(name .. data))
end

---@param path string
---@param width integer
---@param pixels string row by row from the top, a byte each; 0 is the palette's first colour
---@param palette integer[] colours as 0xRRGGBB
---@return boolean? written
---@return string? problem
function png.write(path, width, pixels, palette)
  local rows = {}
  for first = 1, #pixels, width do
    rows[#rows + 1] = UNFILTERED .. pixels:sub(first, first + width - 1)
  end
  local content = SIGNATURE
    .. chunk("IHDR", string.pack(">I4I4BBxxx", width, #rows, BITS_PER_PIXEL, INDEXED_COLOUR))
    .. chunk("PLTE", string.pack((">I3"):rep(#palette), table.unpack(palette)))
    .. chunk("IDAT", store(table.concat(rows)))
    .. chunk("IEND", "")

  local file <close>, open_problem = io.open(path, "wb")
  if not file then
    return nil, open_problem
  end
  file:setvbuf("no") -- so that a full disk shows in the write
  local written, problem = file:write(content)
  if not written then
    return nil, path .. ": " .. problem
  end
  return true
end

return png
