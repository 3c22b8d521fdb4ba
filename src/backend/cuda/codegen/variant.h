// What chooses a job's kernel beside its program: its vectors' alignment and its length.
#ifndef GPUPRIM_CODEGEN_VARIANT_H
#define GPUPRIM_CODEGEN_VARIANT_H

#include "ir/program.h"

enum { GP_ACCESS_BYTES = 16 }; // the widest load or store

// The flags of a variant.
enum { GP_UNALIGNED_INPUTS = 1, GP_UNALIGNED_OUTPUTS = 2, GP_LONG_SPANS = 4, GP_SHORT_SCAN = 8 };

unsigned gp_variant_of(const gp_job *job);

enum { GP_LONGEST_SHORT_SCAN = 1 << 20 };
int gp_longest_short_scan(const gp_program *program); // 0 if it has no short kernel

// A scan's variant for the other lengths, or the same one if it serves all.
static inline unsigned gp_twin_of(const gp_program *program, unsigned variant) {
  return gp_longest_short_scan(program) > 0 ? variant ^ GP_SHORT_SCAN : variant;
}

#endif
