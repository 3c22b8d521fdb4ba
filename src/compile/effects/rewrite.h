// Emits a finished program's load routine again, so that instructions can be put between its own.
#ifndef GPUPRIM_COMPILE_EFFECTS_REWRITE_H
#define GPUPRIM_COMPILE_EFFECTS_REWRITE_H

#include "compile/builder.h"

typedef struct {
  gp_builder *builder;
  gp_id length;        // of the program as it was
  gp_instruction *old; // its instructions
  gp_id *map;          // for each of those, its copy
  gp_id *note[2];      // likewise, for the caller's own use; 0 at first
} gp_rewrite;

// Empties the program. The caller copies each instruction in order, and then ends the rewrite.
bool gp_begin_rewrite(gp_rewrite *rewrite, gp_builder *builder);
void gp_copy_old(gp_rewrite *rewrite, gp_id id);
bool gp_end_rewrite(gp_rewrite *rewrite);

#endif
