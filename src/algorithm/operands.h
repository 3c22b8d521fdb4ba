// The source and the destination of an algorithm, which most requests have, and
// the steps that turn them into the start and the end of a program.
#ifndef GPUPRIM_ALGORITHM_OPERANDS_H
#define GPUPRIM_ALGORITHM_OPERANDS_H

#include "algorithm/launch.h"
#include "compile/view.h"

// A sequence, with the name that errors give it.
typedef struct {
  const gp_sequence *sequence;
  const char *name;
} gp_argument;

// The values that an algorithm works on: transform(the parts of all the inputs).
typedef struct {
  int input_count; // with none, the one argument is the index, and the output decides the length
  gp_argument input[2];
  const gp_expr *transform; // NULL passes the arguments on as they are
  const char *transform_name;
} gp_source;

// Where the results go: to `out`, or if that has no sequence, to new vectors.
typedef struct {
  gp_argument out;
  gp_vector *created[GP_MAX_RESULTS]; // one for each value; the call allocates their memory
} gp_destination;

// A source once it is loaded: a term of the program being built for each of its values.
typedef struct {
  gp_progression elements;
  int count;
  gp_term term[GP_MAX_ARGUMENTS];
  bool has_out;
  gp_span out[GP_MAX_RESULTS]; // one for each value. It has no vector if the value is discarded
} gp_values;

// How many arguments the transform gets, and how many values it gives.
int gp_argument_count(const gp_source *source);
int gp_value_count(const gp_source *source);

bool gp_check_result_count(int count);
bool gp_check_out_parts(const gp_argument *out, int result_count);

// Emits the loads and the transform, into a program that has just begun. If `out` has a sequence,
// that is checked and resolved too.
bool gp_load_values(gp_builder *builder, const gp_source *source, gp_argument out, bool reverse,
                    gp_values *values);

// Likewise for some elements of a source with one input, which gp_load_values has accepted. It
// leaves the outputs in `values` as they are.
bool gp_load_piece(gp_builder *builder, const gp_source *source, gp_progression elements,
                   gp_values *values);

// The type of the output for value k, or `otherwise` if that is a new vector or is discarded.
gp_type gp_output_type(const gp_values *values, int k, gp_type otherwise);

// Makes `term` the result for value k, unless that is discarded.
void gp_add_output(gp_builder *builder, const gp_values *values, int k, gp_term term);

// Creates the outputs if need be, and launches. After a failure none is left created.
bool gp_launch_into_with(const gp_call *call, const gp_destination *destination,
                         const gp_values *values, gp_launch_parameters parameters);

static inline bool gp_launch_into(const gp_call *call, const gp_destination *destination,
                                  const gp_values *values) {
  return gp_launch_into_with(call, destination, values,
                             (gp_launch_parameters){.length = values->elements.length});
}

// Whether a call can read what it has launched, to decide what to launch next. On a GPU that means
// waiting. A recording cannot, and gp.precompile has to see every kernel.
bool gp_can_read_results(const gp_call *call, bool may_wait);

// Finds a vector's elements, and checks its length once more. The caller in Lua has checked the
// arguments, but a finalizer may have freed or resized a vector since.
bool gp_resolve_again(const gp_sequence *sequence, const char *argument, int64_t length,
                      gp_span *span);

#endif
