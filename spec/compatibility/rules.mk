# `make test-compatible` installs today's library under build/, and checks it against the release.
COMPATIBLE_PREFIX = $(abspath $(BUILD))/compatible

.PHONY: test-compatible
test-compatible:
	@tools/require-packages compiler lua busted
	@rm -rf "$(COMPATIBLE_PREFIX)"
	@+$(BUILD_QUIETLY) install PREFIX="$(COMPATIBLE_PREFIX)" DESTDIR=
	@CC='$(CC)' LUA='$(LUA)' LUA_CFLAGS='$(LUA_CFLAGS)' LUA_LIBS='$(HOST_LUA_LIBS)' \
	  CUDA_HOME='$(if $(CUDA_RUNTIME),$(CUDA_HOME))' spec/compatibility/with-installed \
	  "$(COMPATIBLE_PREFIX)" spec/support/run.lua spec/compatibility/check.lua
