-- A probe is a function in probes/ that uses gpuprim on a device and returns facts: a table from
-- names to texts. recorded/ holds the released build's facts, one on each line.
local facts = {}

facts.PROBES = { "names", "options", "results", "examples", "hosts" }

local function path_of(probe)
  return "spec/compatibility/recorded/" .. probe .. ".txt"
end

--- Each text is put on one line, and names the CPU for any device, so that all share one record.
local function gather(probe, device)
  local found = require("spec.compatibility.probes." .. probe)(device)
  for name, text in pairs(found) do
    found[name] = text:gsub("cuda:%d+", "cpu"):gsub("%s+$", ""):gsub("\n", " | ")
  end
  return found
end

function facts.record(probe, device)
  local lines, failures = {}, {}
  for name, text in pairs(gather(probe, device)) do
    failures[#failures + 1] = text:find("FAILED") and name .. ": " .. text or nil
    lines[#lines + 1] = name .. "\t" .. text .. "\n"
  end
  assert(#failures == 0, table.concat(failures, "\n"))
  table.sort(lines)
  local file <close> = assert(io.open(path_of(probe), "w"))
  file:write(table.concat(lines))
end

--- A line for each recorded fact that no longer holds. New facts are welcome.
function facts.differences(probe, device)
  local found, lines, count = gather(probe, device), {}, 0
  for line in io.lines(path_of(probe)) do
    local name, text = line:match("([^\t]+)\t(.*)")
    if found[name] ~= text then
      lines[#lines + 1] = ("%s\n  released: %s\n  today:    %s"):format(name, text, found[name] or "missing")
    end
    count = count + 1
  end
  assert(count > 0, path_of(probe) .. " is empty")
  return lines
end

--- The text that an action returns. An error is a fact too, so that it hides no other.
function facts.outcome(action, ...)
  local succeeded, text = pcall(action, ...)
  return succeeded and text or "FAILED: " .. tostring(text)
end

--- A 64-bit hash. Each step is invertible, so a change to any one 8-byte word changes it.
function facts.digest(bytes)
  local hash, padded = #bytes, bytes .. ("\0"):rep(-#bytes % 8)
  for at = 1, #padded, 8 do
    hash = (hash ~ string.unpack("<i8", padded, at)) * 0x9e3779b97f4a7c15
    hash = hash ~ hash >> 32
  end
  return ("%016x"):format(hash)
end

return facts
