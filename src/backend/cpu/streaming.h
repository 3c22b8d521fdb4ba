// Writes outputs that are much larger than the cache past it, as memcpy does. That saves reading
// each line before it is written.
#ifndef GPUPRIM_CPU_STREAMING_H
#define GPUPRIM_CPU_STREAMING_H

#include "ir/program.h"

bool gp_is_worth_streaming(const gp_job *job);

// Copies `count` elements of a size. Meanwhile it fetches as many of each input into the cache,
// from the index `upcoming` on, so that reads and writes of memory overlap.
void gp_stream_out(const gp_job *job, void *to, const void *from, size_t count, size_t size,
                   int64_t upcoming);

// Writes to each huge page of such outputs, in case they are new; nothing may fail afterwards.
// Threads that meet in a page's first fault each clear a page, and all but one throw theirs away.
void gp_touch_outputs(const gp_job *job, int workers);

// Must come between a thread's streamed writes and another thread's use of them.
void gp_finish_streaming(void);

#endif
