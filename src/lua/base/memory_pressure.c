#include "lua/base/memory_pressure.h"

#include "lua/base/binding.h"
#include "runtime/lifecycle.h"

static const size_t GARBAGE_ALLOWANCE = (size_t)256 << 20;

// In generational mode, each step is a young collection.
enum { STEPS = 256, MAX_STEPS_AT_ONCE = 32 };

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

// What collecting could release.
static size_t held_bytes(const gp_context *context) {
  return context->stats.bytes_in_use + context->stats.bytes_scratch + context->bytes_recorded +
         context->bytes_wrapped;
}

static void note_collection(lua_State *L) {
  gp_poll_releases(gpl_context(L));
  size_t held = held_bytes(gpl_context(L));
  gpl_state_of(L)->pressure = (gpl_pressure){held, held, held};
}

static void collect(lua_State *L) {
  lua_gc(L, LUA_GCCOLLECT);
  note_collection(L);
}

// Trimming waits for the devices, so the first retry does without. The second collection also gets
// what finalizers had kept alive.
void gpl_recover(lua_State *L, int failures) {
  if (failures > 2 || !gp_last_error()->out_of_memory) gpl_raise_last(L);
  collect(L);
  if (failures == 2) (void)gp_trim(gpl_context(L));
}

// One step for each `share` of the bytes from `level` on.
static void step(lua_State *L, size_t level, size_t share) {
  gpl_pressure *pressure = &gpl_state_of(L)->pressure;
  size_t held = held_bytes(gpl_context(L));
  for (int steps = 0; level < held && steps < MAX_STEPS_AT_ONCE; steps++, level += share) {
    if (lua_gc(L, LUA_GCSTEP, 0) == 1) { // a cycle has ended
      note_collection(L);
      return;
    }
    if (held_bytes(gpl_context(L)) < held) {
      pressure->stepped = 0;
      return;
    }
  }
  pressure->stepped = larger(level, held);
}

// A full collection of a large Lua heap would cost the host a frame. So over the second half of
// the allowance the collector is stepped, and a full one comes only if that has not sufficed.
void gpl_feel_pressure(lua_State *L) {
  gpl_state *state = gpl_state_of(L);
  gpl_pressure *pressure = &state->pressure;
  gp_poll_releases(gpl_context_in(L, state));
  size_t held = held_bytes(state->context);
  if (held < pressure->least) pressure->least = held;
  size_t full = larger(2 * pressure->least, pressure->proven) + GARBAGE_ALLOWANCE;
  size_t half = (pressure->least + GARBAGE_ALLOWANCE) / 2,
         level = larger(full - half, pressure->stepped);
  if ((held <= level && held <= full) || lua_gc(L, LUA_GCISRUNNING) != 1) return;
  if (held > full) {
    collect(L);
  } else {
    step(L, level, half / STEPS);
  }
}
