// A file holds a header, the source and the cubin. The source is compared whole, so the hash in the
// file's name only has to find it.
#include "cuda/disk_cache.h"

#include <cuda.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "codegen/kernel_files.h"
#include "core/kernel_table.h"

enum { MAX_CUBIN_BYTES = 1 << 28 };

typedef struct {
  uint64_t source_size, cubin_size, cubin_hash;
} header;

static const char *variable(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : NULL;
}

static bool find_path(const char *source, int architecture, char path[PATH_MAX]) {
  const char *folder = variable("GPUPRIM_CACHE_DIR"), *below = "";
  if (!folder && (folder = variable("XDG_CACHE_HOME"))) below = "/gpuprim";
  if (!folder && (folder = variable("HOME"))) below = "/.cache/gpuprim";
  if (!folder) return false;
  static const char *const options[] = {GP_NVRTC_OPTIONS};
  uint64_t hash = gp_hash(source, strlen(source));
  for (size_t k = 0; k < sizeof options / sizeof *options; k++)
    hash += gp_hash(options[k], strlen(options[k]));
  return snprintf(path, PATH_MAX, "%s%s/sm%d-cuda%d-%016" PRIx64 ".kernel", folder, below,
                  architecture, CUDA_VERSION, hash) < PATH_MAX;
}

static char *read_bytes(FILE *file, size_t size) {
  char *bytes = malloc(size);
  if (bytes && fread(bytes, 1, size, file) == size) return bytes;
  free(bytes);
  return NULL;
}

static bool read_kernel(FILE *file, const char *source, gp_binary *cubin) {
  header found;
  if (fread(&found, sizeof found, 1, file) != 1 || found.source_size != strlen(source) ||
      found.cubin_size > MAX_CUBIN_BYTES)
    return false;
  char *stored_source = read_bytes(file, found.source_size);
  bool is_same = stored_source && memcmp(stored_source, source, found.source_size) == 0;
  free(stored_source);
  *cubin = (gp_binary){is_same ? read_bytes(file, found.cubin_size) : NULL, found.cubin_size};
  if (cubin->bytes && gp_hash(cubin->bytes, cubin->size) == found.cubin_hash) return true;
  free(cubin->bytes);
  return false;
}

bool gp_read_cached_kernel(const char *source, int architecture, gp_binary *cubin) {
  char path[PATH_MAX];
  FILE *file = find_path(source, architecture, path) ? fopen(path, "rbe") : NULL;
  if (!file) return false;
  bool found = read_kernel(file, source, cubin);
  (void)fclose(file);
  return found;
}

static void make_folders_of(char *path) {
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    (void)mkdir(path, S_IRWXU);
    *slash = '/';
  }
}

static bool write_bytes(int file, const void *bytes, size_t size) {
  return write(file, bytes, size) == (ssize_t)size;
}

// Renamed into place, so that other processes see a whole file or none.
void gp_write_cached_kernel(const char *source, int architecture, gp_binary cubin) {
  char path[PATH_MAX], draft[PATH_MAX + sizeof ".XXXXXX"];
  if (!find_path(source, architecture, path)) return;
  make_folders_of(path);
  (void)snprintf(draft, sizeof draft, "%s.XXXXXX", path);
  int file = mkostemp(draft, O_CLOEXEC);
  if (file < 0) return;
  header sizes = {strlen(source), cubin.size, gp_hash(cubin.bytes, cubin.size)};
  bool written = write_bytes(file, &sizes, sizeof sizes) &&
                 write_bytes(file, source, sizes.source_size) &&
                 write_bytes(file, cubin.bytes, cubin.size);
  if (close(file) != 0 || !written || rename(draft, path) != 0) (void)unlink(draft);
}
