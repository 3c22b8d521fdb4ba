// Checks a fold by a doubtful operator against the plain loop over the same data, and faults if
// their results differ by more than rounding. It needs no wait, and can be recorded.
#ifndef GPUPRIM_ALGORITHM_FOLD_PLAIN_LOOP_H
#define GPUPRIM_ALGORITHM_FOLD_PLAIN_LOOP_H

#include "algorithm/fold/loop_request.h"

// Call this before the fold itself, which may overwrite its input. It begins new programs.
bool gp_check_against_loop(const gp_loop_request *request);

#endif
