// Adds up the light of the particles in each pixel, and writes the picture with libpng.
#include "picture.h"

#include <math.h>
#include <png.h>
#include <string.h>

enum { WIDTH = 960, HEIGHT = 600, GROUND_ROW = 580, PIXELS_PER_METRE = 64, CHANNELS = 3 };

static const float NIGHT[CHANNELS] = {0.002f, 0.003f, 0.010f};
static const float SLOW[CHANNELS] = {0.03f, 0.30f, 1.0f}, FAST[CHANNELS] = {1.0f, 0.36f, 0.06f};
static const float TOP_SPEED = 12, TOTAL_LIGHT = 150000;

static float light[HEIGHT][WIDTH][CHANNELS];

static void add_particle(float x, float y, float speed, float brightness) {
  float column = WIDTH * 0.5f + x * PIXELS_PER_METRE, row = GROUND_ROW - y * PIXELS_PER_METRE;
  if (!(column >= 0 && column < WIDTH && row >= 0 && row < HEIGHT)) return; // also for NaN
  float heat = fminf(speed / TOP_SPEED, 1), *pixel = light[(int)row][(int)column];
  for (int c = 0; c < CHANNELS; c++)
    pixel[c] += brightness * (SLOW[c] + heat * heat * (FAST[c] - SLOW[c]));
}

const char *draw_particles(const char *path, float *const fields[FIELD_COUNT], int64_t count) {
  memset(light, 0, sizeof light);
  for (int64_t i = 0; i < count; i++) {
    if (fields[LIFE][i] > 0)
      add_particle(fields[X][i], fields[Y][i], hypotf(fields[VX][i], fields[VY][i]),
                   fminf(fields[LIFE][i], 1) * TOTAL_LIGHT / (float)count);
  }

  static png_byte pixels[HEIGHT][WIDTH][CHANNELS];
  for (int row = 0; row < HEIGHT; row++) {
    for (int column = 0; column < WIDTH; column++) {
      for (int c = 0; c < CHANNELS; c++) {
        float exposure = NIGHT[c] + light[row][column][c];
        pixels[row][column][c] = (png_byte)(255 * sqrtf(exposure / (1 + exposure)));
      }
    }
  }

  static png_image image; // its message outlives the call
  image = (png_image){
      .version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGB};
  return png_image_write_to_file(&image, path, 0, pixels, 0, NULL) ? NULL : image.message;
}
