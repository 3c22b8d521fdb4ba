// A thread takes a group of lines, and walks along them a tile at a time. A tile is adjacent in
// memory: several short lines in full, a stretch of a few lines, or one element each of many. The
// tiles' totals are combined as in counter.h, but for all the group's lines at once.
#include "backend/cpu/fold/lines.h"

#include "backend/cpu/fold/line_tile.h"
#include "backend/cpu/streaming.h"
#include "base/integers.h"
#include "base/threads.h"

// How a pass is divided into groups.
typedef struct {
  gp_evaluator *evaluators;
  int64_t outer, width;   // the most outer blocks and adjacent lines in a group
  int64_t step;           // the length of a tile's lines; a power of two if there are several tiles
  int64_t across, groups; // how many groups share an outer block, and how many there are
  int64_t groups_of_task;
  int depth; // of the counter
} division;

typedef struct {
  gp_cpu_combiner combiner;
  gp_line_tile tile;
  const gp_kernel_pass *pass;
  // Stacks, with a column for each set bit of the count of tiles, the highest first. prefix[k] is
  // the prefix before total[k].
  gp_columns totals, prefixes;
  gp_columns after;
  gp_columns waiting; // unless its one part is NULL, this stands in for the last of the totals
  int depth;
  bool starts_empty;
} walker;

static int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

static division divide(const gp_kernel_pass *pass) {
  int64_t length = gp_piece_of(pass, 0, 0).length, inner = pass->lines.inner;
  division d = {.outer = 1, .step = 1, .across = divide_up(inner, GP_BLOCK)};
  d.width = divide_up(inner, d.across);
  d.across = divide_up(inner, d.width);
  while (2 * d.step * d.width <= GP_BLOCK && d.step < length) d.step *= 2;
  int64_t elements = (length > 0 ? length : 1) * d.width;
  if (pass->kind == GP_FOLD_LINES && elements <= GP_BLOCK && d.across == 1) {
    d.outer = GP_BLOCK / elements;
    d.step = length + 1; // so the lines are what is left over after no whole tile
  }
  d.groups = divide_up(pass->lines.outer, d.outer) * pass->pieces * d.across;
  d.groups_of_task = divide_up(GP_CHUNK / 2, elements * d.outer);
  while (length / d.step >> d.depth) d.depth++;
  return d;
}

size_t gp_line_columns(const gp_job *job, int workers) {
  (void)workers;
  return (size_t)(GP_COMBINER_COLUMNS + GP_LINE_TILE_COLUMNS + 2 * divide(&job->pass).depth + 2) *
         job->program->routine[GP_COMBINE].count;
}

static gp_columns *at_depth(const walker *w, gp_columns *columns, const gp_columns *stack,
                            int depth) {
  for (int k = 0; k < w->combiner.part_count; k++)
    columns->part[k] = stack->part[k] + (size_t)depth * w->combiner.evaluator->column_bytes;
  return columns;
}

static gp_line_prefixes *prefixes_at(const walker *w, gp_line_prefixes *prefixes, int depth) {
  prefixes->empty = depth == 0 && w->starts_empty;
  at_depth(w, &prefixes->value, &w->prefixes, depth);
  return prefixes;
}

// The workspace has a word for each total, for one part after another.
static gp_columns *in_workspace(const walker *w, gp_columns *columns, int64_t index) {
  const gp_kernel_pass *pass = w->pass;
  int64_t count = pass->lines.outer * pass->lines.inner * pass->whole_pieces;
  for (int k = 0; k < w->combiner.part_count; k++)
    columns->part[k] =
        (char *)((gp_value *)pass->workspace + k * count) + (size_t)index * w->combiner.size[k];
  return columns;
}

static size_t line_count(const walker *w) { return w->tile.outer * w->tile.inner; }

static void start(walker *w, int64_t before) {
  gp_evaluator *evaluator = w->combiner.evaluator;
  gp_columns earlier;
  w->depth = 0;
  w->waiting.part[0] = NULL;
  w->starts_empty = before == GP_NO_TOTAL && evaluator->plan->routine[GP_START].result_count == 0;
  for (int k = 0; w->starts_empty && k < w->combiner.part_count; k++)
    memset(w->prefixes.part[k], 0, line_count(w) * w->combiner.size[k]);
  if (before != GP_NO_TOTAL)
    gp_copy_accumulators(&w->combiner, &w->prefixes, in_workspace(w, &earlier, before),
                         line_count(w));
  else if (!w->starts_empty)
    gp_run_into(evaluator, GP_START, line_count(w), &w->prefixes);
}

static void load(walker *w, int64_t first, gp_columns *values) {
  size_t count = line_count(w) * w->tile.length;
  if (w->pass->kind == GP_FOLD_TOTALS) {
    in_workspace(w, values, first);
  } else if (count > 0) {
    gp_bind_inputs(w->combiner.evaluator, first, count);
    gp_run(w->combiner.evaluator, GP_LOAD, count, values);
  }
}

static void store(walker *w, int64_t first, const gp_columns *values, size_t count,
                  bool to_workspace) {
  gp_columns totals;
  if (to_workspace) {
    gp_copy_accumulators(&w->combiner, in_workspace(w, &totals, first), values, count);
    return;
  }
  gp_bind_parameters(w->combiner.evaluator, 0, values, w->combiner.part_count);
  gp_run_to_outputs(w->combiner.evaluator, first, count);
}

// Adds the totals of a whole tile to the counter. They may be those of an `input`, which stays as
// it is, and so need not be copied to wait for the next tile's.
static void add_totals(walker *w, int64_t earlier_tiles, const gp_columns *totals, bool is_input) {
  gp_columns top, left;
  if (earlier_tiles % 2 == 0 && is_input)
    w->waiting.part[0] = totals->part[0];
  else if (earlier_tiles % 2 == 0)
    gp_copy_accumulators(&w->combiner, at_depth(w, &top, &w->totals, w->depth), totals,
                         line_count(w));
  for (int64_t carry = earlier_tiles; carry & 1; carry >>= 1) {
    if (carry != earlier_tiles) totals = at_depth(w, &top, &w->totals, w->depth);
    at_depth(w, &left, &w->totals, --w->depth);
    gp_combine_columns(&w->combiner, &left, w->waiting.part[0] ? &w->waiting : &left, totals,
                       line_count(w));
    w->waiting.part[0] = NULL;
  }
  w->depth++;
}

// to = the prefix after the first `depth` partial totals, given that after one fewer.
static void find_prefix(walker *w, const gp_columns *to, int depth) {
  gp_line_prefixes before;
  gp_columns totals;
  gp_extend_lines(&w->tile, to, prefixes_at(w, &before, depth - 1),
                  at_depth(w, &totals, &w->totals, depth - 1));
}

// `end`, if not NULL, has the prefixes after a whole tile. Otherwise the counter does.
static void scan_tile(walker *w, int64_t first, int earlier_depth, bool is_whole,
                      const gp_columns *end) {
  gp_line_prefixes before;
  gp_columns top;
  bool are_totals = w->pass->kind == GP_FOLD_TOTALS;
  bool exclusive = !are_totals && w->combiner.evaluator->job->program->exclusive;
  if (is_whole) find_prefix(w, &w->after, w->depth);
  const gp_columns *results = gp_sweep_lines_down(&w->tile, prefixes_at(w, &before, earlier_depth),
                                                  !is_whole ? NULL
                                                  : end     ? end
                                                            : &w->after,
                                                  exclusive);
  store(w, first, results, line_count(w) * w->tile.length, are_totals);
  if (is_whole)
    gp_copy_accumulators(&w->combiner, at_depth(w, &top, &w->prefixes, w->depth), &w->after,
                         line_count(w));
}

// After the whole tiles, with the values that are left.
static void finish_reduction(walker *w, const gp_columns *values, int64_t line, int64_t total) {
  gp_line_prefixes last;
  for (int depth = 1; depth <= w->depth; depth++)
    find_prefix(w, &prefixes_at(w, &last, depth)->value, depth);
  gp_reduce_lines(&w->tile, values, prefixes_at(w, &last, w->depth));
  store(w, total != GP_NO_TOTAL ? total : line, &last.value, line_count(w), total != GP_NO_TOTAL);
}

static void reduce_piece(walker *w, const gp_piece *piece, int64_t step, int64_t line) {
  bool reads_input =
      step == 1 && w->combiner.evaluator->plan->loads_an_input && w->pass->kind != GP_FOLD_TOTALS;
  int64_t tiles = piece->length / step, stride = step * w->pass->lines.inner;
  gp_columns values;
  w->tile.length = (size_t)step;
  for (int64_t k = 0; k < tiles; k++) {
    if (!gp_may_go_on(w->combiner.evaluator)) return;
    load(w, piece->first + k * stride, &values);
    if (step > 1) gp_sweep_lines_up(&w->tile, &values);
    add_totals(w, k, step > 1 ? &w->tile.unpaired : &values, reads_input && k + 1 < tiles);
  }
  if (w->pass->kind == GP_TOTAL_PIECES) {
    store(w, piece->total, &w->totals, line_count(w), true);
    return;
  }
  w->tile.length = (size_t)(piece->length % step);
  load(w, piece->first + tiles * stride, &values);
  finish_reduction(w, &values, line, piece->total);
}

static void scan_piece(walker *w, const gp_piece *piece, int64_t step) {
  bool knows_end = w->pass->kind == GP_FINISH_PIECES && piece->total != GP_NO_TOTAL;
  for (int64_t k = 0, rest = piece->length; rest > 0 && gp_may_go_on(w->combiner.evaluator);
       k++, rest -= step) {
    int64_t first = piece->first + k * step * w->pass->lines.inner;
    int earlier_depth = w->depth;
    gp_columns values, end;
    w->tile.length = (size_t)gp_lesser(rest, step);
    load(w, first, &values);
    gp_sweep_lines_up(&w->tile, &values);
    if (rest >= step) add_totals(w, k, &w->tile.unpaired, false);
    scan_tile(w, first, earlier_depth, rest >= step,
              knows_end && rest == step ? in_workspace(w, &end, piece->total) : NULL);
  }
}

static void fold_group(walker *w, const division *d, int64_t group) {
  const gp_lines *lines = &w->pass->lines;
  int64_t column = group % d->across * d->width, number = group / d->across % w->pass->pieces;
  int64_t outer = group / d->across / w->pass->pieces * d->outer;
  gp_piece piece = gp_piece_of(w->pass, outer, (int)number);
  piece.first += column;
  if (piece.before != GP_NO_TOTAL) piece.before += column;
  if (piece.total != GP_NO_TOTAL) piece.total += column;
  w->tile.outer = (size_t)gp_lesser(d->outer, lines->outer - outer);
  w->tile.inner = (size_t)gp_lesser(d->width, lines->inner - column);
  start(w, piece.before);
  if (w->tile.scans)
    scan_piece(w, &piece, d->step);
  else
    reduce_piece(w, &piece, d->step, outer * lines->inner + column);
}

static void run_task(void *data, int worker, int64_t task) {
  const division *d = data;
  gp_evaluator *evaluator = &d->evaluators[worker];
  walker w = {.pass = &evaluator->job->pass};
  bool scans =
      evaluator->job->program->kind == GP_KERNEL_SCAN_LINES && w.pass->kind != GP_TOTAL_PIECES;
  gp_init_combiner(&w.combiner, evaluator);
  gp_init_line_tile(&w.tile, &w.combiner, scans);
  gp_take_columns(evaluator, &w.totals, w.combiner.part_count, d->depth);
  gp_take_columns(evaluator, &w.prefixes, w.combiner.part_count, d->depth + 1);
  gp_take_columns(evaluator, &w.after, w.combiner.part_count, 1);
  int64_t end = gp_lesser((task + 1) * d->groups_of_task, d->groups);
  for (int64_t group = task * d->groups_of_task; group < end && gp_may_go_on(evaluator); group++)
    fold_group(&w, d, group);
  if (evaluator->is_streaming) gp_finish_streaming();
}

bool gp_cpu_fold_lines(gp_evaluator *evaluators, int workers) {
  division d = divide(&evaluators->job->pass);
  d.evaluators = evaluators;
  gp_run_tasks(run_task, &d, workers, divide_up(d.groups, d.groups_of_task), evaluators->interrupt);
  return true;
}
