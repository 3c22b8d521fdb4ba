-- Checks the descriptions in lua/gpuprim/reference/ against the module, runs their examples, and tests gp.help.
local gp = require("gpuprim")
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")
local snippets = require("spec.support.snippets")

local path = package.path
package.path = "lua/?.lua"
local catalogue = require("gpuprim.reference.catalogue")
local types = require("gpuprim.reference.types")
local wording = require("gpuprim.reference.wording")
package.path = path

local function nothing() end

local function sorted(list)
  table.sort(list)
  return list
end

local function methods_of(object)
  local index = debug.getmetatable(object).__index
  return type(index) == "table" and index or debug.getregistry()["gpuprim.methods"]
end

--- The tables that users can reach, by the names that the descriptions have for them.
local function public_tables()
  return {
    gp = gp,
    ["gp.op"] = gp.op,
    ["gp.random"] = gp.random,
    ["gp.atomic"] = gp.atomic,
    ["gp.async"] = gp.async,
    ["gpuprim.ffi"] = lua_version.is_luajit and require("gpuprim.ffi") or nil,
    Sequence = methods_of(gp.range(1)),
    Composition = methods_of(gp._1),
    Future = methods_of(gp.async.vector("u8", 0, { device = "cpu" })),
    Recording = methods_of(gp.record(nothing)),
    Stream = debug.getmetatable(gp.stream({ device = "cpu" })).__index or {},
  }
end

local function exists_here(entry)
  return lua_version.is_luajit or not entry.needs_luajit
end

local function places_of(entry)
  if not exists_here(entry) then
    return {}
  end
  local places = { entry.home }
  places[#places + 1] = entry.class
  places[#places + 1] = entry.has_async and "gp.async" or nil
  return places
end

local function sample_arguments(signature)
  local samples = {
    Sequence = gp.vector("i64", { 1 }),
    Type = "u8",
    Device = "cpu",
    Operator = "identity",
    Recording = gp.record(nothing),
    Future = gp.async.vector("u8", 0),
    ["function"] = nothing,
    ["any[]"] = { 1 },
    string = gp.range(1):tonpy(),
  }
  local arguments = {}
  for k, parameter in ipairs(signature.parameters) do
    arguments[k] = not parameter.is_optional
        and (samples[parameter.type] or samples[parameter.type:match("%a+")] or 1)
      or nil
  end
  return arguments
end

--- As the error for an unknown one lists them.
local function options_taken(action, signature)
  local arguments, count = sample_arguments(signature), #signature.parameters + 1
  arguments[count] = { no_such_option = true }
  local _, message = pcall(action, lua_version.unpack(arguments, 1, count))
  local names = {}
  for name in (tostring(message):match("the options are (.*)%)") or ""):gmatch("[%w_]+") do
    names[#names + 1] = name
  end
  return sorted(names)
end

describe("the descriptions", function()
  before_each(function()
    gp.set_device("cpu")
  end)

  it("cover all that is public, and nothing else", function()
    local described, problems = { ["gp op"] = true, ["gp random"] = true, ["gp atomic"] = true }, {}
    for _, entry in ipairs(catalogue.entries) do
      for _, place in ipairs(places_of(entry)) do
        for _, name in ipairs(entry.names) do
          assert.is_nil(described[place .. " " .. name], name .. " is described twice")
          described[place .. " " .. name] = true
        end
      end
      for _, name in ipairs(entry.names) do
        if wording.computes_at_once(entry, name) then
          assert.is_nil(described["Sequence " .. name], name .. " is described twice")
          described["Sequence " .. name] = true
          assert.is_function(gp.range(1)[name]) -- its first use adds it to the methods
        end
      end
    end
    for place, members in pairs(public_tables()) do
      for name in pairs(members) do
        problems[#problems + 1] = not described[place .. " " .. name]
            and place .. " " .. name .. ": not described"
          or nil
        described[place .. " " .. name] = nil
      end
    end
    for name in pairs(described) do
      problems[#problems + 1] = name .. ": does not exist"
    end
    assert.equal("", table.concat(sorted(problems), "\n"))
  end)

  it("list the options that each form takes", function()
    local tables = public_tables()
    for _, entry in ipairs(catalogue.entries) do
      for _, place in ipairs(places_of(entry)) do
        local names = { place == "gp.async" and "after" or nil }
        for _, option in ipairs(entry.options) do
          names[#names + 1] = option.name
          names[#names + 1] = option.older_name
        end
        for _, signature in ipairs(entry.signatures) do
          assert.same(
            sorted(names),
            options_taken(tables[place][entry.name], signature),
            place .. " " .. entry.name
          )
        end
      end
    end
  end)

  it("list the fields of each table that is returned", function()
    local samples =
      { Stats = gp.stats(), Summary = gp.range(4):reshape(2, 2):describe(), Settings = gp.configure() }
    for _, described in ipairs(types) do
      local listed, found = {}, {}
      for k, field in ipairs(described.fields or {}) do
        listed[k] = field[1]
      end
      for name in pairs(samples[described[1]] or {}) do
        found[#found + 1] = name
      end
      assert.same(sorted(listed), sorted(found), described[1])
    end
  end)

  it("are what the reference page and the definitions were written from", function()
    helpers.in_folder(function(folder)
      local script = "mkdir @/docs @/meta && %s tools/reference/write.lua @ && "
        .. "diff docs/reference.md @/docs && diff -r meta @/meta"
      local output, status = helpers.shell("(" .. script:format(helpers.lua):gsub("@", folder) .. ")")
      assert.equal(0, status, "run `make reference`:\n" .. output)
    end)
  end)
end)

helpers.on_each_device("the examples", function(it, device)
  local has_nvrtc = pcall(gp.precompile, nothing, { arch = 90 })
  for _, family in ipairs(catalogue.families) do
    local it_or_skip = exists_here(family.entries[1]) and it or pending
    it_or_skip("of " .. family.name .. " give the results that they show", function()
      for _, entry in ipairs(family.entries) do
        assert.matches(" --> ", entry.example, 1, true)
        if has_nvrtc or not entry.needs_nvrtc then
          gp.set_device(device)
          local globals = { gp = gp, _1 = gp._1, _2 = gp._2 }
          snippets.run(snippets.new_session(wording.title(entry), globals), entry.example, 1)
        end
      end
    end)
  end
end)

describe("gp.help", function()
  local function assert_fits(text)
    for line in text:gmatch("[^\n]+") do
      assert.is_true(#line <= 80, "too wide: " .. line)
    end
    return text
  end

  it("lists the families on one screen", function()
    local text = assert_fits(gp.help())
    assert.is_true(select(2, text:gsub("\n", "")) < 24, text)
    for _, family in ipairs(catalogue.families) do
      assert.matches("\n" .. family.name .. " +" .. family.entries[1].name, text)
      assert.matches("^" .. family.title .. "\n", assert_fits(gp.help(family.name)))
    end
  end)

  it("finds each entry by its title, and by each of its values", function()
    local tables = public_tables()
    for _, entry in ipairs(catalogue.entries) do
      local title = wording.title(entry)
      local text = assert_fits(gp.help(title))
      assert.equal(title, text:sub(1, #title))
      for _, place in ipairs((entry.constant == "string" or entry.needs_luajit) and {} or places_of(entry)) do
        assert.equal(text, gp.help(tables[place][entry.names[#entry.names]]), place .. " " .. title)
      end
    end
  end)

  it("takes a name in its other forms", function()
    for topic, title in pairs({
      min = "gp.min(",
      ["op.min"] = "gp.op.min(",
      where = "gp.op.where(",
      plus = "gp.op.add(",
      ["random.uniform"] = "gp.random.uniform(",
      ["gp.async.sort"] = "gp.sort(",
      ["seq:sort"] = "gp.sort(",
      ["future:wait"] = "f:wait(",
      free = "v:free(",
      device = "gp.device(",
      _7 = "gp._1:",
      ["gp.op"] = "Operations",
      Stats = "Stats:",
      ["gpuprim.ffi"] = "Pointers",
      ["ffi.wrap"] = "gpuprim.ffi.wrap(",
    }) do
      assert.equal(title, gp.help(topic):sub(1, #title))
    end
  end)

  it("explains an operation as a method of sequences", function()
    assert.equal(gp.help("op.sqrt"), gp.help(gp.range(1).sqrt))
    assert.equal(gp.help("op.sqrt"), gp.help("v:sqrt"))
    assert.matches("Also x:min, v:minimum, gp.op.minimum.", gp.help("v:minimum"), 1, true)
  end)

  it("gives the options, the example and the other forms", function()
    local text = gp.help("sort")
    assert.matches("\n  descending: The order is", text, 1, true)
    assert.matches(":sort() --> i64[3] on cpu {2, 5, 8}", text, 1, true)
    assert.matches("Also v:sort, gp.async.sort.", text, 1, true)
  end)

  it("works while recording", function()
    local text
    gp.record(function()
      text = gp.help(gp.sort)
    end)
    assert.equal(gp.help("sort"), text)
  end)

  it("refuses what it does not know, briefly", function()
    helpers.assert_raises("no help on 'histogam'; did you mean 'histogram'?", gp.help, "histogam")
    assert.is_true(#helpers.assert_raises("no help on 'xxx", gp.help, ("x"):rep(1e5)) < 100)
    helpers.assert_raises("argument 'topic'", gp.help, print)
    helpers.assert_raises("argument 'topic'", gp.help, false)
  end)
end)
