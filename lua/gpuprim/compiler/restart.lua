-- Some things about a function show only after the code that they decide has been interpreted: that a table is written
-- at computed keys, say. The compiler notes such a thing among its decisions, and starts again.
local restart = {}

--- What `restart.now` raises.
restart.SIGNAL = {}

function restart.now()
  error(restart.SIGNAL)
end

return restart
