-- Writes what each probe finds on the CPU into recorded/. `freeze` runs it on the released build.
local facts = require("spec.compatibility.facts")

require("gpuprim").set_device("cpu")
for _, probe in ipairs(facts.PROBES) do
  facts.record(probe, "cpu")
end
