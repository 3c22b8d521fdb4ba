-- What most specs share: running on each device, comparing vectors bit for bit, and running other processes.
local assert = require("luassert")
local busted = require("busted")
local gp = require("gpuprim")
local lua_version = require("spec.support.lua_version")
local model = require("spec.support.model")

local helpers = {}

helpers.gpu = gp.devices()[2]

local function skipping_it(name)
  busted.pending(name)
end

--- `it`, or on LuaJIT one that reports the spec as skipped. It is for what LuaJIT lacks.
function helpers.unless_luajit(it)
  return lua_version.is_luajit and skipping_it or it
end

local function describe_on(device, name, body)
  busted.describe(name .. " on " .. (device or "a GPU"), function()
    busted.before_each(function()
      gp.set_device(device or "cpu")
    end)
    body(device and busted.it or skipping_it, device)
  end)
end

--- body(it, device) declares specs. Without a GPU, `it` reports each as skipped.
function helpers.on_gpu(name, body)
  describe_on(helpers.gpu, name, body)
end

function helpers.on_each_device(name, body)
  for _, device in ipairs(gp.devices()) do
    describe_on(device, name, body)
  end
  if not helpers.gpu then
    describe_on(nil, name, body)
  end
end

--- Each power of two from 2^low to 2^high, with its neighbours.
function helpers.sizes_around_powers(low, high)
  local sizes = {}
  for bit = low, high do
    local power = math.floor(2 ^ bit)
    table.move({ power - 1, power, power + 1 }, 1, 3, #sizes + 1, sizes)
  end
  return sizes
end

function helpers.assert_bytes(expected, vector, label)
  local found, type = vector:tobytes(), vector:type()
  if found == expected then
    return
  end
  local size = model.size(type)
  assert.equal(math.floor(#expected / size), #vector, (label or "") .. ": length")
  for first = 1, #found, size do
    local want, got = expected:sub(first, first + size - 1), found:sub(first, first + size - 1)
    if want ~= got then
      local message = "%s: %s element %d of %d is %s, not %s"
      error(
        message:format(
          label,
          type,
          (first - 1) / size + 1,
          #vector,
          lua_version.literal(model.unpack(type, got)),
          lua_version.literal(model.unpack(type, want))
        ),
        2
      )
    end
  end
end

--- Compares bit for bit, except that any NaN is as good as another.
function helpers.assert_vector(type, expected, vector, label)
  assert.equal(type, vector:type(), label)
  local canonical = vector
  if model.is_float(type) then
    canonical = gp.vector(type, model.map(vector:totable(), model.canonical), { device = "cpu" })
    expected = model.map(expected, model.canonical)
  end
  helpers.assert_bytes(model.pack(type, expected), canonical, label)
end

--- Returns the message, which must hold each of the plain texts.
function helpers.assert_raises(texts, action, ...)
  local succeeded, message = pcall(action, ...)
  texts = type(texts) == "table" and texts or { texts }
  assert.is_false(succeeded, "expected an error with: " .. table.concat(texts, ", "))
  for _, text in ipairs(texts) do
    assert.matches(text, message, 1, true)
  end
  return message
end

--- As assert_raises, for a fault, which a GPU reports when it is next waited for.
function helpers.assert_faults(texts, action, ...)
  return helpers.assert_raises(texts, function(...)
    action(...)
    gp.synchronize()
  end, ...)
end

--- How much each of gp.stats() grows during an action.
function helpers.growth(action)
  local before = gp.stats()
  action()
  local after = gp.stats()
  for name, count in pairs(before) do
    after[name] = after[name] - count
  end
  return after
end

--- A slice with these elements that starts `offset` elements into a vector, and that vector.
function helpers.at_offset(type, elements, offset)
  local whole = gp.vector(type, offset + #elements + 3)
  return gp.copy(elements, whole:slice(offset + 1, offset + #elements)), whole
end

--- The text as one word for the shell.
function helpers.quote(text)
  return "'" .. text:gsub("'", "'\\''") .. "'"
end

--- The output and the exit status. The shell reports the status, since LuaJIT's pipes do not.
--- A preloaded sanitizer would slow the system's tools down, and fail them for their leaks.
function helpers.shell(command)
  local pipe = assert(io.popen("exec 2>&1; unset LD_PRELOAD; ( " .. command .. "\n); printf ' %d' $?"))
  local output, status = pipe:read("*a"):match("^(.*) (%d+)$")
  pipe:close()
  return output, tonumber(status)
end

function helpers.read_file(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

function helpers.write_file(path, text)
  local file = assert(io.open(path, "wb"))
  assert(file:write(text))
  file:close()
end

--- Runs an action with a new folder, which is then removed.
function helpers.in_folder(action)
  local folder = helpers.shell("mktemp -d"):match("[^\n]+")
  return lua_version.with_clean_up(function()
    helpers.shell("rm -rf " .. folder)
  end, action, folder)
end

--- The interpreter, as a command that works in any folder.
helpers.lua = arg[-1]:find("^[^/]+/") and helpers.shell("pwd"):match("[^\n]+") .. "/" .. arg[-1] or arg[-1]

--- The variable under which any other program can load the module, which may need a sanitizer's runtime.
helpers.preload = "LD_PRELOAD=" .. helpers.quote(os.getenv("LD_PRELOAD") or "")

--- The folder of the module, and of the programs that the specs run.
helpers.build = package.searchpath("gpuprim", package.cpath):match("(.*)/")

--- The output and exit status of a script in a process of its own, with `gp` loaded.
function helpers.run_script(code, variables)
  return helpers.in_folder(function(folder)
    helpers.write_file(folder .. "/script.lua", "local gp = require('gpuprim') " .. code)
    return helpers.shell(("%s %s %s/script.lua"):format(variables or "", helpers.lua, folder))
  end)
end

return helpers
