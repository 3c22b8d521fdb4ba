// Parses the command line.
#include "options.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { MISUSE = 2 };

static const char USAGE[] =
    "Usage: particles [OPTION]... [SCRIPT]\n"
    "Steps particles by a Lua script, by default examples/host/fountain.lua.\n"
    "  --device NAME     cpu, cuda or cuda:N (a GPU if one works)\n"
    "  --particles N     how many there is room for (1000000)\n"
    "  --frames N        how many to step, each of 1/60 s (480)\n"
    "  --output FOLDER   where to write frame-NNNNNN.png (.)\n"
    "  --draw-every N    draws every Nth frame, or with 0 none (120)\n"
    "  --report-every N  prints the memory in use after the first frame and every Nth (0)\n";

static const struct option KNOWN[] = {{"device", required_argument, NULL, 'd'},
                                      {"particles", required_argument, NULL, 'p'},
                                      {"frames", required_argument, NULL, 'f'},
                                      {"output", required_argument, NULL, 'o'},
                                      {"draw-every", required_argument, NULL, 'e'},
                                      {"report-every", required_argument, NULL, 'r'},
                                      {"help", no_argument, NULL, 'h'},
                                      {0}};

static int64_t read_number(const char *name, int least) {
  char *end;
  long long number = strtoll(optarg, &end, 10);
  if (end == optarg || *end || number < least || number > INT32_MAX)
    errx(MISUSE, "--%s takes a whole number from %d to %d, not '%s'", name, least, INT32_MAX,
         optarg);
  return number;
}

options read_options(int count, char **arguments) {
  options chosen = {"examples/host/fountain.lua", ".", .particles = 1000000, .frames = 480,
                    .draw_every = 120};
  for (int option; (option = getopt_long(count, arguments, "", KNOWN, NULL)) != -1;) {
    switch (option) {
    case 'd': chosen.device = optarg; break;
    case 'p': chosen.particles = read_number("particles", 1); break;
    case 'f': chosen.frames = read_number("frames", 1); break;
    case 'o': chosen.output = optarg; break;
    case 'e': chosen.draw_every = read_number("draw-every", 0); break;
    case 'r': chosen.report_every = read_number("report-every", 0); break;
    case 'h': exit(fputs(USAGE, stdout) == EOF);
    default: errx(MISUSE, "--help lists the options");
    }
  }
  if (optind < count) chosen.script = arguments[optind++];
  if (optind < count) errx(MISUSE, "one script is enough, but '%s' follows", arguments[optind]);
  return chosen;
}
