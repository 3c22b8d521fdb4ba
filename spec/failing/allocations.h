// Decides which allocations fail, and counts those that have not been freed. A shortage is a
// stretch of allocations that fail.
#ifndef FAILING_ALLOCATIONS_H
#define FAILING_ALLOCATIONS_H

#include <lua.h>
#include <stdbool.h>

// The library's allocations are those of its C code, from the C library and from the CUDA driver.
typedef enum { BY_LUA, BY_LIBRARY } allocator;

// Starts counting the allocator's allocations. `length` of them fail in a row, from number `first`.
void begin_shortage(allocator failing_allocator, lua_Integer first, lua_Integer length);

// Gives how many allocations the failing allocator was asked for.
lua_Integer end_shortage(void);

bool is_refused(allocator who);

// `kind` is a literal, such as "events".
void count_held(const char *kind, int change);

// Returns a table from each kind to its count.
int list_held(lua_State *L);

// Declares wrapped_NAME, which gets the library's calls of a function that rules.mk lists.
#define STAND_IN_FOR(name) __typeof__(name) wrapped_##name __asm__("__wrap_" #name)

#endif
