-- Checks that docs/limits.md states the limits of src/base/limits.h, all of them and no others.

--- The row of the page for each constant.
local ROWS = {
  GP_MAX_ARGUMENTS = "Arguments of an operator, and sequences in a zip",
  GP_MAX_RESULTS = "Results of an operator or a call",
  GP_MAX_NUMBERS = "Distinct numbers in an operator",
  GP_MAX_OPERATIONS = "Operations in an operator",
  GP_MAX_COMBINE_OPERATIONS = "Operations in the operator of a scan or reduction",
  GP_MAX_CALL_DEPTH = "Depth of calls inside a Lua function",
  GP_MAX_CAPTURED_READS = "Upvalues, globals and fields that a Lua function reads",
  GP_MAX_CAPTURED_NUMBERS = "Entries of a table that a Lua function reads at computed keys",
  GP_MAX_LIST_LENGTH = "Length of a list that a Lua function writes at computed indices",
  GP_MAX_LISTS = "Such lists in an operator",
  GP_MAX_AXES = "Axes of a shape",
  GP_DEFAULT_MAX_ITERATIONS = "Iterations of a loop, for one element",
  GP_MAX_NESTING = "Nesting of views and loops",
  GP_MAX_VIEW_SIZE = "Views and vectors that one view is built from",
  GP_MAX_INPUTS = "Vectors that a call reads element by element",
  GP_MAX_TABLES = "Vectors that a call reads at computed indices",
  GP_MAX_LENGTH = "Elements in a sequence",
  GP_MAX_LINE_LENGTH = "Elements in a line that is scanned or reduced along an axis",
  GP_MAX_BINS = "Bins of a histogram",
  GP_MAX_COMMANDS = "Steps in a recording",
  GP_MAX_GPUS = "GPUs",
  GP_CALL_STACK_KIB = "At the start of a call",
  GP_GPU_CALL_STACK_KIB = "The same, in a Lua state that uses a GPU",
  GP_NESTING_STACK_KIB = "At each level of nested views and loops",
}

local function limits_in_header()
  local limits = {}
  for line in io.lines("src/base/limits.h") do
    local name, definition = line:gsub("//.*", ""):match("%f[%w](GP_[%u_]+)(.*)")
    if name then
      local digits, shift = definition:match("^ = (%d+),"), definition:match("^ %(INT64_C%(1%) << (%d+)%)")
      assert(digits or shift, "cannot read the value of " .. name)
      limits[ROWS[name] or name] = digits and tonumber(digits) or 2 ^ tonumber(shift)
    end
  end
  return limits
end

local function limits_in_page()
  local limits = {}
  for line in io.lines("docs/limits.md") do
    local row, figure = line:match("^| ([^|]+) | ([%d,^]+) |")
    if row then
      local power = figure:match("^2^(%d+)$")
      limits[row] = power and 2 ^ tonumber(power) or tonumber((figure:gsub(",", "")))
    end
  end
  return limits
end

describe("docs/limits.md", function()
  it("agrees with src/base/limits.h", function()
    local expected = limits_in_header()
    assert.is_number(expected[ROWS.GP_MAX_ARGUMENTS])
    assert.same(expected, limits_in_page())
  end)
end)
