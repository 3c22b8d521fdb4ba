-- The heat equation on an insulated plate, of which each rank has a slab of rows. Any number of ranks gives the same
-- bits. main.c runs it. Given a path, it writes the plate there, as the bytes of its f64.
local gp, mpi, path = ...

local HEIGHT, WIDTH, STEPS, K = 240, 320, 200, 0.2
assert(HEIGHT % mpi.size == 0, ("the number of ranks must divide the %d rows"):format(HEIGHT))
local ROWS = math.floor(HEIGHT / mpi.size)

local devices = gp.devices() -- the first is the CPU
if gp.device() ~= "cpu" then
  gp.set_device(devices[2 + mpi.rank % (#devices - 1)])
end

--- A slab's own rows are 2 to ROWS + 1. The first and the last are copies of its neighbours' nearest rows.
local function new_slab()
  return gp.vector("f64", (ROWS + 2) * WIDTH):reshape(ROWS + 2, WIDTH, { border = "clamp" })
end

local function on_cpu(length)
  return gp.vector("f64", length, { device = "cpu" })
end

local u, next_u, cells = new_slab(), new_slab(), gp.indices(ROWS, WIDTH)
local sent, received = on_cpu(WIDTH), on_cpu(WIDTH)

--- Each rank sends a row to the next one in a direction. At the plate's edge nothing arrives, and a copy of the edge
--- itself keeps the heat in.
local function shift(direction, outgoing, edge, halo)
  gp.copy(u[outgoing], sent)
  gp.copy(u[edge], received)
  mpi.sendrecv(sent, mpi.rank + direction, received, mpi.rank - direction)
  gp.copy(received, u[halo])
end

local function diffuse(row, x)
  local y = row + 1
  next_u[y][x] = u[y][x] + K * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] - 4 * u[y][x])
end

local function gather(own)
  local all = on_cpu(#own * mpi.size)
  mpi.allgather(own:to("cpu"), all)
  return all
end

--- MPI's own sum would round differently for each number of ranks. So each row is summed alone, and then all the rows.
local function total_heat()
  local of_row = gp.vector("f64", ROWS)
  cells:for_each(function(row, x)
    gp.atomic.add(of_row, row, u[row + 1][x])
  end)
  return gather(of_row):sum()
end

local noise = gp.random.uniform(1, { type = "f64" })
cells:for_each(function(row, x)
  u[row + 1][x] = 100 * noise((mpi.rank * ROWS + row - 1) * WIDTH + x) ^ 20 -- a few hot spots
end)

local before = total_heat()
for _ = 1, STEPS do
  shift(1, ROWS + 1, 2, 1)
  shift(-1, 2, ROWS + 1, ROWS + 2)
  cells:for_each(diffuse)
  u, next_u = next_u, u
end
local after, plate = total_heat(), gather(u:flat():slice(WIDTH + 1, (ROWS + 1) * WIDTH))
assert(
  math.abs(after / before - 1) < 1e-12,
  ("the total heat went from %.17g to %.17g"):format(before, after)
)

if mpi.rank == 0 then
  print(
    ("%d steps of %d by %d cells, in slabs of %d rows on %s"):format(STEPS, HEIGHT, WIDTH, ROWS, u:device())
  )
  print(("The total heat is %.17g, and the hottest cell has %.17g."):format(after, plate:max()))
  if path then
    local file = assert(io.open(path, "wb"))
    assert(file:write(plate:tobytes()))
    assert(file:close())
  end
end
