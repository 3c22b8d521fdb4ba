-- gp.precompile and the kernel cache on disk. Most of these run scripts in new processes, with a new cache.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local assert_raises, shell = helpers.assert_raises, helpers.shell

local function nothing() end

local can_compile, why_not = pcall(gp.precompile, nothing, { arch = 90 })
local with_nvrtc = can_compile and it or function(name)
  pending(name)
end

-- Defines `compile(work, arch)`, which prints how many kernels it needs and how many were compiled. The CPU's
-- programs count as compiles too, so the work is first done once without.
local PRELUDE = [[
  local _1 = gp._1
  local function compile(work, arch)
    work()
    local before = gp.stats().compiles
    local is_done, count = pcall(gp.precompile, work, { arch = arch or 90 })
    io.write(count, is_done and "/" .. gp.stats().compiles - before or "", " ")
  end
  local function tripling(type)
    return function() return gp.vector(type or "i32", { 1, 2 }):transform(_1 * 3) end
  end
]]
local COMPILED, FOUND = "1/1 ", "1/0 "

local folder, cache

local function run_with_gpus(code, variables)
  local usual = "GPUPRIM_DEVICE=cpu GPUPRIM_TEST_ARCH= GPUPRIM_DUMP_DIR= GPUPRIM_CACHE_MIB= GPUPRIM_CACHE_DIR="
    .. cache
  local output, status =
    helpers.run_script(PRELUDE .. code, ("%s %s timeout 200"):format(usual, variables or ""))
  assert.equal(0, status, output)
  return output
end

local function run(code, variables)
  return run_with_gpus(code, "CUDA_VISIBLE_DEVICES=-1 " .. (variables or ""))
end

--- Runs a shell command in the cache's folder.
local function in_cache(command)
  local output, status = shell(("(mkdir -p %s && cd %s && %s)"):format(cache, cache, command))
  assert.equal(0, status, output)
  return output
end

local function listing()
  local names = {}
  for name in in_cache("LC_ALL=C ls -A"):gmatch("[^\n]+") do
    names[#names + 1] = name
  end
  return names
end

local function precompile(variables)
  return run("compile(tripling())", variables)
end

--- Variables under which libnvrtc cannot be loaded.
local function without_nvrtc()
  shell(
    ("mkdir %s/stubs; for major in $(seq 12 30); do : >%s/stubs/libnvrtc.so.$major; done"):format(
      folder,
      folder
    )
  )
  return ("LD_LIBRARY_PATH=%s/stubs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"):format(folder)
end

--- Starts 16 processes of one script, and gives what each printed.
local function race(code, variables)
  helpers.write_file(folder .. "/racer.lua", "local gp = require('gpuprim') " .. PRELUDE .. code)
  local racer = ("timeout 200 %s %s/racer.lua"):format(helpers.lua, folder)
  local command = "for k in $(seq 16); do { %s || echo failed; } 2>&1 & done; wait"
  return run_with_gpus(("os.execute(%q)"):format(command:format(racer)), variables)
end

local is_root = shell("id -u") == "0\n"

before_each(function()
  folder = shell("mktemp -d"):match("[^\n]+")
  cache = folder .. "/new/cache"
end)

after_each(function()
  shell(("chmod -R u+w %s; rm -rf %s"):format(folder, folder))
end)

describe("precompile", function()
  it("refuses bad arguments", function()
    assert_raises({ "gpuprim.precompile", "'fn'" }, gp.precompile, "work", { arch = 90 })
    assert_raises({ "architecture", "arch" }, gp.precompile, nothing, { architecture = 90 })
    for _, arch in ipairs({ "90", "sm_", "sm_90a", "sm_90\0", "sm_900000", 0, -90, 9.5, true, { 90, "x" } }) do
      assert_raises({ "'arch'", "sm_90" }, gp.precompile, nothing, { arch = arch })
    end
    assert_raises("the list is empty", gp.precompile, nothing, { arch = {} })
  end)

  it("works, or says what the build or the machine lacks", function()
    if gp.info():find("built without the CUDA toolkit") then
      assert.matches("gpuprim.precompile: gpuprim was built without the CUDA toolkit", why_not, 1, true)
    elseif not can_compile then
      assert.matches("libnvrtc.so.%d+ was not found", why_not)
    else
      assert.equal(0, why_not)
    end
  end)

  with_nvrtc("needs NVRTC, and an architecture that it knows or a GPU", function()
    assert.matches("needs NVRTC, but libnvrtc.so.%d+ was not found", precompile(without_nvrtc()))
    assert_raises("sm_70 is not an architecture", gp.precompile, nothing, { arch = { 90, 70 } })
    local output = run("print(pcall(gp.precompile, tripling()))")
    assert.matches("^false.*'arch': it is needed without a GPU", output)
    assert.same({}, listing())
  end)

  with_nvrtc("passes on an error of its function, and then watches no longer", function()
    local script = [[local thrown = {}
      assert(select(2, pcall(gp.precompile, function() error(thrown) end, { arch = 90 })) == thrown)
      tripling("f32")()
      compile(tripling())]]
    assert.equal(COMPILED, run(script))
    assert.equal(1, #listing())
  end)

  with_nvrtc("lets the process end well while a compilation that was interrupted goes on", function()
    local script = [[
      debug.sethook(function() assert(debug.getinfo(2, "S").source ~= "=gpuprim", "stopped") end, "", 1000)
      assert(not pcall(gp.precompile, function() gp.range(9, { device = "cpu" }):inclusive_scan() end, { arch = 90 }))
      debug.sethook()
      local ending = os.clock() + %g
      repeat until os.clock() > ending]]
    for _, seconds in ipairs({ 0.05, 0.1, 0.15, 0.2, 0.3 }) do -- NVRTC is then at different stages
      helpers.in_folder(function(empty)
        local variables = "GPUPRIM_CACHE_DIR=" .. empty .. " timeout 60"
        assert.same({ "", 0 }, { helpers.run_script(script:format(seconds), variables) })
      end)
    end
  end)

  with_nvrtc("does not nest, and goes on after refusing to", function()
    local script = [[gp.precompile(function()
        print(select(2, pcall(gp.precompile, print, { arch = 80 })))
        tripling()()
      end, { arch = 90 })
      compile(tripling())]]
    assert.matches("another precompile is under way\n" .. FOUND .. "$", run(script))
  end)

  with_nvrtc("does the work of its function, and sees into a recording that never runs", function()
    local script = [[compile(function() gp.record(tripling()) end)
      compile(function() assert(tripling()()[2] == 6) end)]]
    assert.equal(COMPILED .. FOUND, run(script))
  end)

  with_nvrtc("sees into the replay of an earlier recording, unless a GPU would take other steps", function()
    local script = [[local recording, v = gp.record(tripling()), gp.vector("i32", { 2, 1 })
      compile(function() recording:run() end)
      recording = gp.record(function() v:scatter(v, v:clone()) end)
      compile(function() recording:run() end)]]
    assert.matches("^" .. COMPILED .. ".*record it within gp.precompile", run(script))
  end)

  with_nvrtc("gives a scan its kernels for all lengths", function()
    local script = [[compile(function() gp.vector("i32", 5):inclusive_scan() end)
      compile(function() gp.vector("i32", 2 ^ 21):inclusive_scan() end)]]
    assert.equal("2/2 2/0 ", run(script))
  end)

  with_nvrtc("gives a program that reads by index its kernels for all numbers", function()
    local script = [[local v = gp.vector("i32", 7)
      for _, shift in ipairs({ 1, 4294967296 }) do
        compile(function() gp.range(5):transform(function(i) return v[(i + shift) % 7 + 1] end) end)
      end]]
    assert.equal("2/2 2/0 ", run(script))
  end)

  with_nvrtc("compiles for each architecture of a list once", function()
    assert.equal(
      "2/2 " .. FOUND,
      run("compile(tripling(), { 'sm_80', 90, 'sm_90' }) compile(tripling(), 80)")
    )
    assert.matches("^sm80%-%S+ sm90%-%S+$", table.concat(listing(), " "))
  end)
end)

describe("the kernel cache", function()
  with_nvrtc("tells kernels apart by type and alignment, but not by numbers or lengths", function()
    local script = [[compile(tripling())
      compile(function() return gp.vector("i32", { 4, 5, 6 }) * 7, gp.vector("i32", { 4 }) * 8 end)
      compile(tripling("u32"))
      compile(function() return gp.vector("i32", { 1, 2, 3 }):slice(2) * 3 end)]]
    assert.equal(COMPILED .. FOUND .. COMPILED .. COMPILED, run(script))
    assert.equal(3, #listing())
  end)

  with_nvrtc("lies in GPUPRIM_CACHE_DIR, else the XDG folder, else the home folder", function()
    local xdg, home = " XDG_CACHE_HOME=" .. folder .. "/xdg", " HOME=" .. folder .. "/home"
    local places = {
      ["new/cache"] = xdg .. home,
      ["xdg/gpuprim"] = "GPUPRIM_CACHE_DIR=" .. xdg .. home,
      ["home/.cache/gpuprim"] = "GPUPRIM_CACHE_DIR= XDG_CACHE_HOME=" .. home,
    }
    for place, variables in pairs(places) do
      assert.equal(COMPILED, precompile(variables))
      assert.matches("^sm90%S+%.kernel\n$", (shell(("ls %s/%s"):format(folder, place))))
    end
    assert.matches("set GPUPRIM_CACHE_DIR", precompile("GPUPRIM_CACHE_DIR= XDG_CACHE_HOME= HOME="))
    assert.matches("too long", precompile("GPUPRIM_CACHE_DIR=" .. folder .. ("/long"):rep(1000)))
  end)

  with_nvrtc("lets 16 processes start on it while it is empty", function()
    local output = race("compile(tripling())", "CUDA_VISIBLE_DEVICES=-1")
    assert.same({ "", 16 }, { output:gsub("1/[01] ", "") })
    assert.equal(1, #listing())
    assert.equal(FOUND, precompile())
  end)

  with_nvrtc("replaces a file that is damaged, or is not a file", function()
    assert.equal(COMPILED, precompile())
    local name = listing()[1]
    local overwrite = "printf '#!#!' | dd of=$file bs=1 conv=notrunc seek="
    for _, damage in ipairs({
      "truncate -s 0 $file",
      "truncate -s 50 $file",
      "truncate -s 2000 $file",
      "truncate -s -1 $file",
      overwrite .. "0",
      overwrite .. "140", -- the cubin's size
      overwrite .. "2000",
      overwrite .. "$(($(wc -c <$file) - 1000))",
      "rm $file && mkfifo -m 600 $file",
      "ln -sf missing $file",
    }) do
      in_cache(("file=%s && %s"):format(name, damage))
      assert.equal(COMPILED .. FOUND, run("compile(tripling()) compile(tripling())"), damage)
    end
    assert.same({ name }, listing())
  end)

  with_nvrtc("does not take another kernel's or architecture's file for the one it is named as", function()
    assert.equal(COMPILED, precompile())
    local name = listing()[1]
    for _, other in ipairs({ "compile(tripling('u32'))", "compile(tripling(), 100)" }) do
      in_cache("rm " .. name)
      assert.equal(COMPILED, run(other))
      in_cache("mv *.kernel " .. name)
      assert.equal(COMPILED, precompile(), other)
    end
  end)

  with_nvrtc("leaves a folder that has a kernel's name, and no temporary file beside it", function()
    assert.equal(COMPILED, precompile())
    local name = listing()[1]
    in_cache(("rm %s && mkdir %s"):format(name, name))
    assert.matches("cannot write to the kernel cache " .. cache, precompile(), 1, true)
    assert.same({ name }, listing())
  end)

  -- Permissions do not hold root back, but a file in the way does.
  with_nvrtc("makes precompile raise if it cannot be written, and the state works on", function()
    helpers.write_file(folder .. "/file", "")
    in_cache("chmod 500 .")
    for _, place in ipairs({ folder .. "/file/cache", not is_root and cache or nil }) do
      local output = run("compile(tripling()) print(tripling()()[2])", "GPUPRIM_CACHE_DIR=" .. place)
      assert.matches("cannot write to the kernel cache " .. place, output, 1, true)
      assert.matches(" 6\n$", output)
    end
  end)

  with_nvrtc("does not end a process whose files are limited in size", function()
    local output = precompile([[sh -c 'ulimit -f 8 && exec "$@"' limited]])
    assert.matches("cannot write to the kernel cache .*too large", output)
    assert.same({}, listing())
  end)

  with_nvrtc("is private whatever the umask, and passes over what others could have written", function()
    assert.equal(COMPILED, precompile([[sh -c 'umask 0 && exec "$@"' open]]))
    assert.equal("700\n700\n600\n", in_cache("stat -c %a .. . *"))
    for _, change in ipairs({ "chmod g+w", "chmod o+w", is_root and "chown 12345" or nil }) do
      in_cache(change .. " *")
      assert.equal(COMPILED, precompile(), change)
    end
    in_cache("chmod 444 *")
    assert.equal(FOUND, precompile())
  end)
end)

describe("the bound of the kernel cache", function()
  local ONE_MIB = "GPUPRIM_CACHE_MIB=1"

  local function plant(name, kib, days_ago)
    in_cache(("truncate -s %dK %s && touch -d '%d days ago' %s"):format(kib, name, days_ago, name))
    return name
  end

  local function has(name)
    return select(2, shell(("test -e %s/%s"):format(cache, name))) == 0
  end

  with_nvrtc(
    "removes the least recently used kernels and temporary files, and no more than it must",
    function()
      assert.equal(COMPILED, precompile())
      local used = listing()[1]
      in_cache("touch -d '9 days ago' " .. used)
      local newer = plant("sm75-cuda12000-0a.kernel", 600, 1)
      local older, temporary = plant("sm90-cuda13000-0b.kernel", 600, 2), plant(used .. ".Ab12Cd", 1, 3)
      assert.equal(FOUND .. COMPILED, run("compile(tripling()) compile(tripling('u32'))", ONE_MIB))
      assert.same({ true, true, false, false }, { has(used), has(newer), has(older), has(temporary) })
      assert.equal(3, #listing())
    end
  )

  with_nvrtc("neither counts nor removes what is not its own", function()
    local kept = {
      plant("notes.txt", 2048, 5),
      plant("saved.kernel", 2048, 5),
      plant("sm90-cuda13000-0a.kernel.old", 2048, 5),
      plant("sm90-cuda13000-0b.kernel", 600, 4),
      "sm90-cuda13000-0c.kernel",
    }
    in_cache("ln -s notes.txt sm90-cuda13000-0c.kernel")
    if is_root then
      kept[#kept + 1] = plant("sm90-cuda13000-0d.kernel", 2048, 5)
      in_cache("chown 12345 " .. kept[#kept])
    end
    assert.equal(COMPILED, precompile(ONE_MIB))
    for _, name in ipairs(kept) do
      assert.is_true(has(name), name)
    end
  end)

  with_nvrtc("makes precompile raise before it would remove a kernel that it has just stored", function()
    local script = [[compile(function()
        for type in ("i8 u8 i16 u16 i32 u32 i64 u64 f32 f64"):gmatch("%w+") do tripling(type)() end
      end, { 75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121 })]]
    local output = run(script, ONE_MIB)
    assert.matches("more than the cache's 1 MiB; raise GPUPRIM_CACHE_MIB", output)
    assert.is_true(tonumber(in_cache("cat * | wc -c")) <= 2 ^ 20)
  end)

  with_nvrtc("must be a whole number of MiB", function()
    for _, value in ipairs({ "0", "-1", "1.5", "1G", "lots", "99999999999999999999" }) do
      assert.matches("GPUPRIM_CACHE_MIB must be a whole number", precompile("GPUPRIM_CACHE_MIB=" .. value))
    end
  end)
end)

-- Prints the results of every kind of kernel.
local WORKLOAD = [[
  local function work()
    local x, keys = gp.vector("i32", { 5, 3, 8, 1, 9, 2 }), gp.vector("i32", { 1, 1, 2, 3, 3, 3 })
    local state, total = x:clone(), gp.vector("i64", 1)
    local step = gp.record(function()
      state:transform(_1 + 1, { out = state }):reduce({ out = total })
    end)
    step:run():run()
    local lines = {}
    for k, result in ipairs({
      x:inclusive_scan(),
      x:slice(2):inclusive_scan(),
      x:slice(2) * 2,
      x:transform(function(n)
        local sum = 0
        for k = 1, n do sum = sum + k end
        return sum
      end),
      x:copy_if(_1:gt(4)),
      (select(2, gp.reduce_by_key(keys, x))),
      gp.scatter(x, keys, gp.vector("i32", 3)),
      gp.scatter(x, gp.range(6):reversed(), gp.vector("i32", 6), { unique = true }),
      x:histogram(2, 0, 10),
      x:clone():sort({ by = -_1 }),
      gp.merge(x:sorted(), keys),
      gp.vector("i32", 2, 7),
      total,
    }) do
      lines[k] = table.concat(result:totable(), " ")
    end
    return table.concat(lines, "\n")
  end
]]
local RESULTS = [[
5 8 16 17 26 28
3 11 12 21 23
6 16 2 18 4
15 6 36 1 45 3
5 8 9
8 8 12
3 8 2
2 9 1 8 3 5
3 3
9 8 5 3 2 1
1 1 1 2 2 3 3 3 3 5 8 9
7 7
40]]

describe("the text of the kernels", function()
  with_nvrtc("is part of the cache's key, though generated source only includes it", function()
    local library = helpers.read_file(package.searchpath("gpuprim", package.cpath))
    local edited, count = library:gsub("GPUPRIM_KERNELS_COMMON_PACK_CUH", "GPUPRIM_KERNELS_COMMON_PACK_NEW")
    assert.equal(2, count)
    helpers.write_file(folder .. "/gpuprim.so", edited)
    assert.equal(COMPILED, precompile())
    assert.equal(COMPILED, precompile(("%s='%s/?.so'"):format(lua_version.variable("LUA_CPATH"), folder)))
    assert.equal(FOUND, precompile())
  end)

  with_nvrtc("comes from the library, whatever files the working directory holds", function()
    for _, place in ipairs({ "", "/device", "/common" }) do
      shell(("mkdir -p %s%s/common"):format(folder, place))
      for _, name in ipairs({ "program.cuh", "utility.cuh" }) do
        helpers.write_file(("%s%s/common/%s"):format(folder, place, name), "#error not the library's header")
      end
    end
    assert.equal(COMPILED, precompile("env -C " .. folder))
  end)

  it("includes no header, which a machine without the toolkit would lack", function()
    assert.equal(RESULTS, run(WORKLOAD .. "io.write(work())", "GPUPRIM_DUMP_DIR=" .. folder))
    local files = shell("ls " .. folder)
    for _, kind in ipairs({ "map", "reduce", "scan_acc", "scan_select", "scatter", "histogram", "loops1" }) do
      assert.matches(kind, files)
    end
    -- Here the preprocessor has no folder to search, as NVRTC has none.
    local command = "cc -E -x c++ -undef -nostdinc -D__CUDACC__ -D__CUDACC_RTC__ %s/*.cu"
    assert.same({ "", 0 }, { shell(("(%s >/dev/null)"):format(command:format(folder))) })
  end)
end)

helpers.on_gpu("the kernel cache", function(it, device)
  local USE = [[local tripled = tripling()()[2]
    io.write(tripled, " ", gp.stats().compiles, " ", gp.stats().cache_loads, "\n")]]
  local USED_NEW, USED_CACHED = "6 1 0\n", "6 0 1\n"

  local function use(variables)
    return run_with_gpus(USE, ("GPUPRIM_DEVICE=%s %s"):format(device, variables or ""))
  end

  it("serves the next process, and is rebuilt when damaged", function()
    assert.equal(USED_NEW, use())
    for _, damage in ipairs({ "truncate -s -100 *", "truncate -s -2000 *; truncate -s +2000 *" }) do
      assert.equal(USED_CACHED, use())
      in_cache(damage)
      assert.equal(USED_NEW, use())
    end
  end)

  it("lets 16 processes start on it while it is empty", function()
    local output = race([[io.write(tripling()()[2], "\n")]], "GPUPRIM_DEVICE=" .. device)
    assert.equal(("6\n"):rep(16), output)
    assert.equal(1, #listing())
    assert.equal(USED_CACHED, use())
  end)

  it("is no obstacle if it cannot be written, or its bound is bad", function()
    helpers.write_file(folder .. "/file", "")
    assert.equal(USED_NEW, use("GPUPRIM_CACHE_DIR=" .. folder .. "/file/cache"))
    assert.equal(USED_NEW, use("GPUPRIM_CACHE_MIB=lots"))
    assert.equal(USED_CACHED, use())
  end)

  it("is filled for the GPUs that are there if precompile names none", function()
    run_with_gpus("gp.precompile(tripling())")
    assert.equal(USED_CACHED, use())
  end)

  it("lets a program that was precompiled without a GPU run without NVRTC", function()
    local architecture = gp.info():match("\n" .. device .. ": [^\n]*(sm_%d+)")
    local no_nvrtc = "GPUPRIM_DEVICE= " .. without_nvrtc()
    assert.equal("cpu", run_with_gpus("io.write(gp.device())", no_nvrtc))
    run(WORKLOAD .. ("gp.precompile(work, { arch = %q })"):format(architecture))

    local report = [[print(work()) print(gp.device(), gp.stats().compiles)
      print(select(2, pcall(tripling("f64"))))
      print(work())]]
    local expected = "^%s\n%s\t0\n[^\n]*a kernel that is not in the cache needs NVRTC[^\n]*\n%s\n$"
    assert.matches(expected:format(RESULTS, device, RESULTS), run_with_gpus(WORKLOAD .. report, no_nvrtc))
  end)

  it("is filled without a GPU also by the calls that take other steps on the CPU", function()
    local work = [[
      local function work()
        local x = gp.range(20000 * 40):cast("f64")
        local m, narrow = x:reshape(20000, 40), x:reshape(1600, 500)
        m:sum({ axis = 1 })
        x:mean()
        x:variance()
        x:argsort()
        narrow:top_k(3, { axis = 2 })
        x:median()
        x:sorted(_1:gt(gp._2))
        x:set_union(x)
        gp.range(9):bincount(9, { weights = x:slice(1, 9) })
        gp.range(3):expand(gp.range(3))
      end
    ]]
    local architecture = gp.info():match("\n" .. device .. ": [^\n]*(sm_%d+)")
    run(work .. ("gp.precompile(work, { arch = %q })"):format(architecture))
    assert.equal(
      "0",
      run_with_gpus(work .. "work() io.write(gp.stats().compiles)", "GPUPRIM_DEVICE=" .. device)
    )
  end)
end)
