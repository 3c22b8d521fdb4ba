// Compiles kernels that GPUPRIM_DUMP_DIR kept, as the library would; it needs no GPU. For each, it
// prints the bytes of a thread's stack, the bytes of those that are spills, and the two arguments.
// Usage: compile-kernel sm_90 kernel.cu [sm_75 kernel.cu]...
#include <nvrtc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/codegen/kernel_files.h"

static char *read_text(const char *path) {
  char *text = NULL;
  size_t size = 0;
  FILE *file = fopen(path, "re");
  if (!file || getdelim(&text, &size, '\0', file) < 0) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  (void)fclose(file);
  return text;
}

static bool compile(const char *architecture, const char *path) {
  char target[64], *source = read_text(path);
  (void)snprintf(target, sizeof target, "--gpu-architecture=%s", architecture);
  const char *options[] = {target, GP_NVRTC_OPTIONS, "--ptxas-options=--verbose"};
  nvrtcProgram program = NULL;
  nvrtcResult result = nvrtcCreateProgram(&program, source, path, 0, NULL, NULL);
  free(source);
  if (result == NVRTC_SUCCESS)
    result = nvrtcCompileProgram(program, sizeof options / sizeof *options, options);

  size_t size = 0;
  (void)nvrtcGetProgramLogSize(program, &size);
  char *log = calloc(size + 1, 1);
  if (log) (void)nvrtcGetProgramLog(program, log);
  const char *entry = log ? strstr(log, "Function properties for gpuprim_") : NULL;
  char stack[16], spills[16];
  bool compiled = result == NVRTC_SUCCESS && entry &&
                  sscanf(entry, "%*[^\n]%*[^0-9]%15s bytes stack frame, %15s", stack, spills) == 2;
  if (compiled) {
    (void)printf("%s %s %s %s\n", stack, spills, architecture, path);
  } else {
    (void)fprintf(stderr, "%s for %s: %s\n%s\n", path, architecture, nvrtcGetErrorString(result),
                  log ? log : "");
  }
  free(log);
  (void)nvrtcDestroyProgram(&program);
  return compiled;
}

int main(int argc, char **argv) {
  if (argc < 3 || argc % 2 == 0) {
    (void)fputs("usage: compile-kernel sm_90 kernel.cu [sm_75 kernel.cu]...\n", stderr);
    return EXIT_FAILURE;
  }
  // Several of these may share one pipe.
  (void)setvbuf(stdout, NULL, _IOLBF, 0);
  bool compiled = true;
  for (int k = 1; k < argc; k += 2) compiled &= compile(argv[k], argv[k + 1]);
  return compiled ? EXIT_SUCCESS : EXIT_FAILURE;
}
