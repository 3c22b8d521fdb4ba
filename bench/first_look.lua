-- Prints the seconds that a new process takes for its first describe or plot, after CUDA's own start. Its
-- arguments are "describe" or a kind of plot, an element type or "view", and log2 of the length. See first_calls.lua.
local peers = require("peers")

peers.start_pools()
local gp = require("gpuprim")
gp.set_device("cuda")

local kind, element_type, length = arg[1], arg[2], 1 << tonumber(arg[3])
local seq = gp.range(length):map(gp.random.normal(1))
if element_type ~= "view" then
  -- Made on the CPU, since making it on the GPU would load NVRTC.
  local piece = gp.range(1024, { device = "cpu" }):map(gp._1 % 7):cast(element_type)
  seq = gp.frombytes(element_type, piece:tobytes():rep(length // 1024), { device = "cuda" })
end

local start = peers.finish()
if kind == "describe" then
  assert(seq:describe().count == length, "the result is wrong")
else
  assert(seq:reshape(length // 1024, 1024):plot({ kind = kind }):find("┤"), "nothing was drawn")
end
print("call", peers.finish() - start)
