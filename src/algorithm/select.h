// Compaction and reduction by key, in one pass.
#ifndef GPUPRIM_CORE_SELECT_H
#define GPUPRIM_CORE_SELECT_H

#include "algorithm/operands.h"

typedef struct {
  const gp_sequence *marked; // a bool for each element, then the parts to keep of it
  bool marks_first;          // whatever its bool says
  bool keeps_rejected;
  const gp_sequence *count; // one integer
} gp_selection;

// The parts of the request's `out` get the marked elements, then the others if they are kept. Or,
// if it has an input, then the fold of that from each mark to the next.
bool gp_select(gp_request *request, const gp_selection *selection);

#endif
