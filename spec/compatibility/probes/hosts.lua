-- The exported symbols, and what C hosts print: the released example, and interface.c. Each is built
-- with today's header and the static library, as a user rebuilds it, and with the released header
-- and the shared module, as a program that was compiled earlier meets it.
local helpers = require("spec.support.helpers")
local released = require("spec.compatibility.released")
local quote, folder, prefix = helpers.quote, released.folder, released.prefix

local MODULE = prefix .. "/lib/lua/5.4/gpuprim.so"

local function variable(name, default)
  local value = os.getenv(name)
  return value ~= "" and value or default
end

--- As `pkg-config --libs` gives them, which not every machine with a GPU has.
local function static_libraries()
  local text = helpers.read_file(prefix .. "/lib/pkgconfig/gpuprim.pc")
  return (
    text:match("\nLibs: ([^\n]*)"):gsub("%${libdir}", { ["${libdir}"] = text:match("libdir=([^\n]*)") })
  )
end

local function compile(arguments)
  local command = "%s %s %s %s -lm"
  local includes, lua = variable("LUA_CFLAGS", "-I/usr/include/lua5.4"), variable("LUA_LIBS", "-llua5.4")
  return helpers.shell(command:format(variable("CC", "cc"), includes, arguments, lua))
end

local function has_libpng()
  return select(2, helpers.shell("echo '#include <png.h>' | " .. variable("CC", "cc") .. " -E -")) == 0
end

--- The example's sources and libraries. It is told to draw nothing, so it can do without libpng.
local function particles_sources()
  local host, cuda = quote(folder .. "/examples/host"), variable("CUDA_HOME")
  return table.concat({
    ("%s/main.c %s/options.c %s/device.c"):format(host, host, host),
    has_libpng() and host .. "/picture.c -lpng" or "spec/compatibility/no_picture.c",
    cuda and ("-isystem %s/include %s/lib64/libcudart_static.a -pthread -ldl -lrt"):format(cuda, cuda)
      or "-DCPU_ONLY",
  }, " ")
end

local LINKINGS = {
  ["rebuilt"] = "-I" .. quote(prefix .. "/include") .. " " .. static_libraries(),
  ["with the released header"] = "-I" .. quote(folder .. "/src") .. " " .. quote(MODULE),
}

local built = {}

--- Builds a program once for all devices, and runs it in the release's folder.
local function run(sources, linking, arguments)
  local recipe, output, status = sources .. " " .. linking, nil, 0
  if not built[recipe] then
    built[#built + 1] = quote(("%s/host%d"):format(folder, #built))
    output, status = compile("-o " .. built[#built] .. " " .. recipe)
    built[recipe] = status == 0 and built[#built] or nil
  end
  if status == 0 then
    output, status = helpers.shell(("cd %s && %s %s"):format(quote(folder), built[recipe], arguments))
  end
  return status == 0 and output:gsub(", %S+ µs a frame", "") or "FAILED: " .. output
end

return function(device)
  local found = {}
  local listings =
    { module = "-D " .. quote(MODULE), archive = "-g " .. quote(prefix .. "/lib/libgpuprim.a") }
  for library, arguments in pairs(listings) do
    for name in helpers.shell("nm --defined-only " .. arguments):gmatch(" T (%S*gpuprim%S*)") do
      found[library .. " " .. name] = "exported"
    end
  end
  for how, linking in pairs(LINKINGS) do
    local arguments = "--particles 3001 --frames 260 --draw-every 0 --device " .. device
    found["particles, " .. how] = run(particles_sources(), linking, arguments)
    found["interface.c, " .. how] = run("-Werror spec/compatibility/interface.c", linking, "")
  end
  return found
end
