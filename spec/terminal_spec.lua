-- `make repl`, through a pseudo-terminal that expect provides.
local helpers = require("spec.support.helpers")
local lua_version = require("spec.support.lua_version")

-- LuaJIT's prompt shows the value of an expression only after this.
local SHOW = lua_version.is_luajit and "=" or ""

-- Types each argument at a prompt, and then Ctrl-D. After a line that starts with a space, it types
-- Ctrl-C a moment after the line has printed "busy". The terminal's whole output is expect's.
local TYPIST = [[
set timeout 60
proc await {pattern} { expect -re $pattern {} timeout { exit 70 } eof { exit 71 } }
spawn -noecho sh -c [lindex $argv 0]
foreach line [lrange $argv 1 end] {
  await "\n> $"
  send -- "$line\r"
  if {[string index $line 0] eq " "} {
    await "\nbusy\r"
    after 200
    send "\003"
  }
}
await "\n> $"
send "\004"
expect eof {} timeout { exit 72 }
exit [lindex [wait] 3]
]]

--- What the prompt answers to each line, after the greeting at index 0.
local function converse(device, lines)
  -- The module is built already, and perhaps with other flags than make would choose.
  local make = "make -s -o repl-needs repl LUA_VERSION=%s BUILD=%s LUA=%s"
  local command = ("MAKEFLAGS= TERM=dumb GPUPRIM_DEVICE=%s " .. make):format(
    device,
    lua_version.name,
    helpers.build,
    helpers.lua
  )
  local output, status
  helpers.in_folder(function(folder)
    local words = { "expect", "-f", folder .. "/typist", helpers.quote(command) }
    for _, line in ipairs(lines) do
      words[#words + 1] = helpers.quote(line)
    end
    helpers.write_file(folder .. "/typist", TYPIST)
    output, status = helpers.shell(table.concat(words, " "))
  end)
  assert.equal(0, status, output)
  output = output:gsub("\r", "")
  local answers, from = {}, 1
  for k = 0, #lines do
    local prompt = output:find("\n> ", from, true)
    answers[k], from = output:sub(from, prompt - 1):gsub("^\n", ""), output:find("\n", prompt + 1, true)
  end
  return answers
end

helpers.on_each_device("make repl", function(it, device)
  it("shows values, help and hints, and goes on after an error", function()
    local answers = converse(device, {
      "v = gp.range(100):cast('f64')",
      SHOW .. "v",
      SHOW .. "_1 * _1 + 1",
      SHOW .. "gp.stream()",
      "v:inclusve_scan()",
      SHOW .. "v:describe()",
      SHOW .. "v:plot({ kind = 'histogram', width = 4, height = 2 })",
      SHOW .. "gp.help('inclusive_scan')",
      SHOW .. "gp.help()",
    })
    assert.matches("gpuprim .* on " .. device .. ".* Try " .. SHOW .. "gp.help%(%)", answers[0])
    assert.equal("f64[100] on " .. device .. " {1, 2, 3, 4, ..., 97, 98, 99, 100}", answers[2])
    assert.equal("_1 * _1 + 1", answers[3])
    assert.equal("stream on " .. device, answers[4])
    assert.matches("^stdin:1: gpuprim.inclusve_scan: .*did you mean 'inclusive_scan'%?", answers[5])
    assert.equal("f64[100]  min 1  max 100  mean 50.5  sd 28.86607", answers[6])
    assert.equal("25 ┤████\n 0 ┤████\n   └────\n    1 100", answers[7])
    assert.matches("inclusive_scan%(.*reverse", answers[8])
    assert.matches("compaction +copy_if", answers[9])
  end)

  it("comes back to the prompt after Ctrl-C, again and again", function()
    local answers = converse(device, {
      "f = function(x) while x ~= 0 do x = gp.op.bor(x * 3, 1) end return x end",
      SHOW .. "gp.range(1e6):sum(), gp.range(0, 0):transform(f)[1]", -- compiles the kernels
      " print('busy') gp.range(1e13):sum()",
      " print('busy') return gp.range(100):transform(f, { max_iterations = 2 ^ 62 })",
      " print('busy') coroutine.wrap(gp.sum)(gp.range(100):map(f), { max_iterations = 2 ^ 62 })",
      "g = _1 for _ = 1, 30 do g = (g + 1):sqrt() end",
      -- The interpreter is printing this one, and not running it, when the signal comes.
      " print('busy') return gp.range(9):map(function(x) for _ = 1, 1e6 do x = g(g(g(x))) end return x end)",
      -- LuaJIT compiles these loops, and runs no hook in compiled code.
      " print('busy') for n = 1, 1e9 do gp.range(n < 500 and 9 or 1e13):sum() end",
      " print('busy') while true do gp.range(9):sorted() end",
      SHOW .. "gp.range(1e6):sum(), gp.range(0, 0):transform(f)[1]",
    })
    for _, k in ipairs({ 3, 4, 5, 7, 8, 9 }) do
      assert.matches("interrupted", answers[k], 1, true)
    end
    assert.equal("500000500000\t0", answers[10])
  end)
end)
