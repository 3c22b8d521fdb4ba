// Compiles a kernel that GPUPRIM_DUMP_DIR kept, as the library would; it needs no GPU.
// Prints the bytes of a thread's stack, the bytes of those that are spills, and the arguments.
// Usage: compile-kernel sm_90 kernel.cu
#include <nvrtc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codegen/kernel_files.h"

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

int main(int argc, char **argv) {
  if (argc != 3) {
    (void)fputs("usage: compile-kernel sm_90 kernel.cu\n", stderr);
    return EXIT_FAILURE;
  }
  char target[64], *source = read_text(argv[2]);
  (void)snprintf(target, sizeof target, "--gpu-architecture=%s", argv[1]);
  const char *options[] = {target, GP_NVRTC_OPTIONS, "--ptxas-options=--verbose"};
  nvrtcProgram program = NULL;
  nvrtcResult result = nvrtcCreateProgram(&program, source, argv[2], 0, NULL, NULL);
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
    (void)printf("%s %s %s %s\n", stack, spills, argv[1], argv[2]);
  } else {
    (void)fprintf(stderr, "%s for %s: %s\n%s\n", argv[2], argv[1], nvrtcGetErrorString(result),
                  log ? log : "");
  }
  free(log);
  return compiled ? EXIT_SUCCESS : EXIT_FAILURE;
}
