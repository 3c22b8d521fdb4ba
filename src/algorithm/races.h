// Finds the races of a for_each, under the option `check`: places that two elements touch, and that
// one of them writes. Which race is reported does not depend on the order in which the elements
// run.
#ifndef GPUPRIM_ALGORITHM_RACES_H
#define GPUPRIM_ALGORITHM_RACES_H

#include "algorithm/launch.h"

// All zeros watches nothing.
typedef struct {
  int count;
  struct {
    gp_span places;   // of one vector that is stored to: all that the call may touch
    gp_vector shadow; // which elements have touched each
    const char *name, *place;
  } watched[GP_MAX_TABLES];
} gp_races;

// Has the builder's finished program note what it touches.
bool gp_watch_for_races(const gp_call *call, int64_t length, gp_races *races);

// After the program has been launched. It begins new programs, which fault at a race.
bool gp_report_races(const gp_call *call, gp_races *races);

void gp_free_races(gp_races *races);

#endif
