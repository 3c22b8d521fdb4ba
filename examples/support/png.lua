-- Writes PNG files of up to 256 colours. They are not compressed, so that no library is needed.
local png = {}

local SIGNATURE = "\137PNG\r\n\26\n"
local BITS_PER_PIXEL, INDEXED_COLOUR, UNFILTERED = 8, 3, "\0"
local ZLIB_HEADER, LONGEST_BLOCK, ADLER_MODULUS = "\x78\x01", 65535, 65521

-- LuaJIT has a library for this, and later Luas an operator that LuaJIT cannot parse. Both give at least 32 bits.
local xor = package.loaded.bit and package.loaded.bit.bxor or load("return function(a, b) return a ~ b end")()

---@param value integer
---@param size integer in bytes
---@return string
local function big_endian(value, size)
  return size == 0 and "" or big_endian(math.floor(value / 256), size - 1) .. string.char(value % 256)
end

local CRC_OF_BYTE = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do
    crc = xor(math.floor(crc / 2), crc % 2 * 0xEDB88320) % 0x100000000
  end
  CRC_OF_BYTE[byte] = crc
end

---@param data string
---@return integer
local function crc32(data)
  local crc, byte = 0xFFFFFFFF, string.byte
  for i = 1, #data do
    crc = xor(math.floor(crc / 256), CRC_OF_BYTE[xor(crc % 256, byte(data, i))]) % 0x100000000
  end
  return 0xFFFFFFFF - crc
end

---@param data string
---@return integer
local function adler32(data)
  local low, high, byte = 1, 0, string.byte
  for i = 1, #data do
    low = (low + byte(data, i)) % ADLER_MODULUS
    high = high + low
  end
  return high % ADLER_MODULUS * 0x10000 + low
end

---@param data string
---@return string stream a zlib stream of stored blocks
local function store(data)
  local blocks = {}
  for first = 1, #data, LONGEST_BLOCK do
    local block = data:sub(first, first + LONGEST_BLOCK - 1)
    local is_last = first + LONGEST_BLOCK > #data
    local lengths = big_endian(#block, 2):reverse() .. big_endian(0xFFFF - #block, 2):reverse()
    blocks[#blocks + 1] = string.char(is_last and 1 or 0) .. lengths .. block
  end
  return ZLIB_HEADER .. table.concat(blocks) .. big_endian(adler32(data), 4)
end

---@param name string
---@param data string
---@return string
local function chunk(name, data)
  return big_endian(#data, 4) .. name .. data .. big_endian(crc32(name .. data), 4)
end

--- A palette in which each colour has `count` shades, from black up.
---@param colours integer[] as 0xRRGGBB
---@param count integer
---@return integer[]
function png.shades(colours, count)
  local palette = {}
  for _, colour in ipairs(colours) do
    for k = 1, count do
      local shade = 0
      for _, unit in ipairs({ 0x10000, 0x100, 1 }) do
        shade = shade + math.floor(math.floor(colour / unit) % 256 * k / count) * unit
      end
      palette[#palette + 1] = shade
    end
  end
  return palette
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
  local colours = {}
  for k, colour in ipairs(palette) do
    colours[k] = big_endian(colour, 3)
  end
  local size = big_endian(width, 4) .. big_endian(#rows, 4)
  local content = SIGNATURE
    .. chunk("IHDR", size .. string.char(BITS_PER_PIXEL, INDEXED_COLOUR, 0, 0, 0))
    .. chunk("PLTE", table.concat(colours))
    .. chunk("IDAT", store(table.concat(rows)))
    .. chunk("IEND", "")

  local file, open_problem = io.open(path, "wb")
  if not file then
    return nil, open_problem
  end
  file:setvbuf("no") -- so that a full disk shows in the write
  local written, problem = file:write(content)
  file:close()
  if not written then
    return nil, path .. ": " .. problem
  end
  return true
end

return png
