// One call of an algorithm, as the binding describes it, and the steps that all algorithms share.
#ifndef GPUPRIM_CORE_REQUEST_H
#define GPUPRIM_CORE_REQUEST_H

#include "core/builder.h"

// A sequence, with the name that errors give it.
typedef struct {
  const gp_sequence *sequence;
  const char *name;
} gp_argument;

// Counts say how much of each array is set.
typedef struct {
  const char *caller; // a static string
  gp_stream *stream;

  int input_count;          // with none, the input is the index over the first output
  const gp_expr *transform; // NULL passes the inputs on
  const char *transform_name;
  bool is_predicate; // the transform must give one bool
  bool negates;      // and that is inverted

  const gp_expr *combine;
  bool exclusive;
  int init_count, type_count;

  int output_count;
  bool makes_outputs; // the outputs are vectors without memory, to be created

  gp_argument input[GP_MAX_ARGUMENTS];
  gp_argument output[GP_MAX_RESULTS];
  const gp_expr *init[GP_MAX_RESULTS];
  gp_type type[GP_MAX_RESULTS];
} gp_request;

// The transformed inputs.
typedef struct {
  int64_t length;
  int count;
  gp_term term[GP_MAX_ARGUMENTS];
} gp_values;

// How many values the transform gives, which is how many outputs the request needs.
static inline int gp_value_count(const gp_request *request) {
  return request->transform ? request->transform->result_count : request->input_count;
}

// Begins the program, up to the transformed inputs, and checks the outputs that were given.
bool gp_load_values(const gp_request *request, gp_shape shape, gp_builder **builder,
                    gp_values *values);

// The type of a given output, or `otherwise` if it is yet to be created.
gp_type gp_output_type(const gp_request *request, int k, gp_type otherwise);

// Creates the outputs if need be, and launches. After a failure none is left created.
bool gp_run_request(const gp_request *request, gp_builder *builder, int64_t length);

#endif
