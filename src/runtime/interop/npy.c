// A file is a magic string, a version, the header's size, the header and the elements. The header
// is the text of a Python dictionary:
//   {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
// It is matched against that one form, and never evaluated.
#include "runtime/interop/npy.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"

#define MAGIC "\x93NUMPY"
enum { MAGIC_SIZE = sizeof MAGIC - 1, VERSION_END = MAGIC_SIZE + 2 };

// Bytes that may hold zeros, and have none at their end.
typedef struct {
  const char *at, *end;
} text;

static size_t size_of(text bytes) { return (size_t)(bytes.end - bytes.at); }

static bool starts_with(text bytes, const char *word) {
  return size_of(bytes) >= strlen(word) && memcmp(bytes.at, word, strlen(word)) == 0;
}

static bool equals(text bytes, const char *word) {
  return size_of(bytes) == strlen(word) && starts_with(bytes, word);
}

static bool is_digit(char character) { return character >= '0' && character <= '9'; }

static bool is_one_of(char character, const char *set) {
  return character != '\0' && strchr(set, character);
}

// The header.

typedef struct {
  const char *file;
  text rest;
  bool may_be_python_2; // which wrote a length as 3L
} header_reader;

static void skip_spaces(header_reader *reader) {
  text *rest = &reader->rest;
  while (rest->at < rest->end && is_one_of(*rest->at, " \t\r\n")) rest->at++;
}

static bool fail_expected(const header_reader *reader, const char *expected) {
  return gp_fail("the header is damaged: expected %s at byte %td", expected,
                 reader->rest.at - reader->file + 1);
}

static bool accept(header_reader *reader, const char *word) {
  skip_spaces(reader);
  bool is_found = starts_with(reader->rest, word);
  if (is_found) reader->rest.at += strlen(word);
  return is_found;
}

// No key or type has an escape or an unprintable character, so the result is safe in a message.
static bool read_string(header_reader *reader, text *string) {
  text *rest = &reader->rest;
  if (!accept(reader, "'") && !accept(reader, "\"") && !accept(reader, "u'"))
    return fail_expected(reader, "a string");
  char quote = rest->at[-1];
  string->at = rest->at;
  while (rest->at < rest->end && *rest->at != quote && *rest->at >= ' ' && *rest->at <= '~')
    rest->at++;
  string->end = rest->at;
  if (rest->at == rest->end || *rest->at != quote) return fail_expected(reader, "a closing quote");
  rest->at++;
  return true;
}

// NumPy's name for the type, without the byte order: its kind and its size in bytes, as in "f4".
static void name_type(gp_type type, char code[3]) {
  code[0] = gp_type_name(type)[0];
  code[1] = (char)('0' + gp_type_size(type));
  code[2] = '\0';
}

static bool refuse_type(text descr, text code) {
  enum { SHOWN = 20 };
  static const struct {
    const char *code, *name, *advice;
  } lacking[] = {
      {"f2", "float16", "save a.astype('float32')"},
      {"f1", "long doubles", "save a.astype('float64')"}, // f12 and f16
      {"c", "complex numbers", "save a.real and a.imag"},
      {"O", "pickled Python objects, such as a dict or lists of different lengths",
       "save an array of numbers"},
      {"U", "strings", "save an array of numbers"},
      {"S", "strings of bytes", "save a.view('uint8')"},
      {"M", "dates", "save a.astype('int64')"},
      {"m", "durations", "save a.astype('int64')"},
      {"V", "raw bytes, or of a type that NumPy lacks, such as bfloat16",
       "save a.astype('float32') or a.view('uint8')"},
  };
  int shown = size_of(descr) < SHOWN ? (int)size_of(descr) : SHOWN;
  for (size_t k = 0; k < sizeof lacking / sizeof *lacking; k++) {
    if (starts_with(code, lacking[k].code)) {
      return gp_fail("the elements are %s ('%.*s'), for which gpuprim has no type; %s",
                     lacking[k].name, shown, descr.at, lacking[k].advice);
    }
  }
  return gp_fail("the elements have the unknown type '%.*s'", shown, descr.at);
}

static bool read_type(header_reader *reader, gp_npy_array *array) {
  if (accept(reader, "["))
    return gp_fail("the elements are records (a structured type); save each field a['name'] alone");
  text descr;
  if (!read_string(reader, &descr)) return false;
  text code = descr;
  if (size_of(code) > 0 && is_one_of(*code.at, "<>|=")) code.at++;
  array->is_big_endian = starts_with(descr, ">");
  for (array->type = 0; array->type < GP_TYPE_COUNT; array->type++) {
    char own[3];
    name_type(array->type, own);
    if (equals(code, own)) return true;
  }
  return refuse_type(descr, code);
}

static bool read_order(header_reader *reader, gp_npy_array *array) {
  array->is_fortran_order = accept(reader, "True");
  return array->is_fortran_order || accept(reader, "False") ||
         fail_expected(reader, "True or False");
}

static bool fail_too_long(void) {
  return gp_fail("the header's shape is too large: a shape has at most %" PRId64 " elements",
                 GP_MAX_LENGTH);
}

static bool read_extent(header_reader *reader, int64_t *extent) {
  text *rest = &reader->rest;
  if (rest->at == rest->end || !is_digit(*rest->at)) return fail_expected(reader, "a length");
  *extent = *rest->at++ - '0';
  while (*extent > 0 && rest->at < rest->end && is_digit(*rest->at)) {
    *extent = 10 * *extent + (*rest->at++ - '0');
    if (*extent > GP_MAX_LENGTH) return fail_too_long();
  }
  if (reader->may_be_python_2 && starts_with(*rest, "L")) rest->at++;
  return true;
}

static bool read_shape(header_reader *reader, gp_npy_array *array) {
  if (!accept(reader, "(")) return fail_expected(reader, "'('");
  int64_t product = 1; // of the lengths but 0, since a stride must not overflow either
  bool is_empty = false, is_closed = accept(reader, ")");
  while (!is_closed) {
    int64_t extent;
    if (!read_extent(reader, &extent)) return false;
    if (array->axes == GP_MAX_AXES) {
      return gp_fail("the array has more than %d axes, the most that a shape has; reshape it "
                     "before saving",
                     GP_MAX_AXES);
    }
    if (extent > GP_MAX_LENGTH / product) return fail_too_long();
    array->extent[array->axes++] = extent;
    product *= extent > 0 ? extent : 1;
    is_empty |= extent == 0;
    bool has_comma = accept(reader, ",");
    is_closed = (has_comma || array->axes > 1) && accept(reader, ")"); // (3) is no tuple
    if (!has_comma && !is_closed) return fail_expected(reader, "','");
  }
  array->length = is_empty ? 0 : product;
  return true;
}

static bool read_dictionary(header_reader *reader, gp_npy_array *array) {
  static const struct {
    const char *key;
    bool (*read)(header_reader *, gp_npy_array *);
  } entries[] = {{"descr", read_type}, {"fortran_order", read_order}, {"shape", read_shape}};
  enum { ENTRIES = sizeof entries / sizeof *entries };
  bool is_read[ENTRIES] = {false};
  if (!accept(reader, "{")) return fail_expected(reader, "'{'");
  for (int count = 1; count <= ENTRIES; count++) {
    text key;
    if (!read_string(reader, &key)) return false;
    int k = 0;
    while (k < ENTRIES && !equals(key, entries[k].key)) k++;
    if (k == ENTRIES || is_read[k])
      return gp_fail("the header is damaged: its keys must be descr, fortran_order and shape");
    is_read[k] = true;
    if (!accept(reader, ":")) return fail_expected(reader, "':'");
    if (!entries[k].read(reader, array)) return false;
    if (!accept(reader, ",") && count < ENTRIES) return fail_expected(reader, "','");
  }
  if (!accept(reader, "}")) return fail_expected(reader, "'}'");
  skip_spaces(reader);
  return size_of(reader->rest) == 0 || fail_expected(reader, "only spaces");
}

// The file.

static bool looks_like_file_name(text file) {
  enum { LONGEST_PATH = 4096, SUFFIX = sizeof ".npy" - 1 };
  if (size_of(file) < SUFFIX || size_of(file) > LONGEST_PATH) return false;
  text suffix = {file.end - SUFFIX, file.end};
  return equals(suffix, ".npy") || equals(suffix, ".npz");
}

static bool refuse_other_file(text file) {
  static const struct {
    const char *magic, *problem;
  } others[] = {
      {"PK\3\4", "it is a zip archive, as np.savez writes; unzip it, and read a .npy file in it"},
      {"\x1f\x8b", "it is compressed with gzip; decompress it first"},
      {"\x89HDF", "it is an HDF5 file; np.save writes a .npy file"},
      {"version https://git-lfs", "it is a pointer of Git LFS, and not the file; run git lfs pull"},
  };
  if (size_of(file) == 0) return gp_fail("it is empty, and so no .npy file");
  for (size_t k = 0; k < sizeof others / sizeof *others; k++) {
    if (starts_with(file, others[k].magic)) return gp_fail("%s", others[k].problem);
  }
  if (starts_with(file, "\x80") && file.end[-1] == '.')
    return gp_fail("it is a Python pickle; np.save writes a .npy file");
  if (looks_like_file_name(file))
    return gp_fail("expected a file's bytes, got its name; write io.open(name, 'rb'):read('*a')");
  return gp_fail(
      "it is no .npy file, which starts with \\x93NUMPY; gp.frombytes reads bare elements");
}

static bool fail_cut_header(text file) {
  return gp_fail("the file is cut short: it ends within its header, after %zu bytes",
                 size_of(file));
}

static bool find_header(text file, header_reader *reader) {
  size_t compared = size_of(file) < MAGIC_SIZE ? size_of(file) : MAGIC_SIZE;
  if (compared == 0 || memcmp(file.at, MAGIC, compared) != 0) return refuse_other_file(file);
  if (size_of(file) < VERSION_END) return fail_cut_header(file);
  int major = (unsigned char)file.at[MAGIC_SIZE], minor = (unsigned char)file.at[MAGIC_SIZE + 1];
  if (major < 1 || major > 3 || minor != 0)
    return gp_fail("its format is version %d.%d; gpuprim reads 1.0, 2.0 and 3.0", major, minor);
  size_t start = VERSION_END + (major == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
  if (size_of(file) < start) return fail_cut_header(file);
  uint32_t size = 0;
  memcpy(&size, file.at + VERSION_END, start - VERSION_END); // little-endian, as the host is
  if (size > size_of(file) - start) return fail_cut_header(file);
  *reader = (header_reader){file.at, {file.at + start, file.at + start + size}, major < 3};
  return true;
}

static bool check_size(text file, const gp_npy_array *array) {
  size_t needed = gp_bytes_of(array->type, array->length);
  size_t found = (size_t)(file.end - array->elements);
  if (found == needed) return true;
  if (found > needed && starts_with((text){array->elements + needed, file.end}, MAGIC)) {
    size_t first_size = size_of(file) - (found - needed);
    return gp_fail("it holds several arrays; s:sub(1, %zu) is the first, and s:sub(%zu) the rest",
                   first_size, first_size + 1);
  }
  return gp_fail("the file is %s: its header has %" PRId64 " elements of %s, which take %zu bytes, "
                 "but %zu follow",
                 found < needed ? "cut short" : "too long", array->length,
                 gp_type_name(array->type), needed, found);
}

bool gp_read_npy(const char *file, size_t size, gp_npy_array *array) {
  text whole = {file, file + size};
  header_reader reader = {0};
  *array = (gp_npy_array){0};
  if (!find_header(whole, &reader) || !read_dictionary(&reader, array)) return false;
  array->elements = reader.rest.end;
  return check_size(whole, array);
}

// The elements.

bool gp_npy_needs_conversion(const gp_npy_array *array) {
  return array->type == GP_BOOL || (array->is_big_endian && gp_type_size(array->type) > 1) ||
         (array->is_fortran_order && array->axes > 1);
}

// In Fortran order, gives where the element at this offset is in the file, and how many more of its
// row follow it, itself included.
static int64_t find_in_fortran_order(const gp_npy_array *array, int64_t offset, int64_t *in_row) {
  int64_t found = 0, columns = array->extent[array->axes - 1];
  *in_row = columns - offset % columns;
  for (int axis = array->axes - 1; axis >= 0; offset /= array->extent[axis--])
    found = found * array->extent[axis] + offset % array->extent[axis];
  return found;
}

// With a constant `size`, the compiler makes a tight loop of this.
static inline void convert_run(const gp_npy_array *array, const char *from, int64_t step,
                               int64_t count, char *to, size_t size) {
  const bool is_bool = array->type == GP_BOOL, is_big_endian = array->is_big_endian;
  for (int64_t k = 0; k < count; k++) {
    uint64_t bits = 0;
    memcpy(&bits, from + (size_t)(k * step) * size, size);
    if (is_big_endian) bits = __builtin_bswap64(bits) >> (64 - 8 * size);
    if (is_bool) bits = bits != 0;
    memcpy(to + (size_t)k * size, &bits, size);
  }
}

void gp_convert_npy(const gp_npy_array *array, int64_t first, int64_t count, char *to) {
  bool is_transposed = array->is_fortran_order && array->axes > 1 && count > 0;
  int64_t step = is_transposed ? array->length / array->extent[array->axes - 1] : 1;
  for (int64_t end = first + count, run = count; first < end; first += run) {
    int64_t source = is_transposed ? find_in_fortran_order(array, first, &run) : first;
    if (run > end - first) run = end - first;
    const char *from = array->elements + gp_bytes_of(array->type, source);
    char *next = to + gp_bytes_of(array->type, first);
    switch (gp_type_size(array->type)) {
    case 1: convert_run(array, from, step, run, next, 1); break;
    case 2: convert_run(array, from, step, run, next, 2); break;
    case 4: convert_run(array, from, step, run, next, 4); break;
    default: convert_run(array, from, step, run, next, 8);
    }
  }
}

// NumPy pads a header with spaces to a multiple of 64 bytes. Within the limits on a shape, that is
// always the second multiple.
void gp_write_npy_header(gp_type type, int axes, const int64_t *extent,
                         char header[GP_NPY_HEADER_SIZE]) {
  enum { START = VERSION_END + sizeof(uint16_t) };
  const char version_and_size[] = {1, 0, GP_NPY_HEADER_SIZE - START, 0};
  memcpy(header, MAGIC, MAGIC_SIZE);
  memcpy(header + MAGIC_SIZE, version_and_size, sizeof version_and_size);
  char code[3], *at = header + START, *end = header + GP_NPY_HEADER_SIZE;
  name_type(type, code);
  at += snprintf(at, (size_t)(end - at), "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                 gp_type_size(type) == 1 ? '|' : '<', code);
  for (int axis = 0; axis < axes; axis++)
    at += snprintf(at, (size_t)(end - at), "%s%" PRId64, axis > 0 ? ", " : "", extent[axis]);
  at += snprintf(at, (size_t)(end - at), "%s), }", axes == 1 ? "," : "");
  memset(at, ' ', (size_t)(end - at));
  end[-1] = '\n';
}
