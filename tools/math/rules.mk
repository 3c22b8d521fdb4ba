# make coefficients   writes kernels/common/math/coefficients/ again; needs Python's mpmath
# make accuracy       measures the library functions against MPFR: every f32, and 2^24 seeded arguments
# make test-accuracy  does so in seconds, on a sample
# FUNCTIONS="exp log" chooses among the functions.
.PHONY: coefficients lint-coefficients accuracy test-accuracy

coefficients:
	python3 -B tools/math/derive.py

lint: lint-coefficients
lint-coefficients:
	python3 -B tools/math/derive.py --check
	ruff check -q --no-cache --line-length 100 tools/math

ACCURACY_NEEDS = $(addprefix $(COMMON_BUILD)/,$(patsubst %,backend/cpu/simd/%.o,$(SIMD_LOOPS) choice) \
  ir/operations.o $(patsubst src/%.c,%.o,$(wildcard src/base/*.c))) $(LOOP_OBJECTS)
$(BUILD)/accuracy: $(wildcard tools/math/accuracy/*) $(ACCURACY_NEEDS)
	$(CC) $(CFLAGS) $(REQUIRED_CFLAGS) -o $@ $(filter-out %.h,$^) -lmpfr -lm

# The stride between the f32 arguments, and the number of seeded ones.
accuracy: SAMPLE = 1 0x1000000
test-accuracy: SAMPLE = 1021 0x40000
accuracy test-accuracy:
	@tools/require-packages compiler mpfr
	@+$(BUILD_QUIETLY) $(BUILD)/accuracy
	@$(BUILD)/accuracy $(SAMPLE) $(FUNCTIONS)
