-- Prints the seconds that a new process takes for its first steps, after CUDA's own start. Its
-- arguments are an algorithm, log2 of the length, and "warm" to load NVRTC first. See first_calls.lua.
local peers = require("peers")

local last = peers.finish()
local function lap(name)
  local time = peers.finish()
  print(name, time - last)
  last = peers.now()
end

peers.start_pools()
lap("pools")
local start = last
local gp = require("gpuprim")

local x = gp.vector("f32", 1 << tonumber(arg[2]), { device = "cuda" })
local options = { out = x }
lap("opening")
if arg[3] == "warm" then
  x:transform("neg", options)
  lap("warm")
end
gp[arg[1]](x, gp._1 * gp._1 + 1, options)
lap("call")
print("all", last - start)
assert(x[#x] == (arg[1] == "transform" and 1 or #x), "the result is wrong")
print("compiles", gp.stats().compiles)
