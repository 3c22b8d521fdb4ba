# The example of a C host, and `make particles`, which runs it.
PNG_LIBS ?= -lpng
PARTICLES_SOURCES := $(wildcard examples/host/*.c)
SPEC_PROGRAMS += $(BUILD)/particles

$(BUILD)/particles: $(PARTICLES_SOURCES) $(wildcard examples/host/*.h) src/gpuprim.h $(ARCHIVE)
	$(CC) $(CFLAGS) -Wall -Wextra -Wshadow -Isrc $(LUA_CFLAGS) \
	  $(if $(CUDA_RUNTIME),-isystem $(CUDA_HOME)/include,-DCPU_ONLY) $(LDFLAGS) -o $@ \
	  $(PARTICLES_SOURCES) $(ARCHIVE) $(CUDA_RUNTIME) $(LUA_LIBS) $(PNG_LIBS) $(LIBRARIES)

.PHONY: particles
particles:
	@tools/require-packages compiler lua png
	@+$(BUILD_QUIETLY) $(BUILD)/particles
	$(BUILD)/particles --output $(BUILD)/frames

bench: $(BUILD)/particles
