#include "backend/cpu/fold/tile.h"

#include <stdatomic.h>

// The top has a value for each so many elements.
enum { RUN = 1 << GP_TILE_LEVELS };

size_t gp_tile_columns(const gp_program *program, int slots) {
  return (size_t)(4 + slots) * program->routine[GP_COMBINE].count +
         (size_t)slots * program->routine[GP_LOAD].count;
}

void gp_init_tile(gp_tile *tile, const gp_combiner *combiner, int slots) {
  gp_evaluator *evaluator = combiner->evaluator;
  int parts = combiner->part_count;
  tile->combiner = combiner;
  tile->slots = slots;
  tile->block.levels = GP_TILE_LEVELS;
  gp_take_columns(evaluator, &tile->top.values, parts, 1);
  gp_take_columns(evaluator, &tile->top.kept, parts, 1);
  gp_take_columns(evaluator, &tile->top_prefixes, parts, 1);
  gp_take_columns(evaluator, &tile->prefixes, parts, 1);
  gp_take_columns(evaluator, &tile->kept, parts, slots);
  gp_take_columns(evaluator, &tile->loaded, evaluator->plan->routine[GP_LOAD].result_count, slots);
}

// Whether the block's values must be in its slot. An input stays put, but has no padding.
static bool keeps_values(const gp_tile *tile) {
  const gp_evaluator *evaluator = tile->combiner->evaluator;
  if (evaluator->job->program->kind == GP_KERNEL_SELECT) return true;
  return evaluator->plan->is_direct &&
         (!evaluator->plan->loads_an_input || tile->block.count < GP_BLOCK);
}

// Returns the block's place in the top.
static size_t turn_to_block(gp_tile *tile, int64_t first) {
  const gp_evaluator *evaluator = tile->combiner->evaluator;
  size_t place = (size_t)(first - tile->first);
  size_t slot = tile->slots > 1 ? place / GP_BLOCK * evaluator->column_bytes : 0;
  tile->block.count = gp_block_length(first, tile->end);
  for (int k = 0; k < tile->combiner->part_count; k++)
    tile->block.kept.part[k] = tile->kept.part[k] + slot;
  for (int k = 0; k < evaluator->plan->routine[GP_LOAD].result_count; k++)
    tile->block.values.part[k] = tile->loaded.part[k] + slot;
  return place / RUN;
}

static void load_block(gp_tile *tile, int64_t first) {
  gp_evaluator *evaluator = tile->combiner->evaluator;
  gp_seek(evaluator, first, tile->block.count);
  if (keeps_values(tile)) {
    gp_run_into(evaluator, GP_LOAD, tile->block.count, &tile->block.values);
  } else {
    gp_run(evaluator, GP_LOAD, tile->block.count, &tile->block.values);
  }
}

bool gp_load_tile(gp_tile *tile, int64_t number, const _Atomic int *is_needless) {
  int64_t length = tile->combiner->evaluator->job->length;
  tile->first = number * GP_TILE;
  tile->end = length - tile->first < GP_TILE ? length : tile->first + GP_TILE;
  for (int64_t first = tile->first; first < tile->end; first += GP_BLOCK) {
    if (is_needless && atomic_load(is_needless)) return false;
    gp_columns totals;
    gp_skip(tile->combiner, &totals, &tile->top.values, turn_to_block(tile, first));
    load_block(tile, first);
    gp_sweep_up(tile->combiner, &tile->block, &totals);
  }
  gp_tree *top = &tile->top;
  top->count = (size_t)(tile->end - tile->first) / RUN;
  for (top->levels = 2; top->levels < GP_BLOCK_BITS && top->count >> top->levels;) top->levels += 2;
  gp_sweep_up(tile->combiner, top, &tile->prefixes);
  return true;
}

void gp_total_of(const gp_tile *tile, gp_accumulator *total) {
  gp_columns to;
  gp_copy_one(tile->combiner, gp_point_at(tile->combiner, &to, total), 0, &tile->prefixes, 0);
}

void gp_sweep_top_down(gp_tile *tile, const gp_prefix *before, const gp_accumulator *after) {
  const gp_combiner *combiner = tile->combiner;
  gp_columns one;
  tile->starts_empty = before->empty;
  gp_copy_one(combiner, &tile->prefixes, 0, gp_point_at(combiner, &one, &before->value), 0);
  gp_sweep_down(combiner, &tile->top, &tile->prefixes, before->empty, &tile->top_prefixes);
  if (gp_is_whole(tile))
    gp_copy_one(combiner, &tile->top_prefixes, GP_BLOCK, gp_point_at(combiner, &one, after), 0);
}

void gp_sweep_block_down(gp_tile *tile, int64_t first) {
  const gp_combiner *combiner = tile->combiner;
  gp_columns above;
  gp_skip(combiner, &above, &tile->top_prefixes, turn_to_block(tile, first));
  if (combiner->evaluator->plan->is_direct && !keeps_values(tile)) load_block(tile, first);
  gp_sweep_down(combiner, &tile->block, &above, tile->starts_empty && first == tile->first,
                &tile->prefixes);
  if (tile->block.count == GP_BLOCK)
    gp_copy_one(combiner, &tile->prefixes, GP_BLOCK, &above, GP_BLOCK / RUN);
}

void gp_find_last_prefix(gp_tile *tile, gp_columns *last) {
  if (tile->end % RUN == 0) {
    gp_skip(tile->combiner, last, &tile->top_prefixes, tile->top.count);
  } else {
    gp_sweep_block_down(tile, tile->end - tile->end % GP_BLOCK);
    gp_skip(tile->combiner, last, &tile->prefixes, tile->block.count);
  }
}
