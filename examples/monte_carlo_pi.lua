-- Estimates pi from the share of random darts that land in a quarter circle, and checks the count of
-- hits by going through the same darts in plain Lua.
--
-- A generator is a function of the index and has no state. So the darts can be views, which are
-- thrown inside the kernel that counts them, and take no memory however many there are.
local gp = require("gpuprim")
local script = dofile(arg[0]:match("^(.-)[^/]*$") .. "support/script.lua")

local DARTS, SEED = 400000, 1
local ALLOWED_ERRORS = 4 -- standard errors; one seed in 16,000 would stray further

local throws = gp.range(DARTS)
local darts = gp.zip(
  throws:map(gp.random.uniform(SEED, { type = "f64" })),
  throws:map(gp.random.uniform(SEED + 1, { type = "f64" }))
)

local hits = darts:count_if(function(x, y)
  return x * x + y * y < 1
end)

local share = hits / DARTS
local estimate, standard_error = 4 * share, 4 * math.sqrt(share * (1 - share) / DARTS)

-- a * b + c rounds as in Lua on every device, so not even a dart on the rim may differ.
local expected, xs, ys = 0, darts:totable()
for i = 1, DARTS do
  if xs[i] * xs[i] + ys[i] * ys[i] < 1 then
    expected = expected + 1
  end
end
script.check("the number of hits", hits, expected)
script.check("pi", estimate, math.pi, ALLOWED_ERRORS * standard_error)

print(("%d darts, thrown on %s"):format(DARTS, gp.device()))
print(("%d hit, so pi is %.4f, give or take %.4f."):format(hits, estimate, standard_error))
print("Plain Lua counts the same hits.")
