-- Asks NumPy for the right answers. Starting Python is slow, so a spec hands over all its cases at once.
local busted = require("busted")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")

local numpy = {}

local MISSING_PACKAGE, MISSING_PYTHON = 77, 127

-- The `pending` that ends a running spec is only in that spec's environment. The module's own declares a new spec.
local skip_running_spec
busted.subscribe({ "test", "start" }, function(spec)
  skip_running_spec = spec.env and spec.env.pending
  return nil, true
end)

--- The output of a Python script. Without NumPy, the running spec is reported as skipped.
function numpy.run(script, arguments)
  local output, status = helpers.shell(("timeout -k 5 120 python3 %s %s"):format(script, arguments))
  if status == MISSING_PACKAGE or status == MISSING_PYTHON then
    skip_running_spec("python3 with numpy is missing")
  end
  assert(status == 0, ("status %d: %s"):format(status, output))
  return output
end

local function encode(cases)
  local pieces = {}
  for _, case in ipairs(cases) do
    for name, seq in pairs(case) do
      if name ~= 1 then
        local bytes = seq:tobytes()
        pieces[#pieces + 1] = ("%s %s %d %s\n"):format(
          name,
          seq:type(),
          #bytes,
          table.concat({ seq:shape() }, " ")
        )
        pieces[#pieces + 1] = bytes
      end
    end
    pieces[#pieces + 1] = "= " .. case[1] .. "\n"
  end
  return table.concat(pieces)
end

local function decode(text)
  local answers, results, at = {}, {}, 1
  while at <= #text do
    local line, after = text:match("^(.-)\n()", at)
    if line == "=" then
      answers[#answers + 1], results, at = results, {}, after
    else
      local type, size, lengths = line:match("^(%S+) (%d+)(.*)")
      local shape = {}
      for length in lengths:gmatch("%d+") do
        shape[#shape + 1] = tonumber(length)
      end
      at = after + tonumber(size)
      local vector = gp.frombytes(type, text:sub(after, at - 1), { device = "cpu" })
      results[#results + 1] = #shape > 1 and vector:reshape(lua_version.unpack(shape)) or vector
    end
  end
  return answers
end

--- Each case is a Python expression and the sequences that it names, as in { "np.sum(a, axis=0)", a = m }.
--- Gives a list for each case, with a CPU vector or shape for each of its values. A number has one element.
function numpy.evaluate(cases)
  return helpers.in_folder(function(folder)
    helpers.write_file(folder .. "/cases", encode(cases))
    numpy.run("spec/support/evaluate.py", ("%s/cases %s/answers"):format(folder, folder))
    return decode(helpers.read_file(folder .. "/answers"))
  end)
end

return numpy
