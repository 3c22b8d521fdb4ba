#include "cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>

#include "core/error.h"

gp_driver_functions gp_cu;

static bool is_loaded, is_forked;
static gp_error load_error;

bool gp_cuda_failed(CUresult result, const char *function) {
  const char *name = NULL, *text = NULL;
  (void)gp_cu.cuGetErrorName(result, &name);
  (void)gp_cu.cuGetErrorString(result, &text);
  gp_set_error(result == CUDA_ERROR_OUT_OF_MEMORY, "%s (%s from %s)", text ? text : "unknown error",
               name ? name : "a CUDA error", function);
  return false;
}

static void note_fork(void) { is_forked = true; }

static bool open_driver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) return gp_fail("no NVIDIA driver was found (%s)", dlerror());
  bool complete = true;
#define LOOK_UP(name)                                                                              \
  complete &= (*(void **)&gp_cu.name = dlsym(library, GP_SYMBOL_NAME(name))) != NULL;
  GP_DRIVER_FUNCTIONS(LOOK_UP)
  int version = 0;
  if (!complete || gp_cu.cuDriverGetVersion(&version) != CUDA_SUCCESS ||
      version / 1000 < CUDA_VERSION / 1000) {
    return gp_fail("the NVIDIA driver is too old for CUDA %d, which gpuprim was built with",
                   CUDA_VERSION / 1000);
  }
  pthread_atfork(NULL, NULL, note_fork);
  return GP_CU(cuInit, 0);
}

static void load(void) {
  is_loaded = open_driver();
  if (!is_loaded) load_error = *gp_last_error();
}

bool gp_check_process(void) {
  return !is_forked || gp_fail("CUDA cannot be used in a process that was forked after it started");
}

bool gp_load_driver(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  return is_loaded ? gp_check_process() : gp_fail("%s", load_error.message);
}
