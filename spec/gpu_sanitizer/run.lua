-- The program that compute-sanitizer watches: it runs one group of groups.lua on the first GPU.
-- Usage: lua5.4 spec/gpu_sanitizer/run.lua GROUP. Without a group, it lists their names.
local groups = require("spec.gpu_sanitizer.groups")
local cases = require("spec.gpu_sanitizer.cases")
local gp = require("gpuprim")

local function run(group)
  local gpu = gp.devices()[2] or error("there is no GPU\n" .. gp.info(), 0)
  local started, count = os.time(), 0
  for _, case in ipairs(group) do
    for _, n in ipairs(case.lengths) do
      print(("at %d s: %s, %d elements"):format(os.time() - started, case.name, n))
      io.flush()
      cases.compare_with_cpu(case, n, gpu)
      count = count + 1
    end
    -- To a sanitizer, memory that gpuprim keeps for reuse is still allocated and initialised.
    collectgarbage()
    gp.trim()
  end
  print(("%d cases passed on %s"):format(count, gpu))
end

for _, group in ipairs(groups) do
  if not arg[1] then
    print(group.name)
  elseif arg[1] == group.name then
    return run(group)
  end
end
assert(not arg[1], "there is no such group")
