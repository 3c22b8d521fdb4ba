# `make repl` builds the module, and starts a Lua prompt with it loaded.
.PHONY: repl repl-needs
repl: repl-needs
	@$(LUA) -i tools/repl/start.lua

repl-needs:
	@tools/require-packages compiler lua
	@+$(BUILD_QUIETLY) all
