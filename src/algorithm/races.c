// A shadow has three u32 for each place, and each is an atomic maximum over the elements that touch
// it. There is a race if the place has a writer, and its first and last element differ.
#include "algorithm/races.h"

#include "compile/effects/accesses.h"
#include "compile/effects/rewrite.h"
#include "compile/shorthands.h"
#include "runtime/transfer.h"

// Elements count from 1. The first is kept with its bits inverted.
enum { FIRST, LAST, LAST_WRITER, PLANE_COUNT };

static int find_watched(const gp_races *races, const gp_vector *vector) {
  int k = 0;
  while (k < races->count && races->watched[k].places.vector != vector) k++;
  return k;
}

static gp_span covering(gp_span a, gp_span b) {
  int64_t first = a.offset < b.offset ? a.offset : b.offset;
  int64_t end =
      a.offset + a.length > b.offset + b.length ? a.offset + a.length : b.offset + b.length;
  return (gp_span){a.vector, first, end - first, 0};
}

static bool make_shadows(const gp_call *call, gp_races *races) {
  const gp_builder *builder = call->builder;
  const gp_accesses *all = &builder->accesses;
  for (const gp_access *access = all->access; access < all->access + all->count; access++) {
    gp_span places = builder->table[access->table];
    if (access->op != GP_OP_STORE || find_watched(races, places.vector) < races->count) continue;
    for (int k = 0; k < builder->program.table_count; k++) {
      if (builder->table[k].vector == places.vector) places = covering(places, builder->table[k]);
    }
    races->watched[races->count].places = places;
    races->watched[races->count].name = access->name;
    races->watched[races->count].place = access->place;
    gp_vector *shadow = &races->watched[races->count++].shadow;
    if (!gp_new_vector(shadow, call->stream, GP_U32, PLANE_COUNT * places.length) ||
        !gp_clear(call->stream, gp_whole(shadow)))
      return false;
  }
  return true;
}

// Follows a read or a store.
static bool note_touch(gp_builder *builder, gp_races *races, gp_instruction touch) {
  gp_span touched = builder->table[gp_table_of(&touch)];
  int k = find_watched(races, touched.vector), table;
  if (k == races->count) return true; // it only shares its memory with a vector that is stored to
  gp_span places = races->watched[k].places;
  if (!gp_add_table(builder, gp_whole(&races->watched[k].shadow), &table)) return false;
  gp_mark_table_written(builder, table);
  gp_term guard = {.id = touch.argument[0]}, offset = {.id = touch.argument[1]};
  if (touch.op == GP_OP_ORDERED_READ)
    guard = gp_both(builder, guard,
                    gp_binary(builder, GP_OP_LT, offset, (gp_term){.id = touch.argument[2]}));
  offset = gp_cast(builder, offset, GP_I64);
  gp_term element = gp_cast(builder, gp_index(builder), GP_U32);
  for (int plane = 0; plane < (touch.op == GP_OP_STORE ? PLANE_COUNT : LAST_WRITER); plane++) {
    gp_term start = gp_i64_term(builder, plane * places.length + touched.offset - places.offset);
    gp_id at = gp_cast(builder, gp_binary(builder, GP_OP_ADD, offset, start), GP_U64).id;
    gp_term value =
        plane == FIRST ? gp_binary(builder, GP_OP_BNOT, element, (gp_term){0}) : element;
    gp_emit_ordered(
        builder,
        (gp_instruction){GP_OP_ATOMIC_MAX, GP_U32, {guard.id, at, value.id, (uint16_t)table}});
  }
  return true;
}

bool gp_watch_for_races(const gp_call *call, int64_t length, gp_races *races) {
  gp_builder *builder = call->builder;
  if (length >= UINT32_MAX)
    return gp_fail("the option 'check' finds races among at most %u elements", UINT32_MAX - 1);
  gp_rewrite r;
  if (!make_shadows(call, races) || !gp_begin_rewrite(&r, builder)) return false;
  bool done = true;
  for (gp_id id = 1; id < r.length; id++) {
    gp_copy_old(&r, id);
    if (done && (r.old[id].op == GP_OP_ORDERED_READ || r.old[id].op == GP_OP_STORE))
      done = note_touch(builder, races, builder->program.code[r.map[id]]);
  }
  return gp_end_rewrite(&r) && done;
}

// The last writer and another element, as gp_fault has them.
static gp_term pair_of(gp_builder *builder, gp_term first, gp_term last, gp_term writer) {
  gp_term other = gp_choice(builder, gp_binary(builder, GP_OP_EQ, last, writer), first, last);
  gp_term lower = gp_cast(builder, gp_binary(builder, GP_OP_MIN, other, writer), GP_U64);
  gp_term upper = gp_cast(builder, gp_binary(builder, GP_OP_MAX, other, writer), GP_U64);
  return gp_binary(builder, GP_OP_BOR,
                   gp_binary(builder, GP_OP_SHL, lower, gp_immediate(builder, GP_U64, 32)), upper);
}

static bool search_shadow(const gp_call *call, gp_races *races, int k) {
  gp_builder *builder = gp_begin_effects(call);
  gp_span places = races->watched[k].places;
  gp_term plane[PLANE_COUNT];
  for (int n = 0; n < PLANE_COUNT; n++) {
    gp_span own = {&races->watched[k].shadow, n * places.length, places.length, 0};
    if (!gp_add_input(builder, own, false, &plane[n])) return false;
  }
  gp_term first = gp_binary(builder, GP_OP_BNOT, plane[FIRST], (gp_term){0});
  gp_term is_written =
      gp_binary(builder, GP_OP_NE, plane[LAST_WRITER], gp_immediate(builder, GP_U32, 0));
  gp_term is_race = gp_both(builder, is_written, gp_binary(builder, GP_OP_NE, first, plane[LAST]));
  gp_id pair = pair_of(builder, first, plane[LAST], plane[LAST_WRITER]).id;
  int site = gp_add_site(builder, (gp_fault_site){GP_FAULT_RACE, .place = races->watched[k].place,
                                                  .name = races->watched[k].name});
  gp_id site_id = gp_emit_immediate(builder, GP_U32, site), index = gp_index(builder).id;
  gp_emit_ordered(builder,
                  (gp_instruction){GP_OP_REPORT, GP_BOOL, {is_race.id, pair, site_id, index}});
  gp_number_elements(builder, places.offset, 1);
  return gp_launch(call, (gp_launch_parameters){.length = places.length});
}

bool gp_report_races(const gp_call *call, gp_races *races) {
  for (int k = 0; k < races->count; k++) {
    if (!search_shadow(call, races, k)) return false;
  }
  // A GPU's fault is raised when a vector is read that has been written since.
  for (int k = 0; k < races->count; k++) {
    if (!gp_acquire_for_writing(races->watched[k].places.vector, call->stream)) return false;
  }
  return true;
}

void gp_free_races(gp_races *races) {
  for (int k = 0; k < races->count; k++) gp_free_vector(&races->watched[k].shadow);
}
