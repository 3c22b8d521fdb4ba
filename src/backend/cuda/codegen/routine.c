// A loop's body becomes a lambda for kernels/common/loop.cuh or counted_loop.cuh, and a branch an
// `if`.
#include "backend/cuda/codegen/routine.h"

#include "backend/cuda/codegen/kernel_files.h"
#include "backend/cuda/codegen/layout.h"
#include "backend/cuda/codegen/ordered.h"
#include "backend/cuda/codegen/roots.h"
#include "ir/weight.h"

// To keep compiles short, library calls are not inlined in a routine that has more than this many.
// Within a loop they are worth more time.
enum { MAX_INLINED_CALLS = 32, MAX_INLINED_IN_LOOPS = 96 };

// Unrolling emits a LOOP's body 8 + 1 times, so only a body up to this weight is unrolled. One that
// holds another loop always weighs more.
enum { MAX_UNROLLED_BODY = 40, MAX_UNROLLING_ROUTINE = 768 };

#define PREFIXED_NAME(id, name, scalar, kind) "gp_" #scalar,
#define SOURCE_KIND(id, name, scalar, kind) #kind,
static const char *const source_kind[] = {GP_TYPES(SOURCE_KIND)};

typedef struct {
  gp_text *text;
  const gp_program *program;
  const gp_id *last_use;
  gp_fault_detail detail;
  gp_word_offsets words;
  int weight, library_calls;
  bool writes_later;
  int loop_depth;
  bool may_speculate; // this is a counted loop whose iterations can run twice
  int branch_depth;
  gp_id branch_end[GP_MAX_BRANCH_DEPTH + 1]; // of each open IF, from 1; 0 for none
} writer;

#define put(w, ...) gp_put((w)->text, __VA_ARGS__)

static const gp_instruction *at(const writer *w, int id) { return &w->program->code[id]; }
static const char *type_of(const writer *w, int id) { return gp_scalar_names[at(w, id)->type]; }

// A C++ bool can live in a predicate register, which a byte cannot.
static const char *declared_type(const writer *w, int id) {
  static const char *const names[] = {GP_TYPES(PREFIXED_NAME)};
  return at(w, id)->type == GP_BOOL ? "bool" : names[at(w, id)->type];
}

static bool is_library_call(const gp_instruction *instruction) {
  return instruction->op < GP_OPERATION_COUNT &&
         gp_weight_of(instruction) >= GP_LIBRARY_CALL_WEIGHT;
}

static bool is_heavy(const writer *w) {
  bool is_hot = w->loop_depth > 0 && w->detail != GP_IN_FULL;
  return w->library_calls > (is_hot ? MAX_INLINED_IN_LOOPS : MAX_INLINED_CALLS);
}

// Values

static void put_fault(writer *w, const gp_instruction *instruction) {
  int a = instruction->argument[0], b = instruction->argument[1], c = instruction->argument[2];
  const char *type = w->detail == GP_IN_FULL ? "Fault" : "gp_u8";
  if (instruction->op == GP_OP_VARIABLE) {
    put(w, "%s(t%d)", type, a);
  } else if (instruction->op == GP_OP_CHOOSE_FAULT) {
    put(w, "t%d ? %s(t%d) : %s(t%d)", a, type, b, type, c);
  } else if (instruction->op == GP_OP_FIRST_FAULT) {
    if (w->detail == GP_WHETHER) put(w, "t%d | t%d", a, b);
    if (w->detail == GP_SITE) put(w, "t%d > GP_NO_FAULT ? t%d : t%d", a, a, b);
    if (w->detail == GP_IN_FULL) put(w, "t%d.site ? t%d : t%d", a, a, b);
  } else if (w->detail == GP_IN_FULL) {
    put(w, "Fault(t%d ? %d : 0", a, b);
    if (c) put(w, ", t%d", c);
    put(w, ")");
  } else {
    put(w, "t%d ? %d : 0", a, w->detail == GP_SITE ? gp_site_byte(b) : 1);
  }
}

static void put_table(writer *w, int read) {
  put(w, "((const gp_%s *)p.word[%d])", type_of(w, read),
      w->words.tables + at(w, read)->argument[2]);
}

static bool reads_next_element(const writer *w, int id) {
  gp_op op = at(w, id)->op;
  return (op == GP_OP_READ || op == GP_OP_WIDE_READ) && gp_first_offset(w->program, (gp_id)id);
}

static void put_read(writer *w, int id) {
  const uint16_t *argument = at(w, id)->argument;
  bool is_guarded = at(w, id)->op == GP_OP_AT;
  if (reads_next_element(w, id)) {
    put(w, "elements%d.read(iteration)", id);
    return;
  }
  if (is_guarded && w->program->is_tiled && !w->program->has_loops) {
    // This takes fewer instructions. Nothing uses what is read outside, and no table here is empty.
    put_table(w, id);
    put(w, "[min(t%d, t%d - 1)]", argument[0], argument[1]);
    return;
  }
  if (is_guarded) put(w, "t%d < t%d ? ", argument[0], argument[1]);
  put_table(w, id);
  put(w, "[t%d]%s", argument[0], is_guarded ? " : 0" : "");
}

static void put_call(writer *w, const gp_instruction *instruction) {
  const uint16_t *argument = instruction->argument;
  int count = gp_operand_count(instruction);
  const char *name =
      instruction->op == GP_OP_QUOTIENT ? "quotient" : gp_operations[instruction->op].name;
  const char *type = type_of(w, argument[count - 1]);
  bool is_approximate = gp_is_approximate(instruction);
  bool is_outlined = is_heavy(w) && is_library_call(instruction);
  bool is_root = instruction->op == GP_OP_RSQRT || gp_is_exact_f32_root(instruction);
  if (is_root && w->may_speculate && !is_approximate) {
    put(w, "iteration.is_grouped ? gp_speculative_%s_%s(t%d, iteration.has_met_rare_case) : ", name,
        type, argument[0]);
  }
  put(w, "%sgp_%s%s_%s%s", is_outlined ? "gp_outlined<" : "", is_approximate ? "fast_" : "", name,
      type, is_outlined ? ">" : "");
  for (int k = 0; k < count; k++) put(w, "%st%d", k ? ", " : "(", argument[k]);
  put(w, ")");
}

// The start of the innermost region around an instruction, or 0.
static int region_of(const writer *w, int id) {
  for (id--; id > 0 && !gp_starts_region(at(w, id)->op); id--) {
    if (gp_ends_region(at(w, id)->op)) id = at(w, id)->argument[0];
  }
  return id;
}

// One side of a choice may be computed in a branch of that very condition. It can then start out as
// the other side, and the choice itself is free. Gives the position of such an operand, or 0.
static int side_with_both(const writer *w, int id) {
  const uint16_t *argument = at(w, id)->argument;
  for (int side = 1; at(w, id)->op == GP_OP_WHERE && side <= 2; side++) {
    int value = argument[side], other = argument[3 - side], start = region_of(w, value);
    const gp_instruction *branch = at(w, start);
    if (branch->op != GP_OP_IF || branch->argument[0] != argument[0] ||
        branch->argument[1] != (side == 1))
      continue;
    int outer = region_of(w, start);
    bool may_change = at(w, other)->op == GP_OP_VARIABLE && at(w, other)->argument[1] > start;
    if (w->last_use[value] == id && other < start && !may_change &&
        gp_end_of_region(w->program, (gp_id)start) < id &&
        (!outer || gp_end_of_region(w->program, (gp_id)outer) > id))
      return side;
  }
  return 0;
}

static void put_value(writer *w, int id) {
  const gp_instruction *instruction = at(w, id);
  int first = instruction->argument[0], side = side_with_both(w, id);
  if (side) {
    put(w, "t%d", instruction->argument[side]);
    return;
  }
  switch (instruction->op) {
  case GP_OP_VARIABLE: first ? put(w, "t%d", first) : put(w, "0"); break;
  case GP_OP_INDEX: put(w, "index + 1"); break;
  case GP_OP_IMMEDIATE: put(w, "%d", first); break;
  case GP_OP_INPUT: put(w, "in.v%d%s", first, instruction->argument[1] ? "_previous" : ""); break;
  case GP_OP_PARAMETER:
    put(w, "%s.v%d", first < GP_MAX_PARTS ? "left" : "right", first % GP_MAX_PARTS);
    break;
  case GP_OP_CONSTANT:
    put(w, "gp_from_bits_%s(p.word[%d])", type_of(w, id), w->words.constants + first);
    break;
  case GP_OP_CAST:
    put(w, "gp_%s_from_%s(t%d)", type_of(w, id), source_kind[at(w, first)->type], first);
    break;
  default:
    gp_reads_table(instruction->op) ? put_read(w, id)
    : gp_is_ordered(instruction->op)
        ? gp_put_ordered(w->text, w->program, (gp_id)id, w->last_use[id] != id)
        : put_call(w, instruction);
  }
}

// Whether a value is used after the open IF at that depth has ended.
static bool outlives_branch(const writer *w, int id, int depth) {
  return depth > 0 && w->last_use[id] > w->branch_end[depth] && at(w, id)->op != GP_OP_ARRAY;
}

static void put_definition(writer *w, int id) {
  const gp_instruction *instruction = at(w, id);
  if (gp_gives_fault(instruction)) {
    put(w, "  %s t%d = ", w->detail == GP_IN_FULL ? "Fault" : "gp_u8", id);
    put_fault(w, instruction);
  } else {
    put(w, "  ");
    if (!outlives_branch(w, id, w->branch_depth))
      put(w, "%s%s ", instruction->op == GP_OP_VARIABLE ? "" : "const ", declared_type(w, id));
    put(w, "t%d = ", id);
    put_value(w, id);
  }
  put(w, ";\n");
}

// Branches

// A value that outlives IFs is declared before the outermost of them.
static void open_branch(writer *w, int start) {
  int depth = ++w->branch_depth;
  w->branch_end[depth] = gp_end_of_region(w->program, (gp_id)start);
  for (int id = start + 1; id < w->branch_end[depth]; id++) {
    if (!outlives_branch(w, id, depth) || outlives_branch(w, id, depth - 1)) continue;
    int user = w->last_use[id], side = side_with_both(w, user);
    put(w, "  %s t%d = ", declared_type(w, id), id);
    if (side && at(w, user)->argument[side] == id)
      put(w, "t%d;\n", at(w, user)->argument[3 - side]);
    else
      put(w, "0;\n");
  }
  put(w, "  if (%st%d) {\n", at(w, start)->argument[1] ? "" : "!", at(w, start)->argument[0]);
}

// Loops

static void open_loop(writer *w, int start) {
  const uint16_t *argument = at(w, start)->argument;
  // An iteration that only tests the condition does not count towards the limit.
  if (argument[1])
    put(w, "  loop%d.batch += t%d;\n", gp_runaway_site(w->program, (gp_id)start), argument[0]);
  put(w, "  auto body%d = [&](bool is_full) __attribute__((always_inline)) {\n", start);
  put(w, "  t%d = true;\n", argument[0]); // as it is, but the compiler cannot tell
}

static void close_loop(writer *w, int end) {
  int start = at(w, end)->argument[0], limit = at(w, end)->argument[2];
  int counter = at(w, start)->argument[2];
  bool unrolls = w->weight <= MAX_UNROLLING_ROUTINE && w->detail != GP_IN_FULL &&
                 gp_weight_between(w->program, w->last_use, start + 1, end) <= MAX_UNROLLED_BODY &&
                 !gp_is_second_version(w->program, (gp_id)start) &&
                 !gp_has_ordered_between(w->program, (gp_id)start, (gp_id)end);
  put(w, "  return true;\n  };\n  loop%d.%s(p, t%d, ", gp_runaway_site(w->program, (gp_id)start),
      unrolls ? "run_unrolled" : "run", at(w, start)->argument[0]);
  if (unrolls && limit)
    put(w, "Counter<gp_%s>{t%d, (gp_u64)t%d}, ", type_of(w, counter), counter, limit);
  put(w, "body%d);\n", start);
}

// A loop's body ends with its assignments. A speculative iteration of a LOOP that would be its last
// must change no variable, so it returns before the first of them.
static void put_assignment(writer *w, int id) {
  int end = id, previous = id - 1;
  while (at(w, end)->op == GP_OP_ASSIGN) end++;
  while (!w->last_use[previous]) previous--;
  if (at(w, previous)->op != GP_OP_ASSIGN && at(w, end)->op == GP_OP_REPEAT)
    put(w, "  if (!is_full && !t%d) return false;\n", at(w, end)->argument[1]);
  put(w, "  t%d = t%d;\n", at(w, id)->argument[0], at(w, id)->argument[1]);
}

static void open_counted_loop(writer *w, int start) {
  int end = gp_end_of_region(w->program, (gp_id)start);
  for (int id = start + 1; id < end; id++) {
    if (!reads_next_element(w, id)) continue;
    int first = gp_first_offset(w->program, (gp_id)id);
    bool is_wide = at(w, id)->op == GP_OP_WIDE_READ;
    put(w, "  %sElements<gp_%s, gp_%s", is_wide ? "Wide" : "", type_of(w, id), type_of(w, first));
    if (is_wide) put(w, ", %d", at(w, end)->argument[2]);
    put(w, "> elements%d = {", id);
    put_table(w, id);
    put(w, ", t%d};\n", first);
  }
  put(w, "  auto body%d = [&](const Iteration &iteration) __attribute__((always_inline)) {\n",
      start);
  put(w, "  const gp_u32 t%d = iteration.number();\n", start);
}

static void close_counted_loop(writer *w, int end) {
  int start = at(w, end)->argument[0], fault = at(w, end)->argument[1];
  const uint16_t *argument = at(w, start)->argument;
  put(w, "  };\n  if (t%d) run_counted<%d>(p, loop%d, t%d, true", argument[0],
      at(w, end)->argument[2], argument[2], argument[1]);
  for (int id = start + 1; id < end; id++) {
    if (at(w, id)->op == GP_OP_WIDE_READ) put(w, " & elements%d.is_aligned()", id);
  }
  fault ? put(w, ", t%d", fault) : put(w, ", false");
  put(w, ", body%d", start);
  for (int id = start + 1; id < end; id++) {
    if (at(w, id)->op == GP_OP_ASSIGN) put(w, ", t%d", at(w, id)->argument[0]);
  }
  put(w, ");\n");
}

static void put_statement(writer *w, int id) {
  gp_op op = at(w, id)->op;
  w->loop_depth += gp_starts_loop(op) - gp_ends_loop(op);
  if (op == GP_OP_FOR || op == GP_OP_END_FOR)
    w->may_speculate =
        op == GP_OP_FOR &&
        !gp_has_ordered_between(w->program, (gp_id)id, gp_end_of_region(w->program, (gp_id)id));
  switch (op) {
  case GP_OP_ARRAY:
    if (at(w, id)->argument[3]) put(w, "  clear_array(array%d);\n", id);
    break;
  case GP_OP_IF: open_branch(w, id); break;
  case GP_OP_END_IF:
    w->branch_depth--;
    put(w, "  }\n");
    break;
  case GP_OP_LOOP: open_loop(w, id); break;
  case GP_OP_REPEAT: close_loop(w, id); break;
  case GP_OP_FOR: open_counted_loop(w, id); break;
  case GP_OP_END_FOR: close_counted_loop(w, id); break;
  case GP_OP_ASSIGN: put_assignment(w, id); break;
  default:
    if (w->writes_later && gp_writes_table(op))
      gp_put_listed_write(w->text, w->program, (gp_id)id);
    else
      put_definition(w, id);
  }
}

// Roots

static void put_roots(writer *w, const gp_root_group *group) {
  put(w, "  gp_u32 rarest%d = 0;\n", group->first);
  GP_EACH_IN_GROUP(group, GP_ROOT, id) {
    put(w, "  %st%d = gp_usual_sqrt(t%d, rarest%d);\n",
        outlives_branch(w, id, w->branch_depth) ? "" : "gp_f32 ", id, at(w, id)->argument[0],
        group->first);
  }
  put(w, "  if (gp_is_rare_for_sqrt(rarest%d)) {\n", group->first);
  GP_EACH_IN_GROUP(group, GP_ROOT, id)
  put(w, "  t%d = gp_outlined<gp_sqrt_f32>(t%d);\n", id, at(w, id)->argument[0]);
  put(w, "  }\n");
}

// Writes the statement at `id`, or the group of roots that starts there. Gives the last one
// written.
static int put_next(writer *w, int id) {
  gp_root_group group;
  if (w->detail == GP_IN_FULL || !gp_find_root_group(w->program, w->last_use, (gp_id)id, &group)) {
    put_statement(w, id);
    return id;
  }
  GP_EACH_IN_GROUP(&group, GP_BEFORE_ROOTS, own) put_statement(w, own);
  put_roots(w, &group);
  GP_EACH_IN_GROUP(&group, GP_AFTER_ROOTS, own) put_statement(w, own);
  return group.first + group.length - 1;
}

void gp_put_statements(gp_text *text, const gp_program *program, const gp_id *last_use,
                       gp_fault_detail detail, const char *element) {
  writer w = {text,
              program,
              last_use,
              detail,
              gp_word_offsets_of(program),
              .weight = gp_weight_between(program, last_use, 1, program->length),
              .writes_later = gp_writes_later(program)};
  for (gp_id id = 1; id < program->length; id++) {
    const uint16_t *argument = at(&w, id)->argument;
    w.library_calls += last_use[id] && is_library_call(at(&w, id));
    if (last_use[id] && at(&w, id)->op == GP_OP_ARRAY)
      put(&w, "  gp_%s array%d[%d];\n", gp_scalar_names[argument[2]], id,
          argument[1] ? argument[1] : 1);
    if (!last_use[id] || !gp_starts_loop(at(&w, id)->op) || gp_is_second_version(program, id))
      continue;
    int site = gp_runaway_site(program, id);
    put(&w, "  Loop loop%d(p, %d, %s);\n", site, site, element);
  }
  for (int id = 1; id < program->length; id++) {
    if (last_use[id]) id = put_next(&w, id);
  }
}
