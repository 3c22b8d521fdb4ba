// Compiles a kernel that GPUPRIM_DUMP_DIR kept, as the library would; it needs no GPU.
// Usage: compile-kernel sm_90 kernel.cu
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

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
  const char *options[] = {target, GP_NVRTC_OPTIONS};
  nvrtcProgram program = NULL;
  nvrtcResult result = nvrtcCreateProgram(&program, source, argv[2], 0, NULL, NULL);
  free(source);
  if (result == NVRTC_SUCCESS)
    result = nvrtcCompileProgram(program, sizeof options / sizeof *options, options);
  if (result == NVRTC_SUCCESS) return EXIT_SUCCESS;

  size_t size = 0;
  (void)nvrtcGetProgramLogSize(program, &size);
  char *log = calloc(size + 1, 1);
  if (log) (void)nvrtcGetProgramLog(program, log);
  (void)fprintf(stderr, "%s for %s: %s\n%s\n", argv[2], argv[1], nvrtcGetErrorString(result),
                log ? log : "");
  free(log);
  return EXIT_FAILURE;
}
