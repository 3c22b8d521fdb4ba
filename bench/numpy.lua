-- NumPy as the peer of a row on the CPU.
local harness = require("bench.harness")

local ROUNDS = 7

local numpy = { is_present = os.execute("python3 -c 'import numpy' 2>/dev/null") }

--- The median seconds of a Python expression, and the sum of its result, by which to check ours.
---@param expression string in which `np` is NumPy
---@param inputs table<string, any> the vectors or shapes that it names
---@return number seconds
---@return number sum
function numpy.time(expression, inputs)
  local arguments, paths = {}, {}
  for name, seq in pairs(inputs) do
    paths[#paths + 1] = os.tmpname()
    local file <close> = assert(io.open(paths[#paths], "wb"))
    assert(file:write(seq:tobytes()))
    arguments[#paths] = table.concat({ name, seq:type(), paths[#paths], seq:shape() }, ",")
  end
  local command = ("python3 bench/numpy_expression.py %d '%s' %s"):format(
    ROUNDS,
    expression,
    table.concat(arguments, " ")
  )
  local process <close> = assert(io.popen(command))
  local seconds, sum = process:read("n", "n")
  for _, path in ipairs(paths) do
    os.remove(path)
  end
  return assert(seconds, "NumPy failed on " .. expression), sum
end

--- Prints a table's head, or that it is skipped. Gives whether its rows can be timed.
---@return boolean
function numpy.begin_table()
  print(
    numpy.is_present and "\n| On the CPU | gpuprim, ms | NumPy, ms | gpuprim / NumPy |\n|---|--:|--:|--:|"
      or "\nThe rows that need Python's NumPy are skipped."
  )
  return numpy.is_present == true
end

--- Prints a row of that table. `run` gives a number or a sequence, whose sum must be NumPy's.
---@param label string
---@param run fun(): any
---@param expression string
---@param inputs table<string, any>
---@param limit number? the target, as a multiple of NumPy's time
function numpy.row(label, run, expression, inputs, limit)
  local theirs, their_sum = numpy.time(expression, inputs)
  local ours, result = harness.time({ run }, 1, ROUNDS)[1], run()
  local our_sum = type(result) == "number" and result or result:sum({ type = "f64" })
  assert(math.abs(our_sum - their_sum) <= 1e-4 * math.abs(their_sum), label .. " differs from NumPy's")
  print(
    ("| %s | %.3f | %.3f | %s |"):format(label, ours * 1e3, theirs * 1e3, harness.cell(ours / theirs, limit))
  )
end

return numpy
