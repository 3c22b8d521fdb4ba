// Draws the particles into a PNG file.
#ifndef PICTURE_H
#define PICTURE_H

#include <stdint.h>

// Each field of the particles has a buffer of its own. A particle is dead when its LIFE is 0.
enum { X, Y, VX, VY, LIFE, FIELD_COUNT };

// Writes a PNG. Gives NULL, or the cause of a failure.
const char *draw_particles(const char *path, float *const fields[FIELD_COUNT], int64_t count);

#endif
