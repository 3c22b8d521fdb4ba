// NumPy's .npy files, as bytes in memory. NumPy describes the format in numpy.lib.format.
#ifndef GPUPRIM_RUNTIME_INTEROP_NPY_H
#define GPUPRIM_RUNTIME_INTEROP_NPY_H

#include "base/limits.h"
#include "base/types.h"

// What a file holds.
typedef struct {
  gp_type type;
  int axes; // 0 for a single number
  int64_t extent[GP_MAX_AXES];
  int64_t length; // the product of the extents
  bool is_big_endian;
  bool is_fortran_order; // the first axis runs fastest
  const char *elements;  // within the file, and perhaps not aligned
} gp_npy_array;

// Reads the header, and checks that exactly the elements follow it. It allocates nothing.
bool gp_read_npy(const char *file, size_t size, gp_npy_array *array);

// Whether the elements differ from a vector's bytes, so that gp_convert_npy must copy them.
bool gp_npy_needs_conversion(const gp_npy_array *array);

// Stores `count` elements from offset `first` on at that offset of `to`, as a vector has them: in
// the host's byte order, with the last axis running fastest, and each bool 0 or 1.
void gp_convert_npy(const gp_npy_array *array, int64_t first, int64_t count, char *to);

enum { GP_NPY_HEADER_SIZE = 128 };

// Writes all that comes before the elements, as numpy.save does. There is at least one axis.
void gp_write_npy_header(gp_type type, int axes, const int64_t *extent,
                         char header[GP_NPY_HEADER_SIZE]);

#endif
