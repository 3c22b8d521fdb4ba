-- The examples that draw pictures.
local examples = require("spec.support.examples")
local helpers = require("spec.support.helpers")
local int64 = require("spec.support.int64")

local function big_endian(data, first, size)
  local value = 0
  for i = first, first + size - 1 do
    value = value * 256 + data:byte(i)
  end
  return value
end

local function crc32(data)
  local of_byte, crc = {}, 0xFFFFFFFF
  for byte = 0, 255 do
    local rest = byte
    for _ = 1, 8 do
      rest = int64.bxor(math.floor(rest / 2), rest % 2 == 1 and 0xEDB88320 or 0)
    end
    of_byte[byte] = rest
  end
  for i = 1, #data do
    crc = int64.bxor(of_byte[int64.bxor(crc, data:byte(i)) % 256], math.floor(crc / 256))
  end
  return 0xFFFFFFFF - crc
end

local function inflate_stored(stream)
  assert.equal(0, big_endian(stream, 1, 2) % 31)
  local blocks, position = {}, 3
  repeat
    local is_last, low, high, low_complement, high_complement = stream:byte(position, position + 4)
    assert.same({ 255, 255 }, { low + low_complement, high + high_complement })
    local first, length = position + 5, high * 256 + low
    blocks[#blocks + 1], position = stream:sub(first, first + length - 1), first + length
  until is_last == 1
  local data, low, high = table.concat(blocks), 1, 0
  for i = 1, #data do
    low = (low + data:byte(i)) % 65521
    high = (high + low) % 65521
  end
  assert.same({ high * 0x10000 + low, #stream }, { big_endian(stream, position, 4), position + 3 })
  return data
end

--- Checks the structure and the sums. `counts` has the number of pixels of each colour.
local function read_png(path)
  local content, names, chunks, position = helpers.read_file(path), {}, {}, 9
  assert.equal("\137PNG\r\n\26\n", content:sub(1, 8))
  while position <= #content do
    local after = position + 8 + big_endian(content, position, 4)
    local name, data = content:sub(position + 4, position + 7), content:sub(position + 8, after - 1)
    assert.equal(crc32(name .. data), big_endian(content, after, 4))
    names[#names + 1], chunks[name], position = name, data, after + 4
  end
  assert.same({ "IHDR", "PLTE", "IDAT", "IEND" }, names)
  assert.equal("\8\3\0\0\0", chunks.IHDR:sub(9))
  local width, height = big_endian(chunks.IHDR, 1, 4), big_endian(chunks.IHDR, 5, 4)
  local rows, counts = inflate_stored(chunks.IDAT), {}
  assert.equal((width + 1) * height, #rows)
  for first = 1, #rows, width + 1 do
    assert.equal(0, rows:byte(first))
    for i = first + 1, first + width do
      counts[rows:byte(i)] = (counts[rows:byte(i)] or 0) + 1
    end
  end
  for colour in pairs(counts) do
    assert.is_true(colour < #chunks.PLTE / 3)
  end
  local function colour_at(x, y)
    return rows:byte(y * (width + 1) + x + 2)
  end
  return { size = { width, height }, counts = counts, colour_at = colour_at }
end

helpers.on_each_device("the examples that draw", function(it, device)
  local function draw(name, path)
    return helpers.in_folder(function(folder)
      local output, status = examples.run(name, device, folder, path or "")
      assert.equal(0, status, output)
      assert.matches(" on " .. device, output, 1, true)
      return read_png(folder .. "/" .. (path or name .. ".png")), output
    end)
  end

  local function failure(name, arguments, prelude)
    return helpers.in_folder(function(folder)
      local output, status = examples.run(name, device, folder, arguments, prelude)
      assert.equal(1, status, output)
      return output
    end)
  end

  it("shade the Mandelbrot set", function()
    local image, output = draw("mandelbrot")
    assert.same({ 800, 500 }, image.size)
    assert.equal(45864, image.counts[0])
    local colours = 0
    for _ in pairs(image.counts) do
      colours = colours + 1
    end
    assert.is_true(colours > 200)
    assert.matches("4124 pixels agree exactly", output)
  end)

  it("play all generations of Life with one kernel", function()
    local image, output = draw("life", "chosen.png")
    assert.same({ 800, 500 }, image.size)
    assert.matches("100 generations took 1 kernel and left 1568 cells alive", output)
    assert.equal(1568 * 25, image.counts[2] + image.counts[3])
  end)

  it("march rays through a scene with each of its materials", function()
    local image, output = draw("raymarch")
    assert.same({ 640, 400 }, image.size)
    local function material_at(x, y)
      return math.floor(image.colour_at(x, y) / 40)
    end
    assert.same(
      { 0, 3, 4, 5 },
      { material_at(9, 9), material_at(320, 190), material_at(170, 230), material_at(460, 260) }
    )
    assert.matches("1550 pixels agree exactly", output)
  end)

  -- Both are chaotic, so one bit that differed at any step would show.
  it("drape a cloth, to the same bits on every device", function()
    local image, output = draw("cloth")
    assert.matches("The lowest hangs at -0.73638614665873703.", output, 1, true)
    assert.same({ 0, true }, { image.colour_at(5, 5), image.colour_at(320, 200) >= 85 })
  end)

  it("let a fluid slosh, to the same bits on every device", function()
    local image, output = draw("fluid")
    assert.matches("The highest is at 24.05952283959067.", output, 1, true)
    assert.same({ 0, true }, { image.colour_at(5, 5), image.colour_at(320, 390) > 0 })
  end)

  it("plot an average that follows the signal", function()
    local image, output = draw("moving_average")
    assert.same({ 1000, 400 }, image.size)
    assert.is_true(tonumber(output:match("within (%S+)")) <= 1e-12)
    for column, level in pairs({ [192] = -1.5, [817] = 1.5 }) do
      local top = 0
      while top < 400 and image.colour_at(column, top) ~= 3 do
        top = top + 1
      end
      assert.near(level, 3 - top * 6 / 400, 0.15)
    end
  end)

  it("notice a wrong result", function()
    local first_is_wrong = examples.spoiling("transform", "results[1][1] = 2")
    assert.matches("^mandelbrot: pixel 0 gives 2 and .* in Lua\n$", failure("mandelbrot", "", first_is_wrong))
    local corner_is_wrong = examples.spoiling("transform", "results[1]:flat()[1] = 2")
    assert.matches("^life: cell 1 is 2, but [01] in Lua\n$", failure("life", "", corner_is_wrong))
    assert.matches("^raymarch: pixel 1, 1 is 2, but %d+ in Lua\n$", failure("raymarch", "", corner_is_wrong))
    local adds_more = 'local gp = require("gpuprim") local record = gp.record '
      .. "function gp.record(step) return record(function() step() step() end) end"
    assert.matches("^cloth: mass %d+ is .* in Lua\n$", failure("cloth", "", adds_more))
    local loses_a_cell = examples.spoiling("lower_bound", "results[1]:slice(100):fill(1)")
    assert.matches("^fluid: density %d+ is .* in Lua\n$", failure("fluid", "", loses_a_cell))
    local second_differs =
      examples.spoiling("transform_inclusive_scan", "local signal = ...; signal[2] = signal[2] + 1e-6")
    assert.matches(
      "^moving_average: average 2 is .* in Lua\n$",
      failure("moving_average", "", second_differs)
    )
  end)

  it("say why a picture cannot be written", function()
    assert.equal(
      "moving_average: no/x.png: No such file or directory\n",
      failure("moving_average", "no/x.png")
    )
  end)
end)
