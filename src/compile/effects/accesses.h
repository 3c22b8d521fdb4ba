// Keeps track of which vectors a for_each reads and writes. Two names may stand for one vector, and
// a write may come after a read, so only the whole program shows which reads must keep their order.
#ifndef GPUPRIM_COMPILE_EFFECTS_ACCESSES_H
#define GPUPRIM_COMPILE_EFFECTS_ACCESSES_H

#include "compile/builder.h"

// For a for_each's program that has just begun. Its instruction GP_ALWAYS is true, and GP_NEVER is
// false.
void gp_begin_accesses(gp_builder *builder, int64_t max_iterations);
enum { GP_ALWAYS = 1, GP_NEVER };

// For when the elements have been loaded. Their reads no longer count, and are not ordered.
static inline void gp_begin_own_accesses(gp_builder *builder) {
  builder->accesses.count = 0;
  builder->first_own_table = builder->program.table_count;
}

// `read` is a GP_OP_AT of some of these elements.
bool gp_note_table_read(gp_builder *builder, gp_id read, gp_span elements);
bool gp_note_table_write(gp_builder *builder, gp_access write);

static inline void gp_mark_table_written(gp_builder *builder, int table) {
  builder->accesses.written_tables |= UINT64_C(1) << table;
}

static inline bool gp_is_table_written(const gp_builder *builder, int table) {
  return builder->accesses.written_tables >> table & 1;
}

// Whether the program may write any of these elements.
bool gp_is_written(const gp_builder *builder, gp_span elements);

// Ends the program: each read of a table that is also stored to becomes ordered. Fails if an
// atomic's elements are used in another way too.
bool gp_end_accesses(gp_builder *builder);

#endif
