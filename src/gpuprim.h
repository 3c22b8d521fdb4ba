// gpuprim's interface for C and C++ hosts. Include Lua's headers first (lua.hpp in C++).
#ifndef GPUPRIM_H
#define GPUPRIM_H

#include <stdint.h>

#define GPUPRIM_VERSION "0.1.0"
#define GPUPRIM_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

// Opens the module, as `require "gpuprim"` does. Its Lua files must be on package.path.
GPUPRIM_API int luaopen_gpuprim(struct lua_State *L);

typedef struct {
  void *data;         // in the device's memory; on a GPU, in its primary context
  int64_t length;     // in elements
  const char *type;   // "f32", "u8", ...
  const char *device; // "cpu", "cuda:0", ...
} gpuprim_span;

// Waits for the work queued on the vector or slice at a stack index, and gives its elements for
// reading and writing. The host must be done with them before gpuprim next uses that vector.
// Raises a Lua error for any other value, a freed vector, or a fault in the queued work.
GPUPRIM_API gpuprim_span gpuprim_checkspan(struct lua_State *L, int index);

#ifdef __cplusplus
}
#endif

#endif
