-- Times gpuprim, called from Lua, beside its peers, and checks that their results agree. Prints
-- Markdown tables. Arguments are Lua patterns that choose rows by their label, such as
-- "inclusive.*f32.*28".
local gp = require("gpuprim")
local harness = require("bench.harness")

local GPU_TABLES =
  { "throughput", "alignment", "calls", "first_calls", "latency", "frames", "primitive_table" }
local OTHER_TABLES = {
  "simulations",
  "tables",
  "axes",
  "sorts",
  "order_statistics",
  "statistics",
  "set_operations",
  "cpu",
  "cpu_loops",
  "scatter",
  "functions",
  "interrupts",
}

io.stdout:setvbuf("line")
print(gp.info() .. (harness.has_gpu and "\n" or "\nThe rows that need a GPU are skipped.\n"))
for _, name in ipairs(harness.has_gpu and GPU_TABLES or {}) do
  require("bench." .. name)()
end
for _, name in ipairs(OTHER_TABLES) do
  require("bench." .. name)()
end
print(("The results agree. %d figures, marked (!), miss their target."):format(harness.misses))
