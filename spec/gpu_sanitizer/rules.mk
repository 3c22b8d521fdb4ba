# `make test-gpu-sanitized` runs groups.lua under compute-sanitizer. docs/testing.md has its variables.
.PHONY: test-gpu-sanitized
test-gpu-sanitized: $(MODULE)
	@PATH="$$PATH:$(CUDA_HOME)/bin" tools/sanitize-gpu $(LUA) $(BUILD)/gpu-sanitizer
