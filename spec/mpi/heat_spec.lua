-- The example of an MPI host. `make test-mpi` runs this.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")

local function run(device, ranks, words)
  local command = "GPUPRIM_DEVICE=%s timeout 120 ${MPIEXEC:-mpiexec} -n %d %s/mpi-host %s"
  return helpers.shell(command:format(device, ranks, helpers.build, words))
end

--- The line with the total heat, and the bytes of the plate.
local function solve(device, ranks)
  return helpers.in_folder(function(folder)
    local output, status = run(device, ranks, "examples/mpi/heat.lua " .. folder .. "/plate")
    assert.equal(0, status, output)
    assert.matches(("slabs of %d rows on %s"):format(240 / ranks, device), output, 1, true)
    return assert(output:match("The total heat is [^\n]+")), helpers.read_file(folder .. "/plate")
  end)
end

helpers.on_each_device("the heat equation under MPI", function(it, device)
  it("has the same bits on 1, 2 and 4 ranks as on one of the CPU's, the total heat included", function()
    local total, plate = solve("cpu", 1)
    local cells = gp.frombytes("f64", plate)
    assert.equal(240 * 320, #cells)
    assert.is_true(cells:max() < 10 and cells:min() > 1, "the hot spots have not spread")
    for _, ranks in ipairs({ 1, 2, 4 }) do
      local own_total, own_plate = solve(device, ranks)
      assert.equal(total, own_total)
      helpers.assert_bytes(plate, gp.frombytes("f64", own_plate), ranks .. " ranks")
    end
  end)
end)

describe("the MPI host", function()
  it("ends every rank when the script fails on one, and says why", function()
    helpers.in_folder(function(folder)
      helpers.write_file(
        folder .. "/script.lua",
        [[
        local gp, mpi = ...
        mpi.allgather(gp.vector(mpi.rank == 1 and "f32" or "f64", 1), gp.vector("f64", 2))]]
      )
      local _, status = run("cpu", 2, folder .. "/script.lua 2>" .. folder .. "/errors")
      assert.equal(1, status)
      assert.matches("expected a vector of f64 on the CPU", helpers.read_file(folder .. "/errors"))
    end)
  end)
end)
