// Finds the name that a user most likely meant.
#ifndef GPUPRIM_CORE_SPELLING_H
#define GPUPRIM_CORE_SPELLING_H

#include <stdbool.h>

// Longer words and names are like nothing.
enum { GP_LONGEST_NAME = 40 };

// Start from `{.word = ...}`, and consider each name. Their order does not matter.
typedef struct {
  const char *word;
  int score;
  char best[GP_LONGEST_NAME + 1]; // empty while no name is close
  char hint[GP_LONGEST_NAME + 20];
} gp_suggestion;

void gp_consider_name(gp_suggestion *suggestion, const char *name);

// The end of a message: "; did you mean 'name'?", or nothing. It lasts as long as the suggestion.
const char *gp_did_you_mean(gp_suggestion *suggestion);

#endif
