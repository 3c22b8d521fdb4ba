// Loads NVRTC with dlopen, and compiles a kernel's source into a cubin.
#include "backend/cuda/compiler.h"

#include <dlfcn.h>
#include <nvrtc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/cuda/codegen/kernel_files.h"
#include "backend/cuda/driver.h"
#include "base/error.h"

// clang-format off
#define NVRTC_FUNCTIONS(X) \
  X(nvrtcCreateProgram) X(nvrtcCompileProgram) X(nvrtcDestroyProgram) X(nvrtcGetErrorString) \
  X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) \
  X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs)
// clang-format on

static struct { NVRTC_FUNCTIONS(GP_DECLARE_FUNCTION) } nvrtc;
static bool is_loaded;

// dlopen also looks in the module's run path, which holds the toolkit it was built with.
static void load(void) {
  char name[32];
  (void)snprintf(name, sizeof name, "libnvrtc.so.%d", CUDA_VERSION / 1000);
  void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  is_loaded = library != NULL;
#define LOOK_UP(name)                                                                              \
  is_loaded = is_loaded && (*(void **)&nvrtc.name = dlsym(library, #name)) != NULL;
  NVRTC_FUNCTIONS(LOOK_UP)
}

static bool fail_with_log(nvrtcProgram program, nvrtcResult result, int architecture) {
  size_t size = 0;
  char *log = program && nvrtc.nvrtcGetProgramLogSize(program, &size) == NVRTC_SUCCESS
                  ? calloc(size + 1, 1)
                  : NULL;
  if (log) (void)nvrtc.nvrtcGetProgramLog(program, log);
  gp_set_error(result == NVRTC_ERROR_OUT_OF_MEMORY,
               "NVRTC could not compile a kernel for sm_%d: %s\n%s", architecture,
               nvrtc.nvrtcGetErrorString(result), log ? log : "");
  free(log);
  return false;
}

static nvrtcResult build(nvrtcProgram program, int architecture, gp_binary *cubin) {
  char target[32];
  (void)snprintf(target, sizeof target, "--gpu-architecture=sm_%d", architecture);
  // Without --no-cache, NVRTC would initialise CUDA in order to reach a disk cache of its own.
  const char *options[] = {target, "--no-cache", GP_NVRTC_OPTIONS};
  nvrtcResult result =
      nvrtc.nvrtcCompileProgram(program, sizeof options / sizeof *options, options);
  if (result == NVRTC_SUCCESS) result = nvrtc.nvrtcGetCUBINSize(program, &cubin->size);
  if (result != NVRTC_SUCCESS) return result;
  cubin->bytes = malloc(cubin->size);
  return cubin->bytes ? nvrtc.nvrtcGetCUBIN(program, cubin->bytes) : NVRTC_ERROR_OUT_OF_MEMORY;
}

bool gp_check_compiler(int architecture) {
  enum { MAX_ARCHITECTURES = 256 };
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  if (!is_loaded)
    return gp_fail(
        "a kernel that is not in the cache needs NVRTC, but libnvrtc.so.%d was not found",
        CUDA_VERSION / 1000);
  int count = 0, known[MAX_ARCHITECTURES] = {0};
  if (nvrtc.nvrtcGetNumSupportedArchs(&count) == NVRTC_SUCCESS && count <= MAX_ARCHITECTURES)
    (void)nvrtc.nvrtcGetSupportedArchs(known);
  for (int k = 0; k < MAX_ARCHITECTURES; k++) {
    if (known[k] == architecture) return true;
  }
  return gp_fail("the installed NVRTC cannot compile for sm_%d", architecture);
}

bool gp_compile(const char *source, int architecture, gp_binary *cubin) {
  *cubin = (gp_binary){0};
  if (!gp_check_compiler(architecture)) return false;
  nvrtcProgram program = NULL;
  nvrtcResult result =
      nvrtc.nvrtcCreateProgram(&program, source, "gpuprim.cu", gp_kernel_file_count,
                               gp_kernel_file_texts, gp_kernel_file_names);
  if (result == NVRTC_SUCCESS) result = build(program, architecture, cubin);
  bool compiled = result == NVRTC_SUCCESS || fail_with_log(program, result, architecture);
  if (!compiled) free(cubin->bytes);
  if (program) (void)nvrtc.nvrtcDestroyProgram(&program);
  return compiled;
}
