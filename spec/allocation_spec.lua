-- Makes allocations fail, one after another, while the library works. The scenarios and their checks are in
-- spec/failing/. Only a sample of the allocations is tried, unless ALLOCATION_SAMPLES=all.
local helpers = require("spec.support.helpers")

helpers.on_each_device("a failed allocation", function(it, device)
  local function sweep(allocator, samples)
    local output, status = helpers.in_folder(function(folder)
      local command =
        "GPUPRIM_THREADS=2 GPUPRIM_DUMP_DIR= timeout %d %s/failing-host spec/failing/sweep.lua %s"
      local chosen = os.getenv("ALLOCATION_SAMPLES")
      local arguments = table.concat({ device, allocator, chosen or samples, folder }, " ")
      return helpers.shell(command:format(chosen and 3600 or 300, helpers.build, arguments))
    end)
    assert.equal(0, status, output)
    assert.matches("\na recording within a recording: %d+ allocations", output)
  end

  it("of the library's gives the right result or an error about memory, and leaks nothing", function()
    sweep("library", 60)
  end)

  it("of Lua's does likewise", function()
    sweep("lua", device == "cpu" and 16 or 10)
  end)
end)
