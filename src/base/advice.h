// What to write for a function of NumPy that has no namesake here. Where one of ours only has
// another name, suggest.h finds it.
#ifndef GPUPRIM_BASE_ADVICE_H
#define GPUPRIM_BASE_ADVICE_H

// The end of a message, such as "write v:reversed()" for "flip", or NULL.
const char *gp_advice_on(const char *word);

#endif
