-- The specs of `make test-compatible`: programs that were written for the release still work with the
-- installed library. The name keeps this file out of `make test`, which installs nothing.
local facts = require("spec.compatibility.facts")
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local released = require("spec.compatibility.released")

local snippets = dofile(released.folder .. "/spec/support/snippets.lua")
-- Not asked of the library, which would turn a broken gp.precompile into skipped specs.
local has_nvrtc = (os.getenv("CUDA_HOME") or "") ~= ""

local function with_nvrtc(name, body)
  (has_nvrtc and it or pending)(name, body)
end

it("the module is the installed one", function()
  assert.equal(released.prefix .. "/lib/lua/5.4", helpers.build)
end)

helpers.on_each_device("as in the release", function(it, device)
  for _, probe in ipairs(facts.PROBES) do
    it("are the " .. probe, function()
      local differences = facts.differences(probe, device)
      assert(#differences == 0, "\n" .. table.concat(differences, "\n"))
    end)
  end

  it("are the results of the reference's examples", function()
    for _, entry in ipairs(released.entries) do
      if has_nvrtc or not entry.needs_nvrtc then
        gp.set_device(device)
        -- The example of gp.help quotes the manual, which lists the parameters that sort has gained.
        local example =
          entry.example:gsub("(%-%-> %(v: Sequence, )(options%?%))", "%1comparison?: Operator, %2")
        snippets.run(snippets.new_session(entry.name, { gp = gp, _1 = gp._1, _2 = gp._2 }), example, 1)
      end
    end
  end)
end)

describe("the released variable", function()
  local PRECOMPILE = "gp.precompile(function() gp.range(3):transform('neg') end, { arch = %d })"

  local function run(variables, code)
    local defaults = "GPUPRIM_DEVICE=cpu GPUPRIM_CACHE_DIR= GPUPRIM_CACHE_MIB= XDG_CACHE_HOME= "
    return helpers.run_script(code, defaults .. variables)
  end

  --- The names of the files that a script leaves in a new folder, which is @ in the variables.
  local function files_after(variables, code)
    return helpers.in_folder(function(folder)
      assert.same({ "", 0 }, { run(variables:gsub("@", folder), code) })
      return (helpers.shell(("cd %s && find . -type f"):format(folder)))
    end)
  end

  it("GPUPRIM_DEVICE chooses the device, and is never passed over", function()
    for _, device in ipairs(gp.devices()) do
      assert.equal(device, (run("GPUPRIM_DEVICE=" .. device, "io.write(gp.device())")))
    end
    assert.equal(1, select(2, run("GPUPRIM_DEVICE=cuda:63", "gp.vector('u8', 1)")))
  end)

  it("GPUPRIM_THREADS sets the number of threads", function()
    assert.matches("cpu: 37 threads", (run("GPUPRIM_THREADS=37", "print(gp.info())")))
  end)

  it("GPUPRIM_SIMD narrows the instructions", function()
    assert.matches("baseline instructions", (run("GPUPRIM_SIMD=baseline", "print(gp.info())")))
    for level, status in pairs({ avx2 = 0, avx512 = 0, none = 1 }) do
      assert.equal(status, select(2, run("GPUPRIM_SIMD=" .. level, "gp.range(3):sum()")), level)
    end
  end)

  it("GPUPRIM_DUMP_DIR gets the kernels' sources", function()
    assert.matches("%.cu\n", files_after("GPUPRIM_DUMP_DIR=@", "gp.range(3):sum()"))
  end)

  for variable, below in pairs({
    GPUPRIM_CACHE_DIR = "",
    XDG_CACHE_HOME = "gpuprim/",
    HOME = ".cache/gpuprim/",
  }) do
    with_nvrtc(variable .. " places the kernel cache", function()
      local files = files_after(variable .. "=@", PRECOMPILE:format(90))
      assert.equal("./" .. below, files:match("^(.*/)[^/]+%.kernel\n$"), files)
    end)
  end

  with_nvrtc("GPUPRIM_CACHE_MIB is read", function()
    helpers.in_folder(function(folder)
      local function precompile(mib)
        return run(("GPUPRIM_CACHE_DIR=%s GPUPRIM_CACHE_MIB=%s"):format(folder, mib), PRECOMPILE:format(90))
      end
      assert.same({ "", 0 }, { precompile("1") })
      assert.matches("GPUPRIM_CACHE_MIB", (precompile("lots")))
    end)
  end)

  with_nvrtc("GPUPRIM_CACHE_DIR gets a kernel for the option arch", function()
    local code = PRECOMPILE:format(80) .. PRECOMPILE:format(90)
    assert.matches("^[^\n]+\n[^\n]+\n$", files_after("GPUPRIM_CACHE_DIR=@", code))
  end)

  it("GPUPRIM_LONG_SCANS is named in the module", function()
    assert.truthy(helpers.read_file(helpers.build .. "/gpuprim.so"):find("GPUPRIM_LONG_SCANS\0", 1, true))
  end)

  helpers.on_gpu("GPUPRIM_LONG_SCANS", function(it, device)
    it("gives short and long scans one kernel", function()
      local code = "for _, n in ipairs({ 9, 1 << 21 }) do gp.range(n):inclusive_scan() end "
        .. "io.write(gp.stats().compiles + gp.stats().cache_loads)"
      local variables = "GPUPRIM_DEVICE=" .. device .. " GPUPRIM_LONG_SCANS="
      assert.same({ "2", "1" }, { (run(variables .. 0, code)), (run(variables .. 1, code)) })
    end)
  end)
end)
