// What a back end is given to run: a typed program, and the numbers and addresses of one call.
#ifndef GPUPRIM_CORE_PROGRAM_H
#define GPUPRIM_CORE_PROGRAM_H

#include "common/arguments.h"
#include "ir/operations.h"

// Limits that users see.
enum {
  GP_MAX_ARGUMENTS = 32,
  GP_MAX_RESULTS = 16,
  GP_MAX_NUMBERS = 256,
  GP_MAX_OPERATIONS = 2000,
  GP_MAX_COMBINE_OPERATIONS = 200,
  GP_MAX_INPUTS = 64, // vectors read in step with the kernel
  GP_MAX_TABLES = 64, // vectors read at computed indices
  GP_DEFAULT_MAX_TURNS = 1000000,
};

// Room for what operators within those limits turn into.
enum {
  GP_MAX_PARTS = GP_MAX_RESULTS + 2,   // see algorithm/fold.c
  GP_MAX_OUTPUTS = GP_MAX_RESULTS + 1, // with a selection's count
  GP_MAX_CONSTANTS = 2048,
  GP_MAX_INSTRUCTIONS = 32768,
};

// The position of an instruction, which stands for its value. Position 0 means none.
typedef uint16_t gp_id;

typedef struct {
  uint8_t op, type; // gp_op, and the gp_type of the result
  uint16_t argument[3];
} gp_instruction;

typedef enum {
  GP_SHAPE_MAP,
  GP_SHAPE_REDUCE,
  GP_SHAPE_SCAN,
  // A scan whose accumulator ends with a count of marked elements, which gives the outputs their
  // places. Load gives further parts after the accumulator's, and store is given those too.
  GP_SHAPE_SELECT,
  // Load's last result is an offset in the outputs: a u64, or for a tally a u32. An element whose
  // offset is outside them is skipped. The others are stored there, or add 1 to the integer there.
  GP_SHAPE_SCATTER,
  GP_SHAPE_TALLY,
} gp_shape;

// Where an output of a selection goes.
typedef enum {
  GP_PLACE_KEPT,     // from each marked element
  GP_PLACE_REJECTED, // from each of the others
  GP_PLACE_FOLDED, // from the prefix before each marked element but the first, and the last prefix
  GP_PLACE_COUNT,  // once, from the last prefix
} gp_placement;

typedef enum {
  GP_LOAD,    // from the inputs and the index to the accumulator, or to a map's outputs
  GP_COMBINE, // from the left accumulator's parts, then the right's, to the accumulator
  GP_START,   // from nothing to the accumulator; it has no results if there is no init
  GP_SHIFT,   // from an element's prefixes before and after to an exclusive scan's; else the first
  GP_STORE,   // from the accumulator to the outputs
  GP_ROUTINE_COUNT
} gp_routine_id;

// A routine is the instructions that its results depend on. Only load and store have a `fault`.
typedef struct {
  uint16_t count;
  gp_id result[GP_MAX_PARTS];
  gp_id fault;
} gp_routine;

enum { GP_STRIDED = 1, GP_LAGGED = 2 }; // the step is not 1; the previous element is read too

// It holds no number or address of a call and has no padding, so its bytes identify a kernel.
typedef struct {
  uint8_t shape, exclusive, input_count, table_count, has_strided_outputs, has_loops;
  uint8_t placement[GP_MAX_PARTS];
  uint16_t constant_count, length;
  struct {
    uint8_t type, access;
  } input[GP_MAX_INPUTS];
  gp_routine routine[GP_ROUTINE_COUNT];
  gp_instruction code[GP_MAX_INSTRUCTIONS];
} gp_program;

typedef struct {
  const gp_program *program;
  const gp_value *constant;
  volatile uint8_t *faults, *has_faulted; // as in gp_arguments
  int64_t length, capacity, max_turns;
  bool in_order; // the CPU must take the elements one after another
  void *input[GP_MAX_INPUTS], *output[GP_MAX_OUTPUTS], *table[GP_MAX_TABLES];
  int64_t input_step[GP_MAX_INPUTS], output_step[GP_MAX_OUTPUTS]; // in elements
} gp_job;

static inline size_t gp_program_size(const gp_program *program) {
  return offsetof(gp_program, code) + program->length * sizeof(gp_instruction);
}

static inline gp_type gp_result_type(const gp_program *program, const gp_routine *routine, int k) {
  return (gp_type)program->code[routine->result[k]].type;
}

// The routine whose results are the outputs.
static inline gp_routine_id gp_output_routine_id(const gp_program *program) {
  return program->shape == GP_SHAPE_MAP ? GP_LOAD : GP_STORE;
}

static inline const gp_routine *gp_output_routine(const gp_program *program) {
  return &program->routine[gp_output_routine_id(program)];
}

static inline bool gp_scans(const gp_program *program) {
  return program->shape == GP_SHAPE_SCAN || program->shape == GP_SHAPE_SELECT;
}

// The routine whose results have the accumulator's types.
static inline const gp_routine *gp_accumulator_routine(const gp_program *program) {
  return &program->routine[program->shape == GP_SHAPE_SELECT ? GP_COMBINE : GP_LOAD];
}

// Whether a selection has such an output.
bool gp_places(const gp_program *program, gp_placement placement);

// How many of an instruction's first arguments are values.
int gp_operand_count(const gp_instruction *instruction);

// Sets last_use[id] to the last instruction of the routine that reads id, to program->length for
// its results, and to 0 for instructions outside the routine.
void gp_find_last_uses(const gp_program *program, const gp_routine *routine, gp_id *last_use);

#endif
