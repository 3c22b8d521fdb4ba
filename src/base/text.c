// Writes through the C library's memory streams.
#include "base/text.h"

#include <stdarg.h>
#include <stdlib.h>

#include "base/error.h"

bool gp_open_text(gp_text *text) {
  *text = (gp_text){0};
  text->stream = open_memstream(&text->bytes, &text->size);
  return text->stream || gp_fail_host_memory();
}

void gp_put(gp_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text->has_failed |= vfprintf(text->stream, format, arguments) < 0;
  va_end(arguments);
}

char *gp_close_text(gp_text *text) {
  if (fclose(text->stream) == 0 && !text->has_failed && text->bytes) return text->bytes;
  free(text->bytes);
  (void)gp_fail_host_memory();
  return NULL;
}
