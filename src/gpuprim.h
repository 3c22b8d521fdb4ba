// gpuprim's interface for C and C++ hosts; docs/embedding.md is its manual. Include Lua's headers
// first (lua.hpp in C++), and link with `pkg-config --libs gpuprim` and Lua 5.4.
//
// Settings belong to one Lua state. States may run on different threads, each on one at a time.
#ifndef GPUPRIM_H
#define GPUPRIM_H

#include <stddef.h>
#include <stdint.h>

#define GPUPRIM_VERSION "0.1.0"
#define GPUPRIM_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;
struct CUstream_st;              // what CUstream and cudaStream_t point to
struct DLManagedTensorVersioned; // from dlpack.h, version 1

// Opens the module, as in luaL_requiref(L, "gpuprim", luaopen_gpuprim, 0). It reads no Lua file,
// and needs the base, string, table and math libraries.
GPUPRIM_API int luaopen_gpuprim(struct lua_State *L);

// NULL on success. Otherwise the cause, valid until this thread next uses gpuprim; the stack and
// the settings are then as they were. Functions that return this never raise a Lua error.
typedef const char *gpuprim_failure;

// Bounds the memory of the state's vectors; SIZE_MAX lifts the bound. Scripts can only lower it.
GPUPRIM_API gpuprim_failure gpuprim_setmemorylimit(struct lua_State *L, size_t bytes);

// Names the folder of the kernel cache, in place of the environment's. NULL turns that cache off.
GPUPRIM_API gpuprim_failure gpuprim_setcache(struct lua_State *L, const char *folder);

// Names a folder that gp.precompile has filled, or with NULL none. It is searched before the cache,
// never written to, and trusted whoever owns it.
GPUPRIM_API gpuprim_failure gpuprim_setkernels(struct lua_State *L, const char *folder);

// Makes `stream` the one on which a GPU ("cuda:0", ...) gets all work that names no other, after
// the work so far. It must last until it is replaced or the state is closed. A stream of a context
// other than the primary one must be given before the state first uses that GPU. With the
// per-thread stream, the state and its tensors must stay on one thread.
GPUPRIM_API gpuprim_failure gpuprim_setstream(struct lua_State *L, const char *device,
                                              struct CUstream_st *stream);

typedef struct {
  void *data;         // in the device's memory
  int64_t length;     // in elements
  const char *type;   // "f32", "u8", ...; a "bool" is a byte that holds 0 or 1
  const char *device; // "cpu", "cuda:0", ...
} gpuprim_span;

// Pushes a vector whose elements are the host's buffer. Earlier work of the host's on the buffer
// must be done, or queued on the stream that it gave.
//
// Unless it is NULL, release(owner) is called once, when the vector is gone and the work on it is
// done: from within a later call of gpuprim or the collector, and at the latest from lua_close or
// a tensor's deleter. It must not use the Lua state. After a failure it is not called.
GPUPRIM_API gpuprim_failure gpuprim_wrap(struct lua_State *L, gpuprim_span buffer,
                                         void (*release)(void *owner), void *owner);

// How the host's use of a vector comes after the work that gpuprim has queued on it.
typedef enum {
  GPUPRIM_WAIT,     // the call waits for that work, and fails if it met a fault
  GPUPRIM_ON_STREAM // the host's stream waits. Fails on a GPU for which the host has given none
} gpuprim_order;

// Gives the elements of the vector or slice at a stack index, for reading and writing. Before
// gpuprim next uses that vector, the host's work on them must be done or queued on its stream.
// The address holds until the vector is freed, resized or collected, and the names until the state
// is closed.
GPUPRIM_API gpuprim_failure gpuprim_tospan(struct lua_State *L, int index, gpuprim_order order,
                                           gpuprim_span *span);

// The same with GPUPRIM_WAIT, for a lua_CFunction: it raises a Lua error on failure.
GPUPRIM_API gpuprim_span gpuprim_checkspan(struct lua_State *L, int index);

// Gives a one-dimensional tensor that shares the memory of a vector or slice. That memory stays
// until the tensor's deleter is called: on any thread, even after lua_close. Work on the tensor
// must by then be done, or queued on the stream of a state that is still open.
GPUPRIM_API gpuprim_failure gpuprim_todlpack(struct lua_State *L, int index, gpuprim_order order,
                                             struct DLManagedTensorVersioned **tensor);

// As gpuprim_wrap, for a writable tensor in row-major order without gaps, which is flattened. Its
// deleter takes the place of `release`.
GPUPRIM_API gpuprim_failure gpuprim_fromdlpack(struct lua_State *L,
                                               struct DLManagedTensorVersioned *tensor);

#ifdef __cplusplus
}
#endif

#endif
