# The example of an MPI host. `make mpi` runs it, and `make test-mpi` its spec.
MPICC ?= mpicc
export MPIEXEC ?= mpiexec
RANKS ?= 4
MPI_INCLUDES = $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))

$(BUILD)/mpi-host: examples/mpi/main.c src/gpuprim.h $(ARCHIVE)
	$(MPICC) $(CFLAGS) -Wall -Wextra -Wshadow -Isrc $(LUA_CFLAGS) $(LDFLAGS) -o $@ $< $(ARCHIVE) $(LUA_LIBS) $(LIBRARIES)

.PHONY: mpi test-mpi
mpi:
	@tools/require-packages compiler lua mpi
	@+$(BUILD_QUIETLY) $(BUILD)/mpi-host
	$(MPIEXEC) -n $(RANKS) $(BUILD)/mpi-host examples/mpi/heat.lua

test-mpi:
	@tools/require-packages compiler lua busted mpi
	@+$(BUILD_QUIETLY) all $(BUILD)/mpi-host
	@$(LUA) spec/support/run.lua spec/mpi
