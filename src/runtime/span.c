// Finds whether spans overlap, and checks their lengths.
#include "runtime/span.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"

gp_span gp_extent_of(gp_span span) {
  int64_t reach = span.length > 0 ? (span.length - 1) * gp_step_of(span) : 0;
  if (span.length > 0) span.length = llabs(reach) + 1;
  return (gp_span){span.vector, reach < 0 ? span.offset + reach : span.offset, span.length, 0};
}

static bool share_bytes(gp_span a, gp_span b) {
  uintptr_t x = (uintptr_t)gp_span_data(a), y = (uintptr_t)gp_span_data(b);
  return x < y + gp_span_bytes(b) && y < x + gp_span_bytes(a);
}

bool gp_spans_intersect(gp_span a, gp_span b) {
  gp_span x = gp_extent_of(a), y = gp_extent_of(b);
  if (a.vector != b.vector) return share_bytes(x, y);
  if (x.offset >= y.offset + y.length || y.offset >= x.offset + x.length) return false;
  // They can only share an element if their starts differ by a multiple of the steps' greatest
  // common divisor.
  int64_t divisor = gp_step_of(a);
  for (int64_t other = gp_step_of(b); other != 0;) {
    int64_t rest = divisor % other;
    divisor = other;
    other = rest;
  }
  return divisor == 0 || (a.offset - b.offset) % divisor == 0;
}

bool gp_check_disjoint(const gp_span *span, int count) {
  for (int k = 1; k < count; k++) {
    for (int earlier = 0; earlier < k; earlier++) {
      if (gp_overlap(span[earlier], span[k])) return gp_fail("two ranges that are written overlap");
    }
  }
  return true;
}

bool gp_check_length(const char *argument, int64_t length, int64_t expected) {
  return length == expected ||
         gp_fail("argument '%s': wrong length: expected %" PRId64 ", got %" PRId64, argument,
                 expected, length);
}
