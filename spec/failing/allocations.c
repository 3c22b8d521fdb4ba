// Keeps the current shortage of memory, and the counts of what is allocated. The library's worker
// threads allocate nothing, so there is no lock.
#include "allocations.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_KINDS = 16 };

static struct {
  allocator failing_allocator;
  lua_Integer first, length, asked;
  bool is_on;
} shortage;

static struct {
  const char *kind;
  lua_Integer count;
} held[MAX_KINDS];

void begin_shortage(allocator failing_allocator, lua_Integer first, lua_Integer length) {
  shortage = (__typeof__(shortage)){failing_allocator, first, length, .is_on = true};
}

lua_Integer end_shortage(void) {
  shortage.is_on = false;
  return shortage.asked;
}

bool is_refused(allocator who) {
  if (!shortage.is_on || who != shortage.failing_allocator) return false;
  lua_Integer past_first = ++shortage.asked - shortage.first;
  return past_first >= 0 && past_first < shortage.length;
}

void count_held(const char *kind, int change) {
  int k = 0;
  while (held[k].kind && held[k].kind != kind && strcmp(held[k].kind, kind) != 0) {
    if (++k == MAX_KINDS) abort();
  }
  held[k].kind = kind;
  held[k].count += change;
}

int list_held(lua_State *L) {
  lua_newtable(L);
  for (int k = 0; k < MAX_KINDS && held[k].kind; k++) {
    lua_pushinteger(L, held[k].count);
    lua_setfield(L, -2, held[k].kind);
  }
  return 1;
}
