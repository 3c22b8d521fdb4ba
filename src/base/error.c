// Keeps and formats the latest error of each thread.
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local gp_error last_error;

const gp_error *gp_last_error(void) { return &last_error; }

void gp_set_error(bool out_of_memory, const char *format, ...) {
  // Formatted into a copy, because an argument may be the previous message.
  gp_error error = {.out_of_memory = out_of_memory};
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(error.message, sizeof error.message, format, arguments);
  va_end(arguments);
  last_error = error;
}

void gp_name_argument(const char *name) {
  gp_set_error(last_error.out_of_memory, "argument '%s': %s", name, last_error.message);
}

void gp_name_line(int line) {
  if (line != 0 && strncmp(last_error.message, "line ", strlen("line ")) != 0)
    gp_set_error(last_error.out_of_memory, "line %d: %s", line, last_error.message);
}
