// What a back end is given to run. A program is a list of typed instructions in static single
// assignment form, apart from the variables of its loops. Pairs of instructions enclose regions:
// loops, and branches. A job adds the numbers and addresses of one call, so calls can share a
// kernel.
#ifndef GPUPRIM_IR_PROGRAM_H
#define GPUPRIM_IR_PROGRAM_H

#include "base/limits.h"
#include "common/arguments.h"
#include "ir/fault_sites.h"
#include "ir/kernel_kind.h"
#include "ir/operations.h"

// Room for what an operator within the users' limits turns into.
enum {
  GP_MAX_PARTS = GP_MAX_RESULTS + 2,   // an accumulator may also track faults and segments' starts
  GP_MAX_OUTPUTS = GP_MAX_RESULTS + 1, // a selection adds its count
  GP_MAX_CONSTANTS = 2048,
  GP_MAX_INSTRUCTIONS = 32768,
  GP_MAX_BRANCH_DEPTH = 24, // of IFs within IFs
};

// The position of an instruction, which also names its value. Position 0 means none.
typedef uint16_t gp_id;

typedef struct {
  uint8_t op, type;     // a gp_op, and the gp_type of the result
  uint16_t argument[4]; // gp_id values first, then any plain numbers that the op takes
} gp_instruction;

// Only ordered instructions have a fourth argument, so a hash can leave that out.
static inline uint64_t gp_first_word_of(const gp_instruction *instruction) {
  uint64_t word;
  memcpy(&word, instruction, sizeof word);
  return word;
}

// What goes into one output of a selection.
typedef enum {
  GP_PLACE_KEPT,     // a value from each marked element
  GP_PLACE_REJECTED, // a value from each of the others
  GP_PLACE_FOLDED,   // the total of each segment; a marked element starts a segment
  GP_PLACE_COUNT,    // one value: how many elements were marked
} gp_placement;

// A routine consists of the instructions that its results depend on.
typedef struct {
  uint16_t count;
  gp_id result[GP_MAX_PARTS];
  gp_id fault; // its fault value, or 0. Only load and store have one
} gp_routine;

// How an input is read.
enum {
  GP_STRIDED = 1, // its step is not 1
  GP_LAGGED = 2,  // the program reads the previous element too
};

// It holds no number or address of a call and has no padding, so its first gp_program_size bytes
// identify a kernel.
typedef struct {
  uint8_t kind, exclusive, input_count, table_count, has_strided_outputs, has_loops;
  uint8_t has_ordered, has_reports; // whether it has any ordered instruction, and a GP_OP_REPORT
  uint8_t is_tiled;                 // its elements form a grid, whose rows are `columns` long
  uint8_t digit_bits;               // of its float sums; see kernels/common/float_sum.h
  union {
    uint8_t placement[GP_MAX_PARTS]; // a gp_placement for each output of a selection
    uint8_t scatter_mode;            // a gp_scatter_mode
  };
  uint16_t constant_count, length;
  // These are 0 unless the load routine is optimised. Its instructions then run from
  // `first_optimised` to the end, and its fault is only a bool. Where that is true, a back end
  // takes the cold path: it computes `detailed_fault`, the fault value of the routine as it was
  // before.
  gp_id first_optimised, detailed_fault;
  struct {
    uint8_t type, access;
  } input[GP_MAX_INPUTS];
  gp_routine routine[GP_ROUTINE_COUNT];
  gp_instruction code[GP_MAX_INSTRUCTIONS];
} gp_program;

// A program with the numbers and addresses of one call. An input is a vector that is read
// elementwise, and a table is one that is read at indices that the program computes.
typedef struct {
  const gp_program *program;
  const gp_value *constant;
  gp_fault_channel faults;
  const volatile uint8_t *is_interrupted; // a flag by which the host stops a GPU's kernels
  int64_t length;                         // of the inputs
  int64_t capacity;                       // the length of compacted or scattered outputs
  int64_t rejected_capacity;              // and of those with GP_PLACE_REJECTED
  int64_t max_iterations;                 // of a loop, for one element
  int64_t columns;                        // if the program is tiled
  gp_kernel_pass pass;                    // for the kinds of kernel that take passes
  bool in_order;                          // the CPU must take the elements one after another
  void *input[GP_MAX_INPUTS], *output[GP_MAX_OUTPUTS], *table[GP_MAX_TABLES];
  int64_t input_step[GP_MAX_INPUTS], output_step[GP_MAX_OUTPUTS]; // in elements
  int64_t table_length[GP_MAX_TABLES];
} gp_job;

static inline size_t gp_program_size(const gp_program *program) {
  return offsetof(gp_program, code) + program->length * sizeof(gp_instruction);
}

static inline const gp_kernel_traits *gp_traits_of(const gp_program *program) {
  return &gp_kernel_kinds[program->kind];
}

static inline const gp_routine *gp_output_routine(const gp_program *program) {
  return &program->routine[gp_traits_of(program)->output_routine];
}

static inline const gp_routine *gp_accumulator_routine(const gp_program *program) {
  return &program->routine[gp_traits_of(program)->accumulator_routine];
}

static inline gp_type gp_result_type(const gp_program *program, const gp_routine *routine, int k) {
  return (gp_type)program->code[routine->result[k]].type;
}

// Whether there is so much work that a GPU's kernel should look for an interrupt before each tile.
// 2^36 simple instructions take some milliseconds. A loop looks by itself, but only once it has
// run for long, so this allows for many short ones.
static inline bool gp_is_long_job(const gp_program *program, int64_t length) {
  enum { LONG_JOB_BITS = 36, LOOP_BITS = 8 };
  return (uint64_t)length * program->length >> (LONG_JOB_BITS - program->has_loops * LOOP_BITS);
}

static inline bool gp_can_be_stopped(const gp_job *job) {
  return job->program->has_loops || gp_is_long_job(job->program, job->length);
}

static inline bool gp_starts_loop(gp_op op) { return op == GP_OP_LOOP || op == GP_OP_FOR; }
static inline bool gp_ends_loop(gp_op op) { return op == GP_OP_REPEAT || op == GP_OP_END_FOR; }
static inline bool gp_starts_region(gp_op op) { return op == GP_OP_IF || gp_starts_loop(op); }
static inline bool gp_ends_region(gp_op op) { return op == GP_OP_END_IF || gp_ends_loop(op); }
static inline bool gp_reads_table(gp_op op) { return op >= GP_OP_AT && op <= GP_OP_WIDE_READ; }
static inline bool gp_is_leaf(gp_op op) { return op >= GP_OP_INPUT && op <= GP_OP_INDEX; }

static inline bool gp_is_ordered(gp_op op) {
  return op >= GP_OP_ORDERED_READ && op <= GP_OP_REPORT;
}
static inline bool gp_is_effect(gp_op op) { return op >= GP_OP_STORE && op <= GP_OP_REPORT; }
static inline bool gp_writes_table(gp_op op) { return op >= GP_OP_STORE && op <= GP_OP_SUM_TERM; }

static inline bool gp_is_atomic(gp_op op) {
  return op >= GP_OP_ATOMIC_ADD && op <= GP_OP_ATOMIC_BXOR;
}

// The primitive by which an atomic combines.
static inline gp_op gp_combiner_of(gp_op atomic) {
  static const uint8_t primitives[] = {GP_OP_ADD,  GP_OP_MIN, GP_OP_MAX,
                                       GP_OP_BAND, GP_OP_BOR, GP_OP_BXOR};
  return (gp_op)primitives[atomic - GP_OP_ATOMIC_ADD];
}

// The number of the table that an instruction uses, or -1.
static inline int gp_table_of(const gp_instruction *instruction) {
  gp_op op = instruction->op;
  if (gp_reads_table(op)) return instruction->argument[2];
  bool has_table = op == GP_OP_ORDERED_READ || op == GP_OP_SUM_TOTAL || gp_writes_table(op);
  return has_table ? instruction->argument[3] : -1;
}

static inline bool gp_is_constant(gp_op op) {
  return op == GP_OP_CONSTANT || op == GP_OP_IMMEDIATE;
}

static inline bool gp_is_immediate(const gp_program *program, gp_id id, int integer) {
  return program->code[id].op == GP_OP_IMMEDIATE && program->code[id].argument[0] == integer;
}

// Whether there is an ordered instruction between the two.
bool gp_has_ordered_between(const gp_program *program, gp_id start, gp_id end);

// The instruction that ends the region which starts at `start`.
gp_id gp_end_of_region(const gp_program *program, gp_id start);

// Whether a LOOP is the version with bounds checks of the FOR before it, and so seldom runs. The
// two have one site, and share one limit on their iterations.
bool gp_is_second_version(const gp_program *program, gp_id loop);

// The site that a loop reports if it passes its limit.
static inline int gp_runaway_site(const gp_program *program, gp_id loop) {
  const gp_instruction *start = &program->code[loop];
  return start->op == GP_OP_FOR ? start->argument[2]
                                : program->code[start->argument[0]].argument[2];
}

// The fault value from which the site of a fault in the load routine is found, or 0.
static inline gp_id gp_detailed_fault(const gp_program *program) {
  return program->first_optimised ? program->detailed_fault : program->routine[GP_LOAD].fault;
}

// If a read's offset is some value plus the number of a counted loop's iteration, gives that value.
// Otherwise 0.
gp_id gp_first_offset(const gp_program *program, gp_id read);

// A primitive of one or two operands has this as its third argument if it may be approximated.
enum { GP_APPROXIMATE = 1 };

static inline bool gp_is_approximate(const gp_instruction *instruction) {
  return instruction->op < GP_OPERATION_COUNT && gp_operations[instruction->op].arity < 3 &&
         instruction->argument[2] == GP_APPROXIMATE;
}

// Whether an instruction gives a fault value.
bool gp_gives_fault(const gp_instruction *instruction);

// Whether a selection has an output with this placement.
bool gp_places(const gp_program *program, gp_placement placement);

// How many of an instruction's first arguments are values.
int gp_operand_count(const gp_instruction *instruction);

// The type that a primitive or a cast works on. It is that of the last operand, since a choice's
// first operand and a comparison's result are bools whatever the type.
static inline gp_type gp_operand_type(const gp_program *program,
                                      const gp_instruction *instruction) {
  return (gp_type)program->code[instruction->argument[gp_operand_count(instruction) - 1]].type;
}

// The instruction with each id that it names replaced by map[id].
gp_instruction gp_renumber(gp_instruction instruction, const gp_id *map);
void gp_renumber_routine(gp_routine *routine, const gp_id *map);

// Appends the instructions for which `last_use` is not 0, and sets map[id] to the new id of each.
void gp_copy_live(gp_program *to, const gp_program *from, const gp_id *last_use, gp_id *map);

// Liveness analysis. Sets last_use[id] to the last instruction of the routine that reads id, to
// program->length for the routine's results, and to 0 for instructions outside the routine. An
// optimised routine keeps all its regions, since a loop without results can still run away. The
// load routine has all the effects, but for those whose guard is false.
void gp_find_last_uses(const gp_program *program, const gp_routine *routine, gp_id *last_use);

#endif
