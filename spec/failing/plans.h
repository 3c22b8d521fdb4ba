// The library keeps the CPU's compiled programs for the whole process.
#ifndef FAILING_PLANS_H
#define FAILING_PLANS_H

// Frees those that its table holds, so that any other block is a leak. No state may be open.
void drop_kept_plans(void);

#endif
