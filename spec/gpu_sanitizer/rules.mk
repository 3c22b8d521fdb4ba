# `make test-gpu-sanitized` runs groups.lua under compute-sanitizer, on a GPU. These narrow or tune it:
#   SANITIZER_TOOLS    by default 'racecheck memcheck synccheck initcheck'
#   SANITIZER_GROUPS   names from groups.lua, by default all
#   SANITIZER_SECONDS  the limit for one tool on one group, by default 150
#   SANITIZER_JOBS     how many run at once, by default one for every two cores
#   SANITIZER_FLAGS    further options for compute-sanitizer
# Each run leaves its log in build/gpu-sanitizer/TOOL-GROUP.log.
.PHONY: test-gpu-sanitized
test-gpu-sanitized: $(MODULE)
	@PATH="$$PATH:$(CUDA_HOME)/bin" tools/sanitize-gpu $(LUA) $(BUILD)/gpu-sanitizer
