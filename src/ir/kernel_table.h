// The in-memory cache from a program to a back end's compiled form of it. Entries are only ever
// added, so all threads share a table without a lock.
#ifndef GPUPRIM_IR_KERNEL_TABLE_H
#define GPUPRIM_IR_KERNEL_TABLE_H

#include "ir/program.h"

enum { GP_KERNEL_BUCKETS = 1024 };

typedef struct {
  struct gp_kernel_entry *_Atomic bucket[GP_KERNEL_BUCKETS];
} gp_kernel_table;

// `variant` tells apart kernels that a back end makes from the same program.
void *gp_find_kernel(gp_kernel_table *table, const gp_program *program, unsigned variant);
bool gp_add_kernel(gp_kernel_table *table, const gp_program *program, unsigned variant,
                   void *kernel);

// For a table that no other thread uses. `drop` is given each kernel, and may be NULL.
void gp_clear_kernel_table(gp_kernel_table *table, void drop(void *kernel));

#endif
