// Follows a view down to its vectors, as a read does. A write's guard is false outside them, and no
// back end checks its offset again.
#include "compile/effects/store.h"

#include "compile/effects/accesses.h"

typedef struct {
  gp_builder *builder;
  gp_op op;
  gp_id guard;
  const char *name;
  const gp_term *value; // for the next part
  gp_id last;           // the latest instruction that writes
  gp_id fault;          // of the values, and of their casts
} writer;

// Without `fast`, a float sum takes a path on which the order of its terms does not matter.
static gp_op instruction_for(const writer *w, gp_type type) {
  gp_accesses *all = &w->builder->accesses;
  if (w->op == GP_OP_ATOMIC_ADD && type == GP_BOOL) return GP_OP_ATOMIC_BOR; // as a cast would give
  if (w->op != GP_OP_ATOMIC_ADD || !gp_is_float(type) || w->builder->options.fast) return w->op;
  // A loop's limit is on all its iterations together, but each `while` may add a last test.
  int64_t most = gp_bounded_product(all->max_iterations, w->builder->depth) + 1;
  all->terms += all->repeats < most ? all->repeats : most;
  return GP_OP_SUM_TERM;
}

static bool store_in_vector(writer *w, const gp_sequence *sequence, gp_position at) {
  gp_builder *builder = w->builder;
  gp_span span;
  int table;
  if (!gp_resolve(sequence, &span) || !gp_add_table(builder, span, &table)) return false;
  gp_type type = span.vector->type;
  if (w->op >= GP_OP_ATOMIC_BAND && gp_is_float(type))
    return gp_fail("gp.atomic.%s needs a vector of integers or bools, not of %s",
                   gp_operations[gp_combiner_of(w->op)].name, gp_type_name(type));
  gp_type offset_type = span.length <= UINT32_MAX ? GP_U32 : GP_U64;
  gp_term offset = gp_cast(builder, gp_offset_at(builder, at), offset_type);
  gp_term value = gp_cast(builder, *w->value++, type);
  w->fault = gp_merge_faults(builder, w->fault, value.fault);
  w->last =
      gp_emit_ordered(builder, (gp_instruction){(uint8_t)instruction_for(w, type),
                                                (uint8_t)type,
                                                {w->guard, offset.id, value.id, (uint16_t)table}});
  return gp_note_table_write(builder, (gp_access){gp_span_within(sequence, at.elements), w->op,
                                                  table, w->name, gp_current_place(builder)});
}

static bool store_at(writer *w, const gp_sequence *sequence, gp_position at) {
  const gp_view *view = sequence->view;
  if (!view) return store_in_vector(w, sequence, at);
  if (!gp_descend(w->builder)) return false;
  bool done = true;
  if (view->kind == GP_VIEW_ZIP) {
    for (int k = 0; done && k < view->source_count; k++) done = store_at(w, view->source[k], at);
  } else if (gp_is_progression_of_source(view, at.elements)) {
    at.elements = gp_within_source(view, at.elements);
    done = store_at(w, view->source[0], at);
  } else if (view->kind == GP_VIEW_TRANSPOSED) {
    done = store_at(w, view->source[0], gp_transpose_position(w->builder, view, at));
  } else if (view->kind == GP_VIEW_DISCARD) {
    w->value++;
  } else {
    done = gp_fail("a range, constant, map or gather cannot be written to");
  }
  gp_ascend(w->builder);
  return done;
}

bool gp_store(gp_builder *builder, gp_indexing indexing, gp_op op, gp_term path, gp_term *result) {
  if (builder->program.kind != GP_KERNEL_FOR_EACH) return gp_fail("only for_each can write");
  indexing.ignores_border = true;
  gp_checked_index checked;
  if (!gp_check_indices(builder, &indexing, &checked)) return false;
  path.fault = gp_merge_faults(builder, path.fault, checked.fault);
  writer w = {builder, op, gp_guard_with(builder, path), indexing.name,
              .value = indexing.index + indexing.count};
  if (!store_at(&w, checked.sequence, checked.at)) return false;
  // The function has met the values' faults already, but for those of the option `check`.
  *result = (gp_term){.id = w.last, .literal_type = GP_BOOL};
  result->fault = gp_merge_faults(builder, builder->options.check ? w.fault : 0, checked.fault);
  return true;
}
