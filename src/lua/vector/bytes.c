// Copies a vector's bytes into a new Lua string, without the cost of page faults on one thread.
#include "lua/vector/bytes.h"

#include "base/host_memory.h"
#include "lua/vector/sequence.h"
#include "runtime/interop/npy.h"
#include "runtime/span.h"
#include "runtime/transfer.h"
#include "runtime/vector.h"

// The Lua state's own allocator, while allocate_once stands in for it.
typedef struct {
  lua_State *L;
  lua_Alloc allocate;
  void *data;
} host_allocator;

static void *allocate_once(void *data, void *block, size_t old_size, size_t size) {
  const host_allocator *host = data;
  lua_setallocf(host->L, host->allocate, host->data);
  void *made = host->allocate(host->data, block, old_size, size);
  if (made && !block) gp_prefault(made, size);
  return made;
}

// Mapping a long string's pages on all threads is much faster than letting the copy fault them in.
// But Lua fills a string as soon as it has allocated it, so that can only be done inside the
// allocator. This replaces the allocator for one allocation; the very next call of Lua's API must
// create the string.
static void expect_string(lua_State *L, host_allocator *host, size_t size) {
  if (size < GP_PREFAULT_THRESHOLD) return;
  host->L = L;
  host->allocate = lua_getallocf(L, &host->data);
  lua_setallocf(L, allocate_once, host);
}

// LuaJIT allocates nothing for a string that it has already.
static void restore_allocator(lua_State *L, const host_allocator *host) {
  void *data;
  if (lua_getallocf(L, &data) == allocate_once && data == host)
    lua_setallocf(L, host->allocate, host->data);
}

static void push_from_host(lua_State *L, gp_span span) {
  host_allocator host = {0};
  if (!GPL_WATCH(L, gpl_state_of(L), gp_ready_for_host(span))) gpl_raise_last(L);
  expect_string(L, &host, gp_span_bytes(span));
  bool is_pushed = gpl_push_bytes_at_once(L, gp_span_data(span), gp_span_bytes(span));
  restore_allocator(L, &host);
  if (!is_pushed) lua_error(L);
}

static void push_downloaded(lua_State *L, int index, gp_span span, const char *header,
                            size_t header_size) {
  host_allocator host;
  luaL_Buffer bytes;
  size_t size = header_size + gp_span_bytes(span);
  char *to = gpl_begin_string(L, &bytes, size);
  gp_prefault(to, size);
  memcpy(to, header, header_size);
  gp_span now = gpl_check_span(L, index, "seq"); // a finalizer may have resized it
  if (!gp_check_length("seq", now.length, span.length) ||
      !GPL_WATCH(L, gpl_state_of(L), gp_download(gp_stream_of(now.vector), now, to + header_size)))
    gpl_raise_last(L);
  if (GPL_END_STRING_ALLOCATES_FIRST) expect_string(L, &host, size);
  gpl_end_string(&bytes, size);
}

void gpl_push_bytes(lua_State *L, int index) {
  gp_span span = gpl_check_span(L, index, "seq");
  gpl_check_object_size(L, gp_span_bytes(span));
  if (gp_is_cpu(gp_device_of(span.vector))) {
    push_from_host(L, span);
  } else {
    push_downloaded(L, index, span, "", 0);
  }
}

void gpl_push_npy(lua_State *L, int index) {
  gp_span span = gpl_check_span(L, index, "seq");
  const gp_sequence *sequence = gpl_to_sequence(L, index);
  char header[GP_NPY_HEADER_SIZE];
  if (gp_is_shaped(sequence)) {
    gp_write_npy_header(span.vector->type, sequence->shape.axes, sequence->shape.extent, header);
  } else {
    gp_write_npy_header(span.vector->type, 1, &span.length, header);
  }
  gpl_check_object_size(L, sizeof header + gp_span_bytes(span));
  push_downloaded(L, index, span, header, sizeof header);
}
