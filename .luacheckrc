std = "lua54"
max_line_length = 120
files["spec"] = { std = "+busted" }
files["meta"] = { ignore = { "212", "241" } } -- definitions use neither their parameters nor their classes
