// Where a level's lines have an even length, its pairs are those of the flat elements, so one call
// handles all the lines.
#include "backend/cpu/fold/line_tile.h"

#include "backend/cpu/sizes.h"

void gp_init_line_tile(gp_line_tile *tile, const gp_cpu_combiner *combiner, bool scans) {
  gp_columns *all[GP_LINE_TILE_COLUMNS] = {&tile->left, &tile->unpaired, &tile->shifted,
                                           &tile->prefixes[0], &tile->prefixes[1]};
  tile->combiner = combiner;
  tile->scans = scans;
  for (int k = 0; k < GP_LINE_TILE_COLUMNS; k++)
    gp_take_columns(combiner->evaluator, all[k], combiner->part_count, 1);
}

void gp_copy_accumulators(const gp_cpu_combiner *combiner, const gp_columns *to,
                          const gp_columns *from, size_t count) {
  for (int k = 0; k < combiner->part_count; k++)
    memmove(to->part[k], from->part[k], count * combiner->size[k]);
}

static size_t line_count(const gp_line_tile *tile) { return tile->outer * tile->inner; }

void gp_extend_lines(const gp_line_tile *tile, const gp_columns *to,
                     const gp_line_prefixes *prefixes, const gp_columns *totals) {
  if (prefixes->empty)
    gp_copy_accumulators(tile->combiner, to, totals, line_count(tile));
  else
    gp_combine_columns(tile->combiner, to, &prefixes->value, totals, line_count(tile));
}

// Copies `count` pieces of `bytes` each, which start so many pieces apart.
GP_FOR_EACH_SIZE void copy_spaced(char *to, size_t to_step, const char *from, size_t from_step,
                                  size_t count, size_t bytes) {
  for (size_t i = 0; i < count; i++)
    memcpy(to + i * to_step * bytes, from + i * from_step * bytes, bytes);
}

static void copy_pieces(char *to, size_t to_step, const char *from, size_t from_step, size_t count,
                        size_t bytes) {
  switch (bytes) {
  case 1: copy_spaced(to, to_step, from, from_step, count, 1); break;
  case 4: copy_spaced(to, to_step, from, from_step, count, 4); break;
  case 8: copy_spaced(to, to_step, from, from_step, count, 8); break;
  case 12: copy_spaced(to, to_step, from, from_step, count, 12); break;
  case 16: copy_spaced(to, to_step, from, from_step, count, 16); break;
  case 24: copy_spaced(to, to_step, from, from_step, count, 24); break;
  default: copy_spaced(to, to_step, from, from_step, count, bytes);
  }
}

// One position of lines that have some length.
typedef struct {
  const gp_columns *columns;
  size_t position, length;
} place;

static void copy_position(const gp_line_tile *tile, place to, place from) {
  for (int k = 0; k < tile->combiner->part_count; k++) {
    size_t bytes = tile->inner * tile->combiner->size[k];
    copy_pieces(to.columns->part[k] + to.position * bytes, to.length,
                from.columns->part[k] + from.position * bytes, from.length, tile->outer, bytes);
  }
}

// Moves the pairs of lines of this length between `whole` and its even and odd positions.
static void move_pairs(const gp_line_tile *tile, size_t length, const gp_columns *whole,
                       const gp_columns *even, const gp_columns *odd, bool splits) {
  const gp_tree_loops *loops = tile->combiner->evaluator->plan->loops->tree;
  size_t rounds = length % 2 ? tile->outer : 1, pairs = length / 2 * (tile->outer / rounds);
  for (int k = 0; k < tile->combiner->part_count; k++) {
    size_t size = tile->combiner->size[k], bytes = tile->inner * size;
    char *all = whole->part[k], *left = even->part[k], *right = odd->part[k];
    if (pairs == 1) { // so one copy takes all the rounds
      copy_pieces(splits ? left : all, splits ? 1 : length, splits ? all : left,
                  splits ? length : 1, rounds, bytes);
      copy_pieces(splits ? right : all + bytes, splits ? 1 : length, splits ? all + bytes : right,
                  splits ? length : 1, rounds, bytes);
      continue;
    }
    for (size_t round = 0; round < rounds;
         round++, all += length * bytes, left += pairs * bytes, right += pairs * bytes) {
      if (tile->inner == 1 && splits) {
        loops->split[size](left, right, all, pairs);
      } else if (tile->inner == 1) {
        loops->interleave[size](all, left, right, pairs);
      } else if (splits) {
        copy_pieces(left, 1, all, 2, pairs, bytes);
        copy_pieces(right, 1, all + bytes, 2, pairs, bytes);
      } else {
        copy_pieces(all, 2, left, 1, pairs, bytes);
        copy_pieces(all + bytes, 2, right, 1, pairs, bytes);
      }
    }
  }
}

static void find_level(const gp_line_tile *tile, int level, gp_columns *left,
                       gp_columns *unpaired) {
  size_t pairs = 0, odd_levels = 0;
  for (int below = 0; below < level; below++) {
    pairs += tile->length >> below >> 1;
    odd_levels += tile->length >> below & 1;
  }
  gp_offset_columns(tile->combiner, left, &tile->left, pairs * line_count(tile));
  gp_offset_columns(tile->combiner, unpaired, &tile->unpaired, odd_levels * line_count(tile));
}

// A reduction needs no left values later, so specialised loops can take two levels at a time. They
// read whole vector registers, which only a column or a whole block has room for.
static int sweep_quads(gp_line_tile *tile, const gp_columns **values) {
  const gp_plan *plan = tile->combiner->evaluator->plan;
  size_t count = tile->outer * tile->length;
  int level = 0;
  if (tile->scans || !plan->is_specialised || tile->inner > 1 || tile->length % 4) return 0;
  if (count < GP_BLOCK) {
    gp_copy_accumulators(tile->combiner, &tile->shifted, *values, count);
    *values = &tile->shifted;
  }
  for (; (tile->length >> level) % 4 == 0; level += 2) {
    const gp_columns *totals = &tile->prefixes[level / 2 % 2];
    for (int k = 0; k < tile->combiner->part_count; k++)
      plan->specialised[k].loops->sweep_up(totals->part[k], (*values)->part[k],
                                           count >> level >> 2);
    *values = totals;
  }
  return level;
}

void gp_sweep_lines_up(gp_line_tile *tile, const gp_columns *values) {
  const gp_cpu_combiner *combiner = tile->combiner;
  if (tile->length == 0) return;
  for (int level = sweep_quads(tile, &values);; level++) {
    size_t length = tile->length >> level;
    gp_columns left, unpaired;
    find_level(tile, level, &left, &unpaired);
    if (length % 2)
      copy_position(tile, (place){&unpaired, 0, 1}, (place){values, length - 1, length});
    if (length == 1) return;
    move_pairs(tile, length, values, &left, &combiner->right, true);
    values = &combiner->sums;
    gp_combine_columns(combiner, values, &left, &combiner->right, length / 2 * line_count(tile));
  }
}

static int top_level(const gp_line_tile *tile) {
  return tile->length > 0 ? 63 - __builtin_clzll(tile->length) : -1;
}

// One part of one row, by specialised loops. Each step leaves over up to three values, and those
// extend the prefix from the top down. `values` and `scratch` are columns.
static void reduce_row(const gp_specialised_loops *loops, char *values, char *scratch,
                       size_t length, size_t size, char *prefix) {
  enum { MOST_STEPS = GP_BLOCK_BITS / 2 + 1, ROOM = 4 * GP_CACHE_LINE };
  char *step[MOST_STEPS] = {values}, above[GP_CACHE_LINE] = {0}, prefixes[ROOM];
  int top = 0;
  for (size_t quads = length / 4; quads > 0; quads /= 4, top++) {
    step[top + 1] = scratch;
    loops->sweep_up(scratch, step[top], quads);
    scratch += gp_round_to_cache_lines(quads * size);
  }
  GP_WITH_SIZE(size, copy_spaced, above, 0, prefix, 0, 1);
  for (; top >= 0; top--) {
    size_t count = length >> 2 * top;
    if (count % 4 == 0) continue;
    loops->sweep_down(prefixes, above, step[top] + count / 4 * 4 * size, 1);
    GP_WITH_SIZE(size, copy_spaced, above, 0, prefixes + count % 4 * size, 0, 1);
  }
  GP_WITH_SIZE(size, copy_spaced, prefix, 0, above, 0, 1);
}

// With few rows in a tile, the upper levels of the common tree would cost more in calls than in
// work.
static bool reduce_rows(gp_line_tile *tile, const gp_columns *values, gp_line_prefixes *prefixes) {
  enum { SHORTEST_ROW = 128 };
  const gp_plan *plan = tile->combiner->evaluator->plan;
  if (!plan->is_specialised || tile->inner > 1 || tile->length < SHORTEST_ROW) return false;
  gp_copy_accumulators(tile->combiner, &tile->shifted, values, tile->outer * tile->length);
  for (int k = 0; k < tile->combiner->part_count; k++) {
    size_t size = tile->combiner->size[k];
    for (size_t row = 0; row < tile->outer; row++) {
      char *prefix = prefixes->value.part[k] + row * size;
      if (prefixes->empty) gp_store_value(prefix, plan->specialised[k].neutral, size);
      reduce_row(plan->specialised[k].loops, tile->shifted.part[k] + row * tile->length * size,
                 tile->left.part[k], tile->length, size, prefix);
    }
  }
  return true;
}

void gp_reduce_lines(gp_line_tile *tile, const gp_columns *values, gp_line_prefixes *prefixes) {
  if (reduce_rows(tile, values, prefixes)) return;
  gp_sweep_lines_up(tile, values);
  for (int level = top_level(tile); level >= 0; level--) {
    gp_columns left, unpaired;
    if (!(tile->length >> level & 1)) continue;
    find_level(tile, level, &left, &unpaired);
    gp_extend_lines(tile, &prefixes->value, prefixes, &unpaired);
    prefixes->empty = false;
  }
}

// Leaves in tile->shifted the prefix before each position, given the prefix after each.
static void shift(const gp_line_tile *tile, size_t length, const gp_columns *after,
                  const gp_line_prefixes *start) {
  gp_columns second;
  gp_offset_columns(tile->combiner, &second, &tile->shifted, tile->inner);
  gp_copy_accumulators(tile->combiner, &second, after, length * line_count(tile) - tile->inner);
  copy_position(tile, (place){&tile->shifted, 0, length}, (place){&start->value, 0, 1});
}

// A level's prefixes at odd positions are those of the level above. Each other one is the prefix
// before it, extended by its own value.
const gp_columns *gp_sweep_lines_down(gp_line_tile *tile, const gp_line_prefixes *before,
                                      const gp_columns *after, bool exclusive) {
  const gp_cpu_combiner *combiner = tile->combiner;
  int level = top_level(tile);
  const gp_columns *above = &tile->prefixes[level % 2], *even = &combiner->sums;
  gp_columns left, unpaired;
  find_level(tile, level, &left, &unpaired);
  if (!after) gp_extend_lines(tile, above, before, &unpaired);
  if (after) above = after;
  while (level-- > 0) {
    size_t length = tile->length >> level, pairs = length / 2;
    const gp_columns *own = &tile->prefixes[level % 2];
    find_level(tile, level, &left, &unpaired);
    shift(tile, pairs, above, before);
    gp_combine_columns(combiner, even, &tile->shifted, &left, pairs * line_count(tile));
    if (before->empty) copy_position(tile, (place){even, 0, pairs}, (place){&left, 0, pairs});
    move_pairs(tile, length, own, even, above, false);
    if (length % 2) {
      copy_position(tile, (place){even, 0, 1}, (place){above, pairs - 1, pairs});
      gp_combine_columns(combiner, even, even, &unpaired, line_count(tile));
      copy_position(tile, (place){own, length - 1, length}, (place){even, 0, 1});
    }
    above = own;
  }
  if (!exclusive) return above;
  shift(tile, tile->length, above, before);
  return &tile->shifted;
}
