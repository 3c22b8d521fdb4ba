// The example host's command-line options.
#ifndef OPTIONS_H
#define OPTIONS_H

#include <stdint.h>

typedef struct {
  const char *script, *output;
  const char *device; // NULL leaves the choice to gpuprim
  int64_t particles, frames, draw_every, report_every;
} options;

// Ends the program if the arguments are wrong, or ask for help.
options read_options(int count, char **arguments);

#endif
