-- fromnpy and tonpy. NumPy writes the files that are read, and reads those that are written.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local model = require("spec.support.model")
local numpy = require("spec.support.numpy")

local assert_raises, read_file = helpers.assert_raises, helpers.read_file

local function run_numpy(command, folder)
  return tonumber(numpy.run("spec/support/npy_files.py", command .. " " .. folder))
end

local function file_of(header, elements, version)
  local size = model.pack((version or 1) == 1 and "u16" or "u32", { #header })
  return "\x93NUMPY" .. string.char(version or 1, 0) .. size .. header .. (elements or "")
end

local function header_of(descr, shape, is_fortran)
  local form = "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n"
  return form:format(descr, is_fortran and "True" or "False", shape)
end

--- Judges pairs of a file and what tonpy made of it.
local function assert_numpy_agrees(pairs_of_files)
  helpers.in_folder(function(folder)
    for k, pair in ipairs(pairs_of_files) do
      helpers.write_file(("%s/%d.npy"):format(folder, k), pair[1])
      helpers.write_file(("%s/%d.ours"):format(folder, k), pair[2])
    end
    assert.equal(#pairs_of_files, run_numpy("judge", folder))
  end)
end

helpers.on_each_device("a .npy file", function(it, device)
  it("is read in every form that NumPy writes, and written with NumPy's bytes", function()
    helpers.in_folder(function(folder)
      local count = run_numpy("write", folder)
      assert.is_true(count > 400)
      for k = 1, count do
        local file = read_file(("%s/good/%d.npy"):format(folder, k))
        local v = gp.fromnpy(file)
        assert.equal(device, v:device())
        assert.is_true(v:tonpy() == read_file(("%s/same/%d.npy"):format(folder, k)), file:match("{.-}"))
      end
    end)
  end)

  it("gives a vector or a shape, and one element if it has no axes", function()
    local m = gp.fromnpy(file_of(header_of(">i2", "(2, 3)", true), "\0\1\0\4\0\2\0\5\0\3\1\0"))
    assert.same({ "i16", 2, 3 }, { m:type(), m:shape() })
    assert.same({ 1, 2, 3, 4, 5, 256 }, m:totable())
    assert.same({ 7, 8 }, gp.fromnpy(file_of(header_of("|u1", "()"), "\7")):append(8):totable())
  end)

  it("is written from views, slices and zips, and as a future", function()
    local m, stream = gp.range(6):reshape(2, 3), gp.stream()
    local first, second = gp.zip(m:transposed(), gp.linspace(0, 1, 6)):tonpy({ stream = stream })
    assert.same({ { 1, 4, 2, 5, 3, 6 }, 3, 2 }, { gp.fromnpy(first):totable(), gp.fromnpy(second):shape() })
    local row = gp.async.tonpy(m:clone()[2]):wait()
    assert.same({ 4, 5, 6 }, gp.async.fromnpy(row, { stream = stream }):wait():totable())
    assert.equal("cpu", gp.fromnpy(row, { device = "cpu" }):device())
    assert.same({ 2, 3 }, { gp.fromnpy(gp.async.tonpy(m):wait()):shape() })
    local widest = gp.vector("u8", 0):reshape(0, 2 ^ 16, 2 ^ 16, 2 ^ 16)
    assert.same({ widest:shape() }, { gp.fromnpy(widest:tonpy()):shape() })
  end)
end)

describe("fromnpy", function()
  before_each(function()
    gp.set_device("cpu")
  end)

  it("reads the headers of Python 2 and of other libraries, as NumPy does", function()
    local read = {}
    for k, header in ipairs({
      "{'descr': '<i2', 'fortran_order': False, 'shape': (2L, 1L), }   \n",
      "{u'descr': u'<i2', u'fortran_order': True, u'shape': (2L,), }\n",
      '{"shape":(1,2,),"fortran_order":False,"descr":"=i2"}',
      "{ 'fortran_order' : False ,\n\t'descr' : 'i2' , 'shape' : ( 2 , ) }\r\n",
    }) do
      local file = file_of(header, "\1\0\2\0")
      assert.same({ 1, 2 }, gp.fromnpy(file):totable())
      read[k] = { file, gp.fromnpy(file):tonpy() }
    end
    assert_numpy_agrees(read)
  end)

  it("names the cause for the other things that people save", function()
    helpers.in_folder(function(folder)
      run_numpy("write", folder)
      for name, cause in pairs({
        npz = "it is a zip archive, as np.savez writes",
        gzip = "compressed with gzip",
        pickle = "it is a Python pickle",
        objects = "pickled Python objects",
        float16 = "the elements are float16 ('<f2'), for which gpuprim has no type; save a.astype('float32')",
        complex = "complex numbers ('<c16')",
        strings = "strings ('<U2')",
        bytes = "strings of bytes ('|S2')",
        dates = "dates ('<M8[ns]')",
        durations = "durations",
        void = "raw bytes",
        records = "a structured type",
        five_axes = "more than 4 axes",
        two_arrays = "it holds several arrays; s:sub(1, 144) is the first, and s:sub(145) the rest",
        raw = "gp.frombytes reads bare elements",
      }) do
        assert_raises(
          { "gpuprim.fromnpy: argument 's': ", cause },
          gp.fromnpy,
          read_file(folder .. "/bad/" .. name)
        )
      end
    end)
    assert_raises("expected a file's bytes, got its name", gp.fromnpy, "data/heights.npy")
    assert_raises("expected a string, as file:read('*a') gives", gp.fromnpy, io.stdin)
    assert_raises("it is empty", gp.fromnpy, "")
  end)

  it("refuses a file that is cut anywhere, or has more", function()
    for version = 1, 3 do
      local file = file_of(header_of("<f4", "(2, 3)"), ("\0"):rep(24), version)
      for size = 1, #file - 1 do
        assert_raises("the file is cut short", gp.fromnpy, file:sub(1, size))
      end
      assert_raises(
        "too long: its header has 6 elements of f32, which take 24 bytes, but 25 follow",
        gp.fromnpy,
        file .. "\n"
      )
    end
  end)

  it("refuses a false header before it allocates, and never runs one", function()
    collectgarbage("stop")
    local before = collectgarbage("count")
    local _, message = pcall(gp.fromnpy, file_of(header_of(">f8", "(10000, 10000)", true), "12345678"))
    local grown = collectgarbage("count") - before
    collectgarbage("restart")
    assert.matches("take 800000000 bytes, but 8 follow", message, 1, true)
    assert.is_true(grown < 100)
    for header, cause in pairs({
      [header_of("<f8", "(4294967296, 4294967296)")] = "shape is too large",
      [header_of("<f8", "(0, 4294967296, 4294967296)")] = "shape is too large",
      [header_of("<f8", "(" .. ("9"):rep(99) .. ",)")] = "shape is too large",
      [header_of("<f8", "(-1,)")] = "expected a length at byte 62",
      [header_of("<f8", "(1)")] = "expected ','",
      [header_of("<f8", "(2 ** 0,)")] = "expected ','",
      [header_of("<f8", "(os.exit(),)")] = "expected a length",
      [header_of("<f16", "(1,)")] = "long doubles",
      [header_of("%s%n", "(1,)")] = "the unknown type '%s%n'",
      [header_of("\27[2J", "(1,)")] = "expected a closing quote",
      [header_of("<f8", "(1,)") .. "print(1)"] = "expected only spaces",
      [header_of("<f8", "(1,), 'extra': 1")] = "expected '}'",
      ["{'descr': '<f8', 'shape': (1,), 'shape': (1,)}"] = "its keys must be",
      ["{'descr': '<f8', 'shape': (1,)}"] = "the header is damaged",
      [("{"):rep(60000)] = "expected a string at byte 12",
    }) do
      assert_raises(cause, gp.fromnpy, file_of(header, "12345678"))
    end
    assert_raises("version 4.0", gp.fromnpy, file_of(header_of("<f8", "()"), "12345678", 4))
  end)

  it("gives what NumPy gives for a mutated file, or else a clean error", function()
    local WORDS =
      { "", " ", ",", "(", ")", "'", "0", "1", "2", "L", "<", ">", "|", "b1", "u2", "f4", "True", "\0" }
    local function mutated(text)
      local at = math.random(#text)
      local word = math.random(4) == 1 and string.char(math.random(0, 255)) or WORDS[math.random(#WORDS)]
      return text:sub(1, at - 1)
        .. word
        .. text:sub(at + (math.random(2) == 1 and #word or math.random(0, 2)))
    end
    math.randomseed(1)
    local accepted, refused = {}, 0
    for _ = 1, 20000 do
      local header =
        header_of("<i2", ({ "(4,)", "(2, 2)", "(1, 2, 2)" })[math.random(3)], math.random(2) == 1)
      for _ = 1, math.random(0, 2) do
        header = mutated(header)
      end
      local file = file_of(header, "\1\2\3\4\5\6\7\0", math.random(3))
      file = math.random(3) == 1 and mutated(file) or file
      local succeeded, result = pcall(gp.fromnpy, file)
      if not succeeded then
        refused = refused + 1
        assert(result:find("^gpuprim.fromnpy: argument 's': [ -~]+$"), result)
      elseif not accepted[file] then
        accepted[file], accepted[#accepted + 1] = true, { file, result:tonpy() }
      end
    end
    assert.is_true(refused > 5000 and #accepted > 100)
    assert_numpy_agrees(accepted)
  end)
end)
