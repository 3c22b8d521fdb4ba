// Runs the program on each block, and stores its results.
#include "backend/cpu/map.h"

#include "backend/cpu/streaming.h"
#include "backend/cpu/work.h"

static void map_block(gp_evaluator *evaluator, int64_t first, size_t count, const void *unused) {
  (void)unused;
  gp_run_to_outputs(evaluator, first, count);
}

bool gp_cpu_map(gp_evaluator *evaluators, int workers) {
  bool is_streaming = evaluators->is_streaming;
  if (is_streaming && workers > 1)
    gp_touch_outputs(evaluators->job, workers, evaluators->interrupt);
  gp_run_blocks(evaluators, workers,
                (gp_block_work){map_block, .finish = is_streaming ? gp_finish_streaming : NULL});
  return true;
}
