// How a kernel that may run for long learns that it must stop: because the host was interrupted, or
// because one of its loops has passed the limit on iterations.
//
// The host says so in its own memory, which needs no stream and works inside a graph. But that
// memory is too slow for every thread to read. So it is read once in a while, by the first thread
// that finds that the last look is old, and it passes the answer on through a gp_stop_state.
#ifndef GPUPRIM_KERNELS_COMMON_STOP_CUH
#define GPUPRIM_KERNELS_COMMON_STOP_CUH

#include "common/arguments.h"
#include "common/scalar_types.h"
#include "common/utility.cuh"

// Makes the launch's other threads stop.
DEVICE void stop_launch(const gp_arguments &p) { p.stop->is_stopped = 1; }

// Only for a launch with loops, or with `checks_tiles`.
DEVICE bool must_stop(const gp_arguments &p) {
  constexpr gp_u32 NANOSECONDS_BETWEEN_LOOKS = 4 * 1000 * 1000;
  gp_u32 is_stopped, looked_at, now;
  asm volatile("ld.volatile.global.v2.u32 {%0, %1}, [%2];"
               : "=r"(is_stopped), "=r"(looked_at)
               : "l"(p.stop));
  if (is_stopped) {
    stop_launch(p); // for the sake of this multiprocessor's cache; see tile_must_skip
    return true;
  }
  asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(now));
  if (now - looked_at < NANOSECONDS_BETWEEN_LOOKS) return false;
  if (atomicCAS((gp_u32 *)&p.stop->looked_at, looked_at, now) != looked_at) return false;
  if (!*p.is_interrupted) return false;
  p.stop->looked_at = looked_at; // so that the next kernel in the queue looks at once
  stop_launch(p);
  p.faults.report->was_interrupted = 1;
  *p.faults.has_faulted = 1;
  return true;
}

// Whether to leave out the next tile. Each of these gives one answer to all that call it together.
DEVICE bool thread_must_skip(const gp_arguments &p) { return p.checks_tiles && must_stop(p); }

DEVICE bool warp_must_skip(const gp_arguments &p) {
  return p.checks_tiles && __any_sync(~0u, must_stop(p));
}

DEVICE bool block_must_skip(const gp_arguments &p) {
  return p.checks_tiles && __syncthreads_or(threadIdx.x == 0 && must_stop(p));
}

// For a block that takes one tile and has no barrier, so its threads need not agree. Waiting for
// the flag would slow short tiles by 7%. So they read it through the multiprocessor's cache, which
// may be stale, and only one warp of every few blocks looks in earnest.
DEVICE bool tile_must_skip(const gp_arguments &p) {
  constexpr int BLOCKS_PER_LOOK = 16;
  if (!p.checks_tiles) return false;
  if (blockIdx.x % BLOCKS_PER_LOOK == 0 && threadIdx.x < 32) return must_stop(p);
  gp_u32 is_stopped;
  asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(is_stopped) : "l"(p.stop));
  return is_stopped;
}

#endif
