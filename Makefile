# Builds, installs and checks gpuprim. Folders with rules of their own have a rules.mk.
#
# make                     builds the module and the static library into build/, and installs nothing
# make demo                indexes a text file (FILE=path), after installing Lua if it is missing
# make repl                starts a Lua prompt with gpuprim loaded
# make particles           runs the example of a C host, which draws its frames into build/frames
# make love                plays a game in LÖVE, in which a million particles follow the mouse
# make mpi                 solves a heat equation on 4 ranks (RANKS=n), after installing MPI if it is missing
# make test                runs the specs on every device, after installing the packages they need
# make test-love           plays the game under Xvfb, and checks its pictures
# make test-mpi            checks that 1, 2 and 4 ranks give the same bits
# make test-large          runs the specs that need 5 GiB of memory on each device
# make test-sanitized      runs the specs on the CPU under AddressSanitizer and UBSan
# make test-threads        runs Lua states on several threads under ThreadSanitizer
# make test-gpu-sanitized  runs each kind of kernel on a GPU under compute-sanitizer
# make test-small-gpus     runs each kind of kernel on a GPU as cards with less shared memory would
# make test-compatible     checks that programs written for the release still work
# make test-accuracy       measures the errors of exp, sin and the like; make accuracy does so in full
# make test-same-bits      compares their bits on the GPU and with each of the CPU's instruction sets
# make bench               times gpuprim beside its peers on each device; needs the CUDA toolkit
# make bench-luas          times small calls under each Lua, and make bench-love a step of the game
# make lint, make format   check the code, and lay it out
# make reference           writes the reference and the editor's definitions (meta/) again
# make install             installs under PREFIX, and make uninstall removes those files
# make rock                packs the last commit as a source rock, in build/
#
# LUA_VERSION is 5.4, 5.5 or jit. The last two are built into build/5.5/ and build/jit/. pkg-config
# finds that Lua, unless LUA_CFLAGS, LUA_LIBS and LUA name its headers, library and interpreter.
# CUDA_HOME names the CUDA toolkit, and CUDA=no builds without one. CUDA_ARCHS lists the GPUs for
# which sorts and the like are compiled now; the driver compiles them for any other at first use.
# docs/installing.md has the other variables, and docs/testing.md explains the checks.

# Only the command line sets this, since container images use the same name for a release of Lua.
export LUA_VERSION = 5.4
# LuaRocks names its Lua only by the folder of the headers.
ifdef ROCK_LUA_INCDIR
  LUA_VERSION := $(shell CC="$(CC)" sh tools/install/lua-version "$(ROCK_LUA_INCDIR)")
endif
ifneq ($(words $(LUA_VERSION)) $(filter 5.4 5.5 jit,$(LUA_VERSION)),1 $(LUA_VERSION))
  $(error LUA_VERSION must be 5.4, 5.5 or jit, not '$(LUA_VERSION)')
endif
LUA_PACKAGE = lua$(LUA_VERSION)
LUA_LIBRARY = $(LUA_PACKAGE:luajit=luajit-5.1)
LUA ?= $(LUA_PACKAGE)
LUA_CFLAGS ?= $(shell pkg-config --cflags $(LUA_PACKAGE) 2>/dev/null || echo -I/usr/include/$(LUA_PACKAGE:luajit=luajit-2.1))
LUA_LIBS ?= $(shell pkg-config --libs $(LUA_PACKAGE) 2>/dev/null || echo -l$(LUA_LIBRARY))

# Only the binding depends on the Lua, so the three builds share all other objects, in COMMON_BUILD.
# A BUILD that is given holds those too.
LUA_FOLDER = $(filter-out /5.4,/$(LUA_VERSION))
ifeq ($(origin BUILD),undefined)
  COMMON_BUILD ?= build
  BUILD = $(COMMON_BUILD)$(LUA_FOLDER)
endif
COMMON_BUILD ?= $(BUILD)
CFLAGS ?= -O2 -g
CUDA_HOME ?= $(or $(patsubst %/bin/nvcc,%,$(realpath $(shell command -v nvcc))),/usr/local/cuda)
# NVIDIA's installer, conda, and pip or Debian each lay a toolkit out in their own way.
cuda_folder_of = $(patsubst %/,%,$(dir $(firstword $(foreach folder,$(2),$(wildcard $(CUDA_HOME)/$(folder)/$(1))))))
CUDA_INCLUDE := $(call cuda_folder_of,nvrtc.h,include targets/*/include)
CUDA_LIB := $(call cuda_folder_of,libcudart_static.a,lib64 targets/*/lib lib lib/*-linux-gnu)
CUDA_IS_SUPPORTED := $(if $(and $(CUDA_INCLUDE),$(CUDA_LIB)),$(shell \
  awk '$$2 == "CUDA_VERSION" && $$3 >= 12040 { print "yes"; exit }' $(CUDA_INCLUDE)/cuda.h))
CUDA ?= $(or $(CUDA_IS_SUPPORTED),no)
# Those that this nvcc knows. Jetson's GPUs cannot run the code of others in their family.
ifeq ($(CUDA_IS_SUPPORTED) $(origin CUDA_ARCHS),yes undefined)
  CUDA_ARCHS := $(filter 75 80 90 100 120 $(if $(filter aarch64,$(shell uname -m)),87 101 110), \
    $(patsubst sm_%,%,$(shell $(CUDA_HOME)/bin/nvcc --list-gpu-code)))
endif

INEXACT_FLAGS = $(filter -Ofast -ffast-math -funsafe-math-optimizations -ffinite-math-only,$(CFLAGS) $(LDFLAGS))
ifneq ($(INEXACT_FLAGS),)
  $(error $(INEXACT_FLAGS) would change gpuprim's results: take it out of CFLAGS and LDFLAGS)
endif

# These are not in CFLAGS, which a packager replaces. Contracting a * b + c would change results.
# Without errno and traps, sqrt and comparisons vectorise. `ld -r` and objcopy, which make the static
# library, cannot work on LTO objects. LuaJIT's errors unwind through C frames. Clang would warn of each
# loop that it cannot vectorise, such as those that call the C library.
COMMON_CFLAGS = -std=c11 -D_GNU_SOURCE -fPIC -pthread -fvisibility=hidden -ffp-contract=off \
  -fno-lto -fno-plt -fno-math-errno -fno-trapping-math -fopenmp-simd -Wall -Wextra -Wshadow \
  -Wno-pass-failed -funwind-tables -Isrc -Ikernels
REQUIRED_CFLAGS = $(COMMON_CFLAGS) $(LUA_CFLAGS) -DGP_LUA_BUNDLE=\"$(BUILD)/lua.bundle\"
# The module is never unloaded, because its worker threads outlive any one Lua state.
REQUIRED_LDFLAGS = -shared -Wl,-z,nodelete,--exclude-libs,ALL
LIBRARIES = -pthread -lm -ldl

# The code generator needs no part of CUDA, so gp.explain works in every build.
CUDA_SOURCES := $(wildcard src/backend/cuda/*.c)
SOURCES := $(filter-out $(CUDA_SOURCES),$(sort $(shell find src -name '*.c')))
ifeq ($(CUDA),yes)
  SOURCES += $(filter-out %/absent.c,$(CUDA_SOURCES))
  COMMON_CFLAGS += -isystem $(CUDA_INCLUDE)
  LIBRARIES += -lstdc++ -lrt -Wl,--enable-new-dtags,-rpath,$(CUDA_LIB)
  KERNEL_OBJECTS := $(patsubst %.cu,$(COMMON_BUILD)/%.o,$(wildcard kernels/device/*.cu))
  # CUB launches through the CUDA runtime. This copy stays private, since a host may have its own.
  CUDA_RUNTIME = $(CUDA_LIB)/libcudart_static.a
  ifeq ($(CUDA_IS_SUPPORTED),)
    $(error There is no CUDA toolkit in $(CUDA_HOME), or one before 12.4: set CUDA_HOME, or build with CUDA=no)
  endif
else ifeq ($(CUDA),no)
  SOURCES += src/backend/cuda/absent.c
else
  $(error CUDA must be yes or no, not '$(CUDA)')
endif

# The CPU's inner loops are compiled again for each wider instruction set, and chosen at run time.
LOOP_FLAGS_avx2 = -mavx2 -mfma -mpopcnt
LOOP_FLAGS_avx512 = $(LOOP_FLAGS_avx2) -mavx512f -mavx512vl -mavx512bw -mavx512dq
LOOP_LEVELS := $(if $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
SIMD_LOOPS = fixed_point_loops loops rank_loops read_loops sort_loops tree_loops uniform_loops
LOOP_OBJECTS := $(foreach loops,$(SIMD_LOOPS),$(LOOP_LEVELS:%=$(COMMON_BUILD)/backend/cpu/simd/$(loops)-%.o))
BINDING_OBJECTS := $(patsubst src/%.c,$(BUILD)/%.o,$(filter src/lua/%,$(SOURCES)))
OBJECTS := $(patsubst src/%.c,$(COMMON_BUILD)/%.o,$(filter-out src/lua/%,$(SOURCES))) $(BINDING_OBJECTS) $(LOOP_OBJECTS)
MODULE := $(BUILD)/gpuprim.so
ARCHIVE := $(BUILD)/libgpuprim.a
COMPILE = $(CC) $(CFLAGS) $(COMMON_CFLAGS) -MMD -MP
COMPILE_BINDING = $(CC) $(CFLAGS) $(REQUIRED_CFLAGS) -MMD -MP
NVCC = $(CUDA_HOME)/bin/nvcc -O3 -std=c++17 -Ikernels -DCCCL_DISABLE_NVTX --threads 0 -MMD -MP \
  -Xcompiler -fPIC,-fvisibility=hidden,-fno-gnu-unique

PATH_SUFFIX = $(subst .,_,$(filter-out _jit,_$(LUA_VERSION)))
export LUA_PATH$(PATH_SUFFIX) := $(CURDIR)/?.lua;;
export LUA_CPATH$(PATH_SUFFIX) := $(abspath $(BUILD))/?.so;;

.PHONY: all kernels-without-cub spec-programs demo test test-large test-sanitized bench lint format clean FORCE
.DELETE_ON_ERROR:

all: $(MODULE) $(ARCHIVE)

$(MODULE): $(KERNEL_OBJECTS) $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $(REQUIRED_LDFLAGS) -o $@ $^ $(CUDA_RUNTIME) $(LIBRARIES)
ifneq ($(CUDA),yes)
	@echo "gpuprim: built for the CPU only, without the CUDA toolkit (12.4 or later; CUDA_HOME says where it is)."
endif

# Linked into one object whose only global names are those of gpuprim.h, so no other can clash with
# a host's.
$(ARCHIVE): $(KERNEL_OBJECTS) $(OBJECTS)
	$(LD) -r --force-group-allocation -o $(@:.a=.o) $^ $(CUDA_RUNTIME)
	objcopy -w -G 'gpuprim_*' -G 'luaopen_gpuprim*' $(@:.a=.o)
	$(AR) rcs $@ $(@:.a=.o)

$(BINDING_OBJECTS): $(BUILD)/%.o: src/%.c $(BUILD)/lua/settings
	@mkdir -p $(@D)
	$(COMPILE_BINDING) -c -o $@ $<

$(COMMON_BUILD)/%.o: src/%.c $(COMMON_BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(COMMON_BUILD)/backend/cpu/%-avx2.o: src/backend/cpu/%.c $(COMMON_BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE) $(LOOP_FLAGS_avx2) '-DGP_AT_LEVEL(name)=name##_avx2' -c -o $@ $<

$(COMMON_BUILD)/backend/cpu/%-avx512.o: src/backend/cpu/%.c $(COMMON_BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE) $(LOOP_FLAGS_avx512) '-DGP_AT_LEVEL(name)=name##_avx512' -c -o $@ $<

# From one PTX for all, so that nvcc's front end, which takes most of the time, runs once.
$(COMMON_BUILD)/kernels/%.o: kernels/%.cu $(COMMON_BUILD)/kernels/settings
	@mkdir -p $(@D)
	$(NVCC) -arch=compute_75 -code=compute_75 $(CUDA_ARCHS:%=-code=sm_%) -c -o $@ $<

# These differ between architectures.
$(addprefix $(COMMON_BUILD)/kernels/device/,small_moves.o portable_sort.o): $(COMMON_BUILD)/%.o: %.cu $(COMMON_BUILD)/kernels/settings
	@mkdir -p $(@D)
	$(NVCC) -gencode=arch=compute_75,code=compute_75 \
	  $(foreach arch,$(CUDA_ARCHS),-gencode=arch=compute_$(arch),code=sm_$(arch)) -c -o $@ $<

# The headers of the generated kernels, which the library embeds.
KERNEL_HEADERS := $(sort $(shell find kernels -name '*.h' -o -name '*.cuh'))
$(COMMON_BUILD)/backend/cuda/codegen/kernel_files.o: $(KERNEL_HEADERS)

# The Lua sources, which the library embeds: each module's name and then its text, both ended by NUL.
$(BUILD)/lua/base/embedded.o: $(BUILD)/lua.bundle
$(BUILD)/lua.bundle: $(filter-out %/internal.lua,$(sort $(shell find lua -name '*.lua')))
	@mkdir -p $(@D)
	for file in $(^:lua/%.lua=%); do printf '%s\0' $$file | tr / .; cat lua/$$file.lua; printf '\0'; done >$@

# Rewritten when a compiler or its flags change, so that what it compiled is then built again.
$(COMMON_BUILD)/settings: export SETTINGS = $(COMPILE) $(LDFLAGS)
$(BUILD)/lua/settings: export SETTINGS = $(COMPILE_BINDING) $(LDFLAGS)
$(COMMON_BUILD)/kernels/settings: export SETTINGS = $(NVCC) $(NVCC_APPEND_FLAGS) $(CUDA_ARCHS)
$(COMMON_BUILD)/settings $(BUILD)/lua/settings $(COMMON_BUILD)/kernels/settings: FORCE
	@mkdir -p $(@D)
	@echo "$$SETTINGS" | cmp -s - $@ || echo "$$SETTINGS" >$@

# With this, CI tries every default architecture without paying for CUB's sort on each.
kernels-without-cub: $(filter-out %sort.o,$(KERNEL_OBJECTS))

# With this, CI tries another toolkit without compiling what does not depend on it.
.PHONY: toolkit-parts
toolkit-parts: $(KERNEL_OBJECTS) $(filter $(CUDA_SOURCES:src/%.c=$(COMMON_BUILD)/%.o),$(OBJECTS)) $(BUILD)/compile-kernel

# Each rules.mk adds the programs that its specs run to SPEC_PROGRAMS.
include $(wildcard bench/rules.mk examples/*/rules.mk spec/*/rules.mk tools/*/rules.mk)
spec-programs: $(SPEC_PROGRAMS)

# Targets that may install packages build in a second make, which sees what was installed.
JOBS = $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(shell nproc))
BUILD_QUIETLY = $(MAKE) --no-print-directory -s $(JOBS)

demo:
	@tools/require-packages compiler lua
	@+$(BUILD_QUIETLY) all
	@$(LUA) examples/text_index.lua $${FILE:+"$$FILE"}

# The specs leave the user's own kernel cache alone, and so need no home folder.
test test-large test-compatible test-mpi: export GPUPRIM_CACHE_DIR ?= $(abspath $(COMMON_BUILD))/kernel-cache

test: TAGS = --exclude-tags=large
test-large: TAGS = --tags=large
test test-large:
	@tools/require-packages compiler lua busted png terminal
	@+$(BUILD_QUIETLY) all spec-programs
	@$(LUA) spec/support/run.lua $(TAGS) $(SPECS)

# Lua itself is not built with the sanitizers, so their runtime must be loaded ahead of it. The
# script gives Lua its own name, so that the specs start further interpreters through it.
SANITIZED = $(BUILD)/sanitized
test-sanitized:
	@mkdir -p $(SANITIZED)
	@printf '#!/usr/bin/env bash\nLD_PRELOAD=%s exec -a "$$0" %s "$$@"\n' "$$($(CC) -print-file-name=libasan.so)" '$(LUA)' >$(SANITIZED)/interpreter
	@chmod +x $(SANITIZED)/interpreter
	@+$(BUILD_QUIETLY) test BUILD=$(SANITIZED) COMMON_BUILD=$(COMMON_BUILD)/sanitized LUA=$(SANITIZED)/interpreter CUDA=no \
	  CFLAGS='-O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all'

$(BUILD)/compile-kernel: tools/compile_kernel.c src/backend/cuda/codegen/kernel_files.h
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(REQUIRED_CFLAGS) -o $@ $< -L$(CUDA_LIB) -Wl,-rpath,$(CUDA_LIB) -lnvrtc

# Each header that the library embeds must compile alone. NVRTC gets no folder but kernels/ to search,
# so those cannot use the toolkit's headers. The .cu files, with their own, are compiled by every build.
EMBEDDED_HEADERS = $(addprefix kernels/,$(shell grep -o '[a-z_/]*\.cuh' src/backend/cuda/codegen/kernel_files.c))
.PHONY: lint-kernels
lint: lint-kernels
lint-kernels: $(BUILD)/compile-kernel
	$(CC) -std=c11 -fsyntax-only -Wall -Werror -Ikernels $(filter %.h,$(KERNEL_HEADERS))
	$< --headers-in kernels $(addprefix sm_90 ,$(EMBEDDED_HEADERS) $(wildcard kernels/common/math/*.h))

C_FILES = $(shell find src kernels bench tools examples spec -regex '.*\.\([ch]\|cuh?\|cpp\)')
LUA_FILES = $(shell find lua meta spec examples bench tools -name '*.lua')
SHELL_FILES = $(shell grep -rlE '^.!/.*(/| )(ba)?sh$$' .ci tools spec)

lint:
	clang-format --dry-run --Werror $(C_FILES)
	$(LUA) tools/stylua.lua --check $(LUA_FILES)
	luacheck -q --no-color $(LUA_FILES) rockspec/*.rockspec
	lua-language-server --check=lua --checklevel=Warning --configpath="$(CURDIR)/.luarc.json" \
	  --logpath="$(abspath $(BUILD))/luals" --metapath="$(abspath $(BUILD))/luals/meta"
	ruff check -q --no-cache --line-length 100 spec
	shellcheck $(SHELL_FILES)
	printf '%s\n' $(filter-out tools/check_dlpack.c,$(filter %.c,$(C_FILES))) | xargs -P $$(nproc) -I{} clang-tidy --quiet {} -- $(REQUIRED_CFLAGS) $(MPI_INCLUDES)
	grep -rl --include='*.c' '^#if GPL_LUAJIT' src | xargs -P $$(nproc) -I{} clang-tidy --quiet {} -- $(COMMON_CFLAGS) $$(pkg-config --cflags luajit)

format:
	clang-format -i $(C_FILES)
	$(LUA) tools/stylua.lua $(LUA_FILES)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(KERNEL_OBJECTS:.o=.d)
