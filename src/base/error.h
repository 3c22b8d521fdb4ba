// How failures are reported below the Lua binding. A function that can fail returns false, and
// leaves the cause in a thread-local error. Only the binding turns that into a Lua error.
#ifndef GPUPRIM_BASE_ERROR_H
#define GPUPRIM_BASE_ERROR_H

#include <stdbool.h>

enum { GP_MESSAGE_SIZE = 1024 };

typedef struct {
  bool out_of_memory; // nothing was changed, so the caller may free memory and try again
  char message[GP_MESSAGE_SIZE];
} gp_error;

// The calling thread's latest failure.
const gp_error *gp_last_error(void);

__attribute__((format(printf, 2, 3))) void gp_set_error(bool out_of_memory, const char *format,
                                                        ...);

// Puts "argument 'name': " before the latest failure's message.
void gp_name_argument(const char *name);

// Puts "line N: " before the message, unless the line is 0 or the message has a line already.
void gp_name_line(int line);

// Each of these sets or amends the error and is false, as in `return is_valid || gp_fail(...)`.
#define gp_fail(...) (gp_set_error(false, __VA_ARGS__), false)
#define gp_fail_memory(...) (gp_set_error(true, __VA_ARGS__), false)
#define gp_fail_host_memory() gp_fail_memory("out of memory on the host")
#define gp_blame(name) (gp_name_argument(name), false)
#define gp_blame_line(line) (gp_name_line(line), false)

// Clears `out_of_memory`. For a failure after part of the work was done,
// which a retry would repeat.
#define gp_fail_without_retry() (gp_set_error(false, "%s", gp_last_error()->message), false)

#endif
