.PHONY: repl
repl:
	@tools/require-packages compiler lua
	@+$(BUILD_QUIETLY) all
	@$(LUA) -i tools/repl/start.lua
