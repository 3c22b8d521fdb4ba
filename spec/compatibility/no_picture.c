// Takes the place of the released host's picture.c on a machine without libpng.
#include <stdint.h>

const char *draw_particles(const char *path, float *const *fields, int64_t count) {
  (void)path, (void)fields, (void)count;
  return "this program was built without libpng";
}
