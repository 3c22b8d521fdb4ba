# `make lint-layers` checks that the sources keep to their layers. It is part of `make lint`.
.PHONY: lint-layers
lint: lint-layers

# The stand-in for the CUDA back end is checked in every build, though few link it.
lint-layers: $(sort $(OBJECTS) $(KERNEL_OBJECTS) $(BUILD)/backend/cuda/absent.o)
	@$(LUA) tools/layers/check.lua $(BUILD) $^
