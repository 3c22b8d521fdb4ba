-- Starts busted under the interpreter that runs this file; the busted command picks its own.
require("busted.runner")({ standalone = false })
