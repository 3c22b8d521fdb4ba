# `make bench`. The code that gpuprim is timed against is built as two Lua modules: `peers` for the
# GPU, and `cpu_peers`. The simulations in CUDA C are a program.
.PHONY: bench-programs
bench-programs: $(BUILD)/peers.so $(BUILD)/cpu_peers.so $(BUILD)/simulation-peers

bench: bench-programs
	BENCH_CHART=$(BUILD)/scan-times.svg $(LUA) bench/run.lua $(ROWS)

PEER_FLAGS = -O3 -std=c++17 -arch=$(or $(ARCH),native) --fmad=false -Xcompiler -fPIC
WITH_MODULE = -L$(BUILD) -l:gpuprim.so -Xlinker -rpath -Xlinker '$$ORIGIN'

$(BUILD)/bench/%.o: bench/%.cu bench/peers.cuh src/gpuprim.h
	@mkdir -p $(@D)
	$(CUDA_HOME)/bin/nvcc $(PEER_FLAGS) -Isrc $(LUA_CFLAGS) -c -o $@ $<

$(BUILD)/peers.so: $(patsubst %.cu,$(BUILD)/%.o,$(wildcard bench/*.cu)) | $(MODULE)
	$(CUDA_HOME)/bin/nvcc $(PEER_FLAGS) -shared -o $@ $^ $(WITH_MODULE)

$(BUILD)/simulation-peers: bench/simulations/peers.cu
	$(CUDA_HOME)/bin/nvcc $(filter-out --fmad=false,$(PEER_FLAGS)) -o $@ $<

$(BUILD)/cpu_peers.so: bench/cpu_peers.cpp src/gpuprim.h | $(MODULE)
	$(CXX) -O3 -std=c++17 -march=$(or $(CPU_ARCH),native) -ffp-contract=off -fopenmp -fPIC -shared \
	  -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP -isystem $(CUDA_HOME)/include/cccl \
	  -Isrc $(LUA_CFLAGS) -o $@ $< $(WITH_MODULE)

# `make bench-luas` times small calls on the CPU under each Lua. The Luas take turns, so that a busy
# moment of the machine does not fall on one alone.
.PHONY: bench-luas time-small-calls
bench-luas:
	@+for version in 5.4 5.5 jit; do $(BUILD_QUIETLY) LUA_VERSION=$$version all || exit; done
	@+for turn in 1 2 3 4 5; do for version in 5.4 5.5 jit; do \
	  $(BUILD_QUIETLY) LUA_VERSION=$$version time-small-calls || exit; done; done >$(BUILD)/small-calls.txt
	@$(LUA) bench/luas.lua <$(BUILD)/small-calls.txt

time-small-calls:
	@$(LUA) bench/small_calls.lua
