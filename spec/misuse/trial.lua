-- Makes one call, and raises if its outcome breaks a promise of the manual.
local gp = require("gpuprim")
local lua_version = require("spec.support.lua_version")
local scene = require("spec.misuse.scene")

local trial = {}

local MEMORY_LIMIT = 2 ^ 24

-- They store all that they read, or read only a few elements, so an endless view cannot keep them busy.
local BOUNDED = [[ append argsort cast clone copy exclusive_scan inclusive_scan merge merge_by_key sorted to
  tobytes totable transform __add __index __len __tostring ]]

local LUA_ERRORS = { "attempt to ", "bad argument", "stack overflow", "invalid ", "gpuprim[%w_.]*:%d+:" }

local call_from_script =
  load("local f, list = ... return pack(f(unpack(list, 1, list.n)))", "=script", "t", lua_version)

local function is_fault(message)
  local cause = message:gsub(" %b()$", ""):gsub(": [^:]* has length %d+$", "")
  return cause:find(" in the operator of [%w_]+$")
    or cause:find(", in [%w_]+$")
    or cause:find(", in v%[key%]")
end

-- math.abs is an argument too, and each Lua words this in its own way.
local ERROR_OF_ABS = select(2, pcall(math.abs))

--- Errors that an argument raises itself, and Lua's own for memory, pass as they are.
local function is_passed_on(message)
  return rawequal(message, scene.hostile)
    or message == scene.HOSTILE
    or message == "not enough memory"
    or message == ERROR_OF_ABS
    or type(message) == "string" and (message:find("^argument:1: ") or message:find("^attempt to yield"))
end

local function find_flaw(target, message)
  local name, cause = message:match("^script:1: gpuprim([%w_.]*): (.+)")
  local expected = type(target.callee) == "function" and target.key or "op"
  if not name then
    return "does not name a function at the caller's line"
  elseif expected:find("^%a") and name:match("[^.]*$") ~= expected then -- a metamethod may go by any name
    return "names another function"
  end
  for _, pattern in ipairs(LUA_ERRORS) do
    if cause:find(pattern) then
      return "is Lua's, from inside the library"
    end
  end
  return #message > 1000 and "is too long to read"
end

--- Views and futures do their work only now. It may well fail, as a fault in the data does.
local function use(results)
  for k = 1, results.n do
    if type(results[k]) == "userdata" then
      pcall(getmetatable(results[k]) == "gpuprim.future" and results[k].wait or tostring, results[k])
    end
  end
end

local function call_at_once(callee, arguments)
  return pcall(call_from_script, callee, arguments)
end

--- The recording itself may be refused, as when the call frees one of its vectors.
local function call_in_recording(callee, arguments)
  local succeeded, outcome
  local is_made, recording = pcall(gp.record, function()
    succeeded, outcome = call_at_once(callee, arguments)
  end)
  if is_made then
    recording:free()
  end
  return succeeded, outcome
end

local function work_done()
  local stats = gp.stats()
  return stats.launches + stats.compiles
end

local function check_refusal(target, message, watched)
  local is_sound, is_text = pcall(gp.synchronize), type(message) == "string"
  local flaw = not is_passed_on(message) and (not is_text and "is no string" or find_flaw(target, message))
  if flaw then
    error(("the error %s: %s"):format(flaw, is_text and message:sub(1, 300) or type(message)), 0)
  end
  -- A fault in the data leaves the outputs unspecified.
  for _, entry in ipairs(is_sound and not (is_text and is_fault(message)) and watched or {}) do
    if not entry.may_change and entry.vector:tobytes() ~= entry.bytes then
      error("the refused call changed a vector", 0)
    end
  end
end

--- Returns whether the call succeeded, its results or error, and whether it would need a GPU's kernels.
function trial.run(target, text, is_recorded)
  local device = gp.device()
  gp.set_memory_limit(MEMORY_LIMIT)
  local arguments, watched = scene.evaluate(text)
  local is_bounded = BOUNDED:find("%s" .. target.key .. "%s") and not text:find("gp.discard")
  local is_endless = watched.has_endless or target.key == "for_each" and text:find("^pow2") -- a count of elements
  is_recorded = is_recorded or is_endless and not is_bounded -- a recording runs nothing
  local before = work_done()
  local succeeded, outcome = (is_recorded and call_in_recording or call_at_once)(target.callee, arguments)
  gp.set_device(device)
  gp.set_memory_limit(MEMORY_LIMIT)
  if succeeded then
    use(outcome)
    pcall(gp.synchronize) -- its faults are not the next call's
  else
    check_refusal(target, outcome, watched)
  end
  return succeeded, outcome, work_done() > before or succeeded and is_recorded
end

return trial
