// A string that grows as it is written.
#ifndef GPUPRIM_BASE_TEXT_H
#define GPUPRIM_BASE_TEXT_H

#include <stdbool.h>
#include <stdio.h>

// It must not be moved while it is open.
typedef struct {
  FILE *stream;
  char *bytes;
  size_t size;
  bool has_failed; // a memory stream that cannot grow does not set its error flag
} gp_text;

bool gp_open_text(gp_text *text);

// A lack of memory is reported when the text is closed.
__attribute__((format(printf, 2, 3))) void gp_put(gp_text *text, const char *format, ...);

// Gives the string, which the caller frees, or NULL with an error.
char *gp_close_text(gp_text *text);

#endif
